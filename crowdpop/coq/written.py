"""Expressions and their names, as Coq reads them."""

import re
from collections.abc import Hashable
from fractions import Fraction
from typing import NoReturn

from crowdpop.coq.text import Formula
from crowdpop.language.names import PAPERS_VARIABLES, SCORE_NAMES
from crowdpop.language.tree import (
    Average,
    Constant,
    Event,
    Expression,
    Power,
    Probability,
    Quantity,
)
from crowdpop.model.meaning import Condition, Named, Valuation
from crowdpop.model.network import RHO, Network, Parameter


class NotExportable(Exception):
    """The message says why a goal has no theorem in Coq."""


def is_own(name: Named) -> bool:
    """Does each item have a value of its own?"""
    return name.variable.by_item if isinstance(name, Parameter) else isinstance(name, Quantity)


class Names:
    """A name that the user chose gets a prime or a prefix, so that it is none of Coq's."""

    def __init__(self) -> None:
        self.unknowns: dict[Named, str] = {}
        self._names: dict[Hashable, str] = {}

    def of(self, thing: Hashable, wish: str) -> str:
        """Each thing has a name of its own, made of the letters that every Coq accepts."""
        if thing not in self._names:
            name = re.sub(r"[^A-Za-z0-9_']+", "_", wish)
            if not name[0].isalpha():
                name = f"name{name}"
            while name in self._names.values():
                name += "'"
            self._names[thing] = name
        return self._names[thing]

    def unknown(self, name: Named) -> str:
        if isinstance(name, Parameter):
            wish = "rho" if name == RHO else f"p_{name.name}"
        elif isinstance(name, Constant | Quantity):
            wish = f"{name.name}'"
        else:
            wish = "average_" + "_".join(dict(name.event + name.given))
        self.unknowns[name] = self.of(name, wish)
        return self.unknowns[name]

    def variable(self, name: str) -> str:
        return self.of(name, name if name in PAPERS_VARIABLES else f"{name}'")

    def probability(self, probability: Probability) -> str:
        """As a function of the item."""
        return SCORE_NAMES.get(probability) or self.spelt_out(probability)

    def spelt_out(self, probability: Probability) -> str:
        if not probability.given:
            return f"p({self._event(probability.event)})"
        return f"p({self._event(probability.event)} | {self._event(probability.given)})"

    def _event(self, event: Event) -> str:
        words = []
        for name, value in event:
            words.append(f"no {self.variable(name)}" if value is False else self.variable(name))
        return ", ".join(words)


class Written(Valuation):
    """The values of expressions, as formulas about the item that `term` stands for."""

    def __init__(self, network: Network, names: Names, term: str) -> None:
        super().__init__(network)
        self.names = names
        self.term = term
        self.needs: dict[Condition, None] = {}  # under these, what was written has a value

    def named(self, name: Named) -> Formula:
        identifier = self.names.unknown(name)
        return Formula(f"{identifier} {self.term}" if is_own(name) else identifier)

    def number(self, value: Fraction) -> Formula:
        is_natural = value.denominator == 1 and value >= 0
        return Formula(str(value) if is_natural else f"({value})")

    def mass(self, *events: Event) -> Formula:
        event = sum(events, ())
        return self._probability(Probability(event)) if event else Formula("1")

    def conditional(self, joint: Formula, condition: Formula, node: Probability) -> Formula:
        self.needs[Condition(condition, ">", Formula("0"))] = None
        return self._probability(node)

    def divide(self, numerator: Formula, divisor: Formula, node: Expression) -> Formula:
        self.needs[Condition(divisor, "!=", Formula("0"))] = None
        return numerator / divisor

    def root(self, base: Formula, node: Power) -> Formula:
        if node.exponent.denominator != 2:
            raise NotExportable("it uses a root above the second, which the export does not cover")
        self.needs[Condition(base, ">=", Formula("0"))] = None
        return Formula(f"sqrt ({base})")

    def apply(self, node: Expression, arguments: list[Formula]) -> NoReturn:
        raise NotExportable("it uses log, exp or a real power, which the export does not cover")

    def equals(self, average: Average) -> Condition:
        """The item's own probability is the catalogue's average."""
        joint = self.mass(average.event, average.given)
        return Condition(joint, "=", self.named(average) * self.mass(average.given))

    def _probability(self, probability: Probability) -> Formula:
        return Formula(f"{self.names.probability(probability)} {self.term}")
