"""User-based nearest neighbours, a block of users at a time.

Ratings become r' = max(rating - threshold + 1, 0), and a zero still counts as rated. A user's
neighbours are the k other users with the highest cosine similarity s above 0.
"""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from crowdpop.evaluation.arrays import NONE, Codes, Floats, blocks
from crowdpop.evaluation.lists import best_of_rows
from crowdpop.evaluation.training import Training

Sparse: TypeAlias = "csr_array[np.float32, tuple[int, int]]"
Weights: TypeAlias = "Floats | Sparse"  # a block of users × their neighbours

LEAST_NEIGHBOURS = 3  # who must have rated an item for the normalized variant to score it


def knn_scores(
    training: Training, neighbours: Mapping[str, int | None], rng: np.random.Generator
) -> Iterator[tuple[slice, dict[str, Floats]]]:
    """`knn` is Σ s r', and `knn-normalized` is Σ s r' / Σ s, over neighbours who rated the item.

    `neighbours` gives k for each variant that is wanted (None: all users). They share s.
    """
    liked = training.liking()
    rated = liked.copy()
    rated.data[:] = 1
    liked.eliminate_zeros()
    tiebreak = rng.permutation(liked.shape[0])
    for users, similarity in _similarities(liked):
        sums = {}
        for k in set(neighbours.values()):
            weights = similarity if k is None else _nearest(similarity, k, tiebreak)
            sums[k] = weights, _product(weights, liked), _product(weights, rated)
        scores = {}
        for name, k in neighbours.items():
            weights, total, support = sums[k]
            if name == "knn":
                scores[name] = np.where(support > 0, total, -np.inf)
            else:
                enough = _product((weights > 0).astype(np.float32), rated) >= LEAST_NEIGHBOURS
                # Rounded, so that equal means tie whatever order their terms were added in.
                mean = np.round(total / np.maximum(support, 1e-30), 5)
                scores[name] = np.where(enough, mean, -np.inf)
        yield users, scores


def _similarities(liked: Sparse) -> Iterator[tuple[slice, Floats]]:
    """Each block's cosines with all users, and 0 for a user with themself."""
    norm = np.sqrt(liked.power(2).sum(axis=1))
    inverse_norm = np.divide(1, norm, out=np.zeros_like(norm), where=norm > 0)
    for users in blocks(liked.shape[0], max(liked.shape)):
        similarity = (liked @ liked[users].T.toarray(order="C")).T
        similarity *= inverse_norm
        similarity *= inverse_norm[users, None]
        np.fill_diagonal(similarity[:, users], 0)
        yield users, similarity


def _nearest(similarity: Floats, k: int, tiebreak: Codes) -> Sparse:
    nearest = best_of_rows(similarity, k, tiebreak, above=0)
    rows, slots = np.nonzero(nearest != NONE)
    columns = nearest[rows, slots]
    values = similarity[rows, columns].astype(np.float32)
    return csr_array((values, (rows.astype(np.int32), columns)), similarity.shape)


def _product(weights: Weights, matrix: Sparse) -> Floats:
    product = weights @ matrix
    return product if isinstance(product, np.ndarray) else product.toarray()
