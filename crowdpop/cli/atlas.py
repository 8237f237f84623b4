from pathlib import Path
from typing import Annotated

import typer

from crowdpop.cli.shared import Json, Smtlib, show

EXAMPLES = ["crowdpop atlas --out atlas.md"]


def atlas(
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it as Markdown.")] = None,
    smtlib: Smtlib = None,
    as_json: Json = False,
) -> None:
    """Table 1, for all 72 combinations of independence assumptions."""
    from crowdpop.pages import files
    from crowdpop.pages.proofs import atlas as presentation
    from crowdpop.pages.proofs import exports
    from crowdpop.theory.atlas import atlas as decide

    result = decide()
    if out:
        files.write_page(out, presentation.page(result))
    if smtlib:
        for number, model in enumerate(result.models, 1):
            for verdict in model.check.verdicts:
                name = f"model-{number}-{verdict.ranker}-{verdict.target}"
                exports.write_smtlib(smtlib, name, verdict.obligations)
    show(result, presentation.summary, as_json)
