"""The poster's metric estimates, averaged over every set of test judgments that can be drawn."""

from collections.abc import Hashable, Iterable, Sequence, Set
from fractions import Fraction
from itertools import combinations, permutations
from statistics import mean
from typing import TypeAlias

PairSet: TypeAlias = Set[Hashable]
Design: TypeAlias = Sequence[PairSet]  # equally likely sets of judged pairs


def judged_chance(pair: Hashable, design: Design) -> Fraction:
    return mean(Fraction(pair in judged) for judged in design)


def precision(recommended: PairSet, relevant: PairSet) -> Fraction:
    return Fraction(len(recommended & relevant), len(recommended))


def recall(recommended: PairSet, relevant: PairSet) -> Fraction:
    return Fraction(len(recommended & relevant), len(relevant))


def estimated_precision(recommended: PairSet, relevant: PairSet, design: Design) -> Fraction:
    return mean(precision(recommended, relevant & judged) for judged in design)


def estimated_recall(recommended: PairSet, relevant: PairSet, design: Design) -> Fraction:
    return mean(recall(recommended, relevant & judged) for judged in design)


def keeps_comparisons(
    targets: Iterable[Hashable], length: int, relevant: PairSet, design: Design
) -> bool:
    """Does estimated precision order all lists of one length as true precision does?"""
    lists = [set(listed) for listed in combinations(targets, length)]
    scores = {(precision(r, relevant), estimated_precision(r, relevant, design)) for r in lists}
    return all((x[0] <= y[0]) == (x[1] <= y[1]) for x, y in permutations(scores, 2))
