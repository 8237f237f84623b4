"""User-based nearest neighbours, a block of users at a time.

Ratings become r' = max(rating - threshold + 1, 0), and a zero still counts as rated. A user's
neighbours are the k other users with the highest cosine similarity s above 0.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from crowdpop.experiments.arrays import NONE, Codes, Floats, blocks
from crowdpop.experiments.lists import best_of_rows
from crowdpop.experiments.training import Training

LEAST_NEIGHBOURS = 3  # who must have rated an item for the normalized variant to score it


def knn_scores(
    training: Training, neighbours: Mapping[str, int | None], rng: np.random.Generator
) -> Iterator[tuple[slice, dict[str, Floats]]]:
    """`knn` is Σ s r', and `knn-normalized` is Σ s r' / Σ s, over neighbours who rated the item."""
    ratings = training.table.ratings
    user, item, rating = training.entries()
    shape = (ratings.n_users, ratings.n_items)
    rated = csr_array((np.ones(len(user), np.float32), (user, item)), shape)
    liked = csr_array(
        (np.maximum(rating - np.float32(ratings.threshold - 1), 0), (user, item)), shape
    )
    liked.eliminate_zeros()
    norm = np.sqrt(
        np.bincount(
            user,
            np.maximum(rating - (ratings.threshold - 1), 0).astype(float) ** 2,
            ratings.n_users,
        )
    )
    inverse_norm = np.divide(1, norm, out=np.zeros_like(norm), where=norm > 0).astype(np.float32)
    tiebreak = rng.permutation(ratings.n_users)

    for users in blocks(ratings.n_users, max(shape)):
        similarity = np.ascontiguousarray((liked @ liked[users].toarray(order="F").T).T)
        similarity *= inverse_norm
        similarity *= inverse_norm[users, None]
        np.fill_diagonal(similarity[:, users], 0)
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
                mean = np.round(total / np.maximum(support, 1e-30), 5)
                scores[name] = np.where(enough, mean, -np.inf)
        yield users, scores


def _nearest(similarity: Floats, k: int, tiebreak: Codes) -> Any:
    nearest = best_of_rows(np.where(similarity > 0, similarity, -np.inf), k, tiebreak)
    rows, slots = np.nonzero(nearest != NONE)
    columns = nearest[rows, slots]
    return csr_array((similarity[rows, columns], (rows, columns)), similarity.shape)


def _product(weights: Any, matrix: Any) -> Floats:
    product = weights @ matrix
    return np.ascontiguousarray(product) if isinstance(product, np.ndarray) else product.toarray()
