"""A table with the questions that tests usually ask of it."""

from collections.abc import Iterable, Sequence

from crowdpop.language.names import METRICS
from crowdpop.model.meaning import Value
from crowdpop.model.numbers import sign, tidy
from crowdpop.model.world import vocabulary_of
from crowdpop.toy.lists import ShownLists, Worth, tied_blocks
from crowdpop.toy.tables import UserTable


class Dataset(UserTable):
    """A target is "true", "observed" or any expression for one item. All users get one order.

    With several `discounts`, a precision is the expected discounted sum over the first places.

    >>> from fractions import Fraction
    >>> dataset = Dataset.of_users([[("rel", "rated"), ()], [(), ()]], rho=Fraction(4, 5))
    >>> dataset.scores("pop"), dataset.precision([0, 1], "true")
    ([Fraction(1, 2), Fraction(0, 1)], Fraction(1, 10))
    """

    def scores(self, ranker: str | Sequence[Value]) -> list[Value]:
        """Each item's value of an expression, such as "pop * avg". With "random", all tie."""
        if not isinstance(ranker, str):
            return list(ranker)
        score = vocabulary_of(self.network).expression("0" if ranker == "random" else ranker)
        return [tidy(self.value(score, item)) for item in self.items]

    def precision(
        self, order: Iterable[int], target: str, discounts: Sequence[Value] = (1,)
    ) -> Value:
        lists, worth = self._lists(target, discounts)
        return tidy(lists.total(worth, [[item] for item in order]))

    def expected(
        self, ranker: str | Sequence[Value], target: str, discounts: Sequence[Value] = (1,)
    ) -> Value:
        """What the ranker reaches with its ties broken at random."""
        lists, worth = self._lists(target, discounts)
        return tidy(lists.total(worth, tied_blocks(self.scores(ranker))))

    def worst(
        self, ranker: str | Sequence[Value], target: str, discounts: Sequence[Value] = (1,)
    ) -> Value:
        """What the ranker reaches with its ties broken against it."""
        lists, worth = self._lists(target, discounts)
        order = lists.worst_order(worth, tied_blocks(self.scores(ranker)))
        return self.precision(order, target, discounts)

    def best(self, target: str, discounts: Sequence[Value] = (1,)) -> Value:
        return -self.worst("random", target, [-discount for discount in discounts])

    def is_optimal(self, ranker: str | Sequence[Value], target: str) -> bool:
        return sign(self.best(target) - self.worst(ranker, target)) == 0

    def _lists(self, target: str, discounts: Sequence[Value]) -> tuple[ShownLists, Worth]:
        lists = ShownLists(self, discounts)
        metric = vocabulary_of(self.network).expression(METRICS.get(target, target))
        return lists, lists.worth(metric)
