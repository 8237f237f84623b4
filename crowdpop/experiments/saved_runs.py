"""What must be said about saved lists before their scores can be trusted."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from crowdpop.data.lists import SavedLists
from crowdpop.data.ratings import Reading
from crowdpop.errors import CrowdpopError
from crowdpop.evaluation import leaks
from crowdpop.evaluation.arrays import NONE, Mask
from crowdpop.evaluation.lists import Lists
from crowdpop.evaluation.parts import Part

IMPLAUSIBLE_SHARE = 0.6  # of all the hits that lists could have


@dataclass(frozen=True)
class RunSummary:
    file: str
    reading: Reading
    unknown_users: int  # not in the ratings: their lists are ignored
    unknown_items: int  # not in the ratings: each keeps its slot and is a miss
    longest: int  # the longest list, up to the largest cut-off
    without_list: Mapping[str, int]  # by view: users who count, and so score 0
    implausible: bool  # it finds so much of the test that it has probably seen it


def run_summary(
    name: str,
    saved: SavedLists,
    lists: Lists,
    part: Part,
    scored: Mapping[str, Mask],
    rng: np.random.Generator,
) -> RunSummary:
    """Refuses a run that evidently knew the test items and left them out."""
    if leaks.avoids_test(lists, part, rng):
        raise CrowdpopError(
            f"The run {name!r} holds none of its users' test items, though it holds those of "
            "similar users. It was evidently trained on the test too, or had it filtered out, so "
            "it cannot be ranked on it. Make it again from the training file alone, or leave out "
            "--test and give --random."
        )
    lengths = np.count_nonzero(lists != NONE, axis=1)
    without_list = {}
    for view, users in scored.items():
        without_list[view] = int(np.count_nonzero(users & (lengths == 0)))
    finds_most = leaks.share_found(lists, part) > IMPLAUSIBLE_SHARE
    return RunSummary(
        file=saved.name,
        reading=saved.reading,
        unknown_users=saved.unknown_users,
        unknown_items=saved.unknown_items,
        longest=int(lengths.max()),
        without_list=without_list,
        implausible=finds_most and leaks.singles_out_test(lists, part, rng),
    )
