"""Conclusion 2, read exactly: under relevance independence popularity is optimal offline."""

from fractions import Fraction

from crowdpop.strategies import Dataset, Item, World, datasets


def test_is_refuted(status):
    assert status("conclusion-2-pop") == "refuted"


def test_hypothesis_finds_a_strict_counterexample(smallest):
    def loses(dataset):
        return len(list(dataset.orders("pop"))) == 1 and not dataset.is_optimal("pop", "observed")

    assert len(smallest(datasets("relevance-independent"), loses).items) == 2


def test_a_counterexample_worked_by_hand():
    half, most = Fraction(1, 2), Fraction(9, 10)
    items = Item(most, half, half), Item(Fraction(2, 5), most, most)
    dataset = Dataset.of(World(Fraction(4, 5), items))
    assert dataset.expected("pop", "observed") == Fraction(297, 2500)
    assert dataset.best("observed") == Fraction(342, 2500)
