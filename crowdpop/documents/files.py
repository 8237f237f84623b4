"""The one rule for writing.

A file is written whole or not at all. One that the user named may be replaced; any other only if
crowdpop wrote it and it is unedited. To tell, each of those carries a checksum of itself, its seal.
"""

import hashlib
import os
import shutil
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from crowdpop.errors import CrowdpopError

_COMMENTS = {
    ".json": '\n "seal": "{}",',  # the first key of an object
    ".md": "\n<!-- {} -->\n",
    ".pdf": "% {}\n",
    ".smt2": "\n; {}\n",
    ".svg": "\n<!-- {} -->\n",
    ".v": "\n(* {} *)\n",
}
_OTHER_COMMENT = "\n# {}\n"
_BINARY = (".png", ".pdf")


def write_named(path: Path, content: str | bytes) -> None:
    """Write a file that the user named, in place of whatever is there."""
    _write_all({path: _encoded(content)})


def write_folder(
    folder: Path, files: Mapping[str, str | bytes], *, adopted: Collection[str] = ()
) -> None:
    """Write files, by their paths within the folder. If any is not ours to replace, write none.

    `adopted` names files that are known to be ours although they have no seal.
    """
    require_ours(folder, [name for name in files if name not in adopted])
    sealed = {}
    for name, content in files.items():
        sealed[folder / name] = _sealed(name, _encoded(content))
    _write_all(sealed)


def is_ours(path: Path) -> bool:
    """Whether the path is free, or holds a file that crowdpop wrote and nobody has edited."""
    if not os.path.lexists(path):
        return True
    with explained(path):
        if path.is_symlink() or not path.is_file():
            return False
        content = path.read_bytes()
    if path.suffix not in _BINARY:
        content = content.replace(b"\r\n", b"\n")  # as Git on Windows checks it out
    size = len(_seal(path.suffix, b""))
    start = _place_of_seal(path.suffix, len(content) - size)
    return content == _sealed(path.name, content[:start] + content[start + size :])


def require_ours(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        if not is_ours(folder / name):
            raise CrowdpopError(
                f"{folder / name} was not written by crowdpop, or was edited since, so it was "
                "kept. Move it, or name another folder."
            )


def require_writable(path: Path, inputs: Iterable[object] = (), *, folder: bool = False) -> None:
    """Refuse a file or folder that cannot be written, or that is one of the input files."""
    with explained(path):
        if path.exists():
            for source in inputs:
                if _is_same_file(source, path):
                    raise CrowdpopError(f"Writing {path} would overwrite an input file.")
            if path.is_dir() != folder:
                found = "a file, not a folder" if folder else "a folder, not a file"
                raise CrowdpopError(f"Cannot write {path}: it is {found}.")
        home = path.absolute() if folder else path.absolute().parent
        while not home.exists():
            home = home.parent
        if not home.is_dir() or not os.access(home, os.W_OK):
            raise CrowdpopError(f"Cannot write {path}: {home} is not a folder open to writing.")


def _is_same_file(source: object, path: Path) -> bool:
    if not isinstance(source, str | Path):
        return False
    file = Path(source).expanduser()
    return file.exists() and file.samefile(path)


def _write_all(files: Mapping[Path, bytes]) -> None:
    """Write every file under a temporary name first, so that a full disk changes nothing."""
    drafts = {}
    try:
        for number, (path, content) in enumerate(files.items()):
            with explained(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                target = path.resolve()  # a link that the user named stays a link
                drafts[target] = target.with_name(f".crowdpop-{os.getpid()}-{number}.partial")
                drafts[target].write_bytes(content)
                if target.exists():
                    shutil.copymode(target, drafts[target])
        for target, draft in drafts.items():
            with explained(target):
                draft.replace(target)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _sealed(name: str, content: bytes) -> bytes:
    suffix = Path(name).suffix
    start = _place_of_seal(suffix, len(content))
    return content[:start] + _seal(suffix, content) + content[start:]


def _place_of_seal(suffix: str, length: int) -> int:
    """It goes last, except before a PNG's closing 12 bytes, and after JSON's opening brace."""
    return {".png": length - 12, ".json": 1}.get(suffix, length)


def _seal(suffix: str, content: bytes) -> bytes:
    words = f"crowdpop {hashlib.sha256(content).hexdigest()[:16]}"
    if suffix == ".png":
        chunk = b"tEXtComment\0" + words.encode()
        return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    return _COMMENTS.get(suffix, _OTHER_COMMENT).format(words).encode()


def _encoded(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a failure of the file system into a message that names the path."""
    try:
        yield
    except OSError as error:
        raise CrowdpopError(f"Cannot write {path}: {error.strerror}.") from error
