"""User-based nearest neighbours, a block of users at a time.

Ratings become r' = max(rating - threshold + 1, 0), and a zero still counts as rated. A user's
neighbours are the k other users with the highest cosine similarity s above 0.
"""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from crowdpop.evaluation.arrays import BLOCK_CELLS, NONE, Codes, Floats, blocks
from crowdpop.evaluation.lists import best_of_rows
from crowdpop.evaluation.ranking import ScoreBlocks
from crowdpop.evaluation.training import Training

Sparse: TypeAlias = "csr_array[np.float32, tuple[int, int]]"
Weights: TypeAlias = "Floats | Sparse"  # a block of users × their neighbours

LEAST_NEIGHBOURS = 3  # who must have rated an item for the normalized variant to score it
DENSE_FROM = 0.08  # the share of users who like an item, from which a dense product is quicker
BATCH_USERS = 192  # enough for a quick dense product, and few enough for the processor's cache
FINE, COARSE = 2.0**30, 1e5  # the steps to a unit, in which sums and means are counted
TRACE = 1e-25  # stands for r' = 0, so that Σ s r' also shows whether any neighbour rated the item


def knn_scores(
    training: Training, neighbours: Mapping[str, int | None], rng: np.random.Generator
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
    tiebreak = rng.permutation(liking.shape[0])
    for users, similarity in _similarities(liking):
        weights = _weights(similarity, set(neighbours.values()), tiebreak)
        totals = {k: _product(weights[k], traced) for k in weights}
        scores = {}
        for name, k in neighbours.items():
            if name == "knn":
                scores[name] = np.ceil(totals[k] * FINE)  # items that were only disliked tie at 1
            else:
                scores[name] = _mean(totals[k], weights[k], rated, counted)
        yield users, scores


def _weights(
    similarity: Floats, sizes: set[int | None], tiebreak: Codes
) -> dict[int | None, Weights]:
    """For each k, the similarities to the k nearest users."""
    weights: dict[int | None, Weights] = {}
    if None in sizes:
        weights[None] = np.asfortranarray(similarity)  # as SciPy's products want it
    limits = [k for k in sizes if k]
    if limits:
        nearest = best_of_rows(similarity, max(limits), tiebreak, above=0)
        for k in limits:
            weights[k] = _only(nearest[:, :k], similarity)
    return weights


def _mean(total: Floats, weights: Weights, rated: Sparse, counted: Sparse) -> Floats:
    """Rounded, so that equal means tie whatever order their terms were added in."""
    raters = _product((weights > 0).astype(counted.dtype), counted)
    mean = _product(weights, rated)
    mean += TRACE
    np.divide(total, mean, out=mean)
    mean *= COARSE
    mean += 1
    np.rint(mean, out=mean)
    mean *= raters >= LEAST_NEIGHBOURS
    return mean


def _similarities(liking: Sparse) -> Iterator[tuple[slice, Floats]]:
    """Each block's similarities to all users, and 0 for a user with themself.

    A row is the cosines times that user's own norm, which changes none of their orders.
    """
    n_users, n_items = liking.shape
    norm = np.sqrt(liking.power(2).sum(axis=1))
    inverse_norm = np.divide(1, norm, out=np.zeros_like(norm), where=norm > 0)
    is_common = np.bincount(liking.indices, minlength=n_items) > DENSE_FROM * n_users
    common, rare = liking[:, is_common].toarray(), liking[:, ~is_common]
    rare_by_item = rare.T.tocsr()
    buffer = np.empty((BATCH_USERS, n_users), np.float32)
    for first in range(0, n_users, BATCH_USERS):
        batch = common[first : first + BATCH_USERS]
        overlap = np.matmul(batch, common.T, out=buffer[: len(batch)])
        for lines in blocks(len(batch), max(n_users, n_items)):
            users = slice(first + lines.start, first + lines.stop)
            similarity = overlap[lines]
            similarity += _product(rare[users], rare_by_item)
            similarity *= inverse_norm
            np.fill_diagonal(similarity[:, users], 0)
            yield users, similarity


def _only(nearest: Codes, similarity: Floats) -> Sparse:
    rows, slots = np.nonzero(nearest != NONE)
    columns = nearest[rows, slots]
    return csr_array(
        (similarity[rows, columns], (rows.astype(np.int32), columns)), similarity.shape
    )


def _product(weights: Weights, matrix: Sparse) -> Floats:
    """`weights @ matrix` as a dense array."""
    if isinstance(weights, np.ndarray):
        return weights @ matrix
    n_rows, n_terms = weights.shape[0], np.diff(matrix.indptr)[weights.indices]
    if n_terms.sum() > BLOCK_CELLS and n_rows > 1:
        halves = weights[: n_rows // 2], weights[n_rows // 2 :]
        return np.vstack([_product(half, matrix) for half in halves])
    # Listing every term and letting `toarray` add them up takes a third of a sparse product's time.
    terms = matrix[weights.indices]
    terms.data *= np.repeat(weights.data, n_terms)
    by_row = terms.data, terms.indices, terms.indptr[weights.indptr]
    product: Sparse = csr_array(by_row, (n_rows, matrix.shape[1]))
    return product.toarray()
