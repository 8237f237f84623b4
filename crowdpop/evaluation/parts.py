"""One part of a split: what trains, what may be recommended, and what judges the lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from crowdpop.evaluation.arrays import Codes, Floats, Mask
from crowdpop.evaluation.discoveries import Discoveries
from crowdpop.evaluation.pairs import CodedPairs, IndexedRatings
from crowdpop.evaluation.targets import Targets
from crowdpop.evaluation.training import Training


@dataclass(frozen=True)
class Judgments:
    """The rows that one view scores lists against.

    Without weights, a pair that has no row is a miss. With weights it is unknown, and the metric
    is estimated from the pairs that have one. A weight is 1 / p(judged | not in training).
    """

    data: IndexedRatings
    rows: Mask
    weights: Floats | None = None  # by row
    users: Mask | None = None  # only these count

    @cached_property
    def relevant(self) -> tuple[Codes, CodedPairs]:
        """The relevant rows and their pairs, found once for all the trials that they judge."""
        rows = self.data.relevant_among(self.rows)
        return rows, CodedPairs.of(self.data.ratings, rows)


@dataclass(frozen=True)
class Trial:
    """One list for each user, from these targets, and the views that judge those lists.

    A protocol's metrics are averaged over all its trials.
    """

    targets: Targets
    views: Mapping[str, Judgments]
    protocol: str | None = None


@dataclass(frozen=True)
class Part:
    """Systems are trained once, and then stand each of the trials."""

    training: Training
    test: Mask
    trials: Sequence[Trial]
    is_given: bool = False  # the user made this split, and may have trained models on it already

    def with_views(self, **views: Judgments) -> Self:
        trials = [replace(trial, views={**trial.views, **views}) for trial in self.trials]
        return replace(self, trials=trials)


def hold_out(log: Training, test: Mask, discoveries: Discoveries | None = None) -> Part:
    """The ordinary experiment: every pair outside training is a target, and the test judges."""
    training = log.without(test, discoveries)
    trial = Trial(Targets(training), {"observed": Judgments(log.data, test)})
    return Part(training, test, [trial])


def weight(judged: Floats | float, tau_1: float = 0, tau_0: float = 0) -> Floats | float:
    """1 / p(judged | not in training), for a pair that is judged with the given probability.

    τ₁ and τ₀ are the pair's chances of going to training when it is judged and when it is not.

    >>> round(weight(0.1), 9), round(weight(0.1, tau_1=0.8), 9)
    (10.0, 46.0)
    """
    return 1 + (1 - judged) * (1 - tau_0) / (judged * (1 - tau_1))
