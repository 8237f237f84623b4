"""New unknowns that make a certificate shorter, or possible at all."""

from contextlib import suppress
from itertools import product

from crowdpop.language.names import SCORES
from crowdpop.language.tree import Probability
from crowdpop.prover.kernel.polynomials import Polynomial, TooLarge
from crowdpop.prover.kernel.questions import Unknown
from crowdpop.prover.search.algebra import coefficients, factors, generators
from crowdpop.prover.search.derivation import Derivation, Solution
from crowdpop.prover.search.simplify import (
    eliminate,
    reduce_all,
    renamings,
    solve_equations,
    with_unknown,
)

NAMELESS = Probability((("", True),))  # the meaning of a new unknown that is not a probability
_MOST_TERMS_OF_A_NAMED_SCORE = 300


def with_scores(work: Derivation) -> Derivation | None:
    """A copy that speaks of pop and votes, if the goal needs no more and the facts get shorter."""
    named = work
    for name in ("pop", "votes"):
        for label, item in work.question.items.items():
            mass = item.mass(SCORES[name].event).numerator
            if len(mass) > _MOST_TERMS_OF_A_NAMED_SCORE:
                return None
            renamed = next(renamings(named, Unknown(SCORES[name], label), mass), None)
            if renamed is None:
                return None
            named = renamed
    reduce_all(named)
    replaced = {number for number, unknown in enumerate(work.unknowns) if unknown.item}
    if replaced & _generators_of_the_goal(named):
        return None
    if length_of_claims(named) >= length_of_claims(work):
        return None
    return named


def _generators_of_the_goal(work: Derivation) -> set[int]:
    found: set[int] = set()
    for number, source in work.live.items():
        if source.kind == "goal":
            for option in work.facts[number].options:
                found.update(generators(option.polynomial))
    return found


def length_of_claims(work: Derivation) -> int:
    """How many terms the live facts have, apart from the ranges."""
    return sum(work.length(n) for n, source in work.live.items() if source.kind != "range")


def with_scaled_root(work: Derivation) -> Derivation | None:
    """With S = n R, the equation n² R² = n + 1 of a root, as in Wilson's bound, is linear in n."""
    for equation, generator in product(work.equations(), work.arguments):
        scale = _scale(work.sign(equation).polynomial, generator)
        if scale.is_constant():
            continue
        positive = work.positive(scale)
        root = work.variable(generator)
        unknown = Unknown(NAMELESS, work.unknowns[generator].item)
        named = with_unknown(work, unknown, scale * root)
        if positive is None or named is None:
            continue
        trial, definition = named
        variable = work.variable(len(work.unknowns))
        with suppress(TooLarge):
            eliminate(trial, Solution(generator, variable, scale, definition, (positive,)))
            del trial.arguments[generator]
            solve_equations(trial)
            if len(trial.equations()) < len(work.equations()):
                return with_scaled_root(trial) or trial
    return None


def _scale(equation: Polynomial, root: int) -> Polynomial:
    """The largest n for which (n × root)ᵈ divides the term of highest degree d, if d > 1."""
    degree = int(equation.degrees()[root])
    scale = equation.context().constant(1)
    if degree > 1:
        for factor, power in factors(coefficients(equation, root)[-1])[1]:
            scale *= factor ** (power // degree)
    return scale
