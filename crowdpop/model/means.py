"""Equations 1 and 2 for any metric: its mean at the first item outside a user's training data.

All of it is plain arithmetic, so it runs on fractions, arrays and symbols.
"""

from collections.abc import Sequence
from typing import NamedTuple

from crowdpop.model.meaning import Value


class Kind(NamedTuple):
    """Some copies of one item."""

    metric: Value
    training: Value  # p(train | i), the chance that a copy cannot be shown
    copies: int = 1


def mean_shown(blocks: Sequence[Sequence[Kind]]) -> Value:
    """The blocks come in order, and the items within each in a uniformly random order.

    With one item in each block, this is Σ_k metric_k (1 - training_k) Π_{j<k} training_j.

    >>> from fractions import Fraction
    >>> half = Fraction(1, 2)
    >>> mean_shown([[Kind(1, half)], [Kind(0, half)]]), mean_shown([[Kind(1, half), Kind(0, half)]])
    (Fraction(1, 2), Fraction(3, 8))
    """
    total, reached = 0, 1
    for block in blocks:
        total = total + reached * _mean_of_shuffled(block)
        for kind in block:
            reached = reached * kind.training**kind.copies
    return total


def _mean_of_shuffled(block: Sequence[Kind]) -> Value:
    if len(block) == 1:
        return block[0].metric * (1 - block[0].training ** block[0].copies)
    total = 0
    for place, kind in enumerate(block):
        others = list(block)
        others[place] = kind._replace(copies=kind.copies - 1)
        chance_of_first = (1 - kind.training) * _mean_inverse_count(others)
        total = total + kind.copies * kind.metric * chance_of_first
    return total


def _mean_inverse_count(kinds: Sequence[Kind]) -> Value:
    """E[1 / (1 + the number of these items outside training)] = ∫₀¹ Π (t + (1 - t) z)^n dz.

    The integral is taken in u = t + (1 - t) z for the kind with most copies, whose factor is then
    uⁿ. Only the other kinds are multiplied out.
    """
    *few, most = sorted(kinds, key=lambda kind: kind.copies)
    t = most.training
    coefficients: list[Value] = [1]
    for kind in few:
        slope = (1 - kind.training) / (1 - t)
        offset = kind.training - slope * t
        for _ in range(kind.copies):
            coefficients = _times_linear(coefficients, slope, offset)
    integral = 0
    for degree, coefficient in enumerate(coefficients, most.copies + 1):
        integral = integral + coefficient * (1 - t**degree) / degree
    return integral / (1 - t)


def _times_linear(coefficients: list[Value], slope: Value, offset: Value) -> list[Value]:
    """A polynomial in u, times slope * u + offset. Coefficients start at degree 0."""
    result: list[Value] = [0]
    for coefficient in coefficients:
        result[-1] = result[-1] + offset * coefficient
        result.append(slope * coefficient)
    return result
