"""The files of a Coq project that compiles as it is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from crowdpop.coq.definitions import Definitions
from crowdpop.coq.lemmas import Lemmas
from crowdpop.coq.text import comment, indented, stacked
from crowdpop.coq.theorems import theorem_lines
from crowdpop.coq.written import NotExportable
from crowdpop.documents.files import write_folder
from crowdpop.errors import CrowdpopError
from crowdpop.language.tree import Number, Term, parts, walk
from crowdpop.prover.assumptions import Assumption
from crowdpop.prover.decisions import Decision, Status

CONTENTS = "contents.txt"
# Each file comes after those that it requires.
LIBRARY = "Laws Rankers TopItems Precision Deals Exchange Events Certificates Goals"
_THEORY = """\
(* The definitions come first, then the lemmas, and the theorems last. *)
From Crowdpop Require Import Goals.

Section Setting.
{}

End Setting.
"""
_AXIOMS = """\
(* Prints every axiom on which the library's rules and the theorems rest. *)
From Crowdpop Require Import Goals.
{imports}

Lemma everything : True.
Proof.
  pose proof @rules.
{uses}
  exact I.
Qed.

Print Assumptions everything.
"""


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
    """Goals that were asked together, as those of `check` are, share a file."""
    project = Project({}, {}, {})
    for module in LIBRARY.split():
        path = files("crowdpop.coq") / "library" / f"{module}.v"
        project.files[f"library/{module}.v"] = path.read_text(encoding="utf-8")
    together: dict[Assumption, dict[str, Decision]] = {}
    for name, decision in decisions.items():
        if decision.status == Status.PROVED:
            together.setdefault(decision.assumption, {})[name] = decision
        else:
            project.left_out[name] = f"it is {decision.status}"
    for assumption, proved in together.items():
        try:
            _add_file(project, Lemmas(Definitions(assumption.setting)), proved)
        except NotExportable as obstacle:
            project.left_out.update(dict.fromkeys(proved, str(obstacle)))
    project.files["theorems/axioms.v"] = _axioms(project)
    roots = ["-Q library Crowdpop.Library", "-Q theorems Crowdpop.Theorems"]
    project.files["_CoqProject"] = stacked(roots, project.files, "")
    project.files[CONTENTS] = _contents(project, decisions)
    return project


def _add_file(project: Project, lemmas: Lemmas, proved: Mapping[str, Decision]) -> None:
    module = _module_name(list(proved), project)
    lines: list[str] = []
    for name, decision in proved.items():
        try:
            stated = _theorems(name, decision, lemmas)
        except NotExportable as obstacle:
            project.left_out[name] = str(obstacle)
            continue
        project.theorems[name] = [f"{module}.{identifier}" for identifier in stated]
        lines += stated.values()
    if lines:
        body = stacked(lemmas.definitions.source(), lemmas.lines, lines)
        project.files[f"theorems/{module}.v"] = _THEORY.format(body)


def _theorems(name: str, decision: Decision, lemmas: Lemmas) -> dict[str, str]:
    """The goal and, if it carries to them and its rankers are orders, its form for P@k and DCG."""
    assert decision.theorem is not None
    forms = [(f"proved_{name}", _goal(decision), False)]
    has_random = any(term.ranker.is_random for term in parts(decision.goal, Term))
    if decision.carries_to_cut_offs and not has_random and not decision.theorem.setting.is_dealt:
        forms.append((f"proved_{name}_at_k", f"{_goal(decision)}, in P@k and DCG", True))
    stated = {}
    for wish, words, at_k in forms:
        identifier = lemmas.definitions.names.of((name, at_k), wish)
        theorem = theorem_lines(identifier, decision.theorem, lemmas, at_k=at_k)
        stated[identifier] = stacked("", comment(words), theorem)
    return stated


def _goal(decision: Decision) -> str:
    """The goal as typed, with the value that a search for a sharp constant gave to its name."""
    words = {decision.goal.text: None}
    for node in walk((decision.goal, decision.assumption.statements)):
        if isinstance(node, Number) and node.text.isidentifier():
            words[f"with {node.text} = {node.value}"] = None
    return ", ".join(words)


def _module_name(names: list[str], project: Project) -> str:
    """The words that the names begin with, in lower case for file systems that ignore case."""
    shared = re.findall("[a-z0-9]+", names[0].lower())
    for name in names:
        while re.findall("[a-z0-9]+", name.lower())[: len(shared)] != shared:
            shared.pop()
    stem = "about_" + ("_".join(shared)[:60] or "goals")
    name, count = stem, 1
    while f"theorems/{name}.v" in project.files:
        count += 1
        name = f"{stem}_{count}"
    return name


def _axioms(project: Project) -> str:
    imports, uses = {}, []
    for theorems in project.theorems.values():
        module = theorems[0].partition(".")[0]
        imports[module] = f"From Crowdpop Require {module}."
        uses += [f"pose proof @{theorem}." for theorem in theorems]
    return _AXIOMS.format(imports=stacked(imports.values()), uses=indented(uses))


def _contents(project: Project, decisions: Mapping[str, Decision]) -> str:
    lines = ["To check the theorems: coq_makefile -f _CoqProject -o Makefile && make"]
    for name, decision in decisions.items():
        lines += ["", f"{name}: {_goal(decision)}"]
        lines += [f"  given {given}" for given in decision.assumption.texts]
        if name in project.theorems:
            lines += [f"  theorem {theorem}" for theorem in project.theorems[name]]
        else:
            lines.append(f"  not exported: {project.left_out[name]}")
    return stacked(lines, "")
