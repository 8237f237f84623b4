"""NumPy's arithmetic, recorded once and then replayed on arrays.

`FloatValuation` evaluates an expression on `Drawn` values as it would on arrays. The recording
tells which values a result depends on, and can be replayed on intervals or sent to a cluster. It
also leaves out the chain rule's repeats and its factors of 0 and 1, which are most of the work.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from crowdpop.model.meaning import Value

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, int]  # worlds, and items in each


class Traced(NDArrayOperatorsMixin):
    """A number that is not known yet. Any operator or NumPy function of it gives a `TracedCall`."""

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **_: Any) -> Value:
        operands = list(inputs)
        for place, operand in enumerate(inputs):
            if not isinstance(operand, Traced):
                operands[place] = float(operand)  # NumPy's own would widen single precision
        return _step(ufunc, tuple(operands))


@dataclass(frozen=True, eq=False)
class TracedCall(Traced):
    function: np.ufunc
    operands: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Drawn(Traced):
    """A value that is drawn at random, for each item or, if it is shared, once for a world.

    A chance is a product of `uniforms` uniform numbers. Any other value is a positive number.
    """

    name: str
    is_shared: bool = False
    is_chance: bool = True
    uniforms: int = 1

    def from_unit(self, unit: Array) -> Array:
        """The value for a draw u in (0, 1). A positive one is u/(1 - u), whose median is 1."""
        if self.is_chance:
            return unit
        odds: Array = unit / (1 - unit)
        return odds


Values: TypeAlias = dict[Drawn, Array]  # worlds × 1 if shared, otherwise worlds × items


def shared_and_own(values: Iterable[Drawn]) -> tuple[list[Drawn], list[Drawn]]:
    """Those that are drawn once for a world, and those that are drawn for each item."""
    shared, own = [], []
    for drawn in values:
        if drawn.is_shared:
            shared.append(drawn)
        else:
            own.append(drawn)
    return shared, own


@lru_cache(1 << 16)  # so that equal steps are one object, and are computed once
def _step(function: np.ufunc, operands: tuple[Value, ...]) -> Value:
    """Record a call, unless its result is plain without it, as that of 1·x or (p·x) / p is."""
    match function, operands:
        case (np.multiply, (0, _) | (_, 0)):
            return np.float64(0)
        case (np.multiply, (1, x) | (x, 1)) | (np.add, (0, x) | (x, 0)) | (np.divide, (x, 1)):
            return x
        case (np.divide, (TracedCall(np.multiply, (x, y)), divisor)) if divisor in (x, y):
            return _number(x if y is divisor else y)
        case (np.divide, (TracedCall(np.multiply, (p, x)), TracedCall(np.multiply, (q, y)))) if (
            p is q
        ):
            return _number(x) / y
        case (np.add, (TracedCall(np.multiply, (p, x)), other)) if other is (1 - p) * x:
            return _number(x)  # the same whether or not the event of chance p happens
    return TracedCall(function, operands)


def _number(operand: Value) -> Value:
    """A constant as NumPy's float, since Python's would raise an error on division by 0."""
    if isinstance(operand, Traced):
        return operand
    return np.float64(operand)


class Program:
    """The steps that some results need, in order."""

    def __init__(self, results: Iterable[Value]) -> None:
        self.results = tuple(results)
        self.steps: list[TracedCall] = []
        self.drawn: list[Drawn] = []
        self._last_use: dict[Value, TracedCall | None] = {}
        for result in self.results:
            self._visit(result)
        self._last_use.update(dict.fromkeys(self.results))

    def _visit(self, node: Value) -> None:
        if node in self._last_use:
            return
        self._last_use[node] = None
        if isinstance(node, Drawn):
            self.drawn.append(node)
        elif isinstance(node, TracedCall):
            for operand in node.operands:
                self._visit(operand)
            self._last_use.update(dict.fromkeys(node.operands, node))
            self.steps.append(node)

    @property
    def own(self) -> list[Drawn]:
        """The values that it reads which differ between items."""
        _, own = shared_and_own(self.drawn)
        return own

    def __call__(self, values: Mapping[Drawn, Array], shape: tuple[int, ...]) -> list[Array]:
        """The results for these values.

        A step overwrites an operand that no later step needs, which spares the processor's cache.
        """
        known: dict[Value, Value] = dict(values.items())
        with np.errstate(all="ignore"):
            for step in self.steps:
                operands = [known.get(each, each) for each in step.operands]
                spare = None
                for operand in step.operands:
                    if self._last_use[operand] is step:
                        array = known.pop(operand, None)
                        if isinstance(operand, TracedCall) and np.shape(array) == shape:
                            spare = array
                known[step] = step.function(*operands, out=spare)
        return [np.broadcast_to(known.get(result, result), shape) for result in self.results]
