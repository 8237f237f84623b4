"""One view of one trial: who counts, and what there is to find for them."""

from functools import cached_property

import numpy as np

from crowdpop.evaluation.arrays import Codes, Floats, Mask
from crowdpop.evaluation.pairs import CodedPairs
from crowdpop.evaluation.parts import Judgments
from crowdpop.evaluation.targets import Targets

# Who is scored in a view without weights. A new user is one who has no training rating.
USER_RULES = ("all", "with-test", "with-test+new")


class View:
    def __init__(self, judgments: Judgments, targets: Targets, trained: Mask, rule: str) -> None:
        self.judgments, self.targets = judgments, targets
        self.ratings = judgments.data.ratings
        self.is_weighted = judgments.weights is not None
        self.counted = np.ones(len(trained), bool) if rule == "with-test+new" else trained
        if judgments.users is not None:
            self.counted = self.counted & judgments.users
        # Weights make judgments stand for all pairs, which choosing users by them would undo.
        if rule != "all" and not self.is_weighted:
            self.counted = self.counted & (self.relevant_targets > 0)
        self.size = self.counted.astype(float)

    @cached_property
    def relevant(self) -> tuple[Codes, CodedPairs]:
        """The rows and pairs of the relevant targets: user by user, the best rated first."""
        rows, pairs = self.judgments.relevant
        if self.targets.items is None:
            return rows, pairs
        kept = np.flatnonzero(self.targets.items.take(pairs.item))
        return rows.take(kept), CodedPairs(pairs.user.take(kept), pairs.item.take(kept))

    @cached_property
    def relevant_targets(self) -> Codes:
        """By user: how many there are to find."""
        _, pairs = self.relevant
        return np.bincount(pairs.user, minlength=len(self.counted))

    @cached_property
    def liked_targets(self) -> Floats:
        """By user: the weighted estimate of how many targets they like, judged or not."""
        assert self.judgments.weights is not None
        rows, pairs = self.relevant
        liked = np.bincount(pairs.user, self.judgments.weights[rows], len(self.size))
        return np.where(self.counted, liked, 0)
