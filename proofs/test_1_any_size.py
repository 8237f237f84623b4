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
        Goal(f"({AS_IT_IS}) - ({SWAPPED}) = T*(1-t1)*(1-t2)*(v1 - v2)"),
        Goal(
            f"({AS_IT_IS}) - ({SWAPPED}) = T*(v1*(1-t1) + t1*v2*(1-t2) - v2*(1-t2) - t2*v1*(1-t1))",
            note="With a pencil: first H cancels, and so does `T*t1*t2*L`.",
        ),
        Goal(
            "v1*(1-t1) - t2*v1*(1-t1) = v1*(1-t1)*(1-t2)",
            note="Then the terms with v1 gather, and those with v2 likewise.",
        ),
    ],
    says="The swap identity holds: what two neighbours gain by their order is in proportion to "
    "their difference in value.",
    reading="""Each bracket is equation 1 or 2, written out around two neighbours. Neighbour 1 is
        in training with chance t1, and is otherwise a hit with chance v1, which is f or f_hat. The
        items above give a hit with chance H, and are all in training with chance T. Those below,
        once reached, give a hit with chance L.
        A swap between equal values loses nothing, so "smaller" is "no larger", which is all that
        Lemma 1 needs.""",
)

dominance = Claim(
    goals=["value(v_i) >= value(any)", "value(v_i * w_i) >= value(w_i)"],
    metrics={"value": "v_i"},
    says="Whatever value is measured, sorting by it is optimal, and multiplying any other score "
    "by it does no harm.",
    uses=swap,
)

sandwich = Claim(
    goals="c_max * value(w_i) >= c_min * value(best)",
    given="c_min * w_i <= v_i <= c_max * w_i",
    metrics={"value": "v_i"},
    says="If each value is a score times a factor between `c_min` and `c_max`, sorting by the "
    "score reaches `c_min/c_max` of the optimum.",
    uses=dominance,
)
