"""Three theorems that carry a fact about two items to any number of them.

They concern a sum like equations 1 and 2, in which item k is skipped with chance t_k and is
otherwise a hit with chance v_k.
"""

from collections.abc import Iterator

from sympy import symbols

from crowdpop.claims.claim import Trusted, claim
from crowdpop.claims.steps import Step, equal, implies
from crowdpop.theory.algebra import Positive
from crowdpop.theory.formulas import Number, first_hit

# Plain real symbols, so that the theorems cover probabilities pinned to 0 or 1 too.
H, T, L, t_x, t_y, v_x, v_y = symbols("H T L t_x t_y v_x v_y")
LOSS = T * (1 - t_x) * (1 - t_y) * (v_x - v_y)


def _item(value: Number, skip: Number) -> tuple[Number, Number]:
    return value * (1 - skip), skip


@claim("§3.3, proof of Lemma 1", "a consecutive swap", trusts=(Trusted.INDUCTION,))
def swap() -> Iterator[Step]:
    """Exchanging two neighbours changes expected precision in proportion to their difference in
    value.

    Item $x$ is skipped with chance $t_x$, and is otherwise a hit with chance $v_x$. The items
    above the two neighbours give a hit with chance $H$ and are all skipped with chance $T$. Those
    below, once reached, give a hit with chance $L$.
    """
    x, y, head, tail = _item(v_x, t_x), _item(v_y, t_y), (H, T), (L, 0)
    yield equal(
        "Items in a row act as one block, so $H$, $T$ and $L$ stand for lists of any length.",
        first_hit([head, x, tail]),
        first_hit([(first_hit([head, x]), T * t_x), tail]),
        name="P(above, x, below) = P(block, below)",
    )
    yield equal(
        "Precision with $x$ first, less precision with $y$ first:",
        first_hit([head, x, y, tail]) - first_hit([head, y, x, tail]),
        LOSS,
    )


@claim(uses=(swap,), trusts=(Trusted.SORTING,))
def dominance() -> Iterator[Step]:
    """A ranking scores at least as well as another if, on each pair that they order differently,
    it puts the weakly larger value first.

    Turn the first ranking into the second by exchanging neighbours. In particular, sorting by
    value is optimal, however ties are broken.
    """
    yield implies(
        "No such exchange gains anything.",
        [(T, ">=", 0), (t_x, "<=", 1), (t_y, "<=", 1), (v_x, ">=", v_y)],
        [(LOSS, ">=", 0)],
    )


@claim(uses=(dominance,), trusts=(Trusted.INDUCTION,))
def sandwich() -> Iterator[Step]:
    """If each value is a score times a factor between $c_{min}$ and $c_{max}$, sorting by the
    score reaches $c_{min}/c_{max}$ of the optimum.

    Item $x$ has the value $v_x = c_x s_x$. For any order, write $V$ for its expected precision
    and $S$ for the same sum with the scores in place of the values.
    """
    low, high = Positive("c_min"), Positive("c_max")
    c_x, s_x, V, S = symbols("c_x s_x V S")
    longer_v, longer_s = (
        first_hit([_item(v, t_x), (rest, 0)]) for v, rest in [(c_x * s_x, V), (s_x, S)]
    )
    item = [(0, "<=", t_x), (t_x, "<=", 1), (0, "<=", s_x), (low, "<=", c_x), (c_x, "<=", high)]
    yield implies(
        "$c_{min} S ≤ V ≤ c_{max} S$ holds for the empty list, and survives one more item on top.",
        [*item, (low * S, "<=", V), (V, "<=", high * S)],
        [(low * longer_s, "<=", longer_v), (longer_v, "<=", high * longer_s)],
    )
    best_v, best_s = symbols("V_best S_best")
    yield implies(
        "The order by score has the largest $S$, by Dominance. Set it against the best order.",
        [(low * S, "<=", V), (best_s, "<=", S), (best_v, "<=", high * best_s)],
        [(V, ">=", low / high * best_v)],
    )
