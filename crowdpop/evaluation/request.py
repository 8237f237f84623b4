"""What the evaluation loop asks of every system in one part."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from crowdpop.evaluation.arrays import Codes, Floats, SeedPath, generator, levels
from crowdpop.evaluation.parts import Part
from crowdpop.evaluation.targets import ItemOrder

# A user's own system, from a training DataFrame to scores or ranked lists: see `calling`.
Recommender: TypeAlias = Callable[[Any], Any]


class Request:
    """Lists of one length, for each of the part's trials."""

    def __init__(
        self,
        part: Part,
        length: int,
        seed: SeedPath,
        is_last: bool = False,
        advance: Callable[[float], None] | None = None,
    ) -> None:
        self.part, self.length, self.seed = part, length, seed
        self.is_last = is_last  # of the parts in this repeat
        self._advance, self._done = advance, 0.0
        self.ratings = part.training.data.ratings
        self.targets = [trial.targets for trial in part.trials]
        # One random order of the items breaks the ties of every system.
        self.tie_order = _tie_order(part, generator(*seed, "ties"))
        self.tiebreak = np.empty_like(self.tie_order)  # by item: its place in that order
        self.tiebreak[self.tie_order] = np.arange(len(self.tie_order))

    def order_by(self, scores: Floats | Codes) -> ItemOrder:
        """All items, from the highest score down."""
        by_score = np.argsort(levels(scores).take(self.tie_order), kind="stable")
        return ItemOrder(self.tie_order.take(by_score), self.ratings.n_items)

    def random_order(self, stream: str) -> ItemOrder:
        """One shuffled order, which each user reads from a random start."""
        rng, ratings = generator(*self.seed, stream), self.ratings
        items = rng.permutation(ratings.n_items)
        return ItemOrder(items, ratings.n_items, offsets=rng.random(ratings.n_users))

    def report(self, done: float) -> None:
        """Move the progress bar on, if more of this part is done than it shows."""
        if self._advance and done > self._done:
            self._advance(done - self._done)
            self._done = done

    @property
    def ordinary(self) -> int | None:
        """The first trial in which every pair outside training is a target, if there is one."""
        for number, targets in enumerate(self.targets):
            if targets.is_ordinary:
                return number
        return None


def _tie_order(part: Part, rng: np.random.Generator) -> Codes:
    votes = part.training.votes
    if not part.is_given:
        return rng.permutation(len(votes))
    # Items that only the test file has go in afterwards, so that it moves no other tie.
    order = rng.permutation(np.flatnonzero(votes))
    new_items = rng.permutation(np.flatnonzero(votes == 0))
    return np.insert(order, rng.integers(len(order) + 1, size=len(new_items)), new_items)
