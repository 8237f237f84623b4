"""The titles that columns usually have."""

import re
from collections.abc import Sequence
from itertools import product

# Without case or punctuation. A role's later group of names serves only where its earlier group
# is absent: an artist is the item only if there is no track.
USUAL_NAMES = {
    "user": ["user uid userno customer member reviewer visitor person", "u qid query"],
    "item": [
        "item iid itemno movie product track song book asin isbn business anime game "
        "video article recipe",
        "i artist doc parentasin",
    ],
    "rating": [
        "rating ratings userrating myrating bookrating starrating stars",
        "score overall rate label relevance rel liked",
        "r",
    ],
    "known": ["known seen"],
    "timestamp": [
        "timestamp ts unixreviewtime eventtime",
        "time datetime date ratedat createdat t",
    ],
    "propensity": ["propensity propensities pscore propensityscore"],
}
ID_ENDINGS = [("id", "idx"), ("",), ("name", "title")]  # "movie_id" fits best, "movie_title" least
EVENT_NAMES = re.compile(
    r"(?<![a-z])(event|(inter)?action|behaviou?r|click|play|watch|view|purchase|count(?!ry))", re.I
)


def plain(title: str) -> str:
    """A title without case, punctuation or RecBole's type."""
    return re.sub(r":(token|float)(_seq)?$|[\W_]", "", title.lower())


def fit(title: str, role: str, groups: Sequence[str]) -> int | None:
    """How well a title fits a role: 0 is best, and None is not at all.

    >>> [fit(title, "item", ["track", "artist"]) for title in ("trackId", "track", "artist_id")]
    [0, 1, 3]
    """
    all_endings = ID_ENDINGS if role in ("user", "item") else [("",)]
    title = plain(title)
    for rank, (names, endings) in enumerate(product(groups, all_endings)):
        if title in map("".join, product(names.split(), endings)):
            return rank
    return None


def role_of(title: str) -> str | None:
    """
    >>> role_of("movieId"), role_of("User ID"), role_of("rating:float"), role_of("genre")
    ('item', 'user', 'rating', None)
    """
    for role, groups in USUAL_NAMES.items():
        if fit(title, role, groups) is not None:
            return role
    return None


def is_row_number(title: str, place: int) -> bool:
    """Is this what pandas or R calls the index of a table?"""
    if not plain(title):
        return place == 0
    return bool(re.fullmatch(r"index|unnamed0\d*|indexlevel\d+", plain(title)))
