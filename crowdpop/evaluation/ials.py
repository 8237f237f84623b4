"""Matrix factorisation for implicit feedback (Hu, Koren and Volinsky 2008), from `implicit`."""

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix

from crowdpop.evaluation.arrays import blocks
from crowdpop.evaluation.ranking import ScoreBlocks
from crowdpop.evaluation.training import Training

FACTORS, REGULARIZATION, ITERATIONS = 20, 0.1, 20


def ials_scores(training: Training, rng: np.random.Generator) -> ScoreBlocks:
    """A rating with r' above 0 is a preference, held with confidence 1 + r'."""
    confidence = csr_matrix(training.liking())
    confidence.eliminate_zeros()
    confidence.data += 1
    model = AlternatingLeastSquares(
        FACTORS, REGULARIZATION, iterations=ITERATIONS, num_threads=1, random_state=rng
    )
    model.fit(confidence, show_progress=False)
    for users in blocks(*confidence.shape):
        yield users, {"ials": model.user_factors[users] @ model.item_factors.T}
