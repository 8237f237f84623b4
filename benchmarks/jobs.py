"""What is timed: each job as a command and as a Python call, and the inputs that they name."""

from typing import NamedTuple

# File -> the code that writes it to `path`.
_LOG = "write_large_log(path, ratings={}, users={}, items={}, seed=1)"
_CROWD = "simulate_crowd(users={}, seed=1).ratings.to_frame().to_csv(path, index=False)"
INPUTS = {
    "log-100k.csv": _LOG.format(10**5, 1000, 1700),
    "log-1m.csv": _LOG.format(10**6, 6040, 3700),
    "log-10m.parquet": _LOG.format(10**7, 70_000, 10_700),
    "log-100m.parquet": _LOG.format(10**8, 480_000, 17_770),
    "crowd-100k.csv": _CROWD.format(1054),
    "crowd-1m.csv": _CROWD.format(10_540),
    "crowd-10m.csv": _CROWD.format(105_400),
}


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

USUAL = [
    Job("`--help`", "--help", None),
    Job("`check`, one statement", "check item-independent", "check('item-independent')"),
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
