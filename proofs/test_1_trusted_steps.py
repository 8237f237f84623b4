"""The steps that the arguments trust, tested exhaustively on small cases."""

from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations, product
from statistics import mean

import pytest

from crowdpop.theory.formulas import first_hit

VALUES = [Fraction(0), Fraction(1, 3), Fraction(1)]


@pytest.mark.parametrize("length", range(1, 5))
def test_induction_a_list_is_its_head_and_its_tail(length):
    for first, *rest in product(product(VALUES[:2], VALUES[1:]), repeat=length):
        assert first_hit([first, *rest]) == first_hit([first, (first_hit(rest), 0)])


@pytest.mark.parametrize("length", range(2, 7))
def test_sorting_needs_only_exchanges_of_disputed_neighbours(length):
    for order in map(list, permutations(range(length))):
        inversions, exchanged = [(x, y) for x, y in combinations(order, 2) if x > y], []
        while disputed := [k for k in range(length - 1) if order[k] > order[k + 1]]:
            k = disputed[0]
            exchanged.append((order[k], order[k + 1]))
            order[k], order[k + 1] = order[k + 1], order[k]
        assert sorted(exchanged) == sorted(inversions)


def test_expectation_is_linear_and_multiplies_over_independent_factors():
    for xs, ys in product(product(VALUES, repeat=2), repeat=2):
        assert mean(2 * x + y for x, y in zip(xs, ys, strict=True)) == 2 * mean(xs) + mean(ys)
        assert mean(x * y for x, y in product(xs, ys)) == mean(xs) * mean(ys)


@pytest.mark.parametrize("length", range(2, 5))
def test_symmetry_of_a_uniform_deal(length):
    for values in combinations_with_replacement(VALUES, length):
        deals = list(permutations(values))
        assert {mean(place) for place in zip(*deals, strict=True)} == {mean(values)}
        assert sorted(deals) == sorted((second, first, *rest) for first, second, *rest in deals)


@pytest.mark.parametrize("length", range(1, 6))
def test_chebyshev(length):
    falling = list(combinations_with_replacement(VALUES[::-1], length))
    for xs, ys in product(falling, repeat=2):
        assert mean(x * y for x, y in zip(xs, ys, strict=True)) >= mean(xs) * mean(ys)
