"""Proofs that a question's facts cannot all hold, and their checker.

A step adds a fact, numbered after those before it. A fact with no options is a contradiction.
A proof is a certificate if none of its branches ends with the solver: then it is checked by exact
arithmetic on polynomials alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from crowdpop.prover.kernel.polynomials import Polynomial, is_polynomial, product
from crowdpop.prover.kernel.questions import Fact, Question, Sign, Source
from crowdpop.prover.kernel.solver import is_impossible


class Invalid(Exception):
    """A proof does not check."""


class Product(NamedTuple):
    """A multiplier times some facts. Unless one is an equation, it is a positive number."""

    multiplier: Polynomial
    facts: tuple[int, ...]


class Identity(NamedTuple):
    """result × Π times = Σ products, where `times` are positive. It gives the result's sign."""

    result: Polynomial
    times: tuple[int, ...]
    products: tuple[Product, ...]


class Deduce(NamedTuple):
    """One identity; or one for each option of the fact `cases`, whose number then cites it."""

    identities: tuple[Identity, ...]
    cases: int | None = None


class Compare(NamedTuple):
    """A polynomial is above, at or below zero."""

    polynomial: Polynomial


class Square(NamedTuple):
    """A square is not negative."""

    polynomial: Polynomial


class Let(NamedTuple):
    """A generator that no fact mentions may stand for a polynomial."""

    generator: int
    polynomial: Polynomial


Step: TypeAlias = Deduce | Compare | Square | Let


@dataclass(frozen=True)
class Cases:
    """One proof for each option of a fact. The option is added as the next fact."""

    fact: int
    proofs: tuple["Proof", ...]


@dataclass(frozen=True)
class Solver:
    """Z3 finds that these facts cannot all hold."""

    facts: tuple[int, ...]


@dataclass(frozen=True)
class Proof:
    steps: tuple[Step, ...]
    ending: Cases | Solver  # `Cases` on a contradiction needs no proofs

    @property
    def is_certificate(self) -> bool:
        if isinstance(self.ending, Solver):
            return False
        return all(proof.is_certificate for proof in self.ending.proofs)


def check(question: Question, proof: Proof) -> None:
    """Raise Invalid unless the proof shows that the question's facts cannot all hold."""
    _check(list(question.facts), proof)


def _check(facts: list[Fact], proof: Proof) -> None:
    for step in proof.steps:
        facts.append(consequence(facts, step))
    ending = proof.ending
    if isinstance(ending, Solver):
        _require(is_impossible([facts[number] for number in ending.facts]))
        return
    options, source = facts[ending.fact]
    _require(len(options) == len(ending.proofs))
    for option, branch in zip(options, ending.proofs, strict=True):
        _check([*facts, Fact((option,), source)], branch)


def consequence(facts: Sequence[Fact], step: Step) -> Fact:
    """The fact that a step adds. Options that are false numbers are left out."""
    if isinstance(step, Deduce):
        options = _deduced(facts, step)
    elif not is_polynomial(step.polynomial):
        raise Invalid
    elif isinstance(step, Compare):
        options = [
            Sign(step.polynomial, ">"),
            Sign(step.polynomial, "="),
            Sign(-step.polynomial, ">"),
        ]
    elif isinstance(step, Square):
        options = [Sign(step.polynomial**2, ">=")]
    else:
        generator = step.polynomial.context().gen(step.generator)
        mentioned = [step.polynomial]
        for fact in facts:
            mentioned += [sign.polynomial for sign in fact.options]
        _require(all(each.derivative(step.generator) == 0 for each in mentioned))
        options = [Sign(generator - step.polynomial, "=")]
    return Fact(tuple(sign for sign in options if not _is_false_number(sign)), Source("step"))


def _deduced(facts: Sequence[Fact], step: Deduce) -> list[Sign]:
    if step.cases is None:
        _require(len(step.identities) == 1)
        return [_sign(step.identities[0], facts, {})]
    options = facts[step.cases].options
    _require(len(options) == len(step.identities))
    signs = []
    for option, identity in zip(options, step.identities, strict=True):
        signs.append(_sign(identity, facts, {step.cases: option}))
    return signs


def _sign(identity: Identity, facts: Sequence[Fact], assumed: dict[int, Sign]) -> Sign:
    """Check an identity. Its result is as positive as the most positive of its products."""

    def cited(number: int) -> Sign:
        if number in assumed:
            return assumed[number]
        _require(len(facts[number].options) == 1)
        return facts[number].options[0]

    _require(is_polynomial(identity.result))
    times = list(map(cited, identity.times))
    _require(all(sign.relation == ">" for sign in times))
    remainder = product(identity.result, [sign.polynomial for sign in times])
    relation = "="
    for multiplier, numbers in identity.products:
        signs = list(map(cited, numbers))
        relations = {sign.relation for sign in signs}
        _require(is_polynomial(multiplier))
        if "=" not in relations:
            _require(multiplier.is_constant() and multiplier.leading_coefficient() > 0)
            if ">=" not in relations:
                relation = ">"
            elif relation == "=":
                relation = ">="
        remainder = remainder - product(multiplier, [sign.polynomial for sign in signs])
    _require(remainder.is_zero())
    return Sign(identity.result, relation)


def _is_false_number(sign: Sign) -> bool:
    if sign.polynomial.is_zero():
        return sign.relation == ">"
    if not sign.polynomial.is_constant():
        return False
    return bool(sign.relation == "=" or sign.polynomial.leading_coefficient() < 0)


def _require(condition: bool) -> None:
    if not condition:
        raise Invalid
