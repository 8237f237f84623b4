"""General facts behind the proofs.

The metric `value` gives each item any positive value v_i.
"""

from crowdpop import Claim, Goal

AS_IT_IS = "H + T*(v1*(1-t1) + t1*(v2*(1-t2) + t2*L))"
SWAPPED = "H + T*(v2*(1-t2) + t2*(v1*(1-t1) + t1*L))"

swap = Claim(
    source="§3.3, proof of Lemma 1",
    quote="a consecutive swap against f or f̂ in a ranking produces a smaller value",
    goals=[
        Goal(
            f"({AS_IT_IS}) - ({SWAPPED}) = T*(1-t1)*(1-t2)*(v1 - v2)",
            note="With a pencil: H cancels, and so does `T*t1*t2*L`. The terms with v1 gather to "
            "`T*v1*(1-t1)*(1-t2)`, and those with v2 likewise.",
        ),
        Goal(f"{AS_IT_IS} > {SWAPPED}", ["v1 > v2", "t1 < 1", "t2 < 1"]),
    ],
    says="Written out around two neighbours, equations 1 and 2 lose by a swap in proportion to the "
    "neighbours' difference in value.",
    reading="""Each bracket is equation 1 or 2, written out around two neighbours. Neighbour 1 is
        in training with chance t1, and is otherwise a hit with chance v1, which is f or f_hat. The
        items above give a hit with chance H, and are all in training with chance T. Those below,
        once reached, give a hit with chance L.
        A swap between equal values loses nothing, so "smaller" is "no larger", which is all that
        Lemma 1 needs. `dominance` has the swap as a goal about whole rankings.""",
)

dominance = Claim(
    goals=["value(v_i) >= value(any)", "value(v_i * w_i) >= value(w_i)"],
    metrics={"value": "v_i"},
    says="With independent items, whatever value is measured, sorting by it is optimal, and "
    "multiplying any other score by it does no harm.",
    reading="""The second goal covers every swap of two neighbours towards the larger value: take
        scores w_i that are close for those two, and far apart otherwise.""",
    uses=swap,
)

sandwich = Claim(
    goals="c_max * value(w_i) >= c_min * value(best)",
    given="c_min * w_i <= v_i <= c_max * w_i",
    metrics={"value": "v_i"},
    says="With independent items, if each value is a score times a factor between `c_min` and "
    "`c_max`, sorting by the score reaches `c_min/c_max` of the optimum.",
    uses=dominance,
)
