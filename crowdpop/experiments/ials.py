"""Matrix factorisation for implicit feedback (Hu, Koren and Volinsky 2008), from `implicit`."""

from collections.abc import Iterator

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix

from crowdpop.experiments.arrays import Floats, blocks
from crowdpop.experiments.training import Training

FACTORS, REGULARIZATION, ITERATIONS = 20, 0.1, 20


def ials_scores(
    training: Training, rng: np.random.Generator
) -> Iterator[tuple[slice, dict[str, Floats]]]:
    """A rating with r' above 0 is a preference, held with confidence 1 + r'."""
    ratings = training.table.ratings
    user, item, rating = training.entries()
    strength = rating - np.float32(ratings.threshold - 1)
    kept = strength > 0
    confidence = csr_matrix(
        (1 + strength[kept], (user[kept], item[kept])), (ratings.n_users, ratings.n_items)
    )
    model = AlternatingLeastSquares(
        FACTORS, REGULARIZATION, iterations=ITERATIONS, num_threads=1, random_state=rng
    )
    model.fit(confidence, show_progress=False)
    for users in blocks(ratings.n_users, ratings.n_items):
        yield users, {"ials": model.user_factors[users] @ model.item_factors.T}
