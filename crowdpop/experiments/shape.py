"""How ratings, likes and discovery are spread over the items."""

import numpy as np
from scipy.special import chdtrc

from crowdpop.data.ratings import Ratings
from crowdpop.evaluation.arrays import Floats

MOST_UNEVEN = 0.25  # leaves room for a real survey; Coat's log spreads by 0.5, MovieLens's by 2
FALSE_ALARMS = 0.001


def item_shares(ratings: Ratings) -> dict[str, Floats]:
    """Figure 4: each distribution over the items, sorted from its own highest value down."""
    rated = np.bincount(ratings.item, minlength=ratings.n_items)
    liked = np.bincount(ratings.item, ratings.relevant, ratings.n_items)
    shares = {"p(rated | i)": rated / ratings.n_users, "p(rated, rel | i)": liked / ratings.n_users}
    if ratings.known is not None:
        known = np.bincount(ratings.item, ratings.known, ratings.n_items)
        shares["p(seen | rated, i)"] = known / np.maximum(rated, 1)
    return {name: np.sort(values)[::-1] for name, values in shares.items()}


def self_selection(judged: Ratings) -> float | None:
    """The spread in an item's chance of being judged, if clearly too large for random assignment.

    It is a share of the mean chance. Counts vary by their mean from chance alone (Poisson).
    """
    votes = np.bincount(judged.item)
    votes = votes[votes > 0]
    if len(votes) < 2:
        return None
    mean, variance, freedom = votes.mean(), votes.var(ddof=1), len(votes) - 1
    allowed = mean + (MOST_UNEVEN * mean) ** 2
    is_clear = chdtrc(freedom, freedom * variance / allowed) < FALSE_ALARMS
    return float(np.sqrt(variance - mean) / mean) if is_clear else None
