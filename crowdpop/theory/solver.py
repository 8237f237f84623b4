"""Questions in real arithmetic, written as SMT-LIB and decided by Z3.

Z3 is given the very text that is exported, so another solver can check the same question.
"""

import time
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Any

import z3
from sympy import CRootOf, Dummy, Expr, Poly, Rational, Symbol

from crowdpop.theory.algebra import Chance, Positive, remembered
from crowdpop.theory.conditions import Clause, Condition, Point, unknowns
from crowdpop.theory.formulas import Number

TIME_LIMIT = 10.0  # seconds for one question
_FIRST_EFFORT = 100_000  # Z3's own units of work, which unlike seconds are the same everywhere


class OutOfTime(Exception):
    """The solver reached its limit without an answer."""


@dataclass(frozen=True)
class Obligation:
    """Clauses that must have no solution for a proof to stand."""

    about: str
    clauses: tuple[Clause, ...]

    def smtlib(self) -> str:
        header = [f"; {' '.join(self.about.split())}", "(set-info :status unsat)"]
        return "\n".join([*header, "(set-logic QF_NRA)", _script(self.clauses), "(check-sat)\n"])


def solve(
    clauses: tuple[Clause, ...], time_limit: float, *, tries: int | None = None
) -> Point | None:
    """A point that meets all the polynomial clauses, or None if there is none.

    The order of the variables decides between milliseconds and hours, so each try has another
    order, and a little more effort, than the one before.
    """
    deadline = time.monotonic() + time_limit
    script = _script(clauses)
    for attempt in range(tries) if tries else count():
        if (milliseconds := round(1000 * min(deadline - time.monotonic(), 1e6))) <= 0:
            break
        context = z3.Context()
        order = {"seed": attempt, "shuffle_vars": attempt > 0, "reorder": attempt == 0}
        solver = z3.With(z3.Tactic("qfnra-nlsat", context), **order).solver()
        solver.set(timeout=milliseconds, rlimit=min(int(_FIRST_EFFORT * 1.3**attempt), 2**31))
        solver.from_string(script)
        answer = solver.check()
        if answer == z3.unsat:
            return None
        if answer == z3.sat:
            model = solver.model()
            return {
                symbol: _number(model.eval(z3.Real(_name(symbol), context), model_completion=True))
                for symbol in unknowns(clauses)
            }
        if solver.reason_unknown() == "interrupted from keyboard":
            raise KeyboardInterrupt
    raise OutOfTime


def _number(value: Any) -> Number:
    if z3.is_rational_value(value):
        return value.as_fraction()
    coefficients = [Rational(coefficient.as_fraction()) for coefficient in value.poly()]
    return CRootOf(Poly(coefficients[::-1], Dummy()), value.index() - 1, radicals=True)


def _script(clauses: tuple[Clause, ...]) -> str:
    lines = []
    for symbol in unknowns(clauses):
        lines.append(f"(declare-const {_name(symbol)} Real)")
        if isinstance(symbol, Chance | Positive):
            below_one = " 1" if isinstance(symbol, Chance) else ""
            lines.append(f"(assert (< 0 {_name(symbol)}{below_one}))")
    for clause in clauses:
        atoms = [_atom(option) for option in clause.options]
        lines.append(f"(assert {atoms[0] if len(atoms) == 1 else _call('or', atoms)})")
    return "\n".join(lines)


def _atom(condition: Condition) -> str:
    relation = "distinct" if condition.relation == "!=" else condition.relation
    return _call(relation, [_term(condition.left), _term(condition.right)])


@remembered
def _term(polynomial: Expr) -> str:
    if polynomial.is_Symbol:
        return _name(polynomial)
    if polynomial.is_Rational:
        size = abs(Fraction(polynomial.p, polynomial.q))
        digits = str(size) if size.denominator == 1 else _call("/", str(size).split("/"))
        return _call("-", [digits]) if polynomial < 0 else digits
    if polynomial.is_Pow:
        if polynomial.exp < 0:
            raise TypeError(f"SMT-LIB gives x/0 a value, so clear the denominator of {polynomial}")
        return _call("*", [_term(polynomial.base)] * int(polynomial.exp))
    return _call("+" if polynomial.is_Add else "*", [_term(part) for part in polynomial.args])


def _name(symbol: Symbol) -> str:
    """A prefix keeps users' constants apart from SMT-LIB's own words, such as `and`."""
    letters = (
        c if c.isascii() and (c.isalnum() or c == "_") else f"%{ord(c)}." for c in symbol.name
    )
    return ("" if isinstance(symbol, Chance) else "$") + "".join(letters)


def _call(function: str, arguments: list[str]) -> str:
    return f"({function} {' '.join(arguments)})"
