"""Answering the kernel's questions: with a proof, or with a point at which the facts all hold."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import NamedTuple

from crowdpop.prover.kernel.certificates import Proof, Solver, check
from crowdpop.prover.kernel.polynomials import TooLarge
from crowdpop.prover.kernel.questions import Question
from crowdpop.prover.kernel.solver import ask
from crowdpop.prover.search.cases import certificate
from crowdpop.prover.search.clock import Clock, OutOfTime
from crowdpop.prover.search.derivation import Derivation
from crowdpop.prover.search.marginals import in_scores
from crowdpop.prover.search.points import point_of
from crowdpop.prover.search.pruning import pruned
from crowdpop.prover.search.sampling import GRIDS, by_narrowing, exact_points, on_grid
from crowdpop.prover.search.simplify import simplify
from crowdpop.prover.search.space import Point, Space

_FIRST_ATTEMPTS = 2
_FIRST_ATTEMPT_SECONDS = 0.5  # a backstop: Z3's count of its effort leaves out work on roots
_MOST_TERMS_FOR_THE_SOLVER, _MOST_TERMS_FOR_THE_SOLVER_FIRST = 5000, 400
_MOST_TERMS_OF_A_PLAIN_QUESTION, _MOST_TERMS_OF_A_SIDE_QUESTION = 90, 150
_SIDE_QUESTION_SECONDS = 2.0


class Found(NamedTuple):
    """A point at which a question's facts seem to hold. Only an exact check makes it evidence."""

    space: Space
    point: Point


class Search:
    """Answers questions, within the time that is left on its clock."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._is_thorough = True
        self._wants_certificates = True

    @contextmanager
    def probing(self) -> Iterator[None]:
        """For proofs that nobody will read: the solver's word is enough."""
        before, self._wants_certificates = self._wants_certificates, False
        try:
            yield
        finally:
            self._wants_certificates = before

    @contextmanager
    def briefly(self) -> Iterator[None]:
        """For side questions: a fixed, small effort, which gives the same answers everywhere."""
        before, self._is_thorough = self._is_thorough, False
        try:
            with self.clock.share(most=_SIDE_QUESTION_SECONDS):
                yield
        finally:
            self._is_thorough = before

    def answer(self, question: Question) -> Proof | Found | None:
        """None if the time or the effort runs out."""
        with suppress(OutOfTime):
            answer = self._answer(self.simplified(question))
            if isinstance(answer, Proof):
                return pruned(answer, len(question.facts))
            return answer
        return None

    def simplified(self, question: Question) -> Derivation:
        try:
            return simplify(Derivation(question, self.clock))
        except TooLarge:
            return Derivation(question, self.clock)

    def _by_scores(self, question: Question) -> Proof | None:
        with suppress(OutOfTime, TooLarge), self.clock.share(1 / 3):
            weaker = in_scores(Derivation(question, self.clock))
            answer = weaker and self._answer(simplify(weaker), is_weaker=True)
            if isinstance(answer, Proof):
                return answer
        return None

    def _answer(self, work: Derivation, *, is_weaker: bool = False) -> Proof | Found | None:
        if work.contradiction is not None:
            return work.proof()
        space = Space(work)
        for level in range(len(GRIDS)):
            for point in exact_points(space, on_grid(space, level)):
                return Found(space, point)
        length = sum(map(work.length, work.live))
        if length > _MOST_TERMS_OF_A_PLAIN_QUESTION and not is_weaker:
            if proof := self._by_scores(work.question):
                return proof
            if length > _MOST_TERMS_OF_A_SIDE_QUESTION and not self._is_thorough:
                return None
        is_untried = length <= _MOST_TERMS_FOR_THE_SOLVER_FIRST
        proof = None if is_untried else self._certificate(work)
        if proof is not None:
            return proof
        is_possible = False  # as far as the solver knows, which of functions is only their monotony
        for attempt in count():
            self.clock.check()
            if attempt == _FIRST_ATTEMPTS or is_possible:
                for point in exact_points(space, by_narrowing(space)):
                    return Found(space, point)
                if is_possible or is_weaker or not self._is_thorough:
                    break
                proof = self._certificate(work) if is_untried else None  # the solver has stalled
                if proof is not None:
                    return proof
                is_untried = False
            live = [work.facts[number] for number in work.live]
            if length > _MOST_TERMS_FOR_THE_SOLVER:
                is_possible = True
                continue
            most = _FIRST_ATTEMPT_SECONDS if attempt < _FIRST_ATTEMPTS else self.clock.left / 2
            answer, model = ask(live, attempt, min(self.clock.left, max(most, 0.1)))
            if answer == "unsat":
                if self._wants_certificates and is_untried:
                    return self._certificate(work) or work.proof()
                return work.proof()
            if answer == "sat" and not _has_functions(space):
                return Found(space, point_of(space, model))
            is_possible = answer == "sat"
            # Solving an equation can make a question harder, so the raw one gets its turn too.
            facts = work.question.facts
            if attempt % 3 == 2 and ask(facts, attempt - 2, self.clock.left)[0] == "unsat":
                return Proof((), Solver(tuple(range(len(facts)))))
        return None

    def _certificate(self, work: Derivation) -> Proof | None:
        """Nothing that goes wrong here may cost the verdict, which the solver can still give."""
        if not self._is_thorough:
            return None
        try:
            with self.clock.share(1 / 4):
                proof = certificate(work.copy())
            if proof is not None:
                check(work.question, pruned(proof, len(work.question.facts)))
        except (OutOfTime, TooLarge):
            return None
        except Exception as error:
            warnings.warn(f"The search for a certificate failed: {error!r}.", RuntimeWarning, 1)
            return None
        return proof


def _has_functions(space: Space) -> bool:
    meanings = [space.work.unknowns[number].meaning for number in space.computed]
    return not all(getattr(meaning, "is_root", False) for meaning in meanings)
