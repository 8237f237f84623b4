"""A catalogue of items with exact probabilities."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import permutations
from typing import Any, TypeAlias

from crowdpop.errors import CrowdpopError
from crowdpop.language.expressions import Vocabulary
from crowdpop.language.tree import Average, Constant, Event, Expression, Function, Power, Statement
from crowdpop.model import meaning, numbers
from crowdpop.model.meaning import TRAINING, Named, Valuation, Value, pair_clauses, within
from crowdpop.model.means import Kind, mean_shown
from crowdpop.model.network import PAPER, Network, Parameter
from crowdpop.model.numbers import exact, holds, sign, spelt_number, tidy
from crowdpop.model.setting import Setting

Blocks: TypeAlias = Sequence[Sequence[int]]  # items in order; those of one block are shuffled


@dataclass(frozen=True)
class Item:
    """One item's probabilities. Those of a larger network are attributes too, by their names."""

    rel: Value  # p(rel | i)
    rated_rel: Value  # p(rated | rel, i)
    rated_not_rel: Value  # p(rated | ¬rel, i)
    others: Mapping[str, Value] = field(default_factory=dict)  # with the quantities, such as e_i

    @classmethod
    def of(cls, network: Network, values: Mapping[str, Value]) -> "Item":
        """From the values of the network's parameters and of the quantities, by name."""

        def chance(**event: bool) -> Value:
            return network.mass(tuple(event.items()), lambda each: exact(values[each.name]))

        usual = {"rel": tidy(chance(rel=True))}
        for name, liked in [("rated_rel", True), ("rated_not_rel", False)]:
            share = chance(rel=liked)
            if name in values or sign(share) == 0:
                usual[name] = values.get(name, Fraction(0))
            else:
                usual[name] = tidy(chance(rel=liked, rated=True) / share)
        others = dict(values)
        others.pop("rho", None)
        for name in usual:
            others.pop(name, None)
        return cls(**usual, others=others)

    def to_dict(self) -> dict[str, Value]:
        usual = {"rel": self.rel, "rated_rel": self.rated_rel, "rated_not_rel": self.rated_not_rel}
        return usual | dict(self.others)

    def __getattr__(self, name: str) -> Value:
        try:
            return self.__dict__["others"][name]
        except KeyError:
            raise AttributeError(f"This item has no {name!r}.") from None

    def __repr__(self) -> str:
        return f"({', '.join(_assignments(self.to_dict()))})"


@dataclass(frozen=True)
class World:
    """A catalogue. `copies` says how often each item stands in it, by default once."""

    rho: Value  # None if the split is uneven
    items: tuple[Item, ...]
    constants: Mapping[str, Value] = field(default_factory=dict)
    network: Network = PAPER
    copies: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "copies", self.copies or (1,) * len(self.items))

    @cached_property
    def valuations(self) -> list["Exact"]:
        return [Exact(self, item) for item in self.items]

    def values(self, expression: Expression) -> list[Value]:
        return [tidy(item.value(expression)) for item in self.valuations]

    def scores(self, ranker: str) -> list[Value]:
        """Each item's score. The ranker is an expression, such as "f_hat" or "pop * avg"."""
        return self.values(vocabulary_of(self.network).expression(ranker))

    def precision(self, order: Iterable[int], target: str) -> Value:
        """Expected P@1 with the items in this order, for the target "true" or "observed"."""
        metric = vocabulary_of(self.network).metric(target)
        blocks = [[place] for place in order]
        total = 0
        for group in self.groups:
            total += self.part_of_mean(metric, blocks, group)
        return tidy(total)

    @cached_property
    def groups(self) -> list[Event]:
        """The groups that have any users."""
        return [group for group in self.network.groups if sign(self.valuations[0].mass(group))]

    def part_of_mean(self, metric: Expression, blocks: Blocks, group: Event) -> Value:
        """What one group of users adds to the metric's mean. Each block of items is shuffled."""
        metric, training = within(metric, group), within(TRAINING, group)

        def kind(place: int) -> Kind:
            item = self.valuations[place]
            return Kind(item.value(metric), item.value(training), self.copies[place])

        mean = mean_shown([list(map(kind, block)) for block in blocks])
        return self.valuations[0].mass(group) * mean

    def meets(self, statement: Statement) -> bool:
        """Does every item, and every pair, meet it? One that divides by zero does not."""
        try:
            return not self.breaks(statement)
        except Undefined:
            return False

    def breaks(self, statement: Statement) -> bool:
        """Is it false of an item or a pair? Raises Undefined where it has no value."""
        pairs = list(permutations(self.valuations, 2))
        for item, copies in zip(self.valuations, self.copies, strict=True):
            if not all(map(holds, meaning.item_conditions(statement, item))):
                return True
            list(pair_clauses(statement, item, item))  # a lone item must have these values too
            if copies > 1:
                pairs.append((item, item))
        for x, y in pairs:
            for clause in pair_clauses(statement, x, y):
                if not any(map(holds, clause)):
                    return True
        return False

    def belongs_to(self, setting: Setting) -> bool:
        """Check the ranges and the statements exactly, from their definitions."""
        if self.network != setting.network or min(self.copies) < 1:
            return False
        certainties = dict(setting.certainties)
        for parameter in self.network.parameters:
            if not self._is_in_range(parameter, certainties.get(parameter)):
                return False
        positive = list(self.constants.values())
        for item in self.items:
            for name, value in item.others.items():
                if name.endswith("_i"):
                    positive.append(value)
        if any(sign(value) <= 0 for value in positive):
            return False
        return all(map(self.meets, setting.statements))

    def _is_in_range(self, parameter: Parameter, end: int | None) -> bool:
        """`end` is 0 or 1 for one of the setting's certainties."""
        values = [item.named(parameter) for item in self.valuations]
        for value in values:
            if not parameter.variable.by_item and sign(value - values[0]) != 0:
                return False
            if end is None and (sign(value) <= 0 or sign(1 - value) <= 0):
                return False
            if end is not None and sign(value - end) != 0:
                return False
        return True

    def to_dict(self) -> dict[str, Any]:
        items = []
        for item, copies in zip(self.items, self.copies, strict=True):
            items.append(_spelt(item.to_dict()) | {"copies": copies})
        rho = None
        if self.rho is not None:
            rho = spelt_number(self.rho)
        return {"rho": rho, "items": items, "constants": _spelt(self.constants)}

    def __repr__(self) -> str:
        items = []
        for item, copies in zip(self.items, self.copies, strict=True):
            items.append(f"{copies} × {item}".removeprefix("1 × "))
        fields = _assignments(self.constants)
        if self.rho is not None:
            fields.insert(0, f"rho={spelt_number(self.rho)}")
        fields.append(f"items=[{', '.join(items)}]")
        return f"World({', '.join(fields)})"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))  # Hypothesis would spell out the whole network


def _spelt(values: Mapping[str, Value]) -> dict[str, Any]:
    return {name: spelt_number(value) for name, value in values.items()}


def _assignments(values: Mapping[str, Value]) -> list[str]:
    return [f"{name}={spelt_number(value)}" for name, value in values.items()]


class Undefined(ArithmeticError):
    """A division by zero, or a root or logarithm of a number that has none."""


class Exact(Valuation):
    """The exact value of every expression, for one item of a world."""

    def __init__(self, world: World, item: Item) -> None:
        super().__init__(world.network)
        self.world = world
        own = item.to_dict() | {"rho": world.rho}
        self._own = {name: exact(value) for name, value in own.items()}

    def named(self, name: Named) -> Value:
        if isinstance(name, Parameter):
            return self._own[name.name]
        if isinstance(name, Average):
            return self._average(name)
        values: Mapping[str, Value] = self._own
        if isinstance(name, Constant):
            values = self.world.constants
        if name.name not in values:
            raise CrowdpopError(
                f"This world has no value for {name.name}. Give `worlds` the ranker."
            )
        return exact(values[name.name])

    def number(self, value: Fraction) -> Value:
        return exact(value)

    def _average(self, average: Average) -> Value:
        joint, condition = 0, 0
        for item, copies in zip(self.world.valuations, self.world.copies, strict=True):
            joint += copies * item.mass(average.event, average.given)
            condition += copies * item.mass(average.given)
        return self.divide(joint, condition, average)

    def divide(self, numerator: Value, divisor: Value, node: Expression) -> Value:
        if sign(divisor) == 0:
            raise Undefined(node.text)
        return numerator / divisor

    def root(self, base: Value, node: Power) -> Value:
        if sign(base) < 0:
            raise Undefined(node.text)
        return numbers.power(base, Fraction(1, node.exponent.denominator))

    def apply(self, node: Function, arguments: list[Value]) -> Value:
        if node.name != "exp" and sign(arguments[0]) <= 0:
            raise Undefined(node.text)
        return numbers.applied(node.name, arguments)


def vocabulary_of(network: Network) -> Vocabulary:
    return Vocabulary((*network.depths, "test"), network.traits)
