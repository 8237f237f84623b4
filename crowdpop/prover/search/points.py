"""Points from the solver, moved to fractions that a person can check."""

from collections.abc import Iterable
from fractions import Fraction
from math import ceil, floor, inf
from typing import Any

from crowdpop.model import numbers
from crowdpop.model.meaning import Value
from crowdpop.prover.kernel.questions import Fact, Sign
from crowdpop.prover.kernel.solver import ask
from crowdpop.prover.search.sampling import USUAL_RHO
from crowdpop.prover.search.space import Point, Space

_QUICK_SECONDS = 1.0  # a backstop: the solver's own count of its effort stops it sooner
_TENTHS = [Fraction(count, 10) for count in range(1, 10)]


def point_of(space: Space, model: Any) -> Point:
    """Z3's model as exact numbers. A generator that it leaves open can be anything."""
    import z3

    point: Point = dict.fromkeys(space.free + list(space.fitted), Fraction(1, 2))
    for declaration in model.decls():
        if declaration.arity() > 0:  # Z3's own division, which it may bring in
            continue
        value = model[declaration]
        if z3.is_rational_value(value):
            exact = value.as_fraction()
        else:
            by_degree = [coefficient.as_fraction() for coefficient in value.poly()]
            exact = numbers.zero_near(by_degree, value.approx(40).as_fraction())
        point[int(declaration.name()[1:])] = exact
    return point


def simplest(space: Space, point: Point) -> Point:
    """The point, moved one generator at a time to the simplest fraction that keeps it possible.

    The solver moves the generators that are still open to make room, for as long as it answers at
    once. A rational point stays rational.
    """
    if _is_rational(point.values()) and all(each.denominator <= 20 for each in point.values()):
        return point
    # The share of training data comes first, and then the irrational values.
    movable = space.free + list(space.fitted)
    movable.sort(key=lambda each: (not space.is_rho(each), isinstance(point[each], Fraction)))
    fixed: Point = {}
    is_solver_useful = not space.computed
    for generator in movable:
        for value in _simpler_values(space, generator, point[generator]):
            if space.work.clock.left <= 0:
                return point
            wished = point | {generator: value}
            moved = None
            if _is_rational(wished.values()) and not space.computed and space.is_met(wished):
                moved = wished
            elif is_solver_useful:
                verdict, moved = _solved_with(space, fixed | {generator: value})
                is_solver_useful = verdict != "unknown"
            elif generator in space.free and _is_rational(map(wished.get, space.free)):
                moved = space.accepted(wished)
            if moved and (_is_rational(moved.values()) or not _is_rational(point.values())):
                point, fixed[generator] = moved, value
                break
    return point


def _simpler_values(space: Space, generator: int, value: Value) -> list[Fraction]:
    """Values within the generator's range, from the most usual to the nearest."""
    if not isinstance(value, Fraction):
        value = Fraction(float(value))
    values = [Fraction(1, 2)]
    if space.is_rho(generator):
        values = [USUAL_RHO]
    values += sorted(_TENTHS, key=lambda tenth: abs(tenth - value))[:3]
    values.append(value.limit_denominator(10))
    for digits in range(2, len(str(value.denominator))):
        for rounded in (floor, ceil):
            values.append(Fraction(rounded(value * 10**digits), 10**digits))
    limit = 1 if space.is_chance(generator) else inf
    return [each for each in dict.fromkeys(values) if 0 < each < limit]


def _solved_with(space: Space, fixed: Point) -> tuple[str, Point | None]:
    """The solver's quick verdict with some generators fixed, and its point."""
    values = {generator: numbers.exact(value) for generator, value in fixed.items()}
    facts = []
    for options, source in space.work.live_facts():
        signs = [Sign(sign.polynomial.subs(values), sign.relation) for sign in options]
        facts.append(Fact(tuple(signs), source))
    verdict, model = ask(facts, 0, min(space.work.clock.left, _QUICK_SECONDS))
    if verdict != "sat":
        return verdict, None
    return verdict, point_of(space, model) | fixed


def _is_rational(values: Iterable[Value]) -> bool:
    return all(isinstance(value, Fraction) for value in values)
