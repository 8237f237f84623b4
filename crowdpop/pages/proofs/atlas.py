"""The atlas: the weakest assumptions for each guarantee, then all the models."""

from crowdpop.claims.published import TABLE_1_GUARANTEES
from crowdpop.pages import markdown, terminal
from crowdpop.pages.markdown import Page, blocks
from crowdpop.theory.atlas import STAGES, Atlas
from crowdpop.theory.check import QUESTIONS
from crowdpop.theory.verdicts import Status

GUARANTEES = dict(
    zip(
        QUESTIONS,
        [
            "popularity is truly optimal",
            "popularity is optimal offline",
            "the average is truly optimal",
            "the average is optimal offline",
            "offline and truth agree",
        ],
        strict=True,
    )
)
_WEAKEST_HEADER = ["guarantee", *STAGES, "in the paper?"]
_MODELS_HEADER = [*STAGES, *(f"{ranker}, {target}" for ranker, target in QUESTIONS)]


def summary(result: Atlas) -> str:
    return "\n\n".join(
        [
            terminal.columns(_MODELS_HEADER, _models(result)),
            "The weakest assumptions for each guarantee:",
            terminal.columns(_WEAKEST_HEADER, _weakest(result)),
            _tally(result),
        ]
    )


def page(result: Atlas) -> Page:
    weakest = _weakest(result)
    new = sum(row[-1] == "new" for row in weakest)
    states = [
        [stage, state.name, markdown.text("; ".join(state.statements))]
        for stage, choices in STAGES.items()
        for state in choices
        if state.statements
    ]
    return Page(
        blocks(
            "# Atlas of independence assumptions",
            f"The five guarantees have {len(weakest)} weakest assumptions among the "
            f"{len(result.models)} models, and {new} of those are not in the paper.",
            "## The weakest assumptions",
            "A guarantee holds in each of its rows, and in every model that assumes more. "
            '"Shared" means the same for all items; "offline" is observed precision.',
            markdown.table(_WEAKEST_HEADER, weakest),
            "## What the states mean",
            "Give these statements to `crowdpop check` for any model's certificates and "
            'counterexamples. "Free" assumes nothing.',
            markdown.table(["stage", "state", "statements"], states),
            "## All models",
            f"Is the ranker optimal for the target? {_tally(result)}",
            markdown.table(_MODELS_HEADER, _models(result, emphasis="**")),
        )
    )


def _weakest(result: Atlas) -> list[list[str]]:
    return [
        [
            words,
            *model.names,
            "yes" if question in TABLE_1_GUARANTEES.get(model.names, ()) else "new",
        ]
        for question, words in GUARANTEES.items()
        for model in result.weakest(*question)
    ]


def _models(result: Atlas, emphasis: str = "") -> list[list[str]]:
    def cell(status: Status) -> str:
        return f"{emphasis}{status}{emphasis}" if status == Status.PROVED else status

    return [[*m.names, *(cell(v.status) for v in m.check.verdicts)] for m in result.models]


def _tally(result: Atlas) -> str:
    statuses = [verdict.status for model in result.models for verdict in model.check.verdicts]
    kinds = (Status.PROVED, Status.REFUTED, Status.UNKNOWN)
    return f"Of {len(statuses)} verdicts: {', '.join(f'{statuses.count(k)} {k}' for k in kinds)}."
