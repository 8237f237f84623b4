"""What an audit returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.estimates import Estimate, SystemComparison
from crowdpop.experiments.auditing.diagnosis import REJECT_BELOW, Diagnosis
from crowdpop.experiments.auditing.guarantees import Case, PopularityBound
from crowdpop.experiments.auditing.judging import Draw, Response
from crowdpop.experiments.auditing.planning import Plan
from crowdpop.experiments.auditing.requirements import Evidence, Requirement, Ruling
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

    @property
    def outcomes(self) -> list[Ruling]:
        outcomes = []
        for required in self.requirements:
            gap = self.gap(required.higher, required.lower, required.metric, required.view)
            outcomes.append(required.outcome(gap, self.doubted))
        return outcomes

    @property
    def gate(self) -> Evidence | None:
        """The least favourable outcome among the requirements, or None if there are none."""
        found = [outcome.evidence for outcome in self.outcomes]
        return min(found, key=list(Evidence).index, default=None)

    def to_dict(self) -> dict[str, Any]:
        leads, shuffled, requirements = [], [], []
        for lead in self.leads:
            gaps = {"observed": _row(lead.observed), "true": _row(lead.true)}
            leads.append({"model": lead.model, "standing": lead.standing, **gaps})
        for system, estimate in self.shuffled.items():
            shuffled.append({**estimate.to_dict(), "remains": self.remains(system)})
        for required, evidence, gap, _ in self.outcomes:
            requirements.append({**asdict(required), "outcome": evidence, "gap": _row(gap)})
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
