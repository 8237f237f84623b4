"""The paper's scores and its equations 1 and 2.

All of it is plain arithmetic, so the same lines run on SymPy symbols, fractions and NumPy
arrays. The ledger proves each line equal to what the joint model gives.

>>> from fractions import Fraction
>>> item = Item(Fraction(9, 10), Fraction(1, 2), Fraction(1, 2))
>>> f(item, rho=Fraction(4, 5)), f_hat(item, rho=Fraction(4, 5))
(Fraction(9, 10), Fraction(3, 20))
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol, TypeAlias

Number: TypeAlias = Any  # a SymPy expression, a Fraction, a float or a NumPy array


class Item(NamedTuple):
    rel: Number  # r = p(rel | i)
    rated_rel: Number  # a = p(rated | rel, i)
    rated_not_rel: Number  # b = p(rated | ¬rel, i)


class ItemLike(Protocol):
    @property
    def rel(self) -> Number: ...
    @property
    def rated_rel(self) -> Number: ...
    @property
    def rated_not_rel(self) -> Number: ...


Score: TypeAlias = Callable[[ItemLike, Number], Number]


def pop(item: ItemLike, rho: Number = None) -> Number:
    """p(rated, rel | i): the share of users with a positive rating."""
    return item.rel * item.rated_rel


def votes(item: ItemLike, rho: Number = None) -> Number:
    """p(rated | i): the share of users with any rating."""
    return pop(item) + (1 - item.rel) * item.rated_not_rel


def avg(item: ItemLike, rho: Number = None) -> Number:
    """p(rel | rated, i): the share of ratings that are positive."""
    return pop(item) / votes(item)


def train(item: ItemLike, rho: Number) -> Number:
    """p(train | i): the chance that the item cannot be recommended to a user."""
    return rho * votes(item)


def true_hit(item: ItemLike, rho: Number) -> Number:
    """p(rel, ¬train | i)."""
    return item.rel - rho * pop(item)


def observed_hit(item: ItemLike, rho: Number) -> Number:
    """p(rel, test | i)."""
    return (1 - rho) * pop(item)


def f(item: ItemLike, rho: Number) -> Number:
    """p(rel | ¬train, i), equation 3: the best order for true precision."""
    return true_hit(item, rho) / (1 - train(item, rho))


def f_hat(item: ItemLike, rho: Number) -> Number:
    """p(rel, test | ¬train, i), equation 4: the best order for observed precision."""
    return observed_hit(item, rho) / (1 - train(item, rho))


def first_hit(hits_and_skips: Iterable[tuple[Number, Number]]) -> Number:
    """Σ_k hit_k Π_{j<k} skip_j: the chance that the first item not skipped is a hit."""
    total, reached = 0, 1
    for hit, skip in hits_and_skips:
        total, reached = total + reached * hit, reached * skip
    return total


def precision(ranking: Iterable[ItemLike], rho: Number, target: str) -> Number:
    """Expected P@1 of a ranking: equation 1 for the target "true", equation 2 for "observed"."""
    return first_hit((HITS[target](item, rho), train(item, rho)) for item in ranking)


SCORES: dict[str, Score] = {"f": f, "f_hat": f_hat, "pop": pop, "avg": avg, "votes": votes}
HITS: dict[str, Score] = {"true": true_hit, "observed": observed_hit}
OPTIMAL = {"true": "f", "observed": "f_hat"}
