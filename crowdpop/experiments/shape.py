"""Figure 4: how ratings, likes and discovery are spread over the items."""

import numpy as np

from crowdpop.data.ratings import Ratings
from crowdpop.experiments.engine.arrays import Floats


def item_shares(ratings: Ratings) -> dict[str, Floats]:
    """Each distribution over the items, by name, sorted from its own highest value down."""
    rated = np.bincount(ratings.item, minlength=ratings.n_items)
    liked = np.bincount(ratings.item, ratings.relevant, ratings.n_items)
    shares = {"p(rated | i)": rated / ratings.n_users, "p(rated, rel | i)": liked / ratings.n_users}
    if ratings.known is not None:
        known = np.bincount(ratings.item, ratings.known, ratings.n_items)
        shares["p(seen | rated, i)"] = known / np.maximum(rated, 1)
    return {name: np.sort(values)[::-1] for name, values in shares.items()}
