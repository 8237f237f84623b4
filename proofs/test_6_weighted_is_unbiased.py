"""Weighted by 1 / p(judged | not in training), the judged hits count the true ones."""

from itertools import product
from math import prod

from hypothesis import given
from hypothesis import strategies as st

from crowdpop.evaluation.parts import weight
from crowdpop.strategies import probabilities


def test_is_proved(status):
    assert status("weighted-is-unbiased") == "proved"


# Each pair: is it liked, τ₁ and τ₀.
PAIRS = st.lists(st.tuples(st.booleans(), probabilities(), probabilities()), min_size=3, max_size=3)


@given(PAIRS, probabilities(), st.permutations(range(3)), st.permutations(range(3)))
def test_for_a_list_that_depends_on_the_training_data(pairs, share, one_order, another):
    def outcomes(tau_1, tau_0):
        for judged, chance, tau in [(True, share, tau_1), (False, 1 - share, tau_0)]:
            yield from [(chance * tau, judged, True), (chance * (1 - tau), judged, False)]

    true = estimated = 0
    for outcome in product(*(outcomes(*taus) for _, *taus in pairs)):
        chances, judged, in_training = zip(*outcome, strict=True)
        order = one_order if in_training[0] else another
        for top in [item for item in order if not in_training[item]][:1]:
            liked, *taus = pairs[top]
            true += prod(chances) * liked
            estimated += prod(chances) * liked * judged[top] * weight(share, *taus)
    assert estimated == true
