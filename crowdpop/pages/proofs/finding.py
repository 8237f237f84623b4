"""One claim with its argument, for the terminal and as a page."""

from collections.abc import Iterable, Iterator

from sympy import Symbol

from crowdpop.claims.claim import Claim
from crowdpop.claims.ledger import Finding
from crowdpop.claims.steps import (
    Assuming,
    Decision,
    Example,
    Fact,
    Identity,
    Implication,
    Measurement,
    NotOptimal,
    Simplified,
    Step,
)
from crowdpop.pages.markdown import Page, blocks, bullets, text
from crowdpop.pages.proofs.evidence import (
    assumed,
    assumption_symbols,
    evidence,
    legend,
    score_name,
    shared_values,
    world_table,
)
from crowdpop.pages.proofs.notation import MARKDOWN, TERMINAL, Medium
from crowdpop.theory.algebra import symbols_of
from crowdpop.theory.conditions import unknowns
from crowdpop.theory.verdicts import Status

OPENINGS = {
    Status.PROVED: "**Proved:**",
    Status.REFUTED: "**Refuted.** This is false:",
    Status.UNKNOWN: "**Unknown.** The argument did not go through for this:",
    Status.REPRODUCED: "**Reproduced:**",
    Status.NOT_REPRODUCED: "**Not reproduced.** The measurements do not bear this out:",
    Status.SKIPPED: "**Skipped.** The data is absent, so this was not tested:",
}
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠"}


def summary(finding: Finding) -> str:
    claim = finding.claim
    lines = [f"{claim.id}: {finding.status}", TERMINAL.prose(claim.says)]
    lines += [legend(_symbols(finding), TERMINAL)]
    lines += [line for step in finding.steps for line in _explained(step, TERMINAL)]
    if finding.status == Status.SKIPPED:
        lines.append(TERMINAL.prose(claim.reading))
    if claim.instead:
        lines.append(f"What holds instead: {claim.instead.id}")
    return "\n".join(filter(None, lines))


def page(finding: Finding) -> Page:
    claim, prose = finding.claim, MARKDOWN.prose
    steps = []
    for number, step in enumerate(finding.steps, 1):
        first, *rest = _explained(step, MARKDOWN)
        steps += [f"**{number}.** {first}", *rest]
    return Page(
        blocks(
            f"# {claim.id}",
            f"{OPENINGS[finding.status]} {prose(claim.says)}",
            _instead(claim.instead) if claim.instead else None,
            "## The claim",
            _origin(claim),
            prose(claim.reading),
            *([f"## The {'measurements' if claim.is_empirical else 'argument'}"] if steps else []),
            legend(_symbols(finding), MARKDOWN),
            *steps,
            None if claim.is_empirical else _foundations(finding),
            "[All claims](../README.md)",
        )
    )


def link(claim: Claim, folder: str = "") -> str:
    return f"[{claim.id}]({folder}{claim.id}.md)"


def _instead(claim: Claim) -> str:
    return f"What holds instead is {link(claim)}: {MARKDOWN.prose(claim.says)}"


def _origin(claim: Claim) -> str:
    if not claim.source:
        return "This is in neither the paper nor the poster."
    work = "*Should I Follow the Crowd?*, " if claim.source.startswith("§") else ""
    credit = f"Cañamares and Castells, {work}{claim.source}"
    return f"{credit}:\n\n> {text(claim.quote)}" if claim.quote else f"{credit}."


def _foundations(finding: Finding) -> str:
    used = [
        f"{link(p.claim)}, {p.status}: {MARKDOWN.prose(p.claim.says)}" for p in finding.premises
    ]
    names = ", ".join(trusted.name.capitalize() for trusted in finding.trusts)
    return blocks(
        "## What it rests on",
        bullets(used),
        "SymPy checks the identities, Z3 the implications, and exact arithmetic the examples. "
        + (f"Trusted beyond those: {names}. " if names else "Nothing else is trusted. ")
        + "See [the model and the trusted steps](../foundations.md).",
    )


def _explained(step: Step, medium: Medium) -> Iterator[str]:
    is_broken = not step.holds and not isinstance(step, Measurement)
    yield medium.prose(step.text + " THIS STEP DOES NOT HOLD." * is_broken)
    match step:
        case Simplified():
            yield medium.chain(score_name(step.score), *step.forms)
        case Assuming():
            yield from assumed(step.assumption, medium)
        case Identity():
            yield medium.chain(step.name, *step.forms)
        case Implication():
            given = " and ".join(medium.formula(*condition) for condition in step.given)
            yield f"Z3 shows that if {given}, then:" if given else "Z3 shows:"
            yield bullets(medium.formula(*condition) for condition in step.then)
        case Decision() | NotOptimal():
            yield from evidence(step.verdict, medium)
        case Example():
            for world in step.worlds:
                yield f"With {shared_values(world, medium)}:"
                yield world_table(world, medium)
            yield _facts(step.facts, medium)
        case Measurement():
            yield _facts(step.facts, medium)
            yield f"Source: {medium.cell(step.source)}."


def _facts(facts: Iterable[Fact], medium: Medium) -> str:
    rows = [
        [
            medium.cell(fact.about),
            medium.number(fact.left),
            medium.cell(_SIGNS.get(fact.relation, fact.relation)),
            medium.number(fact.right),
            "yes" if fact.holds else "NO",
        ]
        for fact in facts
    ]
    return medium.table(["compared", "first", "", "second", "holds"], rows)


def _symbols(finding: Finding) -> Iterator[Symbol]:
    """The symbols of the item model on the page. A claim about another model explains its own."""
    for step in finding.steps:
        match step:
            case Assuming():
                yield from assumption_symbols(step.assumption)
            case Decision():
                yield from assumption_symbols(step.verdict.question.assumption)
            case Identity():
                yield from symbols_of(*step.forms)
            case Implication():
                yield from unknowns((*step.given, *step.then))
