from dataclasses import asdict, dataclass
from typing import Annotated

import typer

from crowdpop.cli.shared import Json
from crowdpop.errors import CrowdpopError

EXAMPLES = ["crowdpop fetch cm100k"]


@dataclass(frozen=True)
class Download:
    data: str
    path: str

    def to_dict(self) -> dict[str, str]:
        return asdict(self)


def fetch(
    name: Annotated[str, typer.Argument(metavar="cm100k", help="The data set.")],
    as_json: Json = False,
) -> None:
    """Download the paper's data set to your cache. No other command uses the internet."""
    if name.lower() != "cm100k":
        raise CrowdpopError(f"There is no data set {name!r} to fetch. Try: crowdpop fetch cm100k")
    from crowdpop.cli.output import Output
    from crowdpop.data.sources import fetch_cm100k
    from crowdpop.documents.tree import Document, Paragraph

    path = fetch_cm100k()
    message = f"CM100k (Cañamares and Castells, SIGIR 2018) is in {path}. Commands now use it."
    document = Document("CM100k", [Paragraph(message)])
    Output(None, as_json).deliver(Download("CM100k", str(path)), document=document)
