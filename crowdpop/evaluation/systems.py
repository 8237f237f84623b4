"""The recommenders, and the lists that each makes from one training set."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from importlib import import_module
from importlib.util import find_spec
from typing import Self, TypeAlias

import numpy as np

from crowdpop.data.lists import SavedLists
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation import leaks
from crowdpop.evaluation.arrays import NONE, Codes, Floats, generator
from crowdpop.evaluation.lists import UNKNOWN_ITEM, Lists
from crowdpop.evaluation.options import as_list, chosen
from crowdpop.evaluation.parts import Part
from crowdpop.evaluation.ranking import Faults, PairScores, best_of_blocks, rank
from crowdpop.evaluation.request import Recommender, Request
from crowdpop.evaluation.targets import ItemOrder
from crowdpop.evaluation.training import Training

Ranking: TypeAlias = ItemOrder | list[Lists]  # one order of the items, or the lists of each trial
SystemsLike: TypeAlias = (
    str | Recommender | Iterable[str | Recommender] | Mapping[str, str | Recommender]
)


def pop(part: Part) -> Codes:
    """n_i⁺, the relevant training ratings."""
    return part.training.likes


def votes(part: Part) -> Codes:
    """n_i, all training ratings."""
    return part.training.votes


def avg(part: Part) -> Floats:
    """(n_i⁺ + μp) / (n_i + μ), with μ the mean n_i and p the relevant share, so μp = mean n_i⁺."""
    rated, liked = part.training.votes, part.training.likes
    return (liked + float(liked.mean())) / (rated + float(rated.mean() or 1))


def f_hat(part: Part) -> Floats:
    """Relevant test ratings / (m - n_i)."""
    return _per_untrained_user(part.training.data.likes_among(part.test), part.training)


def f(part: Part) -> Floats:
    """(All relevant ratings - n_i⁺) / (m - n_i)."""
    training = part.training
    return _per_untrained_user(training.data.likes - training.likes, training)


def _per_untrained_user(likes: Codes, training: Training) -> Floats:
    return likes / np.maximum(training.data.ratings.n_users - training.votes, 1)


ITEM_SCORES: dict[str, Callable[[Part], Floats | Codes]] = {
    "pop": pop,
    "avg": avg,
    "votes": votes,
    "f_hat": f_hat,
    "f": f,
}
SKYLINES = ("f_hat", "f")  # they see the test data
KNN = ("knn", "knn-normalized")
BUILT_IN_SYSTEMS = ("random", *ITEM_SCORES, *KNN, "ials")
ALL_NEIGHBOURS: Mapping[str, int | None] = dict.fromkeys(KNN)
FEW_NEIGHBOURS: Mapping[str, int | None] = {"knn": 80, "knn-normalized": 10}


@dataclass(frozen=True)
class Systems:
    names: tuple[str, ...]
    callables: Mapping[str, Recommender] = field(default_factory=dict)
    neighbours: Mapping[str, int | None] = field(default_factory=dict)  # of the kNNs that run
    runs: Mapping[str, PairScores] = field(default_factory=dict)  # saved lists
    has_ials: bool = False  # the built-in one runs

    @classmethod
    def parse(
        cls, systems: SystemsLike, neighbours: Mapping[str, int | None], runs: Sequence[str] = ()
    ) -> Self:
        """Built-in names and callables (in a mapping, the keys name those), then saved runs."""
        names: list[str] = []
        built_in: list[str] = []
        callables = {}
        for name, system in _named(systems):
            if callable(system):
                names.append(name)
                callables[name] = system
                continue
            for known in chosen("system", str(system), BUILT_IN_SYSTEMS):
                if known not in built_in:
                    names.append(known)
                    built_in.append(known)
        names += runs
        for name in (*callables, *runs):
            if names.count(name) > 1 or name in SKYLINES:
                raise name_taken(name)
        if not names:
            raise CrowdpopError(f"Name at least one system: {', '.join(BUILT_IN_SYSTEMS)}.")
        if "ials" in built_in and not find_spec("implicit"):
            raise CrowdpopError("The system ials needs the implicit library: pip install implicit")
        sizes = {name: k for name, k in neighbours.items() if name in built_in}
        return cls(tuple(names), callables, sizes, has_ials="ials" in built_in)

    def with_lists(self, saved: Mapping[str, SavedLists]) -> Self:
        """The same systems, with the lists of the saved runs among them."""
        runs = {}
        for name, lists in saved.items():
            item = np.where(lists.item == NONE, UNKNOWN_ITEM, lists.item)
            runs[name] = PairScores(lists.user, item, lists.score)
        return replace(self, runs=runs)

    @property
    def personalised(self) -> bool:
        return bool(self.callables or self.neighbours or self.has_ials)

    def library_settings(self) -> AbstractContextManager[object]:
        """Folds already run on threads, with which the threads of BLAS would compete."""
        if self.has_ials:
            import_module("implicit")  # the limit reaches only a BLAS that is loaded
        elif not self.neighbours:
            return nullcontext()
        from threadpoolctl import threadpool_limits

        limit: AbstractContextManager[object] = threadpool_limits(1, "blas")
        return limit

    def rank(self, request: Request, faults: Counter[tuple[str, str]]) -> list[Ranking]:
        """Train each system. Adds the entries that could not be recommended to `faults`."""
        learnt = self._learnt_lists(request)
        rankings: list[Ranking] = []
        for name in self.names:
            if name in self.runs or name in self.callables:
                its_faults: Faults = Counter()
                rankings.append(self._own_lists(name, request, its_faults))
                for kind, count in (+its_faults).items():
                    faults[name, kind] += count
            elif name == "random":
                rankings.append(request.random_order(name))
            elif name in ITEM_SCORES:
                rankings.append(request.order_by(ITEM_SCORES[name](request.part)))
            else:
                rankings.append(learnt[name])
        return rankings

    def _learnt_lists(self, request: Request) -> dict[str, list[Lists]]:
        """Those of the built-in personalised systems, whose libraries load only if they run."""
        training, lists = request.part.training, {}
        if self.neighbours:
            from crowdpop.evaluation.knn import knn_scores

            rng = generator(*request.seed, "neighbours")
            scores = knn_scores(training, self.neighbours, rng, request.report)
            lists.update(best_of_blocks(scores, request, above=0))
        if self.has_ials:
            from crowdpop.evaluation.ials import ials_scores

            rng = generator(*request.seed, "ials")
            lists.update(best_of_blocks(ials_scores(training, rng), request))
        return lists

    def _own_lists(self, name: str, request: Request, faults: Faults) -> list[Lists]:
        """Those of a user's own system. With none at all, any other system would "beat" it."""
        if name in self.runs:
            lists = _saved_lists(name, self.runs[name], request, faults)
        else:
            from crowdpop.evaluation.calling import called_lists

            lists = called_lists(name, self.callables[name], request, faults)
        if request.ordinary is None or not request.part.training.rows.any():
            return lists
        if (lists[request.ordinary] == NONE).all():
            reason = "Ids are text in the training DataFrame, so a join with numbers is empty."
            if +faults:
                reason = f"All that it gives was left out: {', '.join(+faults)}."
            raise CrowdpopError(
                f"The system {name!r} recommends nothing to anybody, so it cannot be ranked. "
                + reason
            )
        return lists


def _saved_lists(name: str, run: PairScores, request: Request, faults: Faults) -> list[Lists]:
    """Refuses a run that evidently knew the test items and left them out."""
    lists, rng = rank(run, request, faults), generator(*request.seed, "leaks")
    if leaks.avoids_test(lists[0], request.part, rng):
        if request.part.test.sum() > request.part.training.rows.sum():
            raise CrowdpopError(
                f"The files look swapped: the test is the larger, and the run {name!r} avoids its "
                "items as a model avoids those that it was trained on. Name the training ratings "
                "first, and the held-out ones after --test."
            )
        raise CrowdpopError(
            f"The run {name!r} holds none of its users' test items, though it holds those of "
            "similar users. It was evidently trained on the test too, or had it filtered out, so "
            "it cannot be ranked on it. Make it again from the training file alone, or leave out "
            "--test and give --random."
        )
    if leaks.fits_test(lists[0], request.part, rng):
        faults[leaks.DOUBTED] = 1
    return lists


def name_taken(name: str) -> CrowdpopError:
    """For a user's system with the name of another that runs, or of a skyline, which never wins."""
    owner = "another of your systems"
    if name in SKYLINES:
        owner = "one of the paper's optimal rankings, which see the test"
    elif name in BUILT_IN_SYSTEMS:
        owner = "a built-in system"
    return CrowdpopError(
        f"The name {name!r} is taken by {owner}. Give each of your systems a name of its own, such "
        f"as my-{name}. In Python, name them in a mapping: systems={{'mine': my_function}}."
    )


def _named(systems: SystemsLike) -> list[tuple[str, str | Recommender]]:
    if isinstance(systems, Mapping):
        return [(str(name), system) for name, system in systems.items()]
    entries: list[tuple[str, str | Recommender]] = []
    for system in [systems] if callable(systems) else as_list(systems):
        name = getattr(system, "__name__", type(system).__name__)
        entries.append((name.strip("<>"), system))
    return entries
