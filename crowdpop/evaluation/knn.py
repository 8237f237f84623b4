"""User-based nearest neighbours, a block of users at a time.

Ratings become r' = max(rating - threshold + 1, 0), and a zero still counts as rated. A user's
neighbours are the k other users with the highest cosine similarity s above 0.
"""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from crowdpop.evaluation.arrays import BLOCK_CELLS, NONE, Codes, Floats, Mask, blocks
from crowdpop.evaluation.lists import best_of_rows
from crowdpop.evaluation.ranking import ScoreBlocks
from crowdpop.evaluation.training import Training

Sparse: TypeAlias = "csr_array[np.float32, tuple[int, int]]"
Weights: TypeAlias = "Floats | Sparse"  # a block of users × their neighbours

LEAST_NEIGHBOURS = 3  # who must have rated an item for the normalized variant to score it
DENSE_FROM = 0.08  # the share of users who like an item, from which a dense product is quicker
MOST_USERS = 192  # in a block, so that its arrays stay in the processor's cache
TRACE = 1e-25  # stands for r' = 0, so that Σ s r' also shows whether any neighbour rated the item


def knn_scores(
    training: Training, neighbours: Mapping[str, int | None], rng: np.random.Generator
) -> ScoreBlocks:
    """`knn` is Σ s r', and `knn-normalized` is Σ s r' / Σ s, over neighbours who rated the item.

    `neighbours` gives k for each variant that is wanted (None: all users). They share s.
    """
    liking = training.liking()
    traced, rated = liking.copy(), liking.copy()
    traced.data[traced.data == 0] = TRACE
    rated.data[:] = 1
    liking.eliminate_zeros()
    tiebreak = rng.permutation(liking.shape[0])
    most = max(k or 0 for k in neighbours.values())
    for users, similarity in _similarities(liking):
        weights: dict[int | None, Weights] = {}
        if None in neighbours.values():
            weights[None] = np.asfortranarray(similarity)  # as SciPy's products want it
        if most:
            nearest = best_of_rows(similarity, most, tiebreak, above=0)
            weights |= {k: _only(nearest[:, :k], similarity) for k in neighbours.values() if k}
        totals = {k: _product(weights[k], traced) for k in set(neighbours.values())}
        scores = {}
        for name, k in neighbours.items():
            if name == "knn":
                # Items that neighbours only disliked all tie at 0.
                scores[name] = _where(totals[k] > 0, totals[k] * (totals[k] > TRACE**0.5))
            else:
                scores[name] = _mean(totals[k], weights[k], rated)
        yield users, scores


def _mean(total: Floats, weights: Weights, rated: Sparse) -> Floats:
    raters = _product((weights > 0).astype(np.float32), rated)
    mean = total / np.maximum(_product(weights, rated), TRACE)
    # Rounded, so that equal means tie whatever order their terms were added in.
    return _where(raters >= LEAST_NEIGHBOURS, mean.round(5, out=mean))


def _where(scored: Mask, scores: Floats) -> Floats:
    """`np.where(scored, scores, -inf)` in place, and several times quicker on an irregular mask."""
    ceiling = scored - np.float32(0.5)
    ceiling *= np.inf
    return np.minimum(scores, ceiling, out=scores)


def _similarities(liking: Sparse) -> Iterator[tuple[slice, Floats]]:
    """Each block's cosines with all users, and 0 for a user with themself."""
    n_users, n_items = liking.shape
    norm = np.sqrt(liking.power(2).sum(axis=1))
    inverse_norm = np.divide(1, norm, out=np.zeros_like(norm), where=norm > 0)
    is_common = np.bincount(liking.indices, minlength=n_items) > DENSE_FROM * n_users
    common, rare = liking[:, is_common].toarray(), liking[:, ~is_common]
    rare_by_item = rare.T.tocsr()
    for users in blocks(n_users, max(n_users, n_items, BLOCK_CELLS // MOST_USERS)):
        similarity = _product(rare[users], rare_by_item)
        similarity += common[users] @ common.T
        similarity *= inverse_norm
        similarity *= inverse_norm[users, None]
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
