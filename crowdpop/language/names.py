"""The names that the language knows. A new score or metric is one line here."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from crowdpop.language.tree import Probability

SCORES = {
    "f": Probability((("rel", True),), (("train", False),)),
    "f_hat": Probability((("rel", True), ("test", True)), (("train", False),)),
    "pop": Probability((("rel", True), ("rated", True))),
    "avg": Probability((("rel", True),), (("rated", True),)),
    "votes": Probability((("rated", True),)),
}
SCORE_NAMES = {score: name for name, score in SCORES.items()}
REPORTED_SCORES = ("f", "f_hat", "pop", "avg")  # `check` derives these under every assumption
# Each metric, as an expression for one item.
METRICS = {"true": "f", "observed": "f_hat"}
SPECIAL_RANKERS = ("any", "random", "best")
FUNCTION_NAMES = ("sqrt", "log", "ln", "exp")
BUILT_IN = (*SCORES, *METRICS, *FUNCTION_NAMES, "p", "pr")
PAPERS_VARIABLES = ("rel", "seen", "rated", "train", "test")
NAMED_CASES = {
    "item-independent": "rated ⊥ i | rel",
    "relevance-independent": "rated ⊥ rel | i",
}
DEALT = "relevance is dealt at random"


def is_model_symbol(name: str) -> bool:
    """Do derivations use this name for one of the paper's probabilities?"""
    return bool(re.fullmatch(r"([rabq]|[sd][01]|theta\d+)(_([xyz]|\d+))?", name))


def closest(word: str, choices: Iterable[str]) -> str | None:
    close = get_close_matches(word.lower(), list(choices), n=1)
    return close[0] if close else None


def suggestion(word: str, choices: Sequence[str]) -> str:
    if meant := closest(word, choices):
        return f"Did you mean '{meant}'?"
    return f"Use one of: {', '.join(choices)}."
