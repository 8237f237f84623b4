"""Does a goal fail at every value of a constant within a range? It takes quantifiers to ask."""

from contextlib import suppress
from fractions import Fraction

from crowdpop.language.tree import Constant
from crowdpop.prover.kernel.questions import Question, Unknown
from crowdpop.prover.kernel.solver import smtlib
from crowdpop.prover.search.clock import OutOfTime
from crowdpop.prover.search.search import Search

_EFFORT = 1_000_000
_SECONDS = 0.7  # older versions of Z3 can stall here without counting their effort


def fails_throughout(
    search: Search, question: Question, constant: Constant, low: Fraction, high: Fraction
) -> bool:
    """Has Z3 shown that the question has a point for each value strictly between the two?"""
    import z3

    with suppress(OutOfTime), search.briefly():
        work = search.simplified(question)
        unknown = Unknown(constant, None)
        if unknown not in work.unknowns or work.arguments:
            return False
        generator = work.unknowns.index(unknown)
        if generator not in work.unsolved():
            return False
        context = z3.Context()
        others = [z3.Real(f"v{number}", context) for number in range(len(work.unknowns))]
        value = others.pop(generator)
        facts = z3.parse_smt2_string(smtlib(work.live_facts()), ctx=context)
        solver = z3.Then("simplify", "nlqsat", ctx=context).solver()
        seconds = min(search.clock.left, _SECONDS)
        solver.set(rlimit=_EFFORT, timeout=max(1, round(1000 * seconds)))
        solver.add(z3.RealVal(str(low), context) < value, value < z3.RealVal(str(high), context))
        solver.add(z3.ForAll(others, z3.Not(z3.And(*facts))))
        return bool(solver.check() == z3.unsat)
    return False
