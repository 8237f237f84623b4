"""Decisions as a module of claims. Users' text enters only through `repr`, so it stays text."""

import re
from collections.abc import Collection, Mapping

from crowdpop.errors import CrowdpopError
from crowdpop.language.grammar import parse
from crowdpop.language.names import SPECIAL_RANKERS
from crowdpop.language.tree import Ranker, parts
from crowdpop.prover.bounds import Bound
from crowdpop.prover.decisions import Decision, Status
from crowdpop.prover.search.clock import TIME_LIMIT

_HEADING = (
    '"""What crowdpop found, as claims. `pytest` checks each verdict and attacks it by counting."""'
)
_UNDECIDED = """
@pytest.mark.skip(reason="neither proved nor refuted when this module was written")
def test_{name}():
    assert prove({arguments}).status == 'proved'
"""


def claims_module(decisions: Mapping[str, Decision], bound: Bound | None = None) -> str:
    """The decisions, by name, share their givens. With a bound, its two ends take their place."""
    assumption = next(iter(decisions.values())).assumption
    rankers = assumption.vocabulary.rankers
    spellings = _spellings(rankers)
    shared = {
        "given": list(assumption.texts),
        "rankers": {spellings[name]: text for name, text in rankers.items()},
        "metrics": dict(assumption.vocabulary.metrics),
    }
    definitions, options = [], {}
    for option, value in shared.items():
        if value or option == "given":
            definitions.append(f"{option.upper()} = {value!r}")
            options[option] = option.upper()
    if assumption.search.clock.limit > TIME_LIMIT:
        options["time_limit"] = repr(min(assumption.search.clock.limit, 1e9))

    claims: dict[str, str] = {}
    if bound is not None:
        for end, number in [(bound.proof, bound.proved), (bound.refutation, bound.refuted)]:
            if end is not None:
                name, fixed = f"{end.status}_end", f"{bound.name} = {number}"
                claims[name] = _claim(name, end, options | {"given": f"[*GIVEN, {fixed!r}]"})
    imports = "from crowdpop import Claim"
    if not claims:
        for label, decision in decisions.items():
            name = _identifier(label, claims)
            claims[name] = _claim(name, decision, options)
            if decision.status == Status.UNKNOWN:
                imports = "import pytest\n\nfrom crowdpop import Claim, prove"
    sections = [_HEADING, imports, "\n".join(definitions), "\n".join(claims.values())]
    return "\n\n".join(sections) + "\n"


def _claim(name: str, decision: Decision, options: Mapping[str, str]) -> str:
    goal, spellings = decision.goal.text, _spellings(decision.assumption.vocabulary.rankers)
    for ranker in parts(decision.goal, Ranker):
        if ranker.score is not None and ranker.name in spellings:
            goal = goal.replace(f"({ranker.name})", f"({spellings[ranker.name]})", 1)
    arguments = repr(goal)
    for option, value in options.items():
        arguments += f", {option}={value}"
    if decision.status == Status.UNKNOWN:
        return _UNDECIDED.format(name=name, arguments=arguments)
    if decision.status == Status.REFUTED:
        arguments += ", expect='refuted'"
    return f"{name} = Claim({arguments})"


def _spellings(rankers: Collection[str]) -> dict[str, str]:
    """`check` allows names, such as `v1.2` and `random`, that a goal needs another name for."""
    spellings = {name: name for name in rankers}
    for name in rankers:
        if not _is_usable(name):
            spellings[name] = _identifier(f"my_{name}", spellings.values())
    return spellings


def _is_usable(ranker: str) -> bool:
    try:
        return bool(parse(ranker, "sum")) and ranker not in SPECIAL_RANKERS
    except CrowdpopError:
        return False


def _identifier(label: str, taken: Collection[str]) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", label.lower())[:36].strip("_")
    if not name[:1].isalpha():
        name = f"my_{name}"
    spelling, number = name, 1
    while spelling in taken:
        number += 1
        spelling = f"{name}{number}"
    return spelling
