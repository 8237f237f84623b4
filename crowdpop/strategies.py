"""Hypothesis strategies for testing claims of your own, and the types that they generate."""

from collections.abc import Mapping
from fractions import Fraction

from hypothesis import strategies as st

from crowdpop.errors import CrowdpopError
from crowdpop.model.world import Item, World
from crowdpop.prover.assumptions import assume
from crowdpop.toy.dataset import Dataset
from crowdpop.toy.drawing import WorldsOfSize, fractions

__all__ = ["Dataset", "Item", "World", "datasets", "probabilities", "tables", "worlds"]

MOST_DRAWN_ITEMS = 12


def probabilities(*, max_denominator: int = 20) -> st.SearchStrategy[Fraction]:
    """Fractions strictly between 0 and 1."""
    return st.sampled_from(fractions(max_denominator))


def worlds(
    *statements: str,
    rankers: Mapping[str, str] | None = None,
    min_items: int = 2,
    max_items: int = 3,
) -> st.SearchStrategy[World]:
    """Worlds that meet the statements exactly, with values for the rankers' constants too.

    The numbers are fractions, unless an equation or a function leaves none within reach.
    Where an equation has to be solved numerically, a world has three distinct items at most.
    """
    if not 1 <= min_items <= max_items <= MOST_DRAWN_ITEMS:
        raise CrowdpopError(
            f"Need 1 ≤ min_items ≤ max_items ≤ {MOST_DRAWN_ITEMS}, not {min_items} and {max_items}."
        )
    assumption = assume(statements, rankers=rankers)
    by_size = []
    for size in range(min_items, max_items + 1):
        sized = WorldsOfSize(assumption.setting, assumption.others, size)
        if sized.example is not None:
            by_size.append(sized.strategy(prefers_fractions=True))
    if not by_size:
        raise CrowdpopError(
            f"No world of {min_items} to {max_items} items was found that meets "
            f"{'; '.join(assumption.texts)}. Ask for fewer items, or weaken a statement."
        )
    return st.one_of(by_size)


def datasets(
    *statements: str, min_items: int = 2, max_items: int = 3
) -> st.SearchStrategy[Dataset]:
    """User-item tables whose frequencies meet the statements exactly, with independent items."""
    return worlds(*statements, min_items=min_items, max_items=max_items).map(Dataset.of)


@st.composite
def tables(draw: st.DrawFn, *, items: int = 2, max_users: int = 6) -> Dataset:
    """Any user-item table at all, with no independence, even between items."""
    cells: list[tuple[str, ...]] = []
    for stage in [(), ("seen",), ("seen", "rated")]:
        cells += [stage, ("rel", *stage)]
    row = st.lists(st.sampled_from(cells), min_size=items, max_size=items)
    rows = draw(st.lists(row, min_size=1, max_size=max_users))
    return Dataset.of_users(rows, draw(probabilities()))
