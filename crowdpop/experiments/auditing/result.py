"""What an audit returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.estimates import Estimate, SystemComparison
from crowdpop.evaluation.metrics import Metric
from crowdpop.experiments.auditing.diagnosis import REJECT_BELOW, Diagnosis
from crowdpop.experiments.auditing.guarantees import Case, PopularityBound
from crowdpop.experiments.auditing.judging import Draw, Response
from crowdpop.experiments.auditing.planning import Plan
from crowdpop.experiments.auditing.requirements import Evidence, Requirement
from crowdpop.experiments.evaluate import Evaluation
from crowdpop.experiments.fairness import Fairness

NULL_TEST_FIELDS = ("protocols", "data", "shuffles", "level", "results", "comparisons")


class Lead(NamedTuple):
    """A model minus the baseline in each view, or None where the data gives no such number."""

    model: str
    observed: SystemComparison | None
    true: SystemComparison | None

    @property
    def standing(self) -> str:
        """With a significant true gap, "real" or "reversed", whoever leads; else "unproven"."""
        truth, offline = Evidence.of(self.true), Evidence.of(self.observed)
        if truth == Evidence.UNPROVEN:
            return "unproven"
        return "real" if offline in (truth, Evidence.UNPROVEN) else "reversed"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Audit(Evaluation):
    baseline: str
    models: tuple[str, ...]  # what the verdict holds against the baseline
    k: int  # the verdict rests on P@k
    shuffled: Mapping[str, Estimate]  # by system: `metric`, with the held-out ratings shuffled
    requirements: tuple[Requirement, ...]
    draw: Draw | None  # the pairs that were written for judging
    response: Response | None  # the judgments that came back
    plan: Plan | None  # None: there is nothing to settle
    log: Ratings  # all the self-selected ratings: training and test, or the known ones
    known_is_log: bool
    null_test: Fairness | None  # of the built-in baselines, in folds only
    diagnosis: Diagnosis
    cases: tuple[Case, ...]
    bound: PopularityBound

    @property
    def metric(self) -> str:
        return f"P@{self.k}"

    @property
    def metrics(self) -> list[str]:
        """Saved runs that await their judgments have no estimate to name a metric."""
        return super().metrics or [self.metric]

    def gap(self, first: str, second: str, metric: str, view: str) -> SystemComparison | None:
        """Like `comparison`, but None where the data gives none."""
        return next(iter(self._both_ways(first, second, metric=metric, view=view)), None)

    @property
    def leads(self) -> list[Lead]:
        leads = []
        for model in self.models:
            observed = self.gap(model, self.baseline, self.metric, "observed")
            leads.append(Lead(model, observed, self.gap(model, self.baseline, self.metric, "true")))
        return leads

    def remains(self, system: str) -> float | None:
        """The share of the observed score that is left when the held-out ratings are shuffled."""
        if system not in self.shuffled:
            return None
        observed = self.estimate(system, self.metric, "observed").value
        return (self.shuffled[system].value or 0) / observed if observed else None

    def margin(self, required: Requirement) -> SystemComparison | None:
        """The system that must be higher, minus the other."""
        return self.gap(required.higher, required.lower, required.metric, required.view)

    def winner(self, required: Requirement) -> str | None:
        """The better of the two systems in a requirement, if the gap is significant."""
        gap = self.margin(required)
        if gap is None or not gap.significant:
            return None
        is_first = gap.difference * Metric.parse(required.metric).kind.better > 0
        return gap.first if is_first else gap.second

    def outcome(self, required: Requirement) -> Evidence:
        """An offline win of a system that may have seen the test decides nothing."""
        if required.view == "observed" and self.winner(required) in self.doubted:
            return Evidence.UNPROVEN
        return Evidence.of(self.margin(required))

    @property
    def gate(self) -> Evidence | None:
        """The least favourable outcome among the requirements, or None if there are none."""
        outcomes = [self.outcome(required) for required in self.requirements]
        for outcome in (Evidence.WORSE, Evidence.UNPROVEN, Evidence.MET):
            if outcome in outcomes:
                return outcome
        return None

    def to_dict(self) -> dict[str, Any]:
        leads, shuffled, requirements = [], [], []
        for lead in self.leads:
            gaps = {"observed": _row(lead.observed), "true": _row(lead.true)}
            leads.append({"model": lead.model, "standing": lead.standing, **gaps})
        for system, estimate in self.shuffled.items():
            shuffled.append({**estimate.to_dict(), "remains": self.remains(system)})
        for required in self.requirements:
            outcome, gap = self.outcome(required), _row(self.margin(required))
            requirements.append({**asdict(required), "outcome": outcome, "gap": gap})
        null_test = None
        if self.null_test:
            whole = self.null_test.to_dict()
            null_test = {field: whole[field] for field in NULL_TEST_FIELDS}
        return {
            **super().to_dict(),
            "baseline": self.baseline,
            "metric": self.metric,
            "leads": leads,
            "shuffled": shuffled,
            "requirements": requirements,
            "gate": self.gate,
            "draw": self.draw and asdict(self.draw),
            "response": self.response and asdict(self.response),
            "plan": self.plan and asdict(self.plan),
            "reversals": [reversal.to_dict() for reversal in self.reversals()],
            "null_test": null_test,
            "level": REJECT_BELOW,
            "tests": [{"test": name, **asdict(m)} for name, m in self.diagnosis.tests.items()],
            "cases": [case.to_dict() for case in self.cases],
            **asdict(self.bound),
        }


def _row(gap: SystemComparison | None) -> dict[str, Any] | None:
    return None if gap is None else gap.to_dict()
