"""The search for a certificate: split into cases until, in each, one fact can be shown false."""

from collections import Counter
from contextlib import suppress
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from crowdpop.prover.kernel.certificates import Cases, Compare, Deduce, Identity, Product, Proof
from crowdpop.prover.kernel.functions import Application
from crowdpop.prover.kernel.polynomials import Polynomial
from crowdpop.prover.search.algebra import factors
from crowdpop.prover.search.derivation import Derivation
from crowdpop.prover.search.pruning import pruned, used
from crowdpop.prover.search.sampling import Walkers
from crowdpop.prover.search.shorthand import total_length, with_scaled_root, with_scores
from crowdpop.prover.search.signs import Effort, OutOfEffort, Signs, differences
from crowdpop.prover.search.simplify import simplify
from crowdpop.prover.search.space import Space


class SearchRound(NamedTuple):
    """One round of the search."""

    levels: int  # how hard the draws are pressed against the fact that they cannot meet
    comparisons: int  # how many splits on a polynomial's sign a branch may have
    effort: int


_PLANS = (
    SearchRound(levels=2, comparisons=0, effort=100_000),
    SearchRound(levels=3, comparisons=3, effort=200_000),
)
_DEPTHS = (2, 3)  # of the chains of divisions that are tried
_EFFORT_OF_DRAWING = 1000
_COMPARISONS_TRIED = 2


def certificate(work: Derivation) -> Proof | None:
    """A proof by identities alone that the live facts cannot all hold."""
    shorter = with_scores(work)
    starts = [work] if shorter is None else [shorter, work]
    for plan, start in product(_PLANS, starts):
        with suppress(OutOfEffort):
            proof = _refuted(start.copy(), plan, Effort(plan.effort))
            if proof is not None:
                return proof
    return None


def _refuted(work: Derivation, plan: SearchRound, effort: Effort) -> Proof | None:
    if work.contradiction is not None:
        return work.proof()
    singles = [number for number in work.live if work.only(number)]
    # The facts that come last are the ones to contradict: the goal, or else a short one.
    singles.sort(key=lambda number: -work.length(number))
    singles.sort(key=lambda number: work.live[number].kind == "goal")
    signs, unmet = _sampled(work, singles, plan, effort)
    if _contradict(signs, unmet):
        return work.proof()
    if _cancel(signs, singles):
        return _refuted(simplify(work), plan, effort)
    clauses = [number for number in work.live if number not in singles]
    clause = min(clauses, key=lambda number: _share_that_meets(signs, number), default=None)
    if clause is not None and (not unmet or _share_that_meets(signs, clause) < 1):
        return _by_cases(work, clause, plan, effort)
    if not unmet:
        return None
    scaled = with_scaled_root(work)
    if scaled is not None:
        return _refuted(simplify(scaled), plan, effort)
    signs.combine_hypotheses()
    if _contradict(signs, unmet):
        return work.proof()
    # Another hypothesis may be easier to contradict.
    for other in singles:
        if other not in unmet and work.live[other].kind == "ranker":
            rest = [number for number in singles if number != other]
            other_signs, other_unmet = _sampled(work, [*rest, other], plan, effort)
            if _contradict(other_signs, other_unmet):
                return work.proof()
    if plan.comparisons:
        fewer = plan._replace(comparisons=plan.comparisons - 1)
        for polynomial in _undecided(signs, unmet)[:_COMPARISONS_TRIED]:
            proof = _by_cases(work, work.take(Compare(polynomial)), fewer, effort)
            if proof is not None:
                return proof
    return None if clause is None else _by_cases(work, clause, plan, effort)


def _sampled(
    work: Derivation, numbers: list[int], plan: SearchRound, effort: Effort
) -> tuple[Signs, list[int]]:
    """Draws that meet as many of the facts as they can, in this order; and the facts left."""
    single = work.copy()
    single.live = {number: work.live[number] for number in numbers}
    # A function that is always positive is left free, so that the draws show which laws are needed.
    for generator in work.arguments:
        meaning = work.unknowns[generator].meaning
        if isinstance(meaning, Application) and meaning.name in ("exp", "power"):
            del single.arguments[generator]
    for number in numbers:
        if single.live[number].kind in ("function", "goal"):  # the space treats these apart
            single.live[number] = single.live[number]._replace(kind="step")
    space = Space(single)
    slowness = 1 + 3 * len(space.fitted) + total_length(work) // 200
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
    """Show the opposite of a fact, and add the two."""
    work = signs.work
    # The first fact that no draw meets is likely to clash with those before it.
    for depth, number in chain(product(_DEPTHS, unmet[:1]), product([1], unmet[1:])):
        polynomial, relation, _ = work.facts[number].options[0]
        side = signs.side(polynomial) if relation == "=" else -1
        if not side:
            continue
        opposite = signs.shown(side * polynomial, relation != ">", depth)
        if opposite is not None:
            products = (Product(-side * work.one, (number,)), opposite)
            work.take(Deduce((Identity(work.one * 0, (), products),)))
            return True
    return False


def _cancel(signs: Signs, numbers: list[int]) -> bool:
    """Show that a factor of some fact is not 0, so that simplifying will cancel it."""
    work, has_news = signs.work, False
    for number in numbers:
        found = factors(work.facts[number].options[0].polynomial)[1]
        if len(found) <= 1:
            continue
        for factor, _ in found:
            turned = signs.side(factor) * factor
            if not turned.is_zero() and work.positive(turned) is None:
                has_news |= signs.shown(turned, True, _DEPTHS[-1]) is not None
    return has_news


def _share_that_meets(signs: Signs, clause: int) -> float:
    margins = [signs.space.margin(each, signs.draws) for each in signs.work.facts[clause].options]
    return float(np.mean(np.max(margins, axis=0) > 0))


def _undecided(signs: Signs, unmet: list[int]) -> list[Polynomial]:
    """Polynomials whose sign may settle the matter: short ones that were often in the way."""
    work, weights = signs.work, Counter[str]()
    targets = [work.facts[number].options[0] for number in unmet]
    candidates = {}
    obstacles = signs.obstacles + differences(work) + [each.polynomial for each in targets]
    for obstacle in obstacles:
        for factor, _ in factors(obstacle)[1]:
            if not any(signs.seen(factor)):
                candidates[str(factor)] = factor
                weights[str(factor)] += 1
    ranked = sorted(candidates, key=lambda key: -weights[key] / len(candidates[key]) ** 3)
    # A weak inequality may hold in a tie, where no draw lands.
    ties = [target.polynomial for target in targets[:-1] if target.relation == ">="]
    return ties + [candidates[key] for key in ranked]


def _by_cases(work: Derivation, fact: int, plan: SearchRound, effort: Effort) -> Proof | None:
    case, proofs = len(work.facts), []
    for option in work.facts[fact].options:
        proof = _refuted(simplify(work.case(fact, option)), plan, effort)
        if proof is None:
            return None
        if case not in used(proof, case + 1):  # so it refutes the other cases too
            alone = pruned(proof, case + 1, without=case)
            return Proof((*work.steps, *alone.steps), alone.ending)
        proofs.append(proof)
    return Proof(tuple(work.steps), Cases(fact, tuple(proofs)))
