"""The files of a Coq project that compiles as it is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from crowdpop.coq.definitions import Definitions
from crowdpop.coq.lemmas import Lemmas
from crowdpop.coq.text import comment, indented
from crowdpop.coq.theorems import theorem_lines
from crowdpop.coq.written import NotExportable
from crowdpop.documents.files import write_folder
from crowdpop.errors import CrowdpopError
from crowdpop.language.tree import Node, Number, Term, parts, rewritten
from crowdpop.model.setting import Setting
from crowdpop.prover.decisions import Decision, Status

CONTENTS = "contents.txt"
# Each file comes after those that it requires.
LIBRARY = "Laws Rankers TopItems Precision Deals Exchange Events Certificates Goals"
RULES = (
    "equations_1_and_2",
    "expected_is_precision",
    "counted_is_expected_at",
    "top_item_rule",
    "carries_to_cut_offs",
    "top_item_rule_in_each_deal",
    "exchange_rule_same_relevance",
    "exchange_rule_same_rest",
)


@dataclass(frozen=True)
class Project:
    """Each goal, by its name, has its theorems or the reason why it has none."""

    theorems: dict[str, list[str]]
    left_out: dict[str, str]
    files: dict[str, str] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {"theorems": self.theorems, "left_out": self.left_out, "files": list(self.files)}


def export_coq(result: Any, folder: str | PathLike[str]) -> Project:
    """Write the proved goals of `prove`, `check`, `verify` or `atlas` as a Coq project."""
    if not hasattr(result, "decisions"):
        kind = type(result).__name__
        raise CrowdpopError(f"Export the result of prove, check, verify or atlas, not a {kind}.")
    project = project_of(result.decisions)
    write_folder(Path(folder).expanduser(), project.files)
    return project


def project_of(decisions: Mapping[str, Decision]) -> Project:
    """Goals with one setting share a file, which is named after what their names begin with."""
    theorems, left_out = {}, {}
    by_setting: dict[Setting, dict[str, Decision]] = {}
    for name, decision in decisions.items():
        if decision.status == Status.PROVED:
            by_setting.setdefault(decision.assumption.setting, {})[name] = decision
        else:
            left_out[name] = f"it is {decision.status}"

    sources = {}
    for module in LIBRARY.split():
        path = files("crowdpop.coq") / "library" / f"{module}.v"
        sources[f"library/{module}.v"] = path.read_text(encoding="utf-8")
    for setting, proved in by_setting.items():
        module = _module_name(list(proved), sources)
        theory = _theory(setting, proved)
        left_out |= theory.left_out
        for name, identifiers in theory.theorems.items():
            theorems[name] = [f"{module}.{identifier}" for identifier in identifiers]
        if theory.theorems:
            sources[f"theorems/{module}.v"] = theory.source
    sources["theorems/axioms.v"] = _axioms(list(chain.from_iterable(theorems.values())))
    roots = ["-Q library Crowdpop.Library", "-Q theorems Crowdpop.Theorems"]
    sources["_CoqProject"] = "\n".join([*roots, *sources, ""])
    sources[CONTENTS] = _contents(decisions, theorems, left_out)
    return Project(theorems, left_out, sources)


class _Theory(NamedTuple):
    source: str
    theorems: dict[str, list[str]]
    left_out: dict[str, str]


def _theory(setting: Setting, proved: Mapping[str, Decision]) -> _Theory:
    try:
        lemmas = Lemmas(Definitions(setting))
    except NotExportable as obstacle:
        return _Theory("", {}, dict.fromkeys(proved, str(obstacle)))
    theorems, left_out = {}, {}
    lines: list[str] = []
    for name, decision in proved.items():
        try:
            stated = _theorems(name, decision, lemmas)
        except NotExportable as obstacle:
            left_out[name] = str(obstacle)
            continue
        theorems[name] = list(stated)
        lines += chain.from_iterable(stated.values())
    source = [
        comment("The definitions come first, then the lemmas, and the theorems last."),
        "From Crowdpop Require Import Goals.",
        "",
        "Section Setting.",
        *lemmas.definitions.lines(),
        *lemmas.lines,
        *lines,
        "",
        "End Setting.\n",
    ]
    return _Theory("\n".join(source), theorems, left_out)


def _theorems(name: str, decision: Decision, lemmas: Lemmas) -> dict[str, list[str]]:
    """The goal and, if it carries to them and its rankers are orders, its form for P@k and DCG."""
    assert decision.theorem is not None
    forms = {f"proved_{name}": False}
    has_random = any(term.ranker.is_random for term in parts(decision.goal, Term))
    if decision.carries_to_cut_offs and not has_random and not decision.theorem.setting.is_dealt:
        forms[f"proved_{name}_at_k"] = True
    stated = {}
    for wish, at_k in forms.items():
        identifier = lemmas.definitions.names.of((name, at_k), wish)
        words = _goal(decision)
        if at_k:
            words += ", in P@k and DCG"
        theorem = theorem_lines(identifier, decision.theorem, lemmas, at_k=at_k)
        stated[identifier] = ["", comment(words), *theorem]
    return stated


def _goal(decision: Decision) -> str:
    """The goal as typed, with the value that a search for a sharp constant gave to its name."""
    words = {decision.goal.text: None}

    def note(node: Node) -> Node:
        if isinstance(node, Number) and node.text.isidentifier():
            words[f"with {node.text} = {node.value}"] = None
        return node

    rewritten((decision.goal, decision.assumption.statements), note)
    return ", ".join(words)


def _module_name(names: list[str], taken: Mapping[str, str]) -> str:
    """In lower case, since some file systems do not tell cases apart."""
    shared = []
    split_names = [re.findall("[a-z0-9]+", name.lower()) for name in names]
    for words in zip(*split_names, strict=False):
        if len(set(words)) > 1:
            break
        shared.append(words[0])
    stem = "about_" + ("_".join(shared)[:60] or "goals")
    name, count = stem, 1
    while f"theorems/{name}.v" in taken:
        count += 1
        name = f"{stem}_{count}"
    return name


def _axioms(theorems: list[str]) -> str:
    lines = [
        comment("Prints every axiom on which the library's rules and the theorems rest."),
        "From Crowdpop Require Import Goals.",
    ]
    for module in dict.fromkeys(theorem.partition(".")[0] for theorem in theorems):
        lines.append(f"From Crowdpop Require {module}.")
    lines += ["", "Lemma everything : True.", "Proof."]
    for name in [*RULES, *theorems]:
        lines.append(f"  pose proof @{name}.")
    return "\n".join([*lines, "  exact I.", "Qed.", "", "Print Assumptions everything.\n"])


def _contents(
    decisions: Mapping[str, Decision],
    theorems: Mapping[str, list[str]],
    left_out: Mapping[str, str],
) -> str:
    lines = ["To check the theorems: coq_makefile -f _CoqProject -o Makefile && make"]
    for name, decision in decisions.items():
        lines += ["", f"{name}: {_goal(decision)}"]
        lines += indented(f"given {given}" for given in decision.assumption.texts)
        if name in theorems:
            lines += indented(f"theorem {theorem}" for theorem in theorems[name])
        else:
            lines.append(f"  not exported: {left_out[name]}")
    return "\n".join([*lines, ""])
