"""Answering a question: with a proof, or with a point at which its facts all hold."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from crowdpop.prover.kernel.certificates import Proof, Solver
from crowdpop.prover.kernel.polynomials import TooLarge
from crowdpop.prover.kernel.questions import Question
from crowdpop.prover.kernel.solver import USUAL_EFFORT, ask
from crowdpop.prover.search.cases import certificate
from crowdpop.prover.search.clock import Clock, OutOfTime
from crowdpop.prover.search.derivation import Derivation
from crowdpop.prover.search.marginals import in_scores
from crowdpop.prover.search.points import point_of
from crowdpop.prover.search.pruning import pruned
from crowdpop.prover.search.sampling import GRIDS, by_narrowing, exact_points, on_grid
from crowdpop.prover.search.simplify import simplify
from crowdpop.prover.search.space import Draws, Point, Space

# Sizes of simplified questions, in terms.
_LONG = 90
_TOO_LONG_FOR_A_SIDE_QUESTION = 150
_TOO_LONG_FOR_THE_SOLVER = 5000

_EFFORT_OF_A_GLANCE = 60_000  # a lucky order needs less, and an unlucky one often stalls beyond it
# Effort is counted. These are backstops, since Z3's count leaves out its work on roots.
_QUICK_ATTEMPT_SECONDS = 0.5
_SIDE_QUESTION_SECONDS = 2.0


class Found(NamedTuple):
    """A point at which a question's facts seem to hold. Only an exact check makes it evidence."""

    space: Space
    point: Point


ProofOrPoint: TypeAlias = Proof | Found


class Search:
    """Answers questions, within the time that is left on its clock."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._is_thorough = True

    @contextmanager
    def briefly(self) -> Iterator[None]:
        """For side questions: a small, fixed effort, and no search for certificates."""
        before, self._is_thorough = self._is_thorough, False
        try:
            with self.clock.share(most=_SIDE_QUESTION_SECONDS):
                yield
        finally:
            self._is_thorough = before

    def simplified(self, question: Question) -> Derivation:
        try:
            return simplify(Derivation(question, self.clock))
        except TooLarge:
            return Derivation(question, self.clock)

    def answer(self, question: Question) -> ProofOrPoint | None:
        """The first answer, or None if the time or the effort runs out."""
        return next(self.answers(question), None)

    def answers(
        self, question: Question, *, wants_certificate: bool = True
    ) -> Iterator[ProofOrPoint]:
        """The answer of each stage in turn. A stage runs only if the caller asks for more."""
        with suppress(OutOfTime):
            for answer in self._stages(self.simplified(question), wants_certificate):
                if isinstance(answer, Proof):
                    answer = pruned(answer, len(question.facts))
                yield answer

    def _stages(self, work: Derivation, wants_certificate: bool) -> Iterator[ProofOrPoint]:
        if work.contradiction is not None:
            yield work.proof()
            return
        space = Space(work)
        yield from _on_grids(space)
        if work.size > _LONG:
            yield from self._in_scores(work.question, wants_certificate)
        if work.size > _TOO_LONG_FOR_A_SIDE_QUESTION and not self._is_thorough:
            return

        verdict, model = self._ask_quickly(work)
        if verdict == "unsat":
            yield from self._proofs(work, wants_certificate)
            return
        # The solver knows only a few laws of log, exp and powers, so its point may be none.
        if verdict == "sat" and not space.has_functions:
            yield Found(space, point_of(space, model))
        yield from _among(space, by_narrowing(space))
        if verdict == "unknown" and self._is_thorough:
            yield from self._certificates(work)
            yield from self._ask_until_out_of_time(space)

    def _in_scores(self, question: Question, wants_certificate: bool) -> list[Proof]:
        """Proofs from only those facts that can be said in pop and votes."""
        with suppress(OutOfTime, TooLarge), self.clock.share(1 / 3):
            weaker = in_scores(Derivation(question, self.clock))
            if weaker is None:
                return []
            weaker = simplify(weaker)
            if weaker.contradiction is not None:
                return [weaker.proof()]
            if not any(_on_grids(Space(weaker))) and self._ask_quickly(weaker)[0] == "unsat":
                return self._proofs(weaker, wants_certificate)
        return []

    def _ask_quickly(self, work: Derivation) -> tuple[str, Any]:
        """The solver's verdict in its own order of the variables, or else in a shuffled one."""
        if work.size > _TOO_LONG_FOR_THE_SOLVER:
            return "unknown", None
        second = _effort(1) if self._is_thorough else _EFFORT_OF_A_GLANCE
        for attempt, effort in enumerate([_effort(0), second]):
            self.clock.check()
            seconds = min(self.clock.left, _QUICK_ATTEMPT_SECONDS)
            verdict, model = ask(work.live_facts(), attempt, seconds, effort)
            if verdict != "unknown":
                break
        return verdict, model

    def _ask_until_out_of_time(self, space: Space) -> Iterator[ProofOrPoint]:
        work = space.work
        if work.size > _TOO_LONG_FOR_THE_SOLVER:
            return
        for attempt in count(2):
            self.clock.check()
            seconds = max(self.clock.left / 2, 0.1)
            verdict, model = ask(work.live_facts(), attempt, seconds, _effort(attempt))
            if verdict == "unsat":
                yield work.proof()
            if verdict == "sat" and not space.has_functions:
                yield Found(space, point_of(space, model))
            if verdict != "unknown":
                return
            # Solving an equation can make a question harder, so the raw one gets its turn too.
            if attempt % 3 == 2:
                facts, turn = work.question.facts, attempt - 2
                if ask(facts, turn, self.clock.left, _effort(turn))[0] == "unsat":
                    yield Proof((), Solver(tuple(range(len(facts)))))

    def _proofs(self, work: Derivation, wants_certificate: bool) -> list[Proof]:
        """For facts that the solver has found impossible: a certificate, and then its word."""
        if wants_certificate and self._is_thorough:
            return [*self._certificates(work), work.proof()]
        return [work.proof()]

    def _certificates(self, work: Derivation) -> list[Proof]:
        """One or none. Nothing that goes wrong here may cost the verdict."""
        try:
            with suppress(OutOfTime, TooLarge), self.clock.share(1 / 4):
                proof = certificate(work.copy())
                if proof is not None:
                    return [proof]
        except Exception as error:
            warnings.warn(f"The search for a certificate failed: {error!r}.", RuntimeWarning, 1)
        return []


def _effort(attempt: int) -> int:
    """A little more for each attempt, up to the most that Z3 can count."""
    return min(int(USUAL_EFFORT * 1.3 ** min(attempt, 50)), 2**31)


def _on_grids(space: Space) -> Iterator[Found]:
    for level in range(len(GRIDS)):
        yield from _among(space, on_grid(space, level))


def _among(space: Space, draws: Draws) -> Iterator[Found]:
    for point in exact_points(space, draws):
        yield Found(space, point)
