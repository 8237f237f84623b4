"""The search for a certificate: split into cases until, in each, one fact can be shown false."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from crowdpop.language.names import SCORES
from crowdpop.prover.kernel.certificates import Cases, Compare, Deduce, Identity, Product, Proof
from crowdpop.prover.kernel.functions import Application
from crowdpop.prover.kernel.polynomials import Polynomial
from crowdpop.prover.kernel.questions import Unknown
from crowdpop.prover.search.algebra import factors, generators
from crowdpop.prover.search.derivation import Derivation
from crowdpop.prover.search.pruning import pruned, used
from crowdpop.prover.search.sampling import Walkers
from crowdpop.prover.search.signs import Effort, OutOfEffort, Signs, differences
from crowdpop.prover.search.simplify import reduce_all, renamings, simplify
from crowdpop.prover.search.space import Space

_EFFORT = 300_000
_EFFORT_OF_A_CASE = 2000
_DEPTHS = (2, 3, 5, 8)
_LEVELS = 3
_MOST_COMPARISONS = 4
_MOST_TERMS_OF_A_NAMED_SCORE = 30


def certificate(work: Derivation) -> Proof | None:
    """A proof by identities alone that the live facts cannot all hold."""
    for start in filter(None, [_with_scores(work), work.copy()]):
        with suppress(OutOfEffort):
            if proof := _refuted(start, Effort(_EFFORT), _MOST_COMPARISONS):
                return proof
    return None


def _with_scores(work: Derivation) -> Derivation | None:
    """A copy that speaks of pop and votes, if the goal needs no more and the facts get shorter."""
    named: Derivation | None = work
    for name in ("pop", "votes"):
        for label, item in work.question.items.items():
            mass = item.mass(SCORES[name].event).numerator
            if named is None or len(mass) > _MOST_TERMS_OF_A_NAMED_SCORE:
                return None
            named = next(renamings(named, Unknown(SCORES[name], label), mass), None)
    if named is None:
        return None
    reduce_all(named)
    for number, source in named.live.items():
        for option in named.facts[number].options if source.kind == "goal" else ():
            if any(n < len(work.unknowns) and work.unknowns[n].item for n in generators(option[0])):
                return None
    return named if _length(named) < _length(work) else None


def _length(work: Derivation) -> int:
    terms = 0
    for number, source in work.live.items():
        if source.kind != "range":
            terms += sum(len(option.polynomial) for option in work.facts[number].options)
    return terms


def _refuted(work: Derivation, effort: Effort, comparisons: int) -> Proof | None:
    if work.contradiction is not None:
        return work.proof()
    effort.spend(_EFFORT_OF_A_CASE)
    signs, unmet = _sampled(work, effort)
    for depth in _DEPTHS:
        for number in unmet:
            if _contradict(signs, number, depth):
                return work.proof()
    clauses = [number for number in work.live if work.only(number) is None]
    if clauses:
        clause = min(clauses, key=lambda number: _share_that_meets(signs, number))
        if not unmet or _share_that_meets(signs, clause) < 1 or not comparisons:
            return _by_cases(work, clause, effort, comparisons)
    for polynomial in _undecided(signs, unmet) if comparisons and unmet else ():
        return _by_cases(work, work.take(Compare(polynomial)), effort, comparisons - 1)
    return _by_cases(work, clause, effort, comparisons) if clauses else None


def _sampled(work: Derivation, effort: Effort) -> tuple[Signs, list[int]]:
    """Draws that meet as many single facts as they can, the goal's last; and the facts left."""
    single = work.copy()
    numbers = [number for number in work.live if work.only(number)]
    numbers.sort(key=lambda number: work.live[number].kind == "goal")
    single.live = {number: work.live[number] for number in numbers}
    # A function that is always positive is left free, so that the draws show which laws are needed.
    for generator in work.arguments:
        meaning = work.unknowns[generator].meaning
        if isinstance(meaning, Application) and meaning.name in ("exp", "power"):
            del single.arguments[generator]
    for number in numbers:
        if single.live[number].kind == "function":
            single.live[number] = single.live[number]._replace(kind="step")
    space = Space(single)
    walkers = Walkers(space)
    walkers.meet(len(space.facts), 0)  # every function has a value
    unmet = [number for row, number in enumerate(space.facts) if not walkers.meet(row, _LEVELS)]
    hypotheses = [number for number in numbers if number not in unmet]
    return Signs(work, hypotheses, space, walkers.draws(), effort), unmet[::-1]


def _contradict(signs: Signs, number: int, depth: int) -> bool:
    """Show the opposite of a fact, and add the two."""
    work = signs.work
    polynomial, relation, _ = work.facts[number].options[0]
    side = signs.seen(polynomial) if relation == "=" else -1
    opposite = signs.shown(side * polynomial, relation != ">", depth) if side else None
    if opposite is not None:
        products = (Product(-side * work.one, (number,)), opposite)
        work.take(Deduce((Identity(work.one * 0, (), products),)))
    return opposite is not None


def _share_that_meets(signs: Signs, clause: int) -> float:
    """Each option counts, since a draw that meets two is left to refute in both cases."""
    margins = [signs.space.margin(each, signs.draws) for each in signs.work.facts[clause].options]
    return float(np.mean(np.max(margins, axis=0) > 0))


def _undecided(signs: Signs, unmet: list[int]) -> Iterator[Polynomial]:
    """Polynomials whose sign may settle the matter."""
    work = signs.work
    targets = [work.facts[number].options[0] for number in unmet]
    candidates = []
    for target in targets:
        candidates += [factor for factor, _ in factors(target.polynomial)[1]]
    candidates += differences(work)
    for target in targets:
        for generator in generators(target.polynomial):
            candidates += [f for f, _ in factors(target.polynomial.derivative(generator))[1]]
    for polynomial in candidates:
        if not signs.seen(polynomial):
            yield polynomial
    for target in targets:
        if target.relation == ">=":  # it may hold in a tie, where no draw lands
            yield target.polynomial


def _by_cases(work: Derivation, fact: int, effort: Effort, comparisons: int) -> Proof | None:
    case, proofs = len(work.facts), []
    for option in work.facts[fact].options:
        proof = _refuted(simplify(work.case(fact, option)), effort, comparisons)
        if proof is None:
            return None
        if case not in used(proof, case + 1):  # so it refutes the other cases too
            alone = pruned(proof, case + 1, without=case)
            return Proof((*work.steps, *alone.steps), alone.ending)
        proofs.append(proof)
    return Proof(tuple(work.steps), Cases(fact, tuple(proofs)))
