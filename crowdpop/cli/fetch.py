import json
from typing import Annotated

import typer

from crowdpop.cli.shared import Json
from crowdpop.errors import CrowdpopError


def fetch(
    name: Annotated[str, typer.Argument(metavar="cm100k", help="The data set.")],
    as_json: Json = False,
) -> None:
    """Download the paper's data set to your cache. No other command uses the internet."""
    if name.lower() != "cm100k":
        raise CrowdpopError(f"There is no data set {name!r} to fetch. Try: crowdpop fetch cm100k")
    from crowdpop.data.sources import fetch_cm100k

    path = fetch_cm100k()
    message = f"CM100k (Cañamares and Castells, SIGIR 2018) is in {path}. Commands now use it."
    typer.echo(json.dumps({"data": "CM100k", "path": str(path)}) if as_json else message)
