"""A score under an assumption: simplified, and shown never to divide by zero."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from sympy import Expr, Mul

from crowdpop.errors import CrowdpopError
from crowdpop.theory.algebra import Positive, evident_sign, factored, symbols_of
from crowdpop.theory.assumption import Assumption, assume
from crowdpop.theory.conditions import Condition, Quotient
from crowdpop.theory.expressions import constant_name, read_expression
from crowdpop.theory.model import DEFINITIONS
from crowdpop.theory.search import any_point, simple_point
from crowdpop.theory.solver import Obligation, OutOfTime
from crowdpop.theory.syntax import mistake, parse
from crowdpop.theory.translation import mentions_seen

MOST_RANKERS = 20
_SIGN_TIME_LIMIT = 1.0
BUILT_IN = ("f", "f_hat", "pop", "avg")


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


def assume_for(
    statements: Iterable[str], rankers: Mapping[str, str] | None, time_limit: float
) -> tuple[Assumption, tuple[Ranker, ...]]:
    """The assumption, in a model that has every variable that the user's rankers mention."""
    rankers = {} if rankers is None else rankers
    if not isinstance(rankers, Mapping) or not all(
        isinstance(part, str) for entry in rankers.items() for part in entry
    ):
        raise CrowdpopError(
            f"rankers maps names to texts, as in {{'mine': 'pop'}}, not {rankers!r}."
        )
    own = tuple(Ranker(name, text.strip()) for name, text in rankers.items())
    if len(own) > MOST_RANKERS:
        raise CrowdpopError(f"These are {len(own)} rankers; the limit is {MOST_RANKERS}.")
    for ranker in own:
        if ranker.name in BUILT_IN:
            raise CrowdpopError(f"The name {ranker.name!r} is taken. Give your ranker another.")
    discovery = any(mentions_seen(parse(ranker.text, "sum")) for ranker in own)
    assumption = assume(*statements, discovery=discovery, time_limit=time_limit)
    _refuse_stray_symbols(assumption, ranker_constants(own, assumption))
    return assumption, own


def ranker_constants(rankers: Iterable[Ranker], assumption: Assumption) -> list[Positive]:
    readers = (read_expression(ranker.text, assumption.parameters)[1] for ranker in rankers)
    return [constant for reader in readers for constant in reader.constants]


def _refuse_stray_symbols(assumption: Assumption, in_rankers: list[Positive]) -> None:
    """`a = b` looks like a statement about items, but would only relate two idle constants."""
    conditions = [(s, c.left - c.right) for s in assumption.statements for c in s.conditions]
    of_items = [gap for _, gap in conditions if gap.has(*assumption.parameters)]
    of_items += [side for s in assumption.statements for trend in s.trends for side in trend]
    in_use = symbols_of(*of_items, *in_rankers)
    for statement, gap in conditions:
        if not gap.has(*in_use) and any(constant_name(c) != c.name for c in statement.constants):
            raise CrowdpopError(
                f"{statement.text!r} says nothing about items: its letters are read as constants. "
                "Write the probabilities out, such as p(rated|rel,i)."
            )


def formula(ranker: Ranker, assumption: Assumption) -> Expr:
    return assumption.recipe.apply(read_expression(ranker.text, assumption.parameters)[0])


@lru_cache(maxsize=512)
def score(ranker: Ranker, assumption: Assumption, time_limit: float) -> Score:
    """Raises OutOfTime if a denominator can be neither cleared nor shown to vanish."""
    recipe = assumption.recipe
    original, reader = read_expression(ranker.text, assumption.parameters)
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
            if (point := simple_point(vanishing.clauses, time_limit)) is not None:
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
                if (
                    evident_sign(factor) == sign
                    or any_point(obligation.clauses, _SIGN_TIME_LIMIT) is None
                ):
                    obligations.append(obligation)
                    return sign
        return 0

    simplified = formula(ranker, assumption)
    quotient = Quotient.of(simplified, sign_of)
    return Score(original, simplified, quotient, tuple(reader.constants), tuple(obligations))
