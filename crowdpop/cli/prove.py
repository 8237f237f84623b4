from typing import Annotated

import typer

from crowdpop.cli.goals import Coq, EmitTest, Exports, Rankers, TimeLimit, definitions
from crowdpop.cli.shared import Json, Out, Smtlib

EXAMPLES = [
    "crowdpop prove 'true(pop) >= true(votes)' --given 'rated _||_ rel | i'",
    "crowdpop prove 'observed(pop) >= c*observed(best)' --given 'rho = 0.8' --maximize c",
]


def prove(
    goal: Annotated[str, typer.Argument(help="Such as 'true(pop) >= true(avg)', or a statement.")],
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="STATEMENT", help="An assumption. Repeat it for more."),
    ] = None,
    ranker: Rankers = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=EXPR", help="A metric of your own. Repeat it for more."),
    ] = None,
    maximize: Annotated[
        str | None, typer.Option(metavar="NAME", help="Find this constant's largest value.")
    ] = None,
    minimize: Annotated[
        str | None, typer.Option(metavar="NAME", help="Find this constant's smallest value.")
    ] = None,
    out: Out = None,
    smtlib: Smtlib = None,
    coq: Coq = None,
    emit_test: EmitTest = None,
    time_limit: TimeLimit = None,
    as_json: Json = False,
) -> None:
    """Prove a goal for any number of items, or find a counterexample."""
    from crowdpop.cli.output import Output, progress_bar
    from crowdpop.prover.prove import prove as decide
    from crowdpop.prover.search.clock import TIME_LIMIT

    output, exports = Output(out, as_json), Exports(smtlib=smtlib, coq=coq, emit_test=emit_test)
    with progress_bar("Proving"):
        answer = decide(
            goal,
            given or [],
            rankers=definitions(ranker, "ranker"),
            metrics=definitions(metric, "metric"),
            maximize=maximize,
            minimize=minimize,
            time_limit=TIME_LIMIT if time_limit is None else time_limit,
        )
    output.deliver(answer, also=exports.writes(answer.decisions, answer.bound))
