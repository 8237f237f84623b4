"""User-based nearest neighbours, a block of users at a time.

Ratings become r' = max(rating - threshold + 1, 0), and a zero still counts as rated. A user's
neighbours are the k other users with the highest cosine similarity s above 0.
"""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from crowdpop.evaluation.arrays import Floats, blocks, places, where
from crowdpop.evaluation.ranking import ScoreBlocks
from crowdpop.evaluation.similarity import Cosines, OnProgress, Sparse, product
from crowdpop.evaluation.training import Training

Weights: TypeAlias = "Floats | Sparse"  # a block of users × their neighbours

SEARCH_SHARE = 0.75  # of the time, about, goes to finding the nearest neighbours
SCORED_CELLS = 700_000  # at once: with fewer, threads wait for the GIL; more spill the cache
LEAST_NEIGHBOURS = 3  # who must have rated an item for the normalized variant to score it
MEAN_STEPS = 1e5  # to a unit. Means are rounded, so that equal ones tie however they were added up
TRACE = 1e-25  # stands for r' = 0, so that Σ s r' also shows whether any neighbour rated the item
ONLY_DISLIKED = np.float32(1e-12)  # the score at which sums of traces all tie


def knn_scores(
    training: Training,
    neighbours: Mapping[str, int | None],
    rng: np.random.Generator,
    report: OnProgress,
) -> ScoreBlocks:
    """Numbers above 0 that rise with each user's scores, and 0 for an item that has no score.

    `knn` is Σ s r', and `knn-normalized` is Σ s r' / Σ s, over neighbours who rated the item.
    `neighbours` gives k for each variant that is wanted (None: all users). They share s.
    """
    liking = training.liking()
    traced, rated = liking.copy(), liking.copy()
    traced.data[traced.data == 0] = TRACE
    rated.data[:] = 1
    counted = rated.astype(np.min_scalar_type(training.votes.max()))  # the narrower, the quicker
    liking.eliminate_zeros()
    for users, weights in _weights(liking, set(neighbours.values()), rng, report):
        totals = {k: product(weights[k], traced) for k in weights}
        scores = {}
        for name, k in neighbours.items():
            if name == "knn":
                least = (totals[k] > 0) * ONLY_DISLIKED
                scores[name] = np.maximum(totals[k], least, out=least)
            else:
                scores[name] = _mean(totals[k], weights[k], rated, counted)
        yield users, scores


def _weights(
    liking: Sparse, sizes: set[int | None], rng: np.random.Generator, report: OnProgress
) -> Iterator[tuple[slice, dict[int | None, Weights]]]:
    """A block of users, and for each k their similarities to their k nearest neighbours."""
    n_users, n_items = liking.shape
    cosines = Cosines(liking)
    if sizes == {None}:
        strips = blocks(n_users, max(n_users, n_items), SCORED_CELLS)
        for users, similarity in cosines.with_everyone(strips):
            yield users, {None: np.asfortranarray(similarity)}  # as SciPy's products want it
        return
    most, tiebreak = max(k or n_users for k in sizes), rng.permutation(n_users)
    nearest = cosines.nearest(most, tiebreak, lambda done: report(SEARCH_SHARE * done))
    place, matrices = places(nearest.row), {}
    for k in sizes:
        user, other, similarity = where(nearest, place < (k or n_users))
        pairs = user.astype(np.int32), other.astype(np.int32)
        matrices[k] = csr_array((similarity, pairs), (n_users, n_users))
    for users in blocks(n_users, n_items, SCORED_CELLS):
        yield users, {k: matrix[users] for k, matrix in matrices.items()}


def _mean(total: Floats, weights: Weights, rated: Sparse, counted: Sparse) -> Floats:
    """1 + the mean in steps, or 0 where too few neighbours rated the item."""
    raters = product((weights > 0).astype(counted.dtype), counted)
    mean = product(weights, rated)
    mean += TRACE
    np.divide(total, mean, out=mean)
    mean *= MEAN_STEPS
    mean += 1
    np.rint(mean, out=mean)
    mean *= raters >= LEAST_NEIGHBOURS
    return mean
