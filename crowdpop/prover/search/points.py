"""Points from the solver, moved to fractions that a person can check."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from math import ceil, floor
from typing import Any

from crowdpop.model import numbers
from crowdpop.model.meaning import Value
from crowdpop.prover.kernel.questions import Fact, Sign, Source
from crowdpop.prover.kernel.solver import ask
from crowdpop.prover.search.sampling import USUAL_RHO
from crowdpop.prover.search.space import Point, Space

_QUICK_SECONDS = 1.0  # a backstop: the solver's own count of its effort stops it sooner


def point_of(space: Space, model: Any) -> Point:
    """Z3's model as exact numbers. A generator that it leaves open can be anything."""
    import z3

    point: Point = dict.fromkeys([*space.free, *space.fitted], Fraction(1, 2))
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


def solved_with(space: Space, fixed: Point) -> tuple[str, Point | None]:
    """The solver's quick answer with some generators fixed, and its point."""
    work = space.work
    facts: list[Fact] = []
    values = {generator: numbers.exact(value) for generator, value in fixed.items()}
    for number in work.live:
        options = [Sign(s.polynomial.subs(values), s.relation) for s in work.facts[number].options]
        facts.append(Fact(tuple(options), Source("step")))
    answer, model = ask(facts, 0, min(work.clock.left, _QUICK_SECONDS))
    if answer != "sat":
        return answer, None
    return answer, point_of(space, model) | fixed


def simplest(space: Space, point: Point) -> Point:
    """The point, moved to the simplest fractions within reach."""
    if all(isinstance(value, Fraction) and value.denominator <= 20 for value in point.values()):
        return point

    def wishes(generator: int, value: Value) -> Iterator[Fraction]:
        yield USUAL_RHO if space.is_rho(generator) else Fraction(1, 2)
        close = value if isinstance(value, Fraction) else Fraction(float(value))
        tenths = [Fraction(count, 10) for count in range(1, 10)]
        yield from sorted(tenths, key=lambda tenth: abs(tenth - close))[:3]
        yield close.limit_denominator(10)
        for digits in range(2, len(str(close.denominator))):
            yield Fraction(floor(close * 10**digits), 10**digits)
            yield Fraction(ceil(close * 10**digits), 10**digits)

    return settled(space, point, wishes)


def settled(
    space: Space, point: Point, wishes: Callable[[int, Value], Iterable[Fraction]]
) -> Point:
    """Move a point, one generator at a time, to the first wished value that keeps it possible.

    `wishes(generator, value now)` lists them. The solver moves the generators that are still open
    to make room, for as long as it answers at once. A rational point stays rational.
    """
    fixed: Point = {}
    is_solver_useful = not space.computed
    for generator in _in_settling_order(space, point):
        for value in wishes(generator, point[generator]):
            if value <= 0 or (value >= 1 and space.is_chance(generator)):
                continue
            if space.work.clock.left <= 0:
                return point
            wished = {**point, generator: value}
            moved = None
            if is_rational(wished) and not space.computed and space.is_met(wished):
                moved = wished
            elif is_solver_useful:
                answer, moved = solved_with(space, {**fixed, generator: value})
                is_solver_useful = answer != "unknown"
            elif generator in space.free and is_rational({n: wished[n] for n in space.free}):
                moved = space.accepted(wished)
            if moved is not None and (is_rational(moved) or not is_rational(point)):
                point, fixed[generator] = moved, value
                break
    return point


def _in_settling_order(space: Space, point: Point) -> Sequence[int]:
    movable = [*space.free, *space.fitted]
    return sorted(movable, key=lambda n: (not space.is_rho(n), isinstance(point[n], Fraction)))


def is_rational(point: Point) -> bool:
    return all(isinstance(value, Fraction) for value in point.values())
