"""Expressions in floating point, for many items or worlds at once."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from crowdpop.language.tree import Function, Power
from crowdpop.model.meaning import Named, Valuation, Value
from crowdpop.model.network import Network

FUNCTIONS: dict[str, Callable[..., Value]] = {"log": np.log, "exp": np.exp, "power": np.power}


class FloatValuation(Valuation):
    """`values` gives an array for each parameter, constant, quantity and average."""

    def __init__(self, network: Network, values: Callable[[Named], Value]) -> None:
        super().__init__(network)
        self._values = values

    def named(self, name: Named) -> Value:
        return self._values(name)

    def number(self, value: Fraction) -> Value:
        return np.float64(value)

    def root(self, base: Value, node: Power) -> Value:
        return np.power(base, 1 / node.exponent.denominator)

    def apply(self, node: Function, arguments: list[Value]) -> Value:
        return FUNCTIONS[node.name](*arguments)
