"""Random statements, held against what they mean on a table of users and items.

Each statement comes with its own test by counting, which owes nothing to the translation.
"""

import operator
from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from crowdpop import CrowdpopError, check
from crowdpop.strategies import Dataset, worlds

RELATIONS = {"=": operator.eq, "<": operator.lt, ">=": operator.ge}
PROBABILITIES = {
    "p(rel|i)": (lambda p: p.rel, lambda p: True),
    "p(rated|i)": (lambda p: p.rated, lambda p: True),
    "p(rated|rel,i)": (lambda p: p.rated, lambda p: p.rel),
    "p(rated|~rel,i)": (lambda p: p.rated, lambda p: not p.rel),
    "p(seen|rel,i)": (lambda p: p.seen, lambda p: p.rel),
    "p(~rated|seen,rel,i)": (lambda p: not p.rated, lambda p: p.seen and p.rel),
}


def column(dataset, name):
    return [dataset.share(item, *PROBABILITIES[name]) for item in dataset.items]


def independence(left, right, given):
    def holds(dataset):
        def count(*names):
            counts = Counter()
            for (row, users), item in product(dataset.users.items(), dataset.items):
                values = row[item]._asdict() | {"i": item}
                counts[tuple(values[name] for name in names)] += users
            return counts

        both, alone = count(*given, left, *right), count(*given)
        lefts, rights, n = count(*given, left), count(*given, *right), len(given)
        return all(
            both[x + y[n:]] * alone[x[:n]] == lefts[x] * rights[y]
            for x, y in product(lefts, rights)
            if x[:n] == y[:n]
        )

    return f"{left} ⊥ {', '.join(right)}" + f" | {', '.join(given)}" * bool(given), holds


def comparison(left, relation, factor, right):
    def holds(dataset):
        pairs = zip(column(dataset, left), column(dataset, right), strict=True)
        return all(RELATIONS[relation](a, factor * b) for a, b in pairs)

    return f"{left} {relation} {factor} * {right}", holds


def trend(left, direction, right):
    def holds(dataset):
        sign = 1 if direction == "increases" else -1
        pairs = permutations(zip(column(dataset, left), column(dataset, right), strict=True), 2)
        return all(sign * x[0] >= sign * y[0] for x, y in pairs if x[1] >= y[1])

    return f"{left} {direction} with {right}", holds


INDEPENDENCES = [
    independence(left, right.split(), given.split())
    for left, right, given in [
        ("rated", "i", "rel"),
        ("rated", "rel", "i"),
        ("rated", "i rel", ""),
        ("rated", "i", ""),
        ("rel", "i", ""),
        ("rel", "i", "rated"),
        ("seen", "i", "rel"),
        ("seen", "rel", "i"),
        ("rated", "i", "seen rel"),
        ("rated", "rel", "seen i"),
        ("rated", "i rel", "seen"),
    ]
]
names = st.sampled_from(list(PROBABILITIES))
STATEMENTS = st.one_of(
    st.sampled_from(INDEPENDENCES),
    st.builds(
        comparison,
        names,
        st.sampled_from(list(RELATIONS)),
        st.sampled_from([1, Fraction(1, 3)]),
        names,
    ),
    st.builds(trend, names, st.sampled_from(["increases", "decreases"]), names),
)


@settings(max_examples=60)
@given(st.lists(STATEMENTS, min_size=1, max_size=3), st.data())
def test_verdicts_agree_with_counting(statements, data):
    texts = [text for text, _ in statements]
    try:
        result = check(*texts, time_limit=0.5)
    except CrowdpopError:
        reject()
    drawn = [Dataset.of(data.draw(worlds(*texts, max_items=2))) for _ in range(3)]
    assert all(holds(dataset) for _, holds in statements for dataset in drawn)
    for verdict in result.verdicts:
        if verdict.status == "proved":
            assert all(dataset.is_optimal(verdict.ranker, verdict.target) for dataset in drawn)
        elif verdict.counterexample:
            dataset = Dataset.of(verdict.counterexample.world)
            assert all(holds(dataset) for _, holds in statements)
            assert not dataset.is_optimal(verdict.ranker, verdict.target)


@given(worlds("p(seen|i) > 0", max_items=2), st.lists(STATEMENTS, min_size=4, max_size=12))
def test_no_world_that_meets_the_statements_is_lost(world, candidates):
    """The other direction: whatever a world meets must be possible, and its proofs hold there."""
    dataset = Dataset.of(world)
    result = check(*(text for text, holds in candidates if holds(dataset)), time_limit=0.5)
    for verdict in result.verdicts:
        assert verdict.status != "proved" or dataset.is_optimal(verdict.ranker, verdict.target)


@given(worlds("0.3 < p(rated|i) < 0.3000001", "p(rated|i) increases with p(rel|i)", max_items=2))
@settings(max_examples=10)
def test_worlds_are_built_inside_a_sliver(world):
    assert all(0 < rated - Fraction(3, 10) < 1e-7 for rated in Dataset.of(world).scores("votes"))


@pytest.mark.parametrize(
    ("statement", "options", "words"),
    [("k^2 = 2", {}, "made of fractions"), ("rel ⊥ i", {"min_items": 4}, "min_items")],
)
def test_a_strategy_that_cannot_be_built_says_why(statement, options, words):
    with pytest.raises(CrowdpopError, match=words):
        worlds(statement, **options)
