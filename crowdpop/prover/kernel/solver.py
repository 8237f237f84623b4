"""Facts as SMT-LIB, and Z3's answer. Z3 is given the very text that is exported."""

from collections.abc import Sequence
from typing import Any

from crowdpop.prover.kernel.polynomials import Polynomial
from crowdpop.prover.kernel.questions import Fact

USUAL_EFFORT = 100_000  # Z3's own units of work, which unlike seconds are the same everywhere
_impossible: set[str] = set()  # the scripts for which Z3 has answered `unsat`


def smtlib(facts: Sequence[Fact]) -> str:
    """Declarations and assertions. The k-th generator of the ring is named vk."""
    used: set[int] = set()
    assertions = []
    for fact in facts:
        atoms = [f"({sign.relation} {_term(sign.polynomial, used)} 0)" for sign in fact.options]
        assertions.append(f"(assert {_call('or', atoms, 'false')})")
    declarations = [f"(declare-const v{number} Real)" for number in sorted(used)]
    return "\n".join(declarations + assertions)


def ask(
    facts: Sequence[Fact], attempt: int, seconds: float, effort: int = USUAL_EFFORT
) -> tuple[str, Any]:
    """Z3's answer, which is "unsat", "unknown" or "sat", and with "sat" its model.

    The order of the variables decides between milliseconds and hours, so each attempt has another.
    """
    import z3

    script = smtlib(facts)
    if script in _impossible:
        return "unsat", None
    if seconds < 0.001:
        return "unknown", None
    order = {"seed": attempt, "shuffle_vars": attempt > 0, "reorder": attempt == 0}
    solver = z3.With(z3.Tactic("qfnra-nlsat", z3.Context()), **order).solver()
    solver.set(timeout=round(1000 * min(seconds, 1e6)), rlimit=effort)
    solver.from_string(script)
    answer = str(solver.check())
    if answer == "unsat":
        _impossible.add(script)
    if answer == "unknown" and solver.reason_unknown() == "interrupted from keyboard":
        raise KeyboardInterrupt
    if answer == "sat":
        return answer, solver.model()
    return answer, None


def is_impossible(facts: Sequence[Fact]) -> bool:
    """Has Z3 answered `unsat` for exactly these facts? The search asks, within its own time."""
    return smtlib(facts) in _impossible


def _term(polynomial: Polynomial, used: set[int]) -> str:
    terms = []
    for powers, coefficient in polynomial.terms():
        size = abs(coefficient)
        digits = str(size) if size.q == 1 else f"(/ {size.p} {size.q})"
        if coefficient < 0:
            digits = f"(- {digits})"
        factors = [digits]
        for number, power in enumerate(powers):
            if power:
                used.add(number)
                factors += [f"v{number}"] * int(power)
        terms.append(_call("*", factors, "1"))
    return _call("+", terms, "0")


def _call(function: str, arguments: list[str], if_none: str) -> str:
    if not arguments:
        return if_none
    if len(arguments) == 1:
        return arguments[0]
    return f"({function} {' '.join(arguments)})"
