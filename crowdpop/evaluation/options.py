"""Checks on the arguments that the experiments share."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral
from typing import TypeVar

from crowdpop.errors import CrowdpopError

_Entry = TypeVar("_Entry")


def as_list(entries: str | Iterable[_Entry]) -> list[_Entry | str]:
    """A list, from any iterable or from comma-separated text."""
    if isinstance(entries, str):
        return [entry.strip() for entry in entries.split(",") if entry.strip()]
    return list(entries)


def chosen(kind: str, names: str | Iterable[str], choices: Collection[str]) -> list[str]:
    """The names, each once, all of which must be among the choices.

    >>> chosen("scenario", "B, a,b", "abcd")
    ['b', 'a']
    """
    picked = list(dict.fromkeys(str(name).lower() for name in as_list(names)))
    for name in picked or [""]:
        if name not in list(choices):
            close = get_close_matches(name, list(choices), n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise CrowdpopError(f"Unknown {kind} {name!r}.{hint} Choose from {', '.join(choices)}.")
    return picked


def one_of(kind: str, name: str, choices: Collection[str]) -> str:
    return chosen(kind, [name], choices)[0]


def whole_number(name: str, value: object, lowest: int) -> int:
    if not isinstance(value, Integral) or int(value) < lowest:
        raise CrowdpopError(f"{name} must be a whole number from {lowest} up, not {value!r}.")
    return int(value)
