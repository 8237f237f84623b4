"""Means over worlds, with their intervals and paired tests."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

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


def interval(values: Array, ends: tuple[float, float], rate: float) -> tuple[float, float]:
    """Student's interval, as if one more world had been at each end of the range.

    A few worlds can all miss a rare large value, and then also seem to vary little.
    """
    padded = np.append(values, ends)
    if len(values) >= _NORMAL_FROM:
        quantile = NormalDist().inv_cdf(1 - rate / 2)
    else:
        from scipy.special import stdtrit

        quantile = float(stdtrit(len(values) - 1, 1 - rate / 2))
    margin = quantile * padded.std(ddof=1) / len(values) ** 0.5
    return float(values.mean() - margin), float(values.mean() + margin)


def summarised(
    values: Mapping[ViewAndSystem, Array], tail: float
) -> tuple[tuple[Expectation, ...], tuple[ExpectedLead, ...]]:
    """The cells' means, and in each view the leads of pop over avg and of own rankers over both."""
    usual_systems = ("random", "pop", "avg", METRICS["true"])
    pairs = [("pop", "avg")]
    for view, system in values:
        if view == "true" and system not in usual_systems:
            pairs += [(system, "pop"), (system, "avg")]
    estimates, leads = [], []
    for view in VIEWS:
        of_view = {system: worlds for (its, system), worlds in values.items() if its == view}
        # Observed precision can be tiny, so its range is taken as twice the best that was seen.
        best = of_view[METRICS[view]]
        highest = 1.0
        if len(best) >= _RANGE_KNOWN_FROM:
            highest = min(2 * float(best.max()), 1.0)
        for system, worlds in of_view.items():
            low, high = interval(worlds, (0, highest), _ERROR_RATE)
            value, error = _mean_and_error(worlds)
            estimates.append(Expectation(system, view, value, error, max(low, 0), min(high, 1)))
        for first, second in pairs:
            gaps, ends = of_view[first] - of_view[second], (-highest, highest)
            low, high = interval(gaps, ends, _ERROR_RATE)
            least, most = interval(gaps, ends, _ERROR_RATE / (len(VIEWS) * len(pairs)))
            value, error = _mean_and_error(gaps)
            lead = ExpectedLead(
                system=f"{first} - {second}",
                view=view,
                value=value,
                error=error,
                low=max(low, -1),
                high=min(high, 1),
                first=first,
                second=second,
                significant=least > tail or most < -tail,
            )
            leads.append(lead)
    return tuple(estimates), tuple(leads)


def _mean_and_error(values: Array) -> tuple[float, float]:
    return float(values.mean()), float(values.std(ddof=1) / len(values) ** 0.5)


@dataclass(frozen=True, repr=False)
class MonteCarlo:
    """`assumption` is None under the paper's prior, which has ρ = 1 in true precision.

    `same_split` then holds the same worlds with ρ = 0.8 in both views.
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
        return self.assumption.texts if self.assumption else ()

    @property
    def rankers(self) -> dict[str, str]:
        return dict(self.assumption.vocabulary.rankers) if self.assumption else {}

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


@dataclass(frozen=True)
class Study:
    """Figure 3, and the same with other numbers of items and under other priors."""

    figure_3: MonteCarlo
    same_split: MonteCarlo  # with ρ = 0.8 in true precision too
    shared_decisions: MonteCarlo  # as the caption can be read, with the paper's two ρ
    by_size: tuple[MonteCarlo, ...]
    by_statement: tuple[MonteCarlo, ...]

    @property
    def by_prior(self) -> dict[str, MonteCarlo]:
        priors = {"shared decisions": self.shared_decisions, "rho = 0.8": self.same_split}
        for result in self.by_statement:
            priors[result.statements[0]] = result
        return priors

    def to_dict(self) -> dict[str, Any]:
        fields = self.figure_3.to_dict()
        fields["by_size"] = [result.to_dict() for result in self.by_size]
        fields["by_prior"] = []
        for name, result in self.by_prior.items():
            fields["by_prior"].append({"name": name} | result.to_dict())
        return fields

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frames = []
        for result in self.by_size:
            frames.append(result.to_frame().assign(items=result.items, statements=""))
        for name, result in self.by_prior.items():
            frames.append(result.to_frame().assign(items=result.items, statements=name))
        return pd.concat(frames, ignore_index=True)
