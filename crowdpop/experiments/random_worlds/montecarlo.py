"""Figure 3: expected P@1, averaged over randomly drawn worlds."""

from dataclasses import asdict, dataclass, field
from functools import partial
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.options import whole_number
from crowdpop.evaluation.parallel import Progress, run_tasks
from crowdpop.experiments.random_worlds.worlds import CELLS, RHOS, Prior, UniformPrior, measure

if TYPE_CHECKING:
    import pandas as pd

ITEMS, SAMPLES = 3700, 10_000
MOST_ITEMS, MOST_SAMPLES = 1_000_000, 10_000_000
MOST_DRAWS = 10**10
ITEMS_PER_TASK = 2_000_000

STUDY_SIZES = (2, 10, 100, 1000, 30_000)
SHARED_DECISIONS = "rated ⊥ i | seen, rel"
SAME_SPLIT = "rho = 0.8"
STUDY_PRIORS = (SHARED_DECISIONS, SAME_SPLIT, "rated ⊥ i | rel", "rated ⊥ rel | i")


@dataclass(frozen=True)
class Expectation:
    """A mean over worlds, its standard error and its 95% interval."""

    system: str
    view: str
    value: float
    error: float
    low: float
    high: float

    @classmethod
    def of(cls, system: str, view: str, values: NDArray[np.float64], lowest: float = 0) -> Self:
        value, error = float(values.mean()), float(values.std(ddof=1) / len(values) ** 0.5)
        margin = NormalDist().inv_cdf(0.975) * error
        return cls(system, view, value, error, max(value - margin, lowest), min(value + margin, 1))


@dataclass(frozen=True, repr=False)
class MonteCarlo:
    statements: tuple[str, ...]
    items: int
    samples: int
    seed: int
    prior: Prior = field(compare=False)
    estimates: tuple[Expectation, ...]
    gaps: dict[str, Expectation]  # by view: pop minus avg, paired on the same worlds
    tail: float  # no estimate lacks more than this for the ranks that were left out

    def estimate(self, system: str, view: str) -> Expectation:
        """Such as `estimate("pop", "true")`. The optimum is `f_hat` observed, and `f` true."""
        if (view, system) not in CELLS:
            choices = ", ".join(f"{system} {view}" for view, system in CELLS)
            raise CrowdpopError(f"There is no estimate for {system} {view}. There are: {choices}.")
        return self.estimates[CELLS.index((view, system))]

    def to_dict(self) -> dict[str, Any]:
        return {
            "statements": list(self.statements),
            "items": self.items,
            "samples": self.samples,
            "seed": self.seed,
            "prior": self.prior.outline._asdict(),
            "results": [{"metric": "P@1", **asdict(estimate)} for estimate in self.estimates],
            "gaps": [{"metric": "P@1", **asdict(gap)} for gap in self.gaps.values()],
            "tail": self.tail,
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
    by_size: tuple[MonteCarlo, ...]
    by_prior: dict[str, MonteCarlo]

    @property
    def shared_decisions(self) -> MonteCarlo:
        """Figure 3 as its caption can be read: all items share the decision probabilities."""
        return self.by_prior[SHARED_DECISIONS]

    @property
    def same_split(self) -> MonteCarlo:
        """Figure 3 with true precision at the observed one's training share, not at 1."""
        return self.by_prior[SAME_SPLIT]

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.figure_3.to_dict(),
            "by_size": [result.to_dict() for result in self.by_size],
            "by_prior": [result.to_dict() for result in self.by_prior.values()],
        }

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frames = [
            result.to_frame().assign(items=result.items, statements="; ".join(result.statements))
            for result in (*self.by_size, *self.by_prior.values())
        ]
        return pd.concat(frames, ignore_index=True)


def montecarlo(
    *statements: str,
    items: int = ITEMS,
    samples: int = SAMPLES,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> MonteCarlo:
    """Expected P@1 of each ranking over `samples` random worlds that meet the statements.

    >>> result = montecarlo(items=100, samples=500)
    >>> result.estimate("avg", "true").value > result.estimate("pop", "true").value
    True
    """
    items, samples = whole_number("items", items, 1), whole_number("samples", samples, 2)
    seed = whole_number("seed", seed, 0)
    if items > MOST_ITEMS or samples > MOST_SAMPLES:
        raise CrowdpopError(f"The limits are {MOST_ITEMS:,} items and {MOST_SAMPLES:,} samples.")
    prior: Prior = UniformPrior()
    if statements:
        from crowdpop.experiments.random_worlds.constraints import ConstrainedPrior

        prior = ConstrainedPrior(*statements)
    if (draws := samples * prior.draws_per_world(items)) > MOST_DRAWS:
        rejected = ", since most would break the statements" if draws > 2 * samples * items else ""
        raise CrowdpopError(
            f"This would draw about {draws:.0e} items{rejected}; the limit is {MOST_DRAWS:.0e}. "
            f"Lower --items or --samples by a factor of {np.ceil(draws / MOST_DRAWS):.0f}."
        )
    each = max(1, ITEMS_PER_TASK // items)
    tasks = [((seed, start), min(each, samples - start)) for start in range(0, samples, each)]
    work = partial(measure, prior, items)
    parts = run_tasks(work, tasks, jobs=jobs, scheduler=scheduler, progress=progress)
    values = dict(zip(CELLS, np.hstack([part.precision for part in parts]), strict=True))
    return MonteCarlo(
        statements=prior.statements,
        items=items,
        samples=samples,
        seed=seed,
        prior=prior,
        estimates=tuple(
            Expectation.of(system, view, values[view, system]) for view, system in CELLS
        ),
        gaps={
            view: Expectation.of("pop - avg", view, values[view, "pop"] - values[view, "avg"], -1)
            for view in RHOS
        },
        tail=float(np.sum([part.tail for part in parts], axis=0).max() / samples),
    )


def study(
    *, samples: int = SAMPLES, seed: int = 0, jobs: int | None = None, scheduler: str | None = None
) -> Study:
    """Figure 3 with `samples` worlds, and its variations with fewer, to take a few seconds."""
    run = partial(montecarlo, seed=seed, jobs=jobs, scheduler=scheduler)
    figure_3 = run(samples=samples)
    sizes = [run(items=n, samples=max(2, min(samples, samples * 1000 // n))) for n in STUDY_SIZES]
    return Study(
        figure_3,
        tuple(sorted([figure_3, *sizes], key=lambda result: result.items)),
        {statement: run(statement, samples=max(2, samples // 5)) for statement in STUDY_PRIORS},
    )
