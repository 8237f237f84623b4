"""The experiments behind the empirical claims and the report, each run once, when first needed."""

import os
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from crowdpop.data.ratings import Ratings
from crowdpop.data.reading import read_ratings
from crowdpop.data.sources import find_crowd
from crowdpop.experiments.evaluate import Evaluation, evaluate
from crowdpop.experiments.fairness import Fairness, fairness
from crowdpop.experiments.montecarlo.montecarlo import Study, study
from crowdpop.experiments.scenarios import Scenarios, scenarios

MOVIELENS_FILE = Path("ml-latest-small", "ratings.csv")


@dataclass(frozen=True)
class Runs:
    data: Any = None
    movielens_data: Any = None
    seed: int = 0
    jobs: int | None = None

    @cached_property
    def crowd(self) -> Ratings:
        return find_crowd(self.data)

    @property
    def has_cm100k(self) -> bool:
        return self.crowd.name == "CM100k" and not self.crowd.simulated

    @cached_property
    def movielens(self) -> Ratings | None:
        """The named file, else the one in CROWDPOP_DATA."""
        if self.movielens_data is not None:
            return read_ratings(self.movielens_data)
        folder = os.environ.get("CROWDPOP_DATA")
        path = Path(folder or "").expanduser() / MOVIELENS_FILE
        return read_ratings(path) if folder and path.is_file() else None

    @cached_property
    def figure_1(self) -> Evaluation:
        systems = ["random", "avg", "pop", "votes", "knn", "knn-normalized"]
        systems += ["ials"] if find_spec("implicit") else []
        return evaluate(self.movielens, systems=systems, seed=self.seed, jobs=self.jobs)

    @cached_property
    def figure_3(self) -> Study:
        return study(seed=self.seed, jobs=self.jobs)

    @cached_property
    def figure_5(self) -> Scenarios:
        return scenarios(self.crowd, seed=self.seed, jobs=self.jobs)

    @cached_property
    def scenario_orders(self) -> Scenarios:
        """Who beats whom. At P@1 and the paper's 10 repeats, that can turn on the seed."""
        return scenarios(
            self.crowd,
            systems=["random", "pop", "avg"],
            metrics="P@10",
            repeats=50,
            seed=self.seed,
            jobs=self.jobs,
        )

    @cached_property
    def figure_6(self) -> Scenarios:
        systems = ["random", "knn", "knn-normalized"]
        return scenarios(self.crowd, scenarios="b", systems=systems, seed=self.seed, jobs=self.jobs)

    @cached_property
    def null_test(self) -> Fairness:
        return fairness(self.movielens, seed=self.seed, jobs=self.jobs)

    @cached_property
    def null_test_of_b(self) -> Fairness:
        return fairness(self.crowd, protocols="scenario-b", seed=self.seed, jobs=self.jobs)
