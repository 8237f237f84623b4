"""What the users of a table are shown, and what it is worth to them.

A user is shown the items outside their training data, in order. Users who have as many items left
are counted together, so a catalogue with many copies costs little more than one without.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from math import comb
from typing import TypeAlias

from crowdpop.language.tree import Event, Expression, Probability
from crowdpop.model.meaning import Value
from crowdpop.model.numbers import Undecided, by_size, exact, sign
from crowdpop.model.world import Blocks
from crowdpop.toy.tables import UserTable, filled

Worth: TypeAlias = Mapping[int, Sequence[Value]]  # for some cohorts, what showing each item adds

MOST_SHUFFLED = 5000
LEFT: Event = (("train", False),)


class ShownLists:
    """The item at a user's k-th place counts `discounts[k]` times, so (1,) gives P@1."""

    def __init__(self, table: UserTable, discounts: Sequence[Value] = (1,)) -> None:
        self.table = table
        self.discounts = list(map(exact, discounts))
        self._left = []
        for cohort in table.cohorts:
            self._left.append([column.share_of(LEFT) for column in cohort.columns])
        self._filled = cache(self._places_filled)

    def worth(self, metric: Expression) -> Worth:
        """A metric such as p(rel|¬train,i) counts hits, which is right for dependent items too."""
        worth: dict[int, list[Value]] = {}
        for number, (share, traits, columns) in enumerate(self.table.cohorts):
            worth[number] = []
            for item, left in enumerate(self._left[number]):
                if isinstance(metric, Probability) and metric.given == LEFT:
                    value = columns[item].share_of(filled(metric.event, traits) + LEFT) / left
                else:
                    value = self.table.value(metric, item, traits, is_pooled=False)
                worth[number].append(share * value)
        return worth

    def total(self, worth: Worth, blocks: Blocks) -> Value:
        """The mean worth of a user's list. An item's copies stand together."""
        total, before = exact(0), frozenset[int]()
        for block in blocks:
            for item in block:
                if len(block) == 1:
                    total += self._gain(worth, before, item)
                else:
                    total += self._shuffled_gain(worth, before, item, block)
            before = before.union(block)
        return total

    def worst_order(self, worth: Worth, blocks: Blocks) -> list[int]:
        """The order of least worth, among all that keep the blocks in their order."""

        @cache
        def worst(before: frozenset[int], tied: frozenset[int]) -> tuple[Value, list[int]]:
            # What an item adds depends on which items come before it, but not on their order.
            options = []
            for item in sorted(tied):
                value, rest = worst(before | {item}, tied - {item})
                options.append((value + self._gain(worth, before, item), [item, *rest]))
            return min(options, key=lambda option: by_size(option[0]), default=(0, []))

        order: list[int] = []
        for tied in blocks:
            order += worst(frozenset(order), frozenset(tied))[1]
        return order

    def _gain(self, worth: Worth, before: frozenset[int], item: int) -> Value:
        gain = exact(0)
        for cohort, values in worth.items():
            places = self._filled(cohort, before | {item}) - self._filled(cohort, before)
            gain += values[item] * places
        return gain

    def _places_filled(self, cohort: int, items: frozenset[int]) -> Value:
        """The discounts of the places that these items take, added up, on average over users."""
        copies = self._copies_of(items)
        places = sum(self.discounts)
        for count, share in enumerate(self._by_items_left(cohort, copies, len(self.discounts))):
            places -= share * sum(self.discounts[count:])
        return places

    def _shuffled_gain(
        self, worth: Worth, before: frozenset[int], item: int, block: Sequence[int]
    ) -> Value:
        """A copy that is left is equally likely to take each place that the block fills."""
        earlier, rivals = self._copies_of(before), self._copies_of(block)
        rivals[item] -= 1
        if sum(rivals.values()) >= MOST_SHUFFLED:
            raise Undecided(f"A shuffle of over {MOST_SHUFFLED:,} items is too long to count.")
        gain = exact(0)
        for cohort, values in worth.items():
            by_rivals = self._by_items_left(cohort, rivals, MOST_SHUFFLED)
            places = exact(0)
            by_earlier = self._by_items_left(cohort, earlier, len(self.discounts))
            for start, early in enumerate(by_earlier):
                for length, share in enumerate(by_rivals, 1):
                    places += early * share * sum(self.discounts[start : start + length]) / length
            gain += self.table.copies[item] * self._left[cohort][item] * values[item] * places
        return gain

    def _copies_of(self, items: Iterable[int]) -> dict[int, int]:
        return {item: self.table.copies[item] for item in items}

    def _by_items_left(self, cohort: int, copies: Mapping[int, int], limit: int) -> list[Value]:
        """The shares of a cohort's users who have 0, 1, ... of these left, below a limit."""
        kinds = [(self._left[cohort][item], count) for item, count in copies.items()]
        return _by_number_left(tuple(kinds), limit)


@lru_cache(maxsize=256)
def _by_number_left(kinds: tuple[tuple[Value, int], ...], limit: int) -> list[Value]:
    """Each kind of item is given by the chance that a copy is left, and the number of copies."""
    if not kinds:
        return [exact(1)]
    left, count = kinds[-1]
    before = _by_number_left(kinds[:-1], limit)
    shares = [exact(0)] * min(len(before) + count, limit)
    for own in range(min(count + 1, limit)):
        chance = comb(count, own) * left**own * (1 - left) ** (count - own)
        for others, share in enumerate(before[: limit - own]):
            shares[others + own] += share * chance
    return shares


def tied_blocks(scores: Sequence[Value]) -> list[list[int]]:
    """The items by falling score, with those that tie in one block."""
    scores = list(map(exact, scores))
    blocks: list[list[int]] = []
    for item in sorted(range(len(scores)), key=lambda item: by_size(-scores[item])):
        if not blocks or sign(scores[item] - scores[blocks[-1][0]]) != 0:
            blocks.append([])
        blocks[-1].append(item)
    return blocks
