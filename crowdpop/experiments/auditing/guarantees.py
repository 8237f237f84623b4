"""What is proved in each case that the data may be in."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.experiments.auditing.diagnosis import ASSUMPTIONS, Diagnosis, Standing
from crowdpop.experiments.discovery import TRAINING_SHARE
from crowdpop.prover.check import Check, check
from crowdpop.prover.decisions import Status

ONLY_LIKES = "p(rated|¬rel,i) = 0"


@dataclass(frozen=True)
class Case:
    """An assumption (None: no assumption), what the data says of it, and what would follow."""

    assumption: str | None
    standing: Standing | None
    p_value: float | None
    check: Check

    @property
    def proved(self) -> list[tuple[str, str]]:
        """The rankers that are optimal in this case, each with its target."""
        optimal = []
        for verdict in self.check.verdicts:
            if verdict.status == Status.PROVED:
                optimal.append((verdict.ranker, verdict.target))
        return optimal

    def to_dict(self) -> dict[str, Any]:
        verdicts = []
        for each in self.check.verdicts:
            verdicts.append({"ranker": each.ranker, "target": each.target, "status": each.status})
        return {
            "assumption": self.assumption,
            "standing": self.standing,
            "p_value": self.p_value,
            "statements": list(self.check.assumption.texts),
            "verdicts": verdicts,
        }


def cases(diagnosis: Diagnosis, *, only_likes: bool) -> tuple[Case, ...]:
    """A case for each assumption, and last the case of none.

    In a log of likes alone, disliked items are never rated. That rules out relevance independence,
    and makes item independence the same as its half for liked items.
    """
    given = [ONLY_LIKES] if only_likes else []
    found = []
    for name, (statement, _) in ASSUMPTIONS.items():
        if name == "item-independent" or not only_likes:
            proofs = check(statement, *given)
            found.append(Case(name, diagnosis.standing(name), diagnosis.p_value(name), proofs))
    found.append(Case(None, None, None, check(*given)))
    return tuple(found)


@dataclass(frozen=True)
class PopularityBound:
    """In any case, popularity reaches κ of the best observed P@1 that one order for all can have.

    The ledger proves it as `conclusion-2-pop-bound`.
    """

    kappa: float
    q_min: float  # the least and the greatest share of users who rated an item
    q_max: float


def bound(log: Ratings) -> PopularityBound:
    votes = np.bincount(log.item, minlength=log.n_items) / log.n_users
    q_min, q_max = float(votes.min()), float(votes.max())
    return PopularityBound(
        (1 - TRAINING_SHARE * q_max) / (1 - TRAINING_SHARE * q_min), q_min, q_max
    )
