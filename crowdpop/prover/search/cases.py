"""The search for a certificate: split into cases until, in each, one fact can be shown false."""

from collections import Counter
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np

from crowdpop.prover.kernel.certificates import Cases, Compare, Product, Proof
from crowdpop.prover.kernel.functions import Application
from crowdpop.prover.kernel.polynomials import Polynomial
from crowdpop.prover.search.algebra import factors
from crowdpop.prover.search.derivation import Derivation
from crowdpop.prover.search.pruning import pruned, used
from crowdpop.prover.search.sampling import Walkers
from crowdpop.prover.search.shorthand import length_of_claims, with_scaled_root, with_scores
from crowdpop.prover.search.signs import Effort, OutOfEffort, Signs
from crowdpop.prover.search.simplify import simplify
from crowdpop.prover.search.space import Space


class Round(NamedTuple):
    """One round of the search."""

    levels: int  # how hard the draws are pressed against the fact that they cannot meet
    comparisons: int  # how many splits on a polynomial's sign a branch may have
    effort: int


_ROUNDS = (
    Round(levels=2, comparisons=0, effort=100_000),
    Round(levels=3, comparisons=3, effort=200_000),
)
_DEPTHS = (2, 3)  # of the chains of divisions that are tried
_EFFORT_OF_DRAWING = 1000
_COMPARISONS_TRIED = 2


def certificate(work: Derivation) -> Proof | None:
    """A proof by identities alone that the live facts cannot all hold."""
    starts = [work]
    shorter = with_scores(work)
    if shorter is not None:
        starts.insert(0, shorter)
    for plan, start in product(_ROUNDS, starts):
        with suppress(OutOfEffort):
            proof = _refuted(start.copy(), plan, Effort(plan.effort))
            if proof is not None:
                return proof
    return None


def _refuted(work: Derivation, plan: Round, effort: Effort) -> Proof | None:
    """Try to contradict a fact, by ever more costly means."""
    if work.contradiction is not None:
        return work.proof()
    singles = [number for number in work.live if work.is_single(number)]
    # The facts that come last are the ones to contradict: the goal, or else a short one.
    singles.sort(key=lambda number: (work.live[number].kind == "goal", -work.length(number)))
    signs, unmet = _sampled(work, singles, plan, effort)
    if _contradict(signs, unmet):
        return work.proof()

    # A clause that all the draws meet is seldom needed, so it is split last.
    clause, share = _least_met_clause(signs)
    if clause is not None and (share < 1 or not unmet):
        return _by_cases(work, clause, plan, effort)
    if not unmet:
        return None

    scaled = with_scaled_root(work)
    if scaled is not None:
        return _refuted(simplify(scaled), plan, effort)
    signs.combine_hypotheses()
    if _contradict(signs, unmet):
        return work.proof()

    # What a ranker prefers may be easier to contradict than the goal.
    for preference in singles:
        if preference not in unmet and work.live[preference].kind == "ranker":
            reordered = [number for number in singles if number != preference] + [preference]
            if _contradict(*_sampled(work, reordered, plan, effort)):
                return work.proof()

    if plan.comparisons:
        fewer = plan._replace(comparisons=plan.comparisons - 1)
        for polynomial in _worth_comparing(signs, unmet)[:_COMPARISONS_TRIED]:
            proof = _by_cases(work, work.take(Compare(polynomial)), fewer, effort)
            if proof is not None:
                return proof
    if clause is None:
        return None
    return _by_cases(work, clause, plan, effort)


def _sampled(
    work: Derivation, numbers: list[int], plan: Round, effort: Effort
) -> tuple[Signs, list[int]]:
    """Draws that meet as many of the facts as they can, in this order; and the facts left."""
    chosen = work.copy()
    chosen.live = {}
    for number in numbers:
        source = work.live[number]
        if source.kind in ("function", "goal"):  # a space would leave these out, or put them last
            source = source._replace(kind="step")
        chosen.live[number] = source
    # A function that is always positive is left free, so that the draws show which laws are needed.
    for generator in work.arguments:
        meaning = work.unknowns[generator].meaning
        if isinstance(meaning, Application) and meaning.name in ("exp", "power"):
            del chosen.arguments[generator]
    space = Space(chosen)
    slowness = 1 + 3 * len(space.fitted) + length_of_claims(work) // 200
    effort.spend(_EFFORT_OF_DRAWING * plan.levels * slowness)

    walkers = Walkers(space)
    walkers.meet(-1, 0)  # every function has a value
    unmet = []
    for row, number in enumerate(space.facts):
        if not walkers.meet(row, plan.levels):
            unmet.append(number)
    hypotheses = [number for number in numbers if number not in unmet]
    return Signs(work, hypotheses, space, walkers.draws(), effort), unmet


def _contradict(signs: Signs, unmet: list[int]) -> bool:
    """Show the opposite of a fact that no draw meets, and add the two."""
    work = signs.work
    # The first such fact is likely to clash with those before it, so it gets most of the effort.
    tries = list(product(unmet[:1], _DEPTHS)) + list(product(unmet[1:], [1]))
    for number, depth in tries:
        polynomial, relation, _ = work.sign(number)
        side = -1
        if relation == "=":
            side = signs.side(polynomial)
        if not side:
            continue
        opposite = signs.shown(side * polynomial, relation != ">", depth)
        if opposite is not None:
            work.deduce(work.zero, [Product(-side * work.one, (number,)), opposite])
            return True
    return False


def _least_met_clause(signs: Signs) -> tuple[int | None, float]:
    """Of the live facts with several options, the one that the least share of the draws meets."""
    work, shares = signs.work, {}
    for number in work.live:
        if not work.is_single(number):
            margin = signs.space.margin(work.facts[number].options, signs.draws)
            shares[number] = float(np.mean(margin > 0))
    if not shares:
        return None, 1
    least = min(shares, key=shares.__getitem__)
    return least, shares[least]


def _worth_comparing(signs: Signs, unmet: list[int]) -> list[Polynomial]:
    """Polynomials whose sign may settle the matter: short ones that were often in the way."""
    work = signs.work
    obstacles = list(signs.obstacles)
    for first, second in work.twins():
        obstacles.append(work.variable(first) - work.variable(second))
    for number in unmet:
        obstacles.append(work.sign(number).polynomial)
    candidates, counts = {}, Counter[str]()
    for obstacle in obstacles:
        for factor, _ in factors(obstacle)[1]:
            if not any(signs.seen(factor)):
                candidates[str(factor)] = factor
                counts[str(factor)] += 1
    return sorted(candidates.values(), key=lambda factor: -counts[str(factor)] / len(factor) ** 3)


def _by_cases(work: Derivation, fact: int, plan: Round, effort: Effort) -> Proof | None:
    case, proofs = len(work.facts), []
    for option in work.facts[fact].options:
        proof = _refuted(simplify(work.case(fact, option)), plan, effort)
        if proof is None:
            return None
        if case not in used(proof, case + 1):  # so it refutes the other cases too
            alone = pruned(proof, case + 1, without=case)
            return Proof(tuple(work.steps) + alone.steps, alone.ending)
        proofs.append(proof)
    return Proof(tuple(work.steps), Cases(fact, tuple(proofs)))
