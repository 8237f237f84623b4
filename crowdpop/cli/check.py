from crowdpop.cli.goals import Coq, EmitTest, Exports, Rankers, TimeLimit, definitions
from crowdpop.cli.shared import Json, Out, Smtlib, Statements

EXAMPLES = [
    "crowdpop check 'rated _||_ rel | i' 'p(rated|i) increases with p(rel|i)'",
    "crowdpop check 'i -> rel -> rated' --ranker 'smoothed=(pop + mu*m)/(votes + mu)'",
]


def check(
    statements: Statements = None,
    ranker: Rankers = None,
    out: Out = None,
    smtlib: Smtlib = None,
    coq: Coq = None,
    emit_test: EmitTest = None,
    time_limit: TimeLimit = None,
    as_json: Json = False,
) -> None:
    """Decide which rankers are optimal under an assumption of your own."""
    from crowdpop.cli.output import Output, progress_bar
    from crowdpop.pages.check import document
    from crowdpop.prover.check import check as decide
    from crowdpop.prover.search.clock import TIME_LIMIT

    output, exports = Output(out, as_json), Exports(smtlib=smtlib, coq=coq, emit_test=emit_test)
    rankers = definitions(ranker, "ranker")
    limit = TIME_LIMIT if time_limit is None else time_limit
    with progress_bar("Verdicts") as progress:
        result = decide(*statements or [], rankers=rankers, time_limit=limit, progress=progress)
        page = document(result)
    output.deliver(result, document=page, also=exports.writes(result.decisions))
