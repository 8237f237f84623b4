"""The recommenders, and the lists that each makes from one training set."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import Any, Self, TypeAlias

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import Codes, Floats, Seed, generator
from crowdpop.evaluation.lists import Lists, best_of_rows
from crowdpop.evaluation.options import chosen, listed
from crowdpop.evaluation.parts import Part
from crowdpop.evaluation.ranking import Scores, rank
from crowdpop.evaluation.training import Training

# From a training DataFrame to scores or ranked lists: see `crowdpop.evaluation.callables`.
Recommender: TypeAlias = Callable[[Any], Any]
SystemsLike: TypeAlias = (
    str | Recommender | Iterable[str | Recommender] | Mapping[str, str | Recommender]
)
# Users a block at a time, with each system's scores for all items (-inf: not recommended).
ScoreBlocks: TypeAlias = Iterator[tuple[slice, dict[str, Floats]]]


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
    return _oracle(part.training, np.flatnonzero(part.test & part.training.data.relevant))


def f(part: Part) -> Floats:
    """(All relevant ratings - n_i⁺) / (m - n_i)."""
    training = part.training
    return _oracle(training, np.flatnonzero(~training.rows & training.data.relevant))


def _oracle(training: Training, rows: Codes) -> Floats:
    ratings = training.data.ratings
    hits = np.bincount(ratings.item.take(rows), minlength=ratings.n_items)
    return hits / np.maximum(ratings.n_users - training.votes, 1)


ITEM_SCORES: dict[str, Callable[[Part], Floats | Codes]] = {
    "pop": pop,
    "avg": avg,
    "votes": votes,
    "f_hat": f_hat,
    "f": f,
}
SKYLINES = ("f_hat", "f")  # they see the test data
KNN = ("knn", "knn-normalized")
BUILT_IN = ("random", *ITEM_SCORES, *KNN, "ials")
ALL_NEIGHBOURS: Mapping[str, int | None] = dict.fromkeys(KNN)
FEW_NEIGHBOURS: Mapping[str, int | None] = {"knn": 80, "knn-normalized": 10}


@dataclass(frozen=True)
class Request:
    """The lists that are wanted of a system: one array for each of the part's targets."""

    part: Part
    audiences: Sequence[Codes]  # for each of the targets, the users who need a list
    length: int
    seed: Seed

    @classmethod
    def for_everyone(cls, part: Part, length: int, seed: Seed) -> Self:
        everyone = np.arange(part.training.data.ratings.n_users, dtype=np.int32)
        return cls(part, [everyone] * len(part.targets), length, seed)

    @cached_property
    def tie_order(self) -> Codes:
        """One random order of the items, which breaks the ties of every system."""
        return generator(*self.seed, "ties").permutation(self.part.training.data.ratings.n_items)

    @cached_property
    def tiebreak(self) -> Codes:
        """By item: its place in that order."""
        place = np.empty_like(self.tie_order)
        place[self.tie_order] = np.arange(len(place))
        return place

    def follow(self, order: Codes, offsets: Floats | None = None) -> list[Lists]:
        lists = []
        for targets, users in zip(self.part.targets, self.audiences, strict=True):
            lists.append(targets.follow(order, users, self.length, offsets))
        return lists

    def select(self, of_everyone: Sequence[Lists]) -> list[Lists]:
        return [lists[users] for lists, users in zip(of_everyone, self.audiences, strict=True)]


@dataclass(frozen=True)
class Systems:
    names: tuple[str, ...]
    callables: Mapping[str, Recommender] = field(default_factory=dict)
    neighbours: Mapping[str, int | None] = field(default_factory=dict)  # of the kNNs that run
    runs: Mapping[str, Scores] = field(default_factory=dict)  # saved lists

    @classmethod
    def parse(cls, systems: SystemsLike, neighbours: Mapping[str, int | None]) -> Self:
        """Built-in names and callables; in a mapping, the keys name the callables."""
        names, callables = [], {}
        for name, system in _named(systems):
            if not callable(system):
                names += chosen("system", str(system), BUILT_IN)
            elif name in BUILT_IN or name in callables:
                raise CrowdpopError(
                    f"The name {name!r} is taken. Give each of your systems a name of its own, "
                    "as in systems={'mine': my_function, 'pop': 'pop'}."
                )
            else:
                names.append(name)
                callables[name] = system
        if not names:
            raise CrowdpopError(f"Name at least one system: {', '.join(BUILT_IN)}.")
        if "ials" in names and not find_spec("implicit"):
            raise CrowdpopError("The system ials needs the implicit library: pip install implicit")
        running = {name: k for name, k in neighbours.items() if name in names}
        return cls(tuple(dict.fromkeys(names)), callables, running)

    @property
    def personalised(self) -> bool:
        return bool(self.callables or self.neighbours or "ials" in self.names)

    def library_settings(self) -> AbstractContextManager[object]:
        if "ials" not in self.names:
            return nullcontext()
        from crowdpop.evaluation.ials import one_blas_thread

        return one_blas_thread()

    def recommend(
        self, request: Request, faults: Counter[tuple[str, str]]
    ) -> dict[str, list[Lists]]:
        """Each system's lists. Adds the entries that could not be recommended to `faults`."""
        part, seed = request.part, request.seed
        lists: dict[str, list[Lists]] = {}
        if self.neighbours:
            from crowdpop.evaluation.knn import knn_scores

            rng = generator(*seed, "neighbours")
            lists.update(_best(knn_scores(part.training, self.neighbours, rng), request))
        for name in self.names:
            if name == "random":
                lists[name] = random_lists(request, name)
            elif name in ITEM_SCORES:
                scores = ITEM_SCORES[name](part)[request.tie_order]
                lists[name] = request.follow(request.tie_order[np.argsort(-scores, kind="stable")])
            elif name == "ials":
                from crowdpop.evaluation.ials import ials_scores

                lists.update(_best(ials_scores(part.training, generator(*seed, name)), request))
            elif name not in self.neighbours:
                ranked = rank(self._scores(name, part), part, request.length, request.tiebreak)
                lists[name] = request.select(ranked.lists)
                for kind, count in (+ranked.faults).items():
                    faults[name, kind] += count
        return {name: lists[name] for name in self.names}

    def _scores(self, name: str, part: Part) -> Scores:
        if name in self.runs:
            return self.runs[name]
        from crowdpop.evaluation.callables import call, training_frame

        frame = training_frame(part.training)
        return call(name, self.callables[name], frame, part.training.data.ratings)


def _named(systems: SystemsLike) -> list[tuple[str, str | Recommender]]:
    if isinstance(systems, Mapping):
        return [(str(name), system) for name, system in systems.items()]
    entries: list[tuple[str, str | Recommender]] = []
    for system in [systems] if callable(systems) else listed(systems):
        name = getattr(system, "__name__", type(system).__name__)
        entries.append((name.strip("<>"), system))
    return entries


def random_lists(request: Request, stream: str) -> list[Lists]:
    """Each user reads one shuffled order from a start of their own, which is uniform for each."""
    ratings = request.part.training.data.ratings
    rng = generator(*request.seed, stream)
    return request.follow(rng.permutation(ratings.n_items), rng.random(ratings.n_users))


def _best(blocks: ScoreBlocks, request: Request) -> Iterator[tuple[str, list[Lists]]]:
    found: dict[str, list[list[Lists]]] = {}  # by system, then targets, then block
    for users, by_system in blocks:
        for name, scores in by_system.items():
            by_targets = found.setdefault(name, [[] for _ in request.part.targets])
            for targets, so_far in zip(request.part.targets, by_targets, strict=True):
                allowed = targets.among(scores, users)
                so_far.append(best_of_rows(allowed, request.length, request.tiebreak))
    for name, by_targets in found.items():
        yield name, request.select([np.vstack(lists) for lists in by_targets])
