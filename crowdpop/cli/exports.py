"""Writing proofs beside the page: as SMT-LIB, as a Coq project, or as a pytest module."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import click

from crowdpop.documents import files
from crowdpop.errors import CrowdpopError

if TYPE_CHECKING:
    from crowdpop.prover.bounds import Bound
    from crowdpop.prover.decisions import Decision


@dataclass(frozen=True)
class Exports:
    smtlib: Path | None
    coq: Path | None
    test: Path | None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        """Remove these places from a command's options, and refuse any that cannot be written."""
        exports = cls(options.pop("smtlib"), options.pop("coq"), options.pop("emit_test", None))
        if exports.smtlib:
            files.require_writable(exports.smtlib, folder=True)
        if exports.coq:
            files.require_writable(exports.coq, folder=True)
            files.require_ours(exports.coq, ["_CoqProject"])
        if exports.test:
            files.require_writable(exports.test)
            _require_new(exports.test)
        return exports

    def write(self, decisions: Mapping[str, "Decision"], bound: "Bound | None" = None) -> None:
        """The decisions are named as their files will be."""
        if self.smtlib:
            _write_smtlib(self.smtlib, decisions)
        if self.coq:
            _write_coq(self.coq, decisions)
        if self.test:  # last, so that a run that fails can be repeated
            from crowdpop.testing.emit import claims_module

            _require_new(self.test)  # it may have been written since, as by --out
            files.write_named(self.test, claims_module(decisions, bound))


def _write_smtlib(folder: Path, decisions: Mapping[str, "Decision"]) -> None:
    from crowdpop.prover.exports import smtlib_files

    scripts: dict[str, str] = {}
    for name, decision in decisions.items():
        scripts |= smtlib_files(name, decision.theorem)
    files.write_folder(folder, scripts)
    for path in folder.glob("*.smt2"):  # an earlier run's scripts would pass for this one's
        if path.name not in scripts and files.is_ours(path):
            with files.explained(path):
                path.unlink()


def _write_coq(folder: Path, decisions: Mapping[str, "Decision"]) -> None:
    from crowdpop.coq.project import CONTENTS, project_of

    project = project_of(decisions)
    files.write_folder(folder, project.files)
    share = f"{len(project.theorems)} of {len(decisions)}"
    click.echo(f"Goals with a Coq theorem: {share}. See {folder / CONTENTS}.", err=True)
    for name, reason in project.left_out.items():
        if decisions[name].theorem is not None:
            click.echo(f"{name} is proved, but not exported: {reason}.", err=True)


def _require_new(path: Path) -> None:
    if path.exists():
        raise CrowdpopError(f"{path} exists and is left as it is. Name a new file.")
