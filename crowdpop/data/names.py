"""The titles that columns usually have."""

import re

# Without case, punctuation or a final "id", "name" or "title". A role's later group of names
# serves only where its earlier group is absent: an artist is the item only if there is no track.
USUAL_NAMES = {
    "user": ["user uid userno customer member reviewer visitor person", "u qid query"],
    "item": [
        "item iid itemno movie product track song book asin parentasin isbn business anime game "
        "video article recipe",
        "i artist doc",
    ],
    "rating": [
        "rating ratings userrating myrating bookrating starrating stars score overall rate label "
        "relevance rel liked",
        "r",
    ],
    "known": ["known seen"],
    "timestamp": [
        "timestamp ts unixreviewtime eventtime",
        "time datetime date ratedat createdat t",
    ],
    "propensity": ["propensity propensities pscore propensityscore"],
}
EVENT_NAMES = re.compile(
    r"(?<![a-z])(event|(inter)?action|behaviou?r|click|play|watch|view|purchase|count)", re.I
)


def plain(title: str) -> str:
    """A title without case, punctuation or RecBole's type."""
    return re.sub(r":(token|float)(_seq)?$|[\W_]", "", title.lower())


def is_one_of(title: str, names: str) -> bool:
    stem = re.sub("(id|idx|name|title)$", "", plain(title))
    return plain(title) in names.split() or stem in names.split()


def role_of(title: str) -> str | None:
    """
    >>> role_of("movieId"), role_of("User ID"), role_of("rating:float"), role_of("genre")
    ('item', 'user', 'rating', None)
    """
    for role, groups in USUAL_NAMES.items():
        if is_one_of(title, " ".join(groups)):
            return role
    return None


def is_row_number(title: str) -> bool:
    """Is this what pandas or R calls the index of a table?"""
    return bool(re.fullmatch(r"|index|unnamed\d+|indexlevel\d+", plain(title)))
