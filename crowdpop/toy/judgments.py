"""The poster's metric estimates, averaged over every set of test judgments that can be drawn."""

from collections.abc import Hashable, Sequence, Set
from fractions import Fraction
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
