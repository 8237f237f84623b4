"""One claim: its status, the authors' words, its goals, and the evidence for each."""

from collections.abc import Sequence
from fractions import Fraction

from crowdpop.claims.declaration import Claim, Goal
from crowdpop.claims.facts import Facts
from crowdpop.claims.findings import EmpiricalFinding, Finding, Outcome
from crowdpop.claims.modules import is_papers
from crowdpop.documents.joining import join
from crowdpop.documents.tree import (
    Block,
    Bullets,
    Code,
    Document,
    Heading,
    Link,
    Numbered,
    PageOnly,
    Paragraph,
    Quotation,
    Strong,
    Table,
    TerminalOnly,
    Text,
    joined,
)
from crowdpop.language.names import SCORES
from crowdpop.language.tree import Comparison, Expression, Probability, Term, parts
from crowdpop.pages.evidence import evidence_blocks, shared_values, world_table
from crowdpop.pages.givens import givens_blocks
from crowdpop.pages.symbols import number
from crowdpop.prover.decisions import Status
from crowdpop.prover.prove import Answer

_OPENINGS = {
    Status.PROVED: "The claim holds in the reading that its goals give, for any number of items.",
    Status.ARGUED: "The goals below are proved, but a step from them to the claim is in words.",
    Status.REFUTED: "The claim is false in the reading below.",
    Status.UNKNOWN: "The evidence below neither proves nor refutes the claim.",
    Status.REPRODUCED: "The measurements bear this out.",
    Status.NOT_REPRODUCED: "The measurements do not bear this out.",
    Status.SKIPPED: "The data is absent, so this was not tested.",
}
_LEADS = {
    Status.PROVED: "That is",
    Status.REFUTED: "It is not so that",
    Status.UNKNOWN: "It is open whether",
}
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠"}


def page_of(claim: Claim) -> str:
    """Its path within a report."""
    return f"claims/{claim.id}.md"


def link_to(claim: Claim) -> Link:
    """From a page at the top of a report."""
    return Link(claim.id, page_of(claim))


def prose(words: str) -> list[Text]:
    """A claim's own words. What stands between backticks is code, and the rest is plain text."""
    pieces: list[Text] = []
    for place, part in enumerate(words.split("`")):
        pieces.append(Code(part) if place % 2 and part else part)
    return pieces


def mention(finding: Finding, folder: str = "") -> Text:
    """A link to its page in that folder, its status, and what it says."""
    link = Link(finding.claim.id, f"{folder}{finding.claim.id}.md")
    return [link, f", {finding.status}: ", prose(finding.says)]


def formal(goal: Goal) -> Text:
    """The goal with all that it needs: its givens, rankers and metrics."""
    pieces: list[Text] = [Code(" ".join(goal.text.split()))]
    if goal.at_every_cut_off:
        pieces.append(" at every cut-off")
    if goal.given:
        pieces += [", given ", joined("; ", [Code(text) for text in goal.given])]
    definitions = {**goal.rankers, **goal.metrics}
    if definitions:
        defined = [Code(f"{name} = {text}") for name, text in definitions.items()]
        pieces += [", with ", joined("; ", defined)]
    return pieces


def document(finding: Finding) -> Document:
    """On its own, with no other page to link to."""
    linked = page(finding)
    alone = join({page_of(finding.claim): linked})
    return Document(linked.title, [TerminalOnly(linked.blocks), PageOnly(alone.blocks)])


def report_page(finding: Finding) -> Document:
    """With the way back to a report's other pages."""
    own = page(finding)
    front = Link("all claims", "../README.md")
    trusted = Link("the model and what is trusted", "../foundations.md")
    return Document(own.title, [*own.blocks, Paragraph(["See ", front, ", and ", trusted, "."])])


def page(finding: Finding) -> Document:
    claim, status = finding.claim, finding.status
    title = f"{claim.id}: {status}"
    verdict = Strong(f"{status.replace('-', ' ').capitalize()}.")
    blocks: list[Block] = [
        TerminalOnly([Paragraph(title)]),
        PageOnly([Paragraph([verdict, " ", _OPENINGS[status]])]),
        *_origin(claim),
        Numbered([_statement(outcome) for outcome in finding.outcomes]),
    ]
    if claim.says:
        label = "The claim, in a paraphrase that is not itself checked: "
        blocks.append(Paragraph([label if finding.outcomes else "The claim: ", prose(claim.says)]))
    if claim.reading:
        blocks.append(Paragraph(prose(claim.reading)))
    if claim.argument:
        blocks.append(Paragraph([Strong("The step in words."), " ", prose(claim.argument)]))
    if finding.instead:
        blocks.append(Paragraph(["Instead, see ", mention(finding.instead)]))
    blocks += _evidence(finding.outcomes)
    blocks += _numbers(finding)
    blocks.append(PageOnly(_premises(finding)))
    return Document(title, blocks)


def source_of(claim: Claim) -> str:
    """In the paper's ledger, a claim with no source is new."""
    return claim.source or ("new" if is_papers(claim) else "")


def _origin(claim: Claim) -> list[Block]:
    blocks: list[Block] = []
    if claim.source:
        credit = f"Cañamares and Castells, {claim.source}" if is_papers(claim) else claim.source
        blocks.append(Paragraph(f"{credit}:" if claim.quote else f"From {credit}."))
    elif is_papers(claim):
        blocks.append(Paragraph("This is in neither the paper nor the poster."))
    if claim.quote:
        blocks.append(Quotation(claim.quote))
    return blocks


def _premises(finding: Finding) -> list[Block]:
    if not finding.premises:
        return []
    role = "Each goal is decided afresh, so these are background and not premises."
    if finding.claim.argument:
        role = "The step in words may rest on these."
    used = [mention(premise) for premise in finding.premises]
    return [Heading("What it builds on"), Paragraph(role), Bullets(used)]


def _statement(outcome: Outcome) -> Text:
    """What was decided, in words that are generated from the goal."""
    verdict = outcome.status.capitalize()
    if outcome.is_said_to_fail and outcome.supports:
        verdict = "False, as claimed"
    elif outcome.is_said_to_fail:
        verdict += ", but claimed to be false"
    reading = f"{_LEADS[outcome.status]}, {outcome.reading}."
    pieces: list[Text] = [Strong(f"{verdict}:"), " ", formal(outcome.goal), ". ", reading]
    if outcome.goal.note:
        pieces += [" ", prose(outcome.goal.note)]
    return pieces


def _evidence(outcomes: Sequence[Outcome]) -> list[Block]:
    blocks: list[Block] = []
    for place, outcome in enumerate(outcomes, 1):
        answer = outcome.answer
        blocks.append(Heading(f"Goal {place}: {outcome.status}"))
        if len(outcomes) > 1:
            blocks.append(PageOnly([Paragraph(formal(outcome.goal))]))
        preamble = [*givens_blocks(answer.assumption), *_scores(answer)]
        blocks += [block for block in preamble if block not in blocks]  # goals often share them
        blocks += evidence_blocks(answer.decision)
        blocks += [Paragraph(note) for note in answer.notes]
        if outcome.status != answer.status:
            blocks.append(Paragraph("That proof is for P@1, and does not carry to other cut-offs."))
    return blocks


def _scores(answer: Answer) -> list[Block]:
    """The derivation of the scores that the goal uses, and of the two sides of an identity.

    With traits there is none, since each group of users would have its own.
    """
    goal, used = answer.goal, parts(answer.goal, Probability)
    scores: dict[str, Expression] = {name: SCORES[name] for name in SCORES if SCORES[name] in used}
    if isinstance(goal, Comparison) and goal.relations == ("=",) and not parts(goal, Term):
        scores |= {"left": goal.sides[0], "right": goal.sides[1]}
    if not scores or answer.assumption.network.traits or answer.status == Status.UNKNOWN:
        return []
    from crowdpop.pages.scores import score_blocks  # SymPy is slow to import

    return score_blocks(answer.assumption, scores)


def _numbers(finding: Finding) -> list[Block]:
    blocks: list[Block] = [Heading("Counted exactly")] if finding.examples else []
    for example in finding.examples:
        blocks.append(Paragraph(prose(example.text)))
        for world in example.worlds:
            blocks += [Paragraph(["With ", joined(", ", shared_values(world)), ":"])]
            blocks += [world_table(world)]
        blocks.append(_facts(example))
    if isinstance(finding, EmpiricalFinding) and finding.measurements:
        blocks.append(Heading("The measurements"))
        for measured in finding.measurements:
            blocks += [Paragraph(prose(measured.text)), _facts(measured)]
            blocks += [Paragraph(f"Source: {measured.source}.")]
    return blocks


def _facts(evidence: Facts) -> Table:
    rows = []
    for fact in evidence.facts:
        relation = _SIGNS.get(fact.relation, fact.relation)
        holds = "yes" if fact.holds else "NO"
        rows.append([fact.about, _shown(fact.left), relation, _shown(fact.right), holds])
    return Table(["compared", "first", "", "second", "holds"], rows)


def _shown(value: object) -> str:
    if isinstance(value, Fraction):
        return number(value, 4)
    return f"{value:.4g}" if isinstance(value, float) else str(value)
