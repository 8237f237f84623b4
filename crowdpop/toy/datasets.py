"""Tiny user-item tables, evaluated by counting.

This is the oracle for `theory.formulas`, so it uses none of them: it goes through every user and
every way the split can fall, and does what an experimenter would do.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, permutations, product
from math import lcm, prod
from statistics import mean
from typing import NamedTuple, TypeAlias

from crowdpop.errors import CrowdpopError
from crowdpop.theory.formulas import Item
from crowdpop.theory.model import AnyItem
from crowdpop.theory.worlds import World

Order: TypeAlias = Sequence[int]


class Pair(NamedTuple):
    """One user and one item."""

    rel: bool
    seen: bool
    rated: bool
    train: bool = False


Test: TypeAlias = Callable[[Pair], bool]

# What counts as a hit, among the items that a user can be recommended.
HITS: dict[str, Test] = {
    "true": lambda pair: pair.rel,
    "observed": lambda pair: pair.rel and pair.rated,
    "judged": lambda pair: pair.rel and pair.seen,
}
_SCORES: dict[str, tuple[Test, Test]] = {
    "f": (HITS["true"], lambda pair: not pair.train),
    "f_hat": (HITS["observed"], lambda pair: not pair.train),
    "pop": (lambda pair: pair.rel and pair.rated, lambda pair: True),
    "avg": (lambda pair: pair.rel, lambda pair: pair.rated),
    "votes": (lambda pair: pair.rated, lambda pair: True),
    "random": (lambda pair: False, lambda pair: True),
}


@dataclass(frozen=True, repr=False)
class Dataset:
    users: Counter[tuple[Pair, ...]]  # a row of the table, and how many users have it
    training_shares: tuple[Fraction, ...]  # ρ, item by item

    @classmethod
    def of(cls, world: World) -> "Dataset":
        """The smallest table with exactly the world's frequencies, and independent items."""
        columns = [_column(item).items() for item in world.items]
        users = {
            tuple(pair for pair, _ in row): prod(count for _, count in row)
            for row in product(*columns)
        }
        return cls(Counter(users), (world.rho,) * len(world.items))

    @property
    def items(self) -> range:
        return range(len(self.training_shares))

    @cached_property
    def outcomes(self) -> list[tuple[int, tuple[Pair, ...]]]:
        """Each user under each split, with a weight in proportion to its probability."""
        return [
            (count * prod(weight for weight, _ in split), tuple(pair for _, pair in split))
            for row, count in self.users.items()
            for split in product(*map(_splits, row, self.training_shares))
        ]

    def share(self, item: int, event: Test, given: Test = lambda pair: True) -> Fraction:
        among = [(weight, row[item]) for weight, row in self.outcomes if given(row[item])]
        return Fraction(sum(w for w, pair in among if event(pair)), sum(w for w, _ in among))

    def scores(self, ranker: str) -> list[Fraction]:
        """Each item's f, f_hat, pop, avg or votes. With "random", all items tie."""
        if ranker not in _SCORES:
            raise CrowdpopError(
                f"A dataset counts {', '.join(_SCORES)}. For {ranker!r}, pass `world.scores(...)`."
            )
        return [self.share(item, *_SCORES[ranker]) for item in self.items]

    def precision(self, order: Order, target: str, discounts: Sequence[int] = (1,)) -> Fraction:
        """Expected P@1 of an order; with more discounts, the expected discounted sum of hits."""
        is_hit, total = HITS[target], 0
        for weight, row in self.outcomes:
            shown = (row[item] for item in order if not row[item].train)
            total += weight * sum(
                d for d, pair in zip(discounts, shown, strict=False) if is_hit(pair)
            )
        return Fraction(total, sum(weight for weight, _ in self.outcomes))

    def orders(self, ranker: str | Sequence[Fraction]) -> Iterator[Order]:
        """Every order that a ranker, or a list of scores, can give by breaking its ties."""
        scores = self.scores(ranker) if isinstance(ranker, str) else ranker
        for order in permutations(self.items):
            if all(scores[first] >= scores[second] for first, second in pairwise(order)):
                yield order

    def expected(self, ranker: str, target: str) -> Fraction:
        """Expected P@1 of a ranker, with ties broken at random."""
        return mean(self.precision(order, target) for order in self.orders(ranker))

    def best(self, target: str, discounts: Sequence[int] = (1,)) -> Fraction:
        return max(self.precision(order, target, discounts) for order in permutations(self.items))

    def worst(
        self, ranker: str | Sequence[Fraction], target: str, discounts: Sequence[int] = (1,)
    ) -> Fraction:
        """What the ranker reaches with its ties broken against it."""
        return min(self.precision(order, target, discounts) for order in self.orders(ranker))

    def is_optimal(self, ranker: str | Sequence[Fraction], target: str) -> bool:
        return self.worst(ranker, target) == self.best(target)

    def __repr__(self) -> str:
        def cell(pair: Pair) -> str:
            state = "rated" if pair.rated else "seen" if pair.seen else "unseen"
            return f"{'rel' if pair.rel else '¬rel'},{state}".ljust(12)

        rows = [f"{n:>6} × {''.join(map(cell, row)).rstrip()}" for row, n in self.users.items()]
        shares = ", ".join(map(str, dict.fromkeys(self.training_shares)))
        return "\n".join([f"Dataset with rho={shares}; users × one column per item:", *rows])


def _column(item: AnyItem) -> dict[Pair, int]:
    """How many users are in each state, for one item."""
    if isinstance(item, Item):
        stages = [(1, item.rated_rel), (1, item.rated_not_rel)]
    else:
        stages = [
            (item.seen_rel, item.rated_seen_rel),
            (item.seen_not_rel, item.rated_seen_not_rel),
        ]
    shares: dict[Pair, Fraction] = {}
    for rel, (discovery, decision) in zip([True, False], stages, strict=True):
        group = Fraction(item.rel if rel else 1 - item.rel)
        shares[Pair(rel, seen=True, rated=True)] = group * discovery * decision
        shares[Pair(rel, seen=True, rated=False)] = group * discovery * (1 - decision)
        shares[Pair(rel, seen=False, rated=False)] = group * (1 - discovery)
    users = lcm(*(share.denominator for share in shares.values()))
    return {pair: int(share * users) for pair, share in shares.items() if share}


def _splits(pair: Pair, rho: Fraction) -> list[tuple[int, Pair]]:
    if not pair.rated:
        return [(rho.denominator, pair)]
    return [(rho.numerator, pair._replace(train=True)), (rho.denominator - rho.numerator, pair)]


def dealt(
    relevances: Sequence[Fraction], chances: Sequence[Fraction], rho: Fraction
) -> list[Dataset]:
    """A relevance-independent dataset for each way to deal the p(rel|i) to the p(rated|i)."""
    return [
        Dataset.of(World(rho, tuple(map(Item, deal, chances, chances))))
        for deal in permutations(relevances)
    ]


def average(datasets: Sequence[Dataset], ranker: str, target: str) -> Fraction:
    return mean(dataset.expected(ranker, target) for dataset in datasets)
