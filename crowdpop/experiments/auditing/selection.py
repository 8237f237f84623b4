"""Do the answered rows look like a random part of a draw?

Whole users may stay silent, so each answer is compared only with the same user's other pairs.
"""

from math import sqrt
from typing import Any

import numpy as np
from scipy.special import chdtrc
from scipy.stats import rankdata

from crowdpop.evaluation.arrays import Codes, Floats, Mask
from crowdpop.evaluation.inference import TINY
from crowdpop.experiments.auditing.pool import Pool

UNFAIR_ERRORS = 4  # a fair part is this far off in one trait once in 16,000 times
CLEAR_CHANCE = 1e-4


def unfairness(pool: Pool, k: int, drawn: Codes, answered: Codes, weights: Floats) -> str | None:
    """How the answered pairs evidently differ from the others, if they do.

    `drawn` and `answered` are rows of the pool. `weights` are the answers' 1 / chance, times any
    constant. Only the pairs among some system's first k are sure to have had a chance.
    """
    had_chance = np.any([pool.listed(system, k) for system in pool.ranks], axis=0)
    kept = had_chance[answered]
    if not kept.any():
        return None
    leanings = {}
    for (low, high), trait in _traits(pool, k).items():
        errors = _leaning(pool, had_chance, trait, answered[kept], weights[kept])
        leanings[high if errors > 0 else low] = abs(errors)
    strongest = max(leanings, key=leanings.__getitem__)
    if leanings[strongest] > UNFAIR_ERRORS:
        return f"they lean to {strongest}"
    if _follows_items(pool, drawn, answered):
        return "some items have nearly all their answers and others nearly none"
    return None


def _traits(pool: Pool, k: int) -> dict[tuple[str, str], Floats]:
    """A number for each pair, by the words for its low and its high end."""
    ratings = pool.ratings
    item = pool.keys % ratings.n_items
    votes = np.bincount(ratings.item, minlength=ratings.n_items)
    alphabetical = np.argsort(np.argsort(ratings.item_ids))
    traits: dict[tuple[str, str], Any] = {
        ("low item ids", "high item ids"): item,
        ("item ids early in the alphabet", "item ids late in the alphabet"): alphabetical[item],
        ("little-known items", "popular items"): votes[item],
        ("pairs with a low chance", "pairs with a high chance"): pool.shares(),
    }
    for system in pool.ranks:
        ends = f"pairs outside the lists of {system}", f"the lists of {system}"
        traits[ends] = pool.listed(system, k)
    return {ends: rankdata(values) / len(values) for ends, values in traits.items()}


def _leaning(pool: Pool, pairs: Mask, trait: Floats, answered: Codes, weights: Floats) -> float:
    """Σ weight · (trait - the mean trait of the user's pairs), in standard errors.

    Its expectation is 0 whichever users answer. The variance is that between users, but no less
    than the design's, since a few answers may hold none of the pairs with the largest weights.
    """
    user = pool.keys // pool.ratings.n_items
    means = np.bincount(user, trait * pairs) / np.maximum(np.bincount(user, pairs), 1)
    excess, shares = (trait - means[user]) * pairs, pool.shares()
    by_user = np.bincount(user[answered], weights * excess[answered])
    scale = np.median(weights * shares[answered])
    of_design = len(answered) * scale**2 * np.sum(excess**2 / shares)
    return float(by_user.sum() / sqrt(max(float(by_user @ by_user), float(of_design), TINY)))


def _follows_items(pool: Pool, drawn: Codes, answered: Codes) -> bool:
    """Does getting an answer go by item, in any order? Only rows that were kept blank show it."""
    user, item = np.divmod(pool.keys[drawn], pool.ratings.n_items)
    has_answer = np.isin(drawn, answered)
    rates = np.bincount(user, has_answer) / np.maximum(np.bincount(user), 1)
    excess = has_answer - rates[user]
    by_item, variances = np.bincount(item, excess), np.bincount(item, excess**2)
    if not variances.any():
        return False
    # Satterthwaite's approximation of Σ by_item² as a multiple of a chi-square.
    multiple = variances @ variances / variances.sum()
    return bool(chdtrc(variances.sum() / multiple, by_item @ by_item / multiple) < CLEAR_CHANCE)
