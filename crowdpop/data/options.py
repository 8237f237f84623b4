"""The options of reading, which every function and command that takes ratings passes on."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias, TypedDict

from crowdpop.errors import CrowdpopError

Columns: TypeAlias = str | Sequence[str] | Mapping[str, str] | None


class ReadOptions(TypedDict, total=False):
    """An option that is left out, or None, follows from the data."""

    columns: Columns  # in order ("user,item,-,rating") or by name ({"user": "reader", ...})
    threshold: float | None  # the lowest relevant rating
    repeated: str | None  # which rating of a repeated pair stays: "latest" or "max"
    drop_zeros: bool  # a rating of 0 means "not rated"


def require_known(options: ReadOptions) -> None:
    for name in options:
        if name not in ReadOptions.__annotations__:
            raise TypeError(f"got an unexpected keyword argument {name!r}")
    if options.get("repeated") not in (None, "latest", "max"):
        raise CrowdpopError(f"--repeated is latest or max, not {options['repeated']!r}.")
