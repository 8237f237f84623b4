from crowdpop.cli.goals import Coq, Exports
from crowdpop.cli.shared import Json, Out, Smtlib

EXAMPLES = ["crowdpop atlas --out atlas.md"]


def atlas(out: Out = None, smtlib: Smtlib = None, coq: Coq = None, as_json: Json = False) -> None:
    """Table 1, for all 72 combinations of independence assumptions."""
    from crowdpop.cli.output import Output, progress_bar
    from crowdpop.prover.atlas import atlas as decide

    output, exports = Output(out, as_json), Exports(smtlib=smtlib, coq=coq)
    with progress_bar("Models") as progress:
        result = decide(progress=progress)
    output.deliver(result, also=exports.writes(result.decisions))
