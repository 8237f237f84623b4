"""One claim: its status, the authors' words, its goals, and the evidence for each."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from crowdpop.claims.declaration import Claim, Goal
from crowdpop.claims.facts import Facts
from crowdpop.claims.findings import EmpiricalFinding, Finding, GoalOutcome
from crowdpop.claims.modules import is_papers
from crowdpop.documents import tree
from crowdpop.documents.joining import join
from crowdpop.documents.tree import Block, Code, Document, Heading, Link, Paragraph, Strong, Text
from crowdpop.language.names import SCORES
from crowdpop.language.tree import Comparison, Expression, Probability, Term, parts
from crowdpop.pages.evidence import evidence_blocks, world_blocks
from crowdpop.pages.givens import diagram_blocks, given_lines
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


def link_to(claim: Claim, folder: str = "claims/") -> Link:
    """`folder` leads from the page that holds the link to the claims' pages."""
    return Link(claim.id, f"{folder}{claim.id}.md")


def source_of(claim: Claim) -> str:
    """In the paper's ledger, a claim with no source is new."""
    return claim.source or ("new" if is_papers(claim) else "")


def prose(words: str) -> list[Text]:
    """A claim's own words. What stands between backticks is code, and the rest is plain text."""
    pieces: list[Text] = []
    for place, part in enumerate(words.split("`")):
        pieces.append(Code(part) if place % 2 and part else part)
    return pieces


def mention(finding: Finding, folder: str = "") -> Text:
    """A link to its page in that folder, its status, and what it says."""
    return [link_to(finding.claim, folder), f", {finding.status}: ", prose(finding.says)]


def formal(goal: Goal) -> Text:
    """The goal as it was typed, with its own rankers and metrics."""
    pieces: list[Text] = [Code(goal.text)]
    if goal.at_every_cut_off:
        pieces.append(" at every cut-off")
    for name, text in {**goal.rankers, **goal.metrics}.items():
        pieces += [", with ", Code(f"{name} = {text}")]
    return pieces


def document(finding: Finding) -> Document:
    """On its own, with no other page to link to."""
    linked = page(finding)
    return join({page_of(finding.claim): linked}, printed=linked.blocks)


def page(finding: Finding) -> Document:
    """As one of several claims' pages, which link to each other."""
    claim, status = finding.claim, finding.status
    title = f"{claim.id}: {status}"
    verdict = Strong(f"{status.replace('-', ' ').capitalize()}.")
    blocks: list[Block] = [
        tree.TerminalOnly(title),
        tree.PageOnly(Paragraph([verdict, " ", _OPENINGS[status]])),
        _origin(claim),
        _statements(finding.outcomes),
    ]
    if claim.says:
        label = "The claim, in a paraphrase that is not itself checked: "
        if not finding.outcomes:
            label = "The claim: "
        blocks.append(Paragraph([label, prose(claim.says)]))
    if claim.reading:
        blocks.append(Paragraph(prose(claim.reading)))
    if claim.argument:
        blocks.append(Paragraph([Strong("The step in words."), " ", prose(claim.argument)]))
    if finding.instead:
        blocks.append(Paragraph(["Instead, see ", mention(finding.instead)]))
    blocks += [_evidence(finding.outcomes), _numbers(finding)]
    if finding.premises:
        role = "Each goal is decided afresh, so these are background and not premises."
        if claim.argument:
            role = "The step in words may rest on these."
        used = tree.Bullets(list(map(mention, finding.premises)))
        blocks.append(tree.PageOnly([Heading("What it builds on"), role, used]))
    return Document(title, blocks)


def _origin(claim: Claim) -> Block:
    credit = claim.source
    if credit and is_papers(claim):
        credit = f"Cañamares and Castells, {credit}"
    if claim.quote:
        return [credit and f"{credit}:", tree.Quotation(claim.quote)]
    if credit:
        return f"From {credit}."
    if is_papers(claim):
        return "This is in neither the paper nor the poster."
    return []


def _statements(outcomes: Sequence[GoalOutcome]) -> Block:
    """The goals, with their givens stated once before each run of goals that share them."""

    def givens_of(outcome: GoalOutcome) -> object:
        return outcome.goal.given, outcome.answer.assumption.network

    blocks: list[Block] = []
    count = 0
    last_diagram: Block = []
    for _, run in groupby(outcomes, givens_of):
        sharing = list(run)
        goals = tuple(outcome.answer.goal for outcome in sharing)
        assumption = replace(sharing[0].answer.assumption, others=goals)
        if 1 < len(sharing) < len(outcomes):
            blocks.append(f"For goals {count + 1} to {count + len(sharing)} only:")
        elif len(sharing) < len(outcomes):
            blocks.append(f"For goal {count + 1} only:")
        diagram = diagram_blocks(assumption)
        if diagram and diagram == last_diagram:
            blocks.append("The diagram is the same.")
        else:
            blocks.append(diagram)
        last_diagram = diagram
        blocks.append(tree.Bullets(given_lines(assumption)))
        for outcome in sharing:
            count += 1
            blocks.append(Paragraph(_statement(count, outcome)))
    return blocks


def _statement(count: int, outcome: GoalOutcome) -> Text:
    """What was decided, in words that are generated from the goal."""
    verdict = str(outcome.status)
    if outcome.is_said_to_fail and outcome.supports:
        verdict = "false, as claimed"
    elif outcome.is_said_to_fail:
        verdict += ", but claimed to be false"
    reading = f". {_LEADS[outcome.status]}, {outcome.reading}. "
    label = Strong(f"Goal {count}, {verdict}:")
    return [label, " ", formal(outcome.goal), reading, prose(outcome.goal.note)]


def _evidence(outcomes: Sequence[GoalOutcome]) -> Block:
    blocks: list[Block] = []
    for count, outcome in enumerate(outcomes, 1):
        answer = outcome.answer
        blocks.append(Heading(f"Goal {count}: {outcome.status}"))
        if len(outcomes) > 1:
            blocks.append(Paragraph(Code(outcome.goal.text)))
        for block in _scores(answer):
            if block not in blocks:  # an earlier goal may have shown this derivation
                blocks.append(block)
        blocks += [evidence_blocks(answer.decision), answer.notes]
        if outcome.status != answer.status:
            blocks.append("That proof is for P@1, and does not carry to other cut-offs.")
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


def _numbers(finding: Finding) -> Block:
    blocks: list[Block] = []
    if finding.examples:
        blocks.append(Heading("Counted exactly"))
    for example in finding.examples:
        blocks.append(Paragraph(prose(example.text)))
        for world in example.worlds:
            blocks += world_blocks("A catalogue", world, {})
        blocks.append(_facts(example))
    if isinstance(finding, EmpiricalFinding) and finding.measurements:
        blocks.append(Heading("The measurements"))
        for each in finding.measurements:
            blocks += [Paragraph(prose(each.text)), _facts(each), f"Source: {each.source}."]
    return blocks


def _facts(evidence: Facts) -> Block:
    rows = []
    for fact in evidence.facts:
        relation = _SIGNS.get(fact.relation, fact.relation)
        holds = "yes" if fact.holds else "NO"
        rows.append([fact.about, _shown(fact.left), relation, _shown(fact.right), holds])
    return tree.Table(["compared", "first", "", "second", "holds"], rows)


def _shown(value: object) -> str:
    if isinstance(value, Fraction):
        return number(value, 4)
    if isinstance(value, float):
        return f"{value:.4g}"
    return str(value)
