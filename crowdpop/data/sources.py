"""Where the crowd's ratings come from: a named file, CM100k, or the simulated stand-in."""

import os
from pathlib import Path
from typing import Unpack

from crowdpop.data.options import ReadOptions
from crowdpop.data.ratings import Ratings
from crowdpop.data.reading import RatingsSource, read_ratings
from crowdpop.data.simulate import simulate_crowd
from crowdpop.errors import CrowdpopError

CM100K_URL = (
    "https://raw.githubusercontent.com/ir-uam/SIGIR2018/"
    "a45528ec5a4bd2a7c338000e078b282ad6a84424/datasets/cm100k/data.txt"
)
CM100K_SHA256 = "d8d5f446a9ec6df158bf172426088e609a5c3f63eb87df7b805dd19b7dfa4402"
CM100K_FILE = Path("cm100k", "ratings.txt")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("CROWDPOP_CACHE") or user_cache_path("crowdpop"))


def find_crowd(source: "RatingsSource | None" = None, **options: Unpack[ReadOptions]) -> Ratings:
    """The named ratings, else CM100k in CROWDPOP_DATA or the cache, else a simulated crowd."""
    if source is not None:
        return read_ratings(source, **options)
    for folder in (os.environ.get("CROWDPOP_DATA"), cache_folder()):
        if folder and (Path(folder).expanduser() / CM100K_FILE).is_file():
            return read_ratings(Path(folder) / CM100K_FILE, **options)
    return read_ratings(simulate_crowd().ratings, **options)


def fetch_cm100k() -> Path:
    """Download CM100k to the cache, unless it is there. A failed download leaves no file."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    target = cache_folder() / CM100K_FILE
    try:
        pooch.retrieve(CM100K_URL, f"sha256:{CM100K_SHA256}", target.name, target.parent)
    except OSError as error:  # the errors of `requests` among them
        raise CrowdpopError(
            f"The download of CM100k failed or was cut off, and nothing was kept: {error}\n"
            f"Try again, or save {CM100K_URL} as {target}."
        ) from error
    except ValueError as error:
        raise CrowdpopError(
            "The download is cut off or is not CM100k: its SHA-256 differs. Nothing was kept. "
            "Try again; a proxy or a login page may be in the way."
        ) from error
    return target
