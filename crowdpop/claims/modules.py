"""Finding the claims that a Python module declares: a user's, or those in proofs/."""

import ast
import runpy
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from crowdpop.claims.declaration import Claim, named_claims
from crowdpop.errors import CrowdpopError

_PROOFS = "crowdpop.proofs"


def claims_in(namespace: Mapping[str, object]) -> list[Claim]:
    return [claim for _, claim in named_claims(namespace)]


def is_papers(claim: Claim) -> bool:
    return str(claim.home.get("__name__")).startswith((_PROOFS, "crowdpop.claims."))


@cache
def papers_claims() -> tuple[Claim, ...]:
    """A wheel has proofs/ inside the package, and a checkout has it beside the package."""
    package = Path(__file__).parents[1]
    folder = package / "proofs"
    if not folder.is_dir():
        folder = package.parent / "proofs"
    spec = spec_from_file_location(_PROOFS, folder / "__init__.py")
    assert spec is not None
    sys.modules[_PROOFS] = module_from_spec(spec)
    claims = []
    for file in sorted(folder.glob("test_*.py")):
        claims += claims_in(vars(import_module(f"{_PROOFS}.{file.stem}")))
    return tuple(dict.fromkeys(claims))


def require_kept(path: Path) -> None:
    """Refuse a module that makes a claim and drops it, since nothing would ever check that one."""
    for line in _dropped_claims(ast.parse(path.read_bytes())):
        raise CrowdpopError(
            f"{path.name}, line {line}: this claim has no name, so it would never be checked. "
            "Assign it to one at the top level, as in `optimal = Claim(...)`."
        )


def _dropped_claims(node: ast.AST) -> Iterator[int]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        if ast.unparse(node.value.func) in ("Claim", "crowdpop.Claim"):
            yield node.lineno
    elif not isinstance(node, ast.With | ast.Try):  # those may be waiting for its error
        for child in ast.iter_child_nodes(node):
            yield from _dropped_claims(child)


def claims_of_file(file: str | Path) -> list[Claim]:
    """Run the module as pytest would import it, so that it can import its neighbours."""
    path = Path(file).expanduser().resolve()
    if not path.exists():
        raise CrowdpopError(f"There is no file {file}.")
    if not path.is_file() or path.suffix != ".py":
        raise CrowdpopError(f"{file} is not a Python file. Name a module that assigns claims.")
    root, names = path.parent, [path.stem]
    while (root / "__init__.py").is_file():
        root, names = root.parent, [root.name, *names]
    sys.path.insert(0, str(root))
    try:
        with redirect_stdout(sys.stderr):  # its prints would spoil JSON
            namespace = runpy.run_path(str(path), run_name=".".join(names))
    except (Exception, SystemExit) as error:
        place = str(file)
        for frame in traceback.extract_tb(error.__traceback__):
            if frame.filename == str(path):
                place = f"{file}, line {frame.lineno}"
        cause = error if isinstance(error, CrowdpopError) else f"{type(error).__name__}: {error}"
        raise CrowdpopError(f"{place}: {cause}") from error
    finally:
        sys.path.remove(str(root))
    require_kept(path)
    claims = claims_in(namespace)
    if not claims:
        raise CrowdpopError(
            f"{file} has no claims. Assign each to a name at the top level, as in "
            "`optimal = crowdpop.Claim('true(f) >= true(any)')`."
        )
    return claims
