"""Tables of users and items, on which every probability is a count.

The prover is held against these, so they share none of its formulas.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, Self, TypeAlias

from crowdpop.errors import CrowdpopError
from crowdpop.language import tree
from crowdpop.language.tree import OPERATORS, Event, Expression
from crowdpop.model import numbers
from crowdpop.model.meaning import Value
from crowdpop.model.network import PAPER_WITH_DISCOVERY, Network, Parameter, Variable
from crowdpop.model.numbers import exact, sign, spelt_number
from crowdpop.model.world import Undefined, World

Happenings: TypeAlias = frozenset[str]  # the variables that happen between one user and one item

_SPLIT = Variable("train", gates=("rated",))


class Column:
    """The share of users with each outcome, for one item."""

    def __init__(self, shares: Mapping[Happenings, Value]) -> None:
        self.shares = shares
        self._known: dict[Event, Value] = {}

    def share_of(self, event: Event) -> Value:
        if event not in self._known:
            total = exact(0)
            for outcome, share in self.shares.items():
                if all((name in outcome) == value for name, value in event):
                    total += share
            self._known[event] = total
        return self._known[event]


class Cohort(NamedTuple):
    """Users among whom items are independent: those with the same traits, or the same row."""

    share: Value
    traits: Event
    columns: tuple[Column, ...]


@dataclass(frozen=True, repr=False)
class UserTable:
    cohorts: tuple[Cohort, ...]
    copies: tuple[int, ...]
    named: tuple[Mapping[str, Value], ...]  # for each item: rho, the constants and its quantities
    network: Network

    @classmethod
    def of(cls, world: World) -> Self:
        """The table with exactly the world's frequencies."""
        count = len(world.network.traits)  # they come first
        traits, others = world.network.variables[:count], world.network.variables[count:]
        chances, named = [], []
        for item in world.items:
            values = {"rho": world.rho} | item.to_dict()
            chances.append(tuple(values.items()))
            named.append(values | dict(world.constants))
        cohorts = []
        for outcome, share in _column(frozenset(), traits, chances[0]).shares.items():
            own = tuple((trait.name, trait.name in outcome) for trait in traits)
            columns = tuple(_column(outcome, others, each) for each in chances)
            cohorts.append(Cohort(share, own, columns))
        return cls(tuple(cohorts), world.copies, tuple(named), world.network)

    @classmethod
    def of_users(cls, rows: Sequence[Sequence[Iterable[str]]], rho: Fraction) -> Self:
        """One row for each user, which lists for each item those of rel, seen and rated that hold.

        Each rating is in training with chance `rho`.
        """
        if len({len(row) for row in rows}) != 1 or not 0 < rho < 1:
            raise CrowdpopError("A table needs rows of one length, and a rho between 0 and 1.")
        cohorts = []
        for row in rows:
            columns = []
            for cell in row:
                outcome = frozenset(cell)
                if not outcome <= {"rel", "seen", "rated"}:
                    raise CrowdpopError(
                        f"A cell lists some of rel, seen and rated, unlike in {row}."
                    )
                columns.append(_column(outcome, (_SPLIT,), (("train_rated", rho),)))
            cohorts.append(Cohort(exact(1) / len(rows), (), tuple(columns)))
        size = len(rows[0])
        return cls(tuple(cohorts), (1,) * size, ({"rho": rho},) * size, PAPER_WITH_DISCOVERY)

    @property
    def items(self) -> range:
        return range(len(self.copies))

    def count(self, item: int, event: Event) -> Value:
        """The share of all users for whom the event happens with this item."""
        total = exact(0)
        for cohort in self.cohorts:
            total += cohort.share * cohort.columns[item].share_of(event)
        return total

    def value(
        self, expression: Expression, item: int, traits: Event = (), *, is_pooled: bool = True
    ) -> Value:
        """The expression for one item, where a bare trait takes its value from `traits`.

        Unless it `is_pooled`, only the users with those traits are counted.
        """

        def value(node: Expression) -> Value:
            return self.value(node, item, traits, is_pooled=is_pooled)

        match expression:
            case tree.Number(number):
                return exact(number)
            case tree.Rho():
                return exact(self.named[item]["rho"])
            case tree.Constant(name) | tree.Quantity(name):
                if name not in self.named[item]:
                    raise CrowdpopError(
                        f"This table has no value for {name}. Give `worlds` the ranker."
                    )
                return exact(self.named[item][name])
            case tree.Probability(event, given) | tree.Average(event, given):
                event, given = filled(event, traits), filled(given, traits)
                if not is_pooled:
                    given = tuple((dict(traits) | dict(given)).items())
                if isinstance(expression, tree.Average):
                    return self._conditional(self.items, event, given)
                return self._conditional([item], event, given)
            case tree.Operation(symbol, left, right):
                return OPERATORS[symbol](value(left), value(right))
            case tree.Power(base, exponent) if exponent.denominator == 1 or sign(value(base)) >= 0:
                return numbers.power(value(base), exponent)
            case tree.Function("power", (base, exponent)) if sign(value(base)) > 0:
                return numbers.power(value(base), value(exponent))
            case tree.Function(name, (argument,)) if name == "exp" or sign(value(argument)) > 0:
                return numbers.elementary(name, value(argument))
        raise Undefined(f"{expression.text} has no value in this table.")

    def _conditional(self, items: Iterable[int], event: Event, given: Event) -> Value:
        """p(event | given), with the users of these items and of their copies counted together."""
        joint = condition = exact(0)
        for item in items:
            joint += self.copies[item] * self.count(item, event + given)
            condition += self.copies[item] * self.count(item, given)
        return joint / condition

    def __repr__(self) -> str:
        lines = [f"{type(self).__name__}: the share of users with each outcome, item by item"]
        for cohort in self.cohorts:
            if len(self.cohorts) > 1:
                lines.append(f"{spelt_number(cohort.share)} of the users:")
            for copies, column in zip(self.copies, cohort.columns, strict=True):
                cells = []
                for outcome, share in column.shares.items():
                    names = "+".join(sorted(outcome)) or "nothing"
                    cells.append(f"{spelt_number(share)} {names}")
                lines.append(f"  {copies} × ({', '.join(cells)})")
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))  # Hypothesis would spell out every field


def filled(event: Event, traits: Event) -> Event:
    """The event with each bare trait at the user's own value. Without a user it is true."""
    own = dict(traits)
    entries = []
    for name, value in event:
        if value is None:
            value = own.get(name, True)
        entries.append((name, value))
    return tuple(entries)


@lru_cache(maxsize=256)  # an attack counts each item in many catalogues
def _column(
    start: Happenings, variables: tuple[Variable, ...], chances: tuple[tuple[str, Value], ...]
) -> Column:
    """Divide the users by one variable after another."""
    column, by_name = {start: exact(1)}, dict(chances)
    for variable in variables:
        for outcome, share in list(column.items()):
            if outcome.issuperset(variable.gates):
                parents = tuple(parent in outcome for parent in variable.parents)
                chance = exact(by_name[Parameter(variable, parents).name])
                column[outcome | {variable.name}] = share * chance
                column[outcome] = share * (1 - chance)
    for outcome in list(column):
        if "rated" in outcome and "train" not in outcome:
            column[outcome | {"test"}] = column.pop(outcome)
    return Column({outcome: share for outcome, share in column.items() if share != 0})
