"""The prior of Figure 3, which needs no prover."""

import numpy as np

from crowdpop.experiments.montecarlo.precision import PriorOutline, cells_of
from crowdpop.experiments.montecarlo.tracing import Array, Drawn, Values, shared_and_own
from crowdpop.model.arrays import FloatValuation
from crowdpop.model.meaning import Named, Value
from crowdpop.model.network import PAPER

USUAL_SHARE = 0.8
SAME_SPLIT = "true, same split"  # a view beside the paper's two


class PaperPrior:
    """Five uniform probabilities for each item, with ρ = 0.8 observed and ρ = 1 true.

    With `shared_decisions`, as the figure's caption can be read, the last two are drawn once.
    """

    effort = 1.0

    def __init__(self, *, shared_decisions: bool = False) -> None:
        own = [Drawn("p(rel|i)"), Drawn("p(seen|rel,i)"), Drawn("p(seen|¬rel,i)")]
        decisions = []
        for name in ("p(rated|seen,rel,i)", "p(rated|seen,¬rel,i)"):
            decisions.append(Drawn(name, is_shared=shared_decisions))
        self.drawn = own + decisions
        shared, own = shared_and_own(self.drawn)
        self.outline = PriorOutline(
            shared=tuple(drawn.name for drawn in shared), own=tuple(drawn.name for drawn in own)
        )
        self.cells = {}
        views = [
            ("observed", "observed", USUAL_SHARE),
            ("true", "true", 1.0),
            (SAME_SPLIT, "true", USUAL_SHARE),
        ]
        for label, view, rho in views:
            for system, parts in cells_of(self._item(rho), view).items():
                self.cells[label, system] = parts

    def _item(self, rho: float) -> FloatValuation:
        rel, seen_rel, seen_not_rel, decides_rel, decides_not_rel = self.drawn
        chances: list[Value] = [rel, seen_rel * decides_rel, seen_not_rel * decides_not_rel, rho]
        values: dict[Named, Value] = dict(zip(PAPER.parameters, chances, strict=True))
        return FloatValuation(PAPER, values.__getitem__)

    def draw(self, rng: np.random.Generator, worlds: int, items: int) -> Values:
        values = {}
        for drawn in self.drawn:
            shape = (worlds, 1 if drawn.is_shared else items)
            # Among more items, the best averages would often tie in single precision.
            if items <= 100_000:
                values[drawn] = _single_uniforms(rng, shape)
            else:
                values[drawn] = rng.random(shape)
        return values


def _single_uniforms(rng: np.random.Generator, shape: tuple[int, int]) -> Array:
    """32 random bits each, rounded to single precision. `rng.random` takes half as long again."""
    count = shape[0] * shape[1]
    bits = rng.bit_generator.random_raw(count // 2 + 1).view(np.uint32)[:count]
    uniforms = bits.astype(np.float32).reshape(shape)
    uniforms *= 2**-32
    return uniforms
