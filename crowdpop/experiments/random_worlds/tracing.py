"""The model's arithmetic, recorded once and then replayed on arrays.

The chain rule multiplies by 0 and 1 and repeats itself. A recording leaves that out, which makes
it several times faster than `model.arrays.Floats`, and it can be sent to a cluster.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from crowdpop.language.tree import Average, Function, Power
from crowdpop.model.arrays import FUNCTIONS
from crowdpop.model.meaning import Named, Valuation, Value
from crowdpop.model.network import Network

Array: TypeAlias = NDArray[Any]


def _operator(function: np.ufunc) -> tuple[Callable[..., Value], Callable[..., Value]]:
    return lambda x, y: traced(function, x, y), lambda y, x: traced(function, x, y)


class Traced:
    """A number that is not known yet. Those that are known are plain floats."""

    function: np.ufunc | None = None
    operands: tuple[Value, ...] = ()

    __add__, __radd__ = _operator(np.add)
    __sub__, __rsub__ = _operator(np.subtract)
    __mul__, __rmul__ = _operator(np.multiply)
    __truediv__, __rtruediv__ = _operator(np.divide)
    __pow__, __rpow__ = _operator(np.power)


@dataclass(frozen=True, eq=False)
class Step(Traced):
    function: np.ufunc
    operands: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Drawn(Traced):
    """A chance is a product of `uniforms` uniform numbers; any other is positive."""

    name: str
    is_shared: bool = False
    is_chance: bool = True
    uniforms: int = 1


Values: TypeAlias = dict[Drawn, Array]  # worlds × 1 if shared, otherwise worlds × items


@lru_cache(1 << 16)  # so that equal steps are one object, and are computed once
def traced(function: np.ufunc, *operands: Value) -> Value:
    if not any(isinstance(operand, Traced) for operand in operands):
        with np.errstate(all="ignore"):
            return float(function(*operands))
    match function, operands:
        case (np.multiply, (0, _) | (_, 0)):
            return 0.0
        case (np.multiply, (1, x) | (x, 1)) | (np.add, (0, x) | (x, 0)) | (np.divide, (x, 1)):
            return x
        case (np.divide, (Step(np.multiply, (x, y)), divisor)) if divisor in (x, y):
            return x if y is divisor else y
        case (np.divide, (Step(np.multiply, (p, x)), Step(np.multiply, (q, y)))) if p is q:
            return traced(np.divide, x, y)
        case (np.add, (Step(np.multiply, (p, x)), other)) if other is (1 - p) * x:
            return x  # the same whether or not the event of chance p happens
    return Step(function, operands)


class Tracer(Valuation):
    """`values` gives a number or a `Traced` for each parameter, constant and quantity."""

    def __init__(self, network: Network, values: Callable[[Named], Value]) -> None:
        super().__init__(network)
        self._values = values

    def named(self, name: Named) -> Value:
        # The statements may use an average only where every item has that value.
        return self.value(name.own) if isinstance(name, Average) else self._values(name)

    def number(self, value: Fraction) -> Value:
        return float(value)

    def divide(self, numerator: Value, divisor: Value, node: object) -> Value:
        return traced(np.divide, numerator, divisor)

    def root(self, base: Value, node: Power) -> Value:
        return traced(np.power, base, 1 / node.exponent.denominator)

    def apply(self, node: Function, arguments: list[Value]) -> Value:
        return traced(FUNCTIONS[node.name], *arguments)


class Program:
    """The steps that some results need, in order."""

    def __init__(self, *results: Value) -> None:
        self.results = results
        self.steps: list[Step] = []
        self.drawn: list[Drawn] = []
        self._last_use: dict[Value, Step | None] = {}
        for result in results:
            self._visit(result)
        self._last_use.update(dict.fromkeys(results))

    def _visit(self, node: Value) -> None:
        if node in self._last_use:
            return
        self._last_use[node] = None
        if isinstance(node, Drawn):
            self.drawn.append(node)
        elif isinstance(node, Step):
            for operand in node.operands:
                self._visit(operand)
            self._last_use.update(dict.fromkeys(node.operands, node))
            self.steps.append(node)

    @property
    def own(self) -> list[Drawn]:
        """What it reads of a single item."""
        return [drawn for drawn in self.drawn if not drawn.is_shared]

    def __call__(self, values: Mapping[Drawn, Array], shape: tuple[int, ...]) -> list[Array]:
        """Each array is dropped after its last use, which keeps the rest in the cache."""
        known: dict[Value, Value] = dict(values.items())
        with np.errstate(all="ignore"):
            for step in self.steps:
                known[step] = step.function(*[known.get(each, each) for each in step.operands])
                for operand in step.operands:
                    if self._last_use[operand] is step:
                        known.pop(operand, None)
        arrays: list[Value] = [known.get(result, result) for result in self.results]
        return [
            each if np.shape(each) == shape else np.broadcast_to(each, shape) for each in arrays
        ]
