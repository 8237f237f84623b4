"""What an audit is asked: which models, against what, and by which metrics."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.metrics import Metric, parse_metrics
from crowdpop.evaluation.systems import (
    BUILT_IN_SYSTEMS,
    FEW_NEIGHBOURS,
    SKYLINES,
    Systems,
    SystemsLike,
    name_taken,
)
from crowdpop.experiments.auditing.requirements import Requirement

REFERENCES = ("random", "pop", "avg")  # these always run
USUAL_CUT_OFF = 10


@dataclass(frozen=True)
class AuditQuestion:
    systems: SystemsLike  # all that are trained here
    baseline: str
    models: tuple[str, ...]
    metrics: tuple[str, ...]
    cut_offs: tuple[int, ...]  # of the precisions among the metrics
    k: int  # the verdict rests on P@k
    requirements: tuple[Requirement, ...]

    @classmethod
    def parse(
        cls,
        systems: SystemsLike,
        runs: Sequence[str],
        baseline: str,
        metrics: str | Iterable[str],
        require: str | Iterable[str],
    ) -> Self:
        roster = Systems.parse(systems, FEW_NEIGHBOURS, runs)
        for name in REFERENCES:
            if name in runs or name in roster.callables:
                raise name_taken(name)
        names = list(dict.fromkeys([*REFERENCES, *roster.names, baseline]))
        if baseline not in (*roster.names, *BUILT_IN_SYSTEMS):
            raise CrowdpopError(f"Unknown baseline {baseline!r}. Use {', '.join(names[:-1])}.")
        if set(names) & set(SKYLINES):
            raise CrowdpopError(
                f"{' and '.join(SKYLINES)} see the test data: they cannot be audited."
            )
        trained = {}
        for name in names:
            if name not in runs:
                trained[name] = roster.callables.get(name, name)

        if isinstance(require, str):
            require = [require]
        requirements = tuple(Requirement.parse(text, names) for text in require)
        wanted = parse_metrics(metrics)
        k = USUAL_CUT_OFF
        if k not in _cut_offs(wanted):
            k = max(_cut_offs(wanted), default=k)
        needed = [f"P@{k}"]
        for required in requirements:
            needed.append(required.metric)
        wanted = list(dict.fromkeys(wanted + parse_metrics(needed)))
        return cls(
            systems=trained,
            baseline=baseline,
            models=_models(roster.names, baseline),
            metrics=tuple(map(str, wanted)),
            cut_offs=tuple(_cut_offs(wanted)),
            k=k,
            requirements=requirements,
        )

    @property
    def rivals(self) -> list[tuple[str, str]]:
        """The pairs of systems whose true order is asked for."""
        pairs = [(model, self.baseline) for model in self.models]
        for required in self.requirements:
            if required.view == "true":
                pairs.append((required.higher, required.lower))
        return pairs

    @property
    def contenders(self) -> tuple[str, ...]:
        """The systems in those pairs. Judgments are spent on them alone."""
        return tuple(dict.fromkeys(chain.from_iterable(self.rivals)))


def _cut_offs(metrics: Sequence[Metric]) -> list[int]:
    return [metric.k for metric in metrics if metric.kind.name == "P"]


def _models(named: Sequence[str], baseline: str) -> tuple[str, ...]:
    """The systems to hold against the baseline: the user's own, or else the named references."""
    others = [name for name in named if name != baseline]
    for left_out in (REFERENCES, ("random",), ()):
        models = tuple(name for name in others if name not in left_out)
        if models:
            return models
    if baseline == "pop":
        return ("avg",)
    return ("pop",)
