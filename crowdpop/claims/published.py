"""The values that Cañamares and Castells published, which the empirical claims are held against.

They come from the output released with the paper. The paper's "true" is the `judged` view here.
"""

# (view, system) -> expected P@1. Their standard errors reach FIGURE_3_ERROR.
FIGURE_3 = {
    ("observed", "random"): 0.0312,
    ("observed", "pop"): 0.5578,
    ("observed", "avg"): 0.1101,
    ("observed", "f_hat"): 0.5627,
    ("true", "random"): 0.5016,
    ("true", "pop"): 0.7107,
    ("true", "avg"): 0.8585,
    ("true", "f"): 0.9997,
}
FIGURE_3_ERROR = 0.003

_COLUMNS = (("P@1", "observed"), ("P@1", "judged"), ("nDCG@10", "observed"), ("nDCG@10", "judged"))
_Rows = dict[tuple[str, str], tuple[float | None, ...]]


def _cells(rows: _Rows) -> dict[tuple[str, str, str, str], float]:
    """(scenario, system, metric, view) -> value on CM100k."""
    cells = {}
    for (scenario, system), values in rows.items():
        for (metric, view), value in zip(_COLUMNS, values, strict=True):
            if value is not None:
                cells[scenario, system, metric, view] = value
    return cells


FIGURE_5 = _cells(
    {
        ("a", "random"): (0.0056, None, 0.0066, None),
        ("a", "pop"): (0.0161, None, 0.0231, None),
        ("a", "avg"): (0.0156, None, 0.0238, None),
        ("a", "f_hat"): (0.0203, None, 0.0280, None),
        ("b", "random"): (0.0013, 0.0213, 0.0030, 0.0147),
        ("b", "pop"): (0.0153, 0.0173, 0.0398, 0.0178),
        ("b", "avg"): (0.0143, 0.0209, 0.0230, 0.0251),
        ("b", "f_hat"): (0.0197, 0.0228, 0.0464, 0.0211),
        ("b", "f"): (0.0034, 0.0552, 0.0057, 0.0410),
        ("c", "random"): (0.0006, 0.0263, 0.0022, 0.0172),
        ("c", "pop"): (0.0153, 0.0413, 0.0333, 0.0278),
        ("c", "avg"): (0.0019, 0.0542, 0.0064, 0.0378),
        ("c", "f_hat"): (0.0220, 0.0407, 0.0441, 0.0256),
        ("c", "f"): (0.0011, 0.0828, 0.0061, 0.0670),
        ("d", "random"): (0.0011, 0.0205, 0.0033, 0.0144),
        ("d", "pop"): (0.0025, 0.0468, 0.0073, 0.0395),
        ("d", "avg"): (0.0025, 0.0452, 0.0066, 0.0318),
        ("d", "f_hat"): (0.0076, 0.0475, 0.0177, 0.0351),
        ("d", "f"): (0.0041, 0.0682, 0.0109, 0.0581),
    }
)
FIGURE_6 = _cells(
    {
        ("b", "knn"): (0.0121, 0.0192, 0.0275, 0.0179),
        ("b", "knn-normalized"): (0.0067, 0.0238, 0.0173, 0.0184),
    }
)

# (relevance, discovery, decision), as the atlas names them -> the (ranker, target) said optimal.
TABLE_1_GUARANTEES: dict[tuple[str, ...], tuple[tuple[str, str], ...]] = {
    ("free", "shared", "shared"): (
        ("pop", "true"),
        ("pop", "observed"),
        ("avg", "true"),
        ("avg", "observed"),
        ("f_hat", "true"),
    ),
    ("free", "independent of relevance", "independent of relevance"): (
        ("avg", "true"),
        ("pop", "observed"),
    ),
}
