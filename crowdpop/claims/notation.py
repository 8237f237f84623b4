"""Short ways to write the items and worlds that arguments are about."""

from fractions import Fraction

from sympy import Expr

from crowdpop.theory.algebra import Chance
from crowdpop.theory.assumption import Assumption, assume
from crowdpop.theory.formulas import Item
from crowdpop.theory.model import ITEM, DiscoveredItem
from crowdpop.theory.sampling import USUAL_RHO
from crowdpop.theory.worlds import World


def two_items(assumption: Assumption) -> tuple[Item, Item]:
    """Items x and y, with whatever the assumption's equations make them share."""
    recipe = assumption.recipe
    general: list[Expr] = [getattr(recipe.item, name) for name in Item._fields]
    x, y = (Item(*(p.xreplace(recipe.of_item(label)) for p in general)) for label in "xy")
    return x, y


def two_relevance_independent_items() -> tuple[Item, Item]:
    """With the one rating probability that is left to an item written as q."""
    items = two_items(assume("relevance-independent"))
    as_q = {Chance(f"{ITEM.rated_rel}_{label}"): Chance(f"q_{label}") for label in "xy"}
    x, y = (Item(*(parameter.xreplace(as_q) for parameter in item)) for item in items)
    return x, y


def world(*items: str) -> World:
    """A world with the paper's ρ = 4/5, from items such as "r a b" or "r s1 s0 d1 d0".

    >>> world("1/2 9/10 1/10")
    World(rho=4/5, items=[(rel=1/2, rated_rel=9/10, rated_not_rel=1/10)])
    """
    rows = [list(map(Fraction, item.split())) for item in items]
    kind = Item if len(rows[0]) == len(Item._fields) else DiscoveredItem
    return World(USUAL_RHO, tuple(kind(*row) for row in rows))
