"""What is timed: each job as a command and as a Python call."""

from typing import NamedTuple


class Job(NamedTuple):
    name: str
    command: str  # after `crowdpop`
    call: str | None  # after `crowdpop.`


def on_file(name: str, command: str, file: str, **options: object) -> Job:
    spelling = {"scenarios": "scenario"}
    flags = "".join(f" --{spelling.get(key, key)} {value}" for key, value in options.items())
    keywords = "".join(f", {key}={value!r}" for key, value in options.items())
    return Job(name, f"{command} {file}{flags}", f"{command}({file!r}{keywords})")


_KNN, _SIMPLE = "knn,knn-normalized", "random,pop,avg,votes"
_SMOOTHED = "(pop + mu*m)/(votes + mu)"
_HARDER = ("seen ⊥ rel | i", "rated ⊥ rel | seen, i", "p(rated|i) increases with p(rel|i)")
_SHARED = "rated ⊥ i | seen, rel"

_GOAL, _BOUND = "observed(pop) >= observed(avg)", "true(pop) >= c*true(best)"
_FLAT = "relevance-independent; m <= votes <= 1.2*m"
_FUNNEL = "i -> rel -> clicked -> bought -> rated; i -> shown -> clicked; clicked requires shown"
_FIVE_METRICS = "P@10,Recall@10,nDCG@10,MAP@10,MRR@10"
_SHAPES = {
    "light-users.csv": "light users",
    "rare-items.csv": "rare items",
    "huge-user.csv": "one huge user",
}

USUAL = [
    Job("`--help`", "--help", None),
    Job("`prove`", f"prove {_GOAL!r}", f"prove({_GOAL!r})"),
    Job(
        "`prove --maximize`",
        f"prove {_BOUND!r} --given {_FLAT!r} --maximize c",
        f"prove({_BOUND!r}, {_FLAT!r}, maximize='c')",
    ),
    Job(
        "`check` with bounds",
        "check relevance-independent",
        "check('relevance-independent').to_dict()",
    ),
    Job(
        "`check`, a diagram of five variables",
        f"check {_FUNNEL!r}",
        f"check({_FUNNEL!r}).to_dict()",
    ),
    Job(
        "`check`, three and a ranker",
        f"check {' '.join(map(repr, _HARDER))} --ranker 's={_SMOOTHED}'",
        f"check(*{_HARDER}, rankers={{'s': {_SMOOTHED!r}}}).to_dict()",
    ),
    Job("`atlas`", "atlas", "atlas()"),
    Job("`verify --no-empirical`", "verify --no-empirical", "verify(empirical=False)"),
    Job("`report`", "report --data CROWD", "report(data='CROWD')"),
    Job("Figure 3", "montecarlo", "montecarlo()"),
    Job("`montecarlo` with a statement", f"montecarlo {_SHARED!r}", f"montecarlo({_SHARED!r})"),
    Job("`montecarlo`, 37,000 items", "montecarlo --items 37000", "montecarlo(items=37000)"),
    on_file("Figure 5", "scenarios", "CROWD"),
    on_file("Figure 6", "scenarios", "CROWD", scenarios="b", systems=_KNN),
    on_file("`scenarios`, 1M", "scenarios", "crowd-1m.csv"),
    on_file("`evaluate`, 100k", "evaluate", "log-100k.csv"),
    on_file("`evaluate`, 1M", "evaluate", "log-1m.csv"),
    on_file("`pop`, 1M", "evaluate", "log-1m.csv", systems="pop"),
    on_file("Both kNNs, 1M", "evaluate", "log-1m.csv", systems=_KNN),
    on_file("`fairness`, 100k", "fairness", "log-100k.csv"),
    on_file("`fairness`, 1M", "fairness", "log-1m.csv"),
    on_file("`audit`, 100k", "audit", "log-100k.csv"),
    on_file("`audit`, 1M", "audit", "log-1m.csv"),
    Job(
        "Saved lists",
        f"evaluate --test test.csv --run mine=lists.csv --metrics {_FIVE_METRICS}",
        f"evaluate(test='test.csv', runs={{'mine': 'lists.csv'}}, metrics={_FIVE_METRICS!r})",
    ),
    Job(
        "`audit` of saved lists",
        "audit train.csv --test test.csv --run mine=lists.csv",
        "audit('train.csv', test='test.csv', runs={'mine': 'lists.csv'})",
    ),
]
USUAL += [
    on_file(f"`{command}`, {shape}", command, file)
    for file, shape in _SHAPES.items()
    for command in ("evaluate", "fairness", "audit")
]
AT_SCALE = [
    *(
        on_file(
            f"Scenario {name}, {size.upper()}", "scenarios", f"crowd-{size}.csv", scenarios=name
        )
        for name in "abcd"
        for size in ("1m", "10m")
    ),
    on_file("Non-personalised, 10M", "evaluate", "log-10m.parquet", systems=_SIMPLE),
    on_file("Non-personalised, 100M", "evaluate", "log-100m.parquet", systems=_SIMPLE),
    on_file("Both kNNs, 10M", "evaluate", "log-10m.parquet", systems=_KNN),
]
# A script for a Python that has RecTools, and its inputs.
PEERS = {
    "RecTools, `pop`, 1M": ("rectools_pop.py", "log-1m.csv"),
    "RecTools, saved lists": ("rectools_lists.py", "test.csv", "lists.csv"),
}
