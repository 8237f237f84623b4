"""What `scenarios`, `evaluate` and `fairness` return."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from crowdpop.data.ratings import Ratings
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.estimates import Estimate, Fault, ResultRow, SystemComparison
from crowdpop.evaluation.leaks import DOUBTED
from crowdpop.evaluation.metrics import Metric
from crowdpop.evaluation.systems import SKYLINES

if TYPE_CHECKING:
    import pandas as pd

AnyRow = TypeVar("AnyRow", bound=ResultRow)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Measurements:
    ratings: Ratings
    seed: int
    estimates: tuple[Estimate, ...]
    comparisons: tuple[SystemComparison, ...]
    faults: tuple[Fault, ...] = ()
    true_from: str | None = None  # what the true view rests on, such as "propensities"

    @property
    def systems(self) -> list[str]:
        return self.labels("system")

    @property
    def metrics(self) -> list[str]:
        return self.labels("metric")

    @property
    def views(self) -> list[str]:
        return self.labels("view")

    @property
    def doubted(self) -> list[str]:
        """The systems whose observed scores hold only if they were built without the test."""
        return [fault.system for fault in self.faults if fault.kind == DOUBTED]

    def labels(self, field: str) -> list[str]:
        """The distinct values of one field of the estimates, in order."""
        return list(dict.fromkeys(getattr(estimate, field) for estimate in self.estimates))

    @property
    def notes(self) -> list[str]:
        """What about the data limits the meaning of the numbers."""
        if not self.ratings.relevant.any():
            return ["No rating reaches the threshold, so no system can score."]
        obstacle = why_none_can_score(self.ratings)
        if obstacle:
            return [obstacle]
        if self.ratings.relevant.all() and "avg" in self.systems:
            return ["Every rating is relevant, so the average rating carries no signal here."]
        return []

    def estimate(self, system: str, metric: str, view: str, **where: str) -> Estimate:
        """One estimate. `where` picks the scenario or protocol, as in `scenario="b"`."""
        wanted = {"system": system, "metric": metric, "view": view, **where}
        return _only(select(self.estimates, **wanted), "estimate", wanted)

    def find(self, **wanted: str) -> Estimate | None:
        """The first estimate that has these fields, if any has."""
        return next(iter(select(self.estimates, **wanted)), None)

    def comparison(
        self, first: str, second: str, metric: str, view: str, **where: str
    ) -> SystemComparison:
        """The paired test of `first` minus `second`."""
        wanted = {"first": first, "second": second, "metric": metric, "view": view, **where}
        return _only(self._both_ways(**wanted), "comparison", wanted)

    def _both_ways(self, first: str, second: str, **where: str) -> list[SystemComparison]:
        found = select(self.comparisons, first=first, second=second, **where)
        for row in select(self.comparisons, first=second, second=first, **where):
            found.append(row.flipped())
        return found

    def differences(self, **where: str) -> list[SystemComparison]:
        """The significant differences, each with the better system first, or else the higher.

        Skylines are left out.
        """
        found = []
        for row in select(self.comparisons, **where):
            if row.significant and not {row.first, row.second} & set(SKYLINES):
                lead = row.difference * (Metric.parse(row.metric).kind.better or 1)
                found.append(row if lead > 0 else row.flipped())
        return found

    def wins(self, **where: str) -> list[SystemComparison]:
        """The significant differences in those metrics that have a better side."""
        return [row for row in self.differences(**where) if Metric.parse(row.metric).kind.better]

    def reversals(self, **where: str) -> list[SystemComparison]:
        """The wins in the true view that are significant losses in the observed view."""

        def setting(row: SystemComparison) -> tuple[str | None, ...]:
            return row.scenario, row.protocol, row.data, row.metric

        lost = {(setting(w), w.second, w.first) for w in self.wins(view="observed", **where)}
        truly_won = self.wins(view="true", **where)
        return [win for win in truly_won if (setting(win), win.first, win.second) in lost]

    def to_dict(self) -> dict[str, Any]:
        return {
            "data": self.ratings.to_dict(),
            "seed": self.seed,
            "skylines": [system for system in self.systems if system in SKYLINES],
            "results": [estimate.to_dict() for estimate in self.estimates],
            "comparisons": [comparison.to_dict() for comparison in self.comparisons],
            "faults": [asdict(fault) for fault in self.faults],
            "notes": self.notes,
        }

    def to_frame(self) -> "pd.DataFrame":
        """The estimates, one per row."""
        import pandas as pd

        return pd.DataFrame([estimate.to_dict() for estimate in self.estimates])

    def __repr__(self) -> str:
        simulated = " (simulated data)" if self.ratings.simulated else ""
        return (
            f"<{type(self).__name__} on {self.ratings.name}{simulated}: {', '.join(self.systems)}; "
            f"{', '.join(self.metrics)}; {', '.join(self.views)}>"
        )


def why_none_can_score(ratings: Ratings) -> str | None:
    """Why no split of these ratings can give any system a hit, if that is so."""
    if (ratings.user[1:] == ratings.user[:-1]).any():
        return None
    return (
        "With one rating a user, no system can score: a user whose rating is held out has none "
        "left to train on."
    )


def select(rows: Iterable[AnyRow], **wanted: str) -> list[AnyRow]:
    found = list(rows)
    for field, value in wanted.items():
        found = [row for row in found if getattr(row, field, None) == value]
    return found


def _only(rows: Sequence[AnyRow], kind: str, wanted: dict[str, str]) -> AnyRow:
    if len(rows) == 1:
        return rows[0]
    asked = ", ".join(f"{field}={value!r}" for field, value in wanted.items())
    if not rows:
        raise CrowdpopError(f"There is no {kind} with {asked}.")
    fields = [f for f in ("scenario", "protocol", "data") if len({getattr(r, f) for r in rows}) > 1]
    raise CrowdpopError(f"Several {kind}s have {asked}: also give {' and '.join(fields)}.")
