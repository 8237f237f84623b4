"""The recommenders, and the lists that each makes from one training set."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, Self, TypeAlias

import numpy as np

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import Codes, Floats, Seed, generator
from crowdpop.evaluation.lists import Lists, best_of_rows
from crowdpop.evaluation.options import chosen, listed
from crowdpop.evaluation.splits import Split, Targets
from crowdpop.evaluation.training import Training

# From a training DataFrame to scores or ranked lists: see `crowdpop.evaluation.own`.
Recommender: TypeAlias = Callable[[Any], Any]
SystemsLike: TypeAlias = (
    str | Recommender | Iterable[str | Recommender] | Mapping[str, str | Recommender]
)
# Users a block at a time, with each system's scores for all items (-inf: not recommended).
ScoreBlocks: TypeAlias = Iterator[tuple[slice, dict[str, Floats]]]


def avg(split: Split) -> Floats:
    """(n_i⁺ + μp) / (n_i + μ), with μ the mean n_i and p the relevant share, so μp = mean n_i⁺."""
    votes, likes = split.training.votes, split.training.likes
    return (likes + float(likes.mean())) / (votes + float(votes.mean() or 1))


def f_hat(split: Split) -> Floats:
    """Relevant test ratings / (m - n_i)."""
    return _oracle(split.training, np.flatnonzero(split.test & split.training.table.relevant))


def f(split: Split) -> Floats:
    """(All relevant ratings - n_i⁺) / (m - n_i)."""
    training = split.training
    return _oracle(training, np.flatnonzero(~training.rows & training.table.relevant))


def _oracle(training: Training, rows: Codes) -> Floats:
    ratings = training.table.ratings
    hits = np.bincount(ratings.item[rows], minlength=ratings.n_items)
    return hits / np.maximum(ratings.n_users - training.votes, 1)


ITEM_SCORES: dict[str, Callable[[Split], Floats | Codes]] = {
    "pop": lambda split: split.training.likes,
    "avg": avg,
    "votes": lambda split: split.training.votes,
    "f_hat": f_hat,
    "f": f,
}
SKYLINES = ("f_hat", "f")  # they see the test data
KNN = ("knn", "knn-normalized")
BUILT_IN = ("random", *ITEM_SCORES, *KNN, "ials")
ALL_NEIGHBOURS: Mapping[str, int | None] = dict.fromkeys(KNN)
FEW_NEIGHBOURS: Mapping[str, int | None] = {"knn": 80, "knn-normalized": 10}


@dataclass(frozen=True)
class Systems:
    names: tuple[str, ...]
    own: Mapping[str, Recommender] = field(default_factory=dict)
    neighbours: Mapping[str, int | None] = field(default_factory=dict)  # of the kNNs that run

    @classmethod
    def parse(cls, systems: SystemsLike, neighbours: Mapping[str, int | None]) -> Self:
        """Built-in names and callables; in a mapping, the keys name the callables."""
        entries: list[tuple[str, str | Recommender]]
        if isinstance(systems, Mapping):
            entries = [(str(name), system) for name, system in systems.items()]
        else:
            given = [systems] if callable(systems) else listed(systems)
            entries = [(getattr(s, "__name__", type(s).__name__).strip("<>"), s) for s in given]
        names, own = [], {}
        for name, system in entries:
            if not callable(system):
                names += chosen("system", str(system), BUILT_IN)
            elif name in BUILT_IN or name in own:
                raise CrowdpopError(
                    f"The name {name!r} is taken. Name your systems in a mapping, "
                    "as in systems={'mine': my_function, 'pop': 'pop'}."
                )
            else:
                names.append(name)
                own[name] = system
        if not names:
            raise CrowdpopError(f"Name at least one system: {', '.join(BUILT_IN)}.")
        if "ials" in names and not find_spec("implicit"):
            raise CrowdpopError("The system ials needs the implicit library: pip install implicit")
        running = {name: k for name, k in neighbours.items() if name in names}
        return cls(tuple(dict.fromkeys(names)), own, running)

    @property
    def personalised(self) -> bool:
        return bool(self.own or self.neighbours or "ials" in self.names)

    def library_settings(self) -> AbstractContextManager[object]:
        if "ials" not in self.names:
            return nullcontext()
        from crowdpop.evaluation.ials import one_blas_thread

        return one_blas_thread()

    def recommend(
        self, split: Split, length: int, seed: Seed, faults: Counter[tuple[str, str]]
    ) -> Iterator[tuple[str, Sequence[Lists]]]:
        """Each system's lists for each of the split's targets. Adds what is invalid to `faults`.

        One random order of the items breaks the ties of every system.
        """
        tiebreak = generator(*seed, "ties").permutation(split.training.table.ratings.n_items)
        shuffled = np.argsort(tiebreak)
        for name in self.names:
            if name == "random":
                yield name, random_lists(split, length, generator(*seed, name))
            elif name in ITEM_SCORES:
                order = shuffled[np.argsort(-ITEM_SCORES[name](split)[shuffled], kind="stable")]
                yield name, [targets.follow(order, length) for targets in split.targets]
            elif name == "ials":
                from crowdpop.evaluation.ials import ials_scores

                scores = ials_scores(split.training, generator(*seed, name))
                yield from _best(scores, split.targets, length, tiebreak)
            elif name in self.own:
                from crowdpop.evaluation.own import own_lists

                lists, invalid = own_lists(name, self.own[name], split, length, tiebreak)
                faults.update({(name, kind): count for kind, count in invalid.items() if count})
                yield name, lists
        if self.neighbours:
            from crowdpop.evaluation.knn import knn_scores

            scores = knn_scores(split.training, self.neighbours, generator(*seed, "neighbours"))
            yield from _best(scores, split.targets, length, tiebreak)


def random_lists(split: Split, length: int, rng: np.random.Generator) -> list[Lists]:
    """Each user reads one shuffled order from a start of their own, which is uniform for each."""
    order = rng.permutation(split.training.table.ratings.n_items)
    return [targets.follow(order, length, rng) for targets in split.targets]


def _best(
    blocks: ScoreBlocks, targets: Sequence[Targets], length: int, tiebreak: Codes
) -> Iterator[tuple[str, Sequence[Lists]]]:
    parts: dict[str, list[list[Lists]]] = {}
    for users, by_system in blocks:
        for name, scores in by_system.items():
            best = [best_of_rows(t.among(scores, users), length, tiebreak) for t in targets]
            parts.setdefault(name, []).append(best)
    for name, by_block in parts.items():
        yield name, [np.vstack(lists) for lists in zip(*by_block, strict=True)]
