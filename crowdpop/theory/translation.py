"""What a statement says about the model's parameters."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from sympy import Expr, Mul

from crowdpop.theory.algebra import Positive, factored, remembered
from crowdpop.theory.conditions import Condition
from crowdpop.theory.expressions import Divisor, Listed, Reader, Shared
from crowdpop.theory.model import AnyItem, Event, mass
from crowdpop.theory.syntax import Node, mistake, parse_statement

_RELATIONS = {"==": "=", "≤": "<=", "≥": ">="}


class Trend(NamedTuple):
    """For any items x and y: driver(x) ≥ driver(y) implies follower(x) ≥ follower(y)."""

    follower: Expr
    driver: Expr


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    conditions: tuple[Condition, ...] = ()  # every item meets them
    shared: tuple[Shared, ...] = ()
    trends: tuple[Trend, ...] = ()
    pins: tuple[Expr, ...] = ()  # probabilities that it sets to 0, or complements set to 0
    divisors: tuple[Divisor, ...] = ()
    constants: tuple[Positive, ...] = ()

    def equations(self) -> list[str]:
        """What it means, for `to_dict`."""
        return [
            *(f"{left} {relation} {right}" for left, relation, right in self.conditions),
            *(f"{shared.value} is the same for all items" for shared in self.shared),
            *(f"{follower} increases with {driver}" for follower, driver in self.trends),
        ]


def mentions_seen(tree: Node) -> bool:
    return any(event.children[1].lower() == "seen" for event in tree.find_data("event"))


@remembered
def translate(statement: str, item: AnyItem) -> Statement:
    text, tree = parse_statement(statement)
    reader = Reader(text, item, scores=("pop", "avg", "votes"))
    conditions, trends, pins = [], [], []
    if tree.data == "independence":
        conditions = _independence(reader, tree)
    elif tree.data == "trend":
        left, direction, right = tree.children
        sign = 1 if str(direction).lower() == "increases" else -1
        trends = [Trend(sign * reader.read_varying(left), reader.read_varying(right))]
    else:
        nodes: list[Node] = tree.children[::2]
        sides = [reader.read(node) for node in nodes]
        for place, symbol in enumerate(map(str, tree.children[1::2])):
            left, right = sides[place : place + 2]
            conditions.append(Condition(left, _RELATIONS.get(symbol, symbol), right))
            if conditions[-1].relation == "=" and _is_pin(reader, nodes[place : place + 2]):
                pins.append(left - right)
    return Statement(
        statement,
        tuple(conditions),
        tuple(dict.fromkeys(reader.shared)),
        tuple(trends),
        tuple(pins),
        tuple(reader.divisors),
        tuple(reader.constants),
    )


def _is_pin(reader: Reader, sides: list[Node]) -> bool:
    """Is this "a probability, or one minus it, equals 0 or 1"?"""
    left, right = map(reader.read, sides)
    leaves = [leaf for side in sides for leaf in side.iter_subtrees()]
    named = [reader.read(leaf) for leaf in leaves if leaf.data in ("probability", "name")]
    if len(named) != 1 or isinstance(named[0], Positive):
        return False
    zeros = factored(left - right).powers
    return any(zeros == factored(named[0] - end).powers for end in (0, 1))


def _independence(reader: Reader, tree: Node) -> list[Condition]:
    """The one rule: X ⊥ Y | Z means p(x,y,z) p(z) = p(x,z) p(y,z) for all values x, y and z.

    With the item among Y, that is the rule within each item, for the rest of Y, together with
    p(x | z, i) being the same for all items.
    """
    left, right, given = reader.variables(*tree.children)
    if left.has_item:
        left, right = right, left
    if not (right.has_item or given.has_item):
        intended = f"{reader.text}{',' if given.values else ' |'} i"
        raise mistake(
            reader.text,
            len(reader.text),
            "Without 'i' this is about the catalogue as a whole and constrains no single item, "
            f"so it cannot decide how two items compare. Did you mean '{intended}'?",
        )
    item, equations = reader.item, {}
    for z, x in product(_values(given), _values(left)):
        for y in _values(right):
            difference = mass(item, x, y, z) * mass(item, z) - mass(item, x, z) * mass(item, y, z)
            coefficient, powers = factored(difference)
            if coefficient:
                equations[frozenset(powers)] = Condition(Mul(*powers), "=")
        # Probabilities add up to one, so sharing all others settles the last value of X.
        is_implied = not any(x.values()) and set(left.values.values()) == {None}
        if right.has_item and mass(item, z) != 0 and not is_implied:
            reader.shared.append(Shared.of(item, x, z))
    reader.shared[:] = [shared for shared in reader.shared if shared.value.free_symbols]
    return list(equations.values())


def _values(listed: Listed) -> Iterator[Event]:
    choices = [(True, False) if value is None else (value,) for value in listed.values.values()]
    return (dict(zip(listed.values, values, strict=True)) for values in product(*choices))
