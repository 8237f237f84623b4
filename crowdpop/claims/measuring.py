"""Claims about experiments, and how measured values are compared."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from math import sqrt
from operator import attrgetter
from typing import NamedTuple, TypeAlias

from scipy.special import stdtrit

from crowdpop.claims.declaration import Claim
from crowdpop.claims.facts import ComputedFact, Measurement
from crowdpop.claims.findings import EmpiricalFinding
from crowdpop.claims.runs import Runs
from crowdpop.evaluation.estimates import SystemComparison
from crowdpop.evaluation.results import Measurements
from crowdpop.experiments.scenarios import Scenarios

_FALSE_ALARMS = 0.05  # the chance that a whole table fails although nothing differs
_ROUNDING = 0.00005  # the published values have four decimals
WITHIN_NOISE = (
    "Ours is as near to the published value as two runs are to each other: Student's bound for "
    "the difference of two runs with our standard error, at 5% over the whole table."
)


Measure: TypeAlias = Callable[[Runs], Iterator[Measurement]]


class NeededData(NamedTuple):
    """A data set without which a claim is skipped."""

    is_met: Callable[[Runs], object]
    advice: str


CM100K = NeededData(attrgetter("has_cm100k"), "It needs `crowdpop fetch cm100k`.")
MOVIELENS = NeededData(
    attrgetter("movielens"),
    "It needs a MovieLens file: `--movielens FILE`, or `ml-latest-small/ratings.csv` in "
    "`CROWDPOP_DATA`.",
)


class EmpiricalClaim(Claim):
    """A function's measurements decide it. Its docstring is the paraphrase, then the reading."""

    def __init__(
        self, measure: Measure, source: str, quote: str, needs: NeededData | None, expect: str
    ) -> None:
        says, _, reading = inspect.cleandoc(measure.__doc__ or "").partition("\n\n")
        if needs:
            reading += f" {needs.advice}"
        super().__init__(source=source, quote=quote, says=says, reading=reading)
        self.expect = expect
        self.measure = measure
        self.needs = needs

    def _can_be_decided(self) -> bool:
        return True

    def measured(self, runs: Runs) -> EmpiricalFinding:
        if self.needs and not self.needs.is_met(runs):
            return EmpiricalFinding(self, (), (), (), ())
        return EmpiricalFinding(self, (), (), (), tuple(self.measure(runs)))


def empirical(
    source: str, quote: str, needs: NeededData | None = None, expect: str = "reproduced"
) -> Callable[[Measure], Claim]:
    return lambda measure: EmpiricalClaim(measure, source, quote, needs, expect)


def near(
    name: str, ours: float, theirs: float, error: float, units: int, cells: int
) -> ComputedFact:
    noise = stdtrit(units - 1, 1 - _FALSE_ALARMS / cells / 2) * sqrt(2) * error
    about = f"{name}: {ours:.4f} against {theirs:.4f}; the gap and the bound"
    return ComputedFact(about, abs(ours - theirs), "<=", float(noise) + _ROUNDING)


def measured(text: str, result: Measurements, facts: list[ComputedFact]) -> Measurement:
    source = f"{result.ratings.name}, {len(result.ratings):,} ratings, seed {result.seed}"
    return Measurement(text, tuple(facts), source)


def matches(result: Scenarios, table: Mapping[tuple[str, str, str, str], float]) -> Measurement:
    facts = []
    for (scenario, system, metric, view), theirs in table.items():
        ours = result.estimate(system, metric, view, scenario=scenario)
        name = f"{scenario}, {system}, {view} {metric}"
        value, error = ours.value or 0, ours.repeat_error or 0
        facts.append(near(name, value, theirs, error, result.repeats, len(table)))
    return measured(WITHIN_NOISE, result, facts)


def in_order(result: Measurements, systems: str, view: str, **where: str) -> list[ComputedFact]:
    """Each system in a text such as "pop > avg > random" beats the next, in the first metric."""
    facts = []
    for first, second in pairwise(systems.split(" > ")):
        test = result.comparison(first, second, result.metrics[0], view, **where)
        facts.append(ComputedFact(gap_of(test), test.difference, ">", 0))
        facts.append(ComputedFact("its corrected p-value", test.p_value, "<", 0.05))
    return facts


def gap_of(test: SystemComparison) -> str:
    interval = f"95% interval [{test.low:.4f}, {test.high:.4f}]"
    return f"{test.view} {test.metric}, {test.first} minus {test.second}, {interval}"
