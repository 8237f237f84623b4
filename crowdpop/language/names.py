"""The names that the language knows. A new score or metric is one line here."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from crowdpop.language.tree import Probability

SCORES = {
    "f": Probability((("rel", True),), (("train", False),)),
    "f_hat": Probability((("rel", True), ("test", True)), (("train", False),)),
    "pop": Probability((("rel", True), ("rated", True))),
    "avg": Probability((("rel", True),), (("rated", True),)),
    "votes": Probability((("rated", True),)),
}
# Each metric, as an expression for one item.
METRICS = {"true": "f", "observed": "f_hat"}
SPECIAL_RANKERS = ("any", "random", "best")
FUNCTIONS = ("sqrt", "log", "ln", "exp")
PAPERS_VARIABLES = ("rel", "seen", "rated", "train", "test")
NAMED_CASES = {
    "item-independent": "rated ⊥ i | rel",
    "relevance-independent": "rated ⊥ rel | i",
}
DEALT = "relevance is dealt at random"

# Read as constants, slips like these would prove something that was never meant.
EASILY_MISSPELT = {
    "pop": "pop",
    "popularity": "pop",
    "avg": "avg",
    "average": "avg",
    "votes": "votes",
    "f_hat": "f_hat",
    "relevance": "p(rel|i)",
    "relevant": "p(rel|i)",
}


def is_model_symbol(name: str) -> bool:
    """Do derivations use this name for one of the paper's probabilities?"""
    return bool(re.fullmatch(r"([rabq]|[sd][01]|theta\d+)(_([xyz]|\d+))?", name))


def suggestion(word: str, choices: Iterable[str]) -> str:
    names = list(choices)
    close = get_close_matches(word.lower(), names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(names)}."
