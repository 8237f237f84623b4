"""Names that would be accepted, and then mean something else than their writer meant.

Any unknown name in an expression is a constant, and any in an arrow is a new variable. So a slip
would not fail: it would prove another statement.
"""

import re
from collections.abc import Collection
from difflib import get_close_matches

from crowdpop.language.names import FUNCTION_NAMES, METRICS, SCORES, SPECIAL_RANKERS

_EASILY_MISSPELT = {name: name for name in SCORES} | {
    "popularity": "pop",
    "average": "avg",
    "roh": "rho",
    "relevance": "p(rel|i)",
    "relevant": "p(rel|i)",
}
_OF_AN_ITEM = (
    r"(pop|popularity|avg|average|votes?|ratings?|likes|clicks|views|score|rank|position"
    r"|exposure|propensity|quality|appeal|age|price|novelty|count)"
)
_NAMES_AN_ITEMS_VALUE = re.compile(rf"((n|num|item)_?)?{_OF_AN_ITEM}(_{_OF_AN_ITEM})*")
_HAS_ANOTHER_INDEX = re.compile(r".*(_(u|ui|iu|u_i|j|ij|x|y|item|user)|ᵢ)")
_ENDING = re.compile(r"(e?d|e?s|ings?|e|evan(t|ce)|_u?i|_id)$")
_SHORTEST_WORD = 4  # shorter names, such as `rec` and `rel`, differ in one letter by design


def slip_in_name(word: str, variables: Collection[str], definitions: Collection[str]) -> str | None:
    """Why a word cannot be a new constant or quantity, or None if it can.

    >>> slip_in_name("smothed", [], ["smoothed"])
    "Unknown name 'smothed'. Did you mean 'smoothed'? Otherwise use another name."
    """
    name = word.lower()
    stem = name.removesuffix("_i")
    if re.search("[⁰¹²³⁴-⁹ⁿ¼-¾⅐-⅞]", word):
        return f"'{word}' would be a new name. Write a power with '^', and a fraction with '/'."
    for variable in (name, stem):
        if variable in variables:
            return f"'{word}' is a variable. Did you mean p({variable}|i)?"
    if name in ("i", "item") and word != "I":
        return f"'{word}' is a variable. Did you mean p(rel|i)?"
    if name in SPECIAL_RANKERS:
        return f"'{word}' is an order, and has no score. Its precision is true({name})."
    if name in (*METRICS, *FUNCTION_NAMES):
        return f"'{word}' needs an argument, as in {name}(pop)."
    if meant := _misspelt(word, definitions):
        return f"Unknown name '{word}'. Did you mean '{meant}'? Otherwise use another name."
    if _HAS_ANOTHER_INDEX.fullmatch(name) or _NAMES_AN_ITEMS_VALUE.fullmatch(name):
        return (
            f"'{word}' would be one constant for all. A name that varies by item ends in '_i', "
            f"like 'rank_i'; the scores are {', '.join(SCORES)}; and users differ "
            "by traits, as in 'u -> active'. For a constant, use a name such as k."
        )
    return None


def _misspelt(word: str, definitions: Collection[str]) -> str | None:
    stem = word.lower().removesuffix("_i")
    if close := get_close_matches(stem, _EASILY_MISSPELT, n=1, cutoff=0.8):
        return _EASILY_MISSPELT[close[0]]
    for defined in definitions:
        is_other_case = len(word) > 1 and word.lower() == defined.lower()
        if is_other_case or _is_one_slip(word.lower(), defined.lower()):
            return defined
    return None


def is_same_word(first: str, second: str) -> bool:
    """Are two names one word, mistyped or with another ending?

    >>> is_same_word("ratd", "rated"), is_same_word("training", "train")
    (True, True)
    >>> is_same_word("view_a", "view_b"), is_same_word("rec", "rel")
    (False, False)
    """
    if max(len(first), len(second)) < _SHORTEST_WORD:
        return False
    first_forms = {first, _ENDING.sub("", first)}
    second_forms = {second, _ENDING.sub("", second)}
    return not first_forms.isdisjoint(second_forms) or _is_one_slip(first, second)


def _is_one_slip(first: str, second: str) -> bool:
    """One letter left out, added, changed or swapped. A series such as ad1, ad2 is no slip."""
    is_short = max(len(first), len(second)) < _SHORTEST_WORD
    is_series = first[:-1] == second[:-1] or re.sub(r"\d", "", first) == re.sub(r"\d", "", second)
    if is_short or is_series or first[0] != second[0]:
        return False
    return not _shortenings(first).isdisjoint(_shortenings(second))


def _shortenings(name: str) -> set[str]:
    """The name itself, and with each letter left out."""
    return {name[:place] + name[place + 1 :] for place in range(len(name) + 1)}
