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

_LONGEST_LINE = 88
_MODULE = '''\
"""What crowdpop found, as claims. `pytest` checks each verdict and attacks it by counting."""

{imports}

{definitions}

{claims}
'''
_UNDECIDED = """
@pytest.mark.skip(reason="neither proved nor refuted when this module was written")
def test_{name}():
    assert prove({arguments}).status == 'proved'
"""


def claims_module(decisions: Mapping[str, Decision], bound: Bound | None = None) -> str:
    """The decisions, by name, share their givens. With a bound, its two ends take their place."""
    assumption = next(iter(decisions.values())).assumption
    vocabulary = assumption.vocabulary
    spellings = _spellings(vocabulary.rankers)
    rankers = {spellings[name]: text for name, text in vocabulary.rankers.items()}
    definitions = {"given": list(assumption.texts), "rankers": rankers}
    definitions["metrics"] = dict(vocabulary.metrics)
    options = {option: option.upper() for option, value in definitions.items() if value}
    if assumption.search.clock.limit > TIME_LIMIT:
        options["time_limit"] = repr(min(assumption.search.clock.limit, 1e9))

    cases = [(name, decision, options) for name, decision in decisions.items()]
    if bound is not None and (bound.proof or bound.refutation):
        cases = []
        for decision, value in [(bound.proof, bound.proved), (bound.refutation, bound.refuted)]:
            if decision is not None:
                given = repr(f"{bound.name} = {value}")
                if assumption.texts:
                    given = f"*GIVEN, {given}"
                cases.append(
                    (f"{decision.status}_end", decision, options | {"given": f"[{given}]"})
                )

    claims: dict[str, str] = {}
    for label, decision, own in cases:
        name = _identifier(label, claims)
        goal = decision.goal.text
        for ranker in parts(decision.goal, Ranker):
            if ranker.score is not None and ranker.name in spellings:
                goal = goal.replace(f"({ranker.name})", f"({spellings[ranker.name]})", 1)
        claims[name] = _claim(name, goal, own, decision.status)

    imports = "from crowdpop import Claim"
    if any(decision.status == Status.UNKNOWN for _, decision, _ in cases):
        imports = "import pytest\n\nfrom crowdpop import Claim, prove"
    lines = [f"{option.upper()} = {value!r}" for option, value in definitions.items() if value]
    text = _MODULE.format(
        imports=imports, definitions="\n".join(lines), claims="\n".join(claims.values())
    )
    return text.replace("\n\n\n\n", "\n\n")


def _claim(name: str, goal: str, options: Mapping[str, str], status: Status) -> str:
    arguments = [repr(goal)]
    for option, value in options.items():
        arguments.append(f"{option}={value}")
    if status == Status.UNKNOWN:
        return _UNDECIDED.format(name=name, arguments=", ".join(arguments))
    if status != Status.PROVED:
        arguments.append(f"expect={status.value!r}")
    line = f"{name} = Claim({', '.join(arguments)})"
    if len(line) <= _LONGEST_LINE:
        return line
    return f"{name} = Claim(\n    {', '.join(arguments)}\n)"


def _spellings(rankers: Mapping[str, str]) -> dict[str, str]:
    """`check` allows names of rankers, such as `v1.2`, that cannot stand in a goal."""
    spellings = {name: name for name in rankers}
    for name in rankers:
        try:
            is_usable = bool(parse(name, "sum")) and name not in SPECIAL_RANKERS
        except CrowdpopError:
            is_usable = False
        if not is_usable:
            spellings[name] = _identifier(f"my_{name}", spellings.values())
    return spellings


def _identifier(label: str, taken: Collection[str]) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", label.lower())[:36].strip("_")
    if not name[:1].isalpha():
        name = f"my_{name}"
    spelling, number = name, 1
    while spelling in taken:
        number += 1
        spelling = f"{name}{number}"
    return spelling
