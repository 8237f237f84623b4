"""Options and exports that the commands on goals have in common."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crowdpop.errors import CrowdpopError

if TYPE_CHECKING:
    from crowdpop.prover.bounds import Bound
    from crowdpop.prover.decisions import Decision

Rankers = Annotated[
    list[str] | None,
    typer.Option("--ranker", metavar="NAME=EXPR", help="A score of your own. Repeat it for more."),
]
TimeLimit = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="For all the work. [default: 30]")
]
Coq = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Export the proved goals as a Coq project.")
]
EmitTest = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the verdicts as a new pytest module.")
]


def definitions(options: list[str] | None, kind: str) -> dict[str, str]:
    """The values of a repeated NAME=EXPR option, by name."""
    named = {}
    for option in options or []:
        name, has_name, expression = map(str.strip, option.partition("="))
        if not has_name or "(" in name:
            raise CrowdpopError(f"A {kind} needs a name, as in --{kind} {f'mine={option}'!r}.")
        if name in named:
            raise CrowdpopError(f"Two {kind}s are named {name!r}. Rename one.")
        named[name] = expression
    return named


class Exports:
    """Where proofs go beside the page. Make it before any work, which it may refuse."""

    def __init__(
        self, *, smtlib: Path | None = None, coq: Path | None = None, emit_test: Path | None = None
    ) -> None:
        from crowdpop.documents.files import require_ours, require_writable

        self.smtlib = smtlib and smtlib.expanduser()
        self.coq = coq and coq.expanduser()
        self.emit_test = emit_test and emit_test.expanduser()
        if self.smtlib:
            require_writable(self.smtlib, folder=True)
        if self.coq:
            require_writable(self.coq, folder=True)
            require_ours(self.coq, ["_CoqProject"])
        if self.emit_test:
            require_writable(self.emit_test)
            _require_new(self.emit_test)

    def writes(
        self, decisions: Mapping[str, "Decision"], bound: "Bound | None" = None
    ) -> list[Callable[[], object]]:
        """For `Output.deliver`. The decisions are named as their files will be."""
        writes: list[Callable[[], object]] = []
        if self.smtlib:
            writes.append(partial(_write_smtlib, self.smtlib, decisions))
        if self.coq:
            writes.append(partial(_write_coq, self.coq, decisions))
        if self.emit_test:  # last, so that a run that fails can be repeated
            writes.append(partial(_write_test, self.emit_test, decisions, bound))
        return writes


def _write_smtlib(folder: Path, decisions: Mapping[str, "Decision"]) -> None:
    from crowdpop.documents.files import write_folder
    from crowdpop.prover.exports import smtlib_files

    scripts: dict[str, str] = {}
    for name, decision in decisions.items():
        scripts |= smtlib_files(name, decision.theorem)
    write_folder(folder, scripts)


def _write_coq(folder: Path, decisions: Mapping[str, "Decision"]) -> None:
    from crowdpop.coq.project import CONTENTS, project_of
    from crowdpop.documents.files import write_folder

    project = project_of(decisions)
    write_folder(folder, project.files)
    share = f"{len(project.theorems)} of {len(decisions)}"
    typer.echo(f"Goals with a Coq theorem: {share}. See {folder / CONTENTS}.", err=True)
    for name, reason in project.left_out.items():
        if decisions[name].theorem is not None:
            typer.echo(f"{name} is proved, but not exported: {reason}.", err=True)


def _write_test(path: Path, decisions: Mapping[str, "Decision"], bound: "Bound | None") -> None:
    from crowdpop.documents.files import write_named
    from crowdpop.testing.emit import claims_module

    _require_new(path)  # it may have been written since, as by --out
    write_named(path, claims_module(decisions, bound))


def _require_new(path: Path) -> None:
    if path.exists():
        raise CrowdpopError(f"{path} exists and is left as it is. Name a new file.")
