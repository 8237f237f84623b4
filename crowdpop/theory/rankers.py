"""A score under an assumption: simplified, and shown never to divide by zero."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from sympy import Expr, Mul

from crowdpop.errors import CrowdpopError
from crowdpop.theory.algebra import Positive, evident_sign, factored, remembered
from crowdpop.theory.assumption import Assumption
from crowdpop.theory.conditions import Condition, Quotient
from crowdpop.theory.expressions import Reader
from crowdpop.theory.model import DEFINITIONS, AnyItem
from crowdpop.theory.search import find_point
from crowdpop.theory.solver import Obligation, OutOfTime, solve
from crowdpop.theory.syntax import mistake, parse


@dataclass(frozen=True)
class Ranker:
    name: str
    text: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,39}", self.name):
            raise CrowdpopError(
                f"A ranker's name is up to 40 letters, digits, '_', '.' or '-', not {self.name!r}."
            )

    @classmethod
    def built_in(cls, name: str) -> "Ranker":
        return cls(name, name)


@dataclass(frozen=True)
class Score:
    original: Expr  # in the model's parameters
    simplified: Expr  # in the recipe's free symbols
    quotient: Quotient
    constants: tuple[Positive, ...]
    obligations: tuple[Obligation, ...]  # on its denominators


@remembered
def _read(text: str, parameters: AnyItem) -> tuple[Expr, Reader]:
    reader = Reader(text, parameters)
    return reader.read(parse(text, "sum")), reader


def formula(ranker: Ranker, assumption: Assumption) -> Expr:
    return assumption.recipe.apply(_read(ranker.text, assumption.parameters)[0])


@lru_cache(maxsize=512)
def score(ranker: Ranker, assumption: Assumption, time_limit: float) -> Score:
    """Raises OutOfTime if a denominator can be neither cleared nor shown to vanish."""
    recipe = assumption.recipe
    original, reader = _read(ranker.text, assumption.parameters)
    premises, item = recipe.premises("x"), recipe.of_item("x")
    for shared in reader.shared:
        if recipe.apply(shared.value).has(*recipe.own):
            raise CrowdpopError(
                f"The ranker {ranker.name} uses {shared.name} without 'i', but the statements let "
                "it differ between items. Add 'i', or use a constant such as m."
            )

    def never(about: str, polynomial: Expr, relation: str) -> Obligation:
        clause = Condition(polynomial.xreplace(item), relation)
        return Obligation(f"A denominator of {ranker.name} is {about}", (*premises, clause))

    obligations = []
    for divisor in reader.divisors:
        value = factored(recipe.apply(divisor.value))
        vanishing = never("never zero", Mul(*value.zeros(), value.coefficient), "=")
        if not value.coefficient or value.zeros():
            if (point := find_point(vanishing.clauses, time_limit)) is not None:
                world = assumption.world(point, "x", reader.constants)
                advice = "Rule that out with a statement, or change the ranker."
                if ranker.text in DEFINITIONS:
                    advice = "Pin fewer probabilities to 0 or 1."
                message = f"A denominator of {ranker.name} is 0 in {world}. {advice}"
                raise mistake(ranker.text, divisor.place, message)
            obligations.append(vanishing)

    def sign_of(factor: Expr) -> int:
        for sign, word, opposite in [(1, "positive", "<="), (-1, "negative", ">=")]:
            obligation = never(word, factor, opposite)
            with suppress(OutOfTime):  # an unknown sign only makes the question harder
                if evident_sign(factor) == sign or solve(obligation.clauses, time_limit) is None:
                    obligations.append(obligation)
                    return sign
        return 0

    simplified = formula(ranker, assumption)
    quotient = Quotient.of(simplified, sign_of)
    return Score(original, simplified, quotient, tuple(reader.constants), tuple(obligations))
