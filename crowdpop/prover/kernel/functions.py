"""All that the kernel knows of log, exp and powers with any exponent."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

from crowdpop.language.tree import Function, Power
from crowdpop.model.meaning import Clause, Condition
from crowdpop.prover.kernel.polynomials import Ratio


@dataclass(eq=False)
class Application:
    """A root or a function of some arguments. An unknown stands for its value."""

    name: str
    arguments: list[Ratio]
    node: Function | Power
    value: Ratio = field(init=False)

    @property
    def is_root(self) -> bool:
        return isinstance(self.node, Power)

    @property
    def order(self) -> int:
        """A root's order, such as 2 for a square root."""
        return self.node.exponent.denominator if isinstance(self.node, Power) else 1


def monotony(
    applications: list[Application], number: Callable[[int], Ratio]
) -> Iterator[tuple[Clause, Function | Power]]:
    """Clauses that hold for the true functions, each with the expression that it is about."""
    zero, one = number(0), number(1)
    for each in applications:
        for clause in _of_one(each, zero, one):
            yield clause, each.node
    for first, second in combinations(applications, 2):
        if first.name == second.name:
            for clause in _of_two(first, second, zero, one):
                yield clause, first.node


def _of_one(each: Application, zero: Ratio, one: Ratio) -> Iterator[Clause]:
    x, y = each.arguments[0], each.value
    if each.name in ("exp", "power"):
        yield (Condition(y, ">", zero),)
    if each.name in ("log", "exp"):
        positive, logarithm = _with_logarithm(each)
        yield from _same_sign(logarithm, positive - one, zero)
        # 1 - 1/u ≤ log u ≤ u - 1
        yield (Condition(logarithm, "<=", positive - one),)
        yield (Condition(positive * logarithm, ">=", positive - one),)
    if each.name == "power":
        exponent = each.arguments[1]
        yield from _same_sign(y - one, exponent * (x - one), zero)
        yield from _same_sign(y - x, (exponent - one) * (x - one), zero)


def _of_two(first: Application, second: Application, zero: Ratio, one: Ratio) -> Iterator[Clause]:
    x, other_x = first.arguments[0], second.arguments[0]
    y, other_y = first.value, second.value
    if first.name in ("log", "exp"):
        yield from _same_sign(y - other_y, x - other_x, zero)
        # log u / (u - 1) decreases, since log is concave.
        (u, log_u), (v, log_v) = _with_logarithm(first), _with_logarithm(second)
        slopes = log_u * (v - one) - log_v * (u - one)
        yield from _same_sign(slopes, (u - one) * (v - one) * (v - u), zero)
    if first.name == "power":
        exponent, other_exponent = first.arguments[1], second.arguments[1]
        if exponent == other_exponent:
            yield from _same_sign(y - other_y, exponent * (x - other_x), zero)
            # x^e / x is the power e - 1.
            yield from _same_sign(y * other_x - other_y * x, (exponent - one) * (x - other_x), zero)
        elif x == other_x:
            yield from _same_sign(y - other_y, (exponent - other_exponent) * (x - one), zero)


def _with_logarithm(each: Application) -> tuple[Ratio, Ratio]:
    """Both log and exp tie a positive number to its logarithm."""
    if each.name == "log":
        return each.arguments[0], each.value
    return each.value, each.arguments[0]


def _same_sign(first: Ratio, second: Ratio, zero: Ratio) -> Iterator[Clause]:
    for one, other in [(first, second), (second, first)]:
        yield Condition(one, "<=", zero), Condition(other, ">", zero)
        yield Condition(one, ">=", zero), Condition(other, "<", zero)
