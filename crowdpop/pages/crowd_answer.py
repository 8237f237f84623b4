"""The answer to the paper's question, as far as the claims' statuses bear it out."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from crowdpop.documents.tree import Block, Figure, Link, Paragraph, Text, joined
from crowdpop.model.world import Item, World, vocabulary_of
from crowdpop.pages.figures import COLOURS, Drawing, grouped_bars, legend, panels

_PROBLEM = (
    "Popularity ranks items by how many people rated them well, and the average rating by the "
    "share of their ratings that are good. True precision is the chance that a user likes the "
    "first item shown. An offline test sees only observed precision, which counts that item only "
    "if the user happened to rate it."
)
_OPENING = "It depends on why people rate what they rate."
# Each sentence is written only if the claims behind it have these statuses.
_SENTENCES = {
    "If rating depends only on liking, follow the crowd: for independent items and exact scores, "
    "popularity is then the best single list for all users, and an offline test agrees": {
        "conclusion-1": "proved"
    },
    "If it depends only on the item, as with advertising, the average rating is truly the best "
    "such list, yet in that same model the test never ranks it above popularity": {
        "conclusion-2-avg": "proved",
        "pop-beats-avg-observed": "proved",
    },
    "That reversal also shows on the paper's music ratings, once exposure is made to ignore "
    "taste": {"scenario-c-reversal": "reproduced"},
    "If the users who rate most also differ in taste, neither guarantee survives for one list": {
        "conclusion-1-taste": "proved",
        "conclusion-2-taste": "proved",
    },
    "The paper also finds popularity worse than random in one experiment, but that comes from a "
    "biased estimate": {"judged-is-unbiased": "refuted", "pop-below-random": "not-reproduced"},
}
_CAPTION = (
    "An exact illustration: the same 20 items, liked by 4% to 80% of users. On the left a user "
    "rates a liked item with chance 1/5 and another with chance 1/20. On the right the chance is "
    "1/2, 1/4, 1/6 and so on, spread over the items whatever their merit."
)
_RANKERS = {"popularity": "pop", "average rating": "avg", "random": None}


class _Bar(NamedTuple):
    value: float
    low: None = None
    high: None = None


def answer_blocks(statuses: Mapping[str, str]) -> list[Block]:
    sentences: list[Text] = [_OPENING]
    for sentence, needs in _SENTENCES.items():
        if needs.items() <= statuses.items():
            links = [Link(claim_id, f"claims/{claim_id}.md") for claim_id in needs]
            sentences.append([sentence, " (", joined(", ", links), ")."])
    return [Paragraph(joined(" ", sentences)), _PROBLEM, Figure("answer", _CAPTION, _figure)]


def _figure() -> Drawing:
    by_liking, by_item = [], []
    for rank in range(1, 21):
        liked = Fraction(rank, 25)
        exposure = Fraction(1, 2 * (1 + (7 * rank + 3) % 20))  # a stride scatters the ranks
        by_liking.append(Item(liked, Fraction(1, 5), Fraction(1, 20)))
        by_item.append(Item(liked, exposure, exposure))
    figure, grid = panels(1, 2)
    cases = {"Rating depends only on liking": by_liking, "Rating depends only on the item": by_item}
    for axes, (title, items) in zip(grid[0], cases.items(), strict=True):
        world = World(Fraction(4, 5), tuple(items))
        series = {}
        for label, ranker in _RANKERS.items():
            series[label] = [_share(world, ranker, "f_hat"), _share(world, ranker, "f")]
        groups, colours = ["offline test", "truth"], [*COLOURS[:2], COLOURS[-1]]
        grouped_bars(axes, groups, series, ylabel="precision, % of the best", colours=colours)
        axes.set_title(title, fontsize=10)
    legend(figure)
    return figure


def _share(world: World, ranker: str | None, metric: str) -> _Bar:
    """What a ranker reaches of the best order's mean metric."""
    return _Bar(100 * _mean(world, ranker, metric) / _mean(world, metric, metric))


def _mean(world: World, ranker: str | None, metric: str) -> float:
    """With no ranker all items tie, and so come in a random order."""
    places = list(range(len(world.items)))
    ties = [places]
    if ranker is not None:
        order = sorted(places, key=world.scores(ranker).__getitem__, reverse=True)
        ties = [[place] for place in order]
    return float(world.part_of_mean(vocabulary_of(world.network).expression(metric), ties, ()))
