"""Means over worlds, with their intervals and paired tests."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.experiments.montecarlo.precision import VIEWS, PriorOutline, ViewAndSystem
from crowdpop.experiments.montecarlo.tracing import Array
from crowdpop.language.names import METRICS

if TYPE_CHECKING:
    import pandas as pd

    from crowdpop.prover.assumptions import Assumption

_ERROR_RATE = 0.05
_RANGE_KNOWN_FROM = 30  # worlds
_NORMAL_FROM = 1000  # worlds; Student's quantile is then the normal one, and SciPy is slow to load


@dataclass(frozen=True)
class Expectation:
    """A mean over worlds, its standard error and its 95% interval."""

    system: str
    view: str
    value: float
    error: float
    low: float
    high: float

    def to_dict(self) -> dict[str, Any]:
        return {"metric": "P@1", **asdict(self)}


@dataclass(frozen=True)
class ExpectedLead(Expectation):
    """`first` minus `second` on the same worlds. `significant` allows for all of a run's leads."""

    first: str
    second: str
    significant: bool


class _Mean(NamedTuple):
    value: float
    error: float
    low: float
    high: float


def summarised(
    values: Mapping[ViewAndSystem, Array], tail: float
) -> tuple[tuple[Expectation, ...], tuple[ExpectedLead, ...]]:
    """The cells' means, and in each view the leads of pop over avg and of own rankers over both."""
    pairs = [("pop", "avg")]
    for view, system in values:
        if view == "true" and system not in ("random", "pop", "avg", METRICS["true"]):
            pairs += [(system, "pop"), (system, "avg")]
    corrected_rate = _ERROR_RATE / (len(VIEWS) * len(pairs))
    estimates, leads = [], []
    for view in VIEWS:
        # Observed precision can be tiny, so its range is taken as twice the best that was seen.
        best, highest = values[view, METRICS[view]], 1.0
        if len(best) >= _RANGE_KNOWN_FROM:
            highest = min(2 * float(best.max()), 1.0)
        for (its_view, system), worlds in values.items():
            if its_view == view:
                value, error, low, high = _mean(worlds, (0, highest), _ERROR_RATE)
                estimates.append(Expectation(system, view, value, error, max(low, 0), min(high, 1)))
        for first, second in pairs:
            gaps, ends = values[view, first] - values[view, second], (-highest, highest)
            gap, corrected = _mean(gaps, ends, _ERROR_RATE), _mean(gaps, ends, corrected_rate)
            lead = ExpectedLead(
                system=f"{first} - {second}",
                view=view,
                value=gap.value,
                error=gap.error,
                low=max(gap.low, -1),
                high=min(gap.high, 1),
                first=first,
                second=second,
                significant=corrected.low > tail or corrected.high < -tail,
            )
            leads.append(lead)
    return tuple(estimates), tuple(leads)


def _mean(values: Array, ends: tuple[float, float], error_rate: float) -> _Mean:
    """The mean, its standard error, and Student's interval with one more world at each end.

    Those two are added since a few worlds can all miss a rare large value, and seem to vary little.
    """
    if len(values) >= _NORMAL_FROM:
        quantile = NormalDist().inv_cdf(1 - error_rate / 2)
    else:
        from scipy.special import stdtrit

        quantile = float(stdtrit(len(values) - 1, 1 - error_rate / 2))
    mean, root = float(values.mean()), len(values) ** 0.5
    margin = quantile * float(np.append(values, ends).std(ddof=1)) / root
    return _Mean(mean, float(values.std(ddof=1)) / root, mean - margin, mean + margin)


@dataclass(frozen=True, repr=False)
class MonteCarlo:
    """Each ranking's expected P@1, averaged over random worlds.

    Under the paper's prior, which has ρ = 1 in true precision, `assumption` is None and
    `same_split` holds the same worlds with ρ = 0.8 in both views.
    """

    items: int
    samples: int
    seed: int
    outline: PriorOutline
    estimates: tuple[Expectation, ...]
    leads: tuple[ExpectedLead, ...]
    tail: float  # no estimate lacks more than this for the ranks that were left out
    assumption: "Assumption | None" = field(default=None, compare=False)
    same_split: "MonteCarlo | None" = None

    @property
    def statements(self) -> tuple[str, ...]:
        if self.assumption is None:
            return ()
        return self.assumption.texts

    @property
    def rankers(self) -> dict[str, str]:
        if self.assumption is None:
            return {}
        return dict(self.assumption.vocabulary.rankers)

    @property
    def gaps(self) -> dict[str, ExpectedLead]:
        """By view: pop minus avg."""
        return {lead.view: lead for lead in self.leads if lead.first == "pop"}

    def estimate(self, system: str, view: str) -> Expectation:
        """Such as `estimate("pop", "true")`. The optimum is `f_hat` observed, and `f` true."""
        for estimate in self.estimates:
            if (estimate.system, estimate.view) == (system, view):
                return estimate
        choices = ", ".join(f"{each.system} {each.view}" for each in self.estimates)
        raise CrowdpopError(f"There is no estimate for {system} {view}. There are: {choices}.")

    def to_dict(self) -> dict[str, Any]:
        return {
            "statements": list(self.statements),
            "rankers": self.rankers,
            "items": self.items,
            "samples": self.samples,
            "seed": self.seed,
            "prior": self.outline._asdict(),
            "results": [estimate.to_dict() for estimate in self.estimates],
            "gaps": [gap.to_dict() for gap in self.gaps.values()],
            "leads": [lead.to_dict() for lead in self.leads],
            "tail": self.tail,
            "same_split": self.same_split.to_dict() if self.same_split else None,
        }

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.to_dict()["results"])

    def __repr__(self) -> str:
        values = ", ".join(f"{e.view} {e.system} {e.value:.4f}" for e in self.estimates)
        return f"<MonteCarlo of {self.samples:,} worlds of {self.items:,} items: {values}>"
