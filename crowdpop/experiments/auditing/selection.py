"""Do the answered rows look like a random part of a draw?

Whole users may stay silent, so each answer is compared only with the same user's other pairs.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import chdtrc
from scipy.stats import rankdata

from crowdpop.errors import CrowdpopError
from crowdpop.evaluation.arrays import Codes
from crowdpop.evaluation.inference import TINY
from crowdpop.experiments.auditing.aimed import Answers
from crowdpop.experiments.auditing.pool import Pool

UNFAIR_ERRORS = 4  # a fair part is this far off in one trait once in 16,000 times
CLEAR_CHANCE = 1e-4


def require_fair(files: Sequence[str], pool: Pool, k: int, drawn: Codes, answers: Answers) -> None:
    """Refuse answers whose pairs evidently differ from the other `drawn` rows of the pool."""
    cause = _leaning(pool, k, answers)
    if not cause and _follows_items(pool, drawn, answers.rows):
        cause = "some items have nearly all their answers and others nearly none"
    if cause:
        raise CrowdpopError(
            f"The answered rows of {', '.join(files)} are not a random part of the draw: {cause}. "
            "That would bias true precision. Were the rows sorted before a part was answered, or "
            "did users skip some items? Answer the remaining rows too, or keep only the users who "
            "were asked in full, or draw again and answer from the top down."
        )


def _leaning(pool: Pool, k: int, answers: Answers) -> str | None:
    """The trait in which the answered pairs stand out most, if they clearly do.

    The statistic is Σ weight · (trait - the mean trait of the user's pairs), whose expectation is
    0 whichever users answer. Its variance is that between users, but no less than the design's,
    since a few answers may hold none of the pairs with the largest weights.
    """
    # Only the pairs among some system's first k are sure to have had a chance.
    had_chance = np.any([pool.listed(system, k) for system in pool.ranks], axis=0)
    kept = had_chance[answers.rows]
    if not kept.any():
        return None
    rows, weights, shares = answers.rows[kept], answers.weights[kept], pool.shares()
    user = pool.keys // pool.ratings.n_items
    scale = np.median(weights * shares[rows])
    most, cause = UNFAIR_ERRORS, None
    for (low, high), values in _traits(pool, k).items():
        trait = rankdata(values) / len(values)
        means = np.bincount(user, trait * had_chance) / np.maximum(np.bincount(user, had_chance), 1)
        excess = (trait - means[user]) * had_chance
        by_user = np.bincount(user[rows], weights * excess[rows])
        of_design = len(rows) * scale**2 * np.sum(excess**2 / shares)
        errors = by_user.sum() / np.sqrt(max(by_user @ by_user, of_design, TINY))
        if abs(errors) > most:
            most, cause = abs(errors), f"they lean to {high if errors > 0 else low}"
    return cause


def _traits(pool: Pool, k: int) -> dict[tuple[str, str], Any]:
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
    return traits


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
