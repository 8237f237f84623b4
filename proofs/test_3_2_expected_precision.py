"""§3.2: equations 1 and 2 give the expected P@1 of a fixed ranking."""

from itertools import permutations

import pytest
from hypothesis import given

from crowdpop.strategies import Dataset, worlds


def test_is_proved(status):
    assert status("expected-precision") == "proved"


@pytest.mark.parametrize("target", ["true", "observed"])
@given(world=worlds(min_items=1))
def test_the_equations_equal_enumeration(world, target):
    dataset = Dataset.of(world)
    for order in permutations(dataset.items):
        assert world.precision(order, target) == dataset.precision(order, target)
