"""A theorem's proof, as a derivation: the rule that it applies, then its certificates' steps."""

from collections.abc import Sequence
from fractions import Fraction

from crowdpop.documents.tree import (
    Block,
    Code,
    Math,
    Numbered,
    PageOnly,
    Paragraph,
    TerminalOnly,
    Text,
    joined,
    pieces,
)
from crowdpop.language.english import listed, side_in_words
from crowdpop.language.names import METRICS
from crowdpop.language.tree import (
    Average,
    Expression,
    Number,
    Operation,
    Power,
    Ranker,
    Term,
    parts,
    spelt,
)
from crowdpop.model.network import RHO, Parameter
from crowdpop.pages.proof_steps import Steps
from crowdpop.pages.symbols import parameter_name, probability, symbol
from crowdpop.prover.kernel.functions import Application
from crowdpop.prover.kernel.questions import LABELS, Question
from crowdpop.prover.kernel.rules import Bridge, Exchange, Gap, TopItems
from crowdpop.prover.kernel.theorems import Argument, Closed, Theorem
from crowdpop.prover.naming import names_of, parameter_of

_MOST_STEPS_IN_THE_TERMINAL = 16
_MOST_STEPS = 80
_MOST_BRACES = 300  # GitHub renders about 2,000 on a page, which may hold several proofs
_AT_TOP_ITEMS = "the goal holds at the top items"


def proof_blocks(theorem: Theorem) -> list[Block]:
    writer = _Writer(theorem)
    blocks: list[Block] = []
    for argument in theorem.arguments:
        blocks += writer.argument(argument)
    notation: Text = ""
    if writer.notation:
        notation = ["Here ", joined("; ", list(writer.notation.values())), ". "]
    blocks.append(Paragraph([notation, _trust(theorem)]))
    return blocks


class _Writer:
    def __init__(self, theorem: Theorem) -> None:
        self.setting = theorem.setting
        self.notation: dict[str, Text] = {}
        self._braces = 0
        self._has_said_the_rule = False

    def argument(self, argument: Argument) -> list[Block]:
        gap, rule, closed, halves = argument
        if isinstance(rule, Bridge):
            return self._bridge(halves)
        blocks: list[Block] = []
        groups = iter(self.setting.groups if rule == TopItems() else ())
        for count, each in enumerate(closed):
            if gap is None:
                blocks += self._steps(each, _statement_opening(each.question, count, len(closed)))
            elif each.question.about == _AT_TOP_ITEMS:
                assert rule is not None
                opening = [self._rule(rule), _top_items(gap, rule, each.question)]
                group = next(groups, ())
                if group:
                    opening.append(f" The users are those with {spelt(group)}.")
                blocks += self._steps(each, opening)
            else:
                side = f"The rule also needs a claim with a gap of its own: {each.question.about}."
                blocks.append(PageOnly(self._steps(each, side)))
        return blocks

    def _bridge(self, halves: Sequence[Argument]) -> list[Block]:
        gaps: list[Text] = [Code(_gap_text(half.gap.expression)) for half in halves if half.gap]
        opening: Text = ["The gap is the sum of ", joined(" and ", gaps), ". Neither is negative."]
        blocks: list[Block] = [Paragraph(opening)]
        for half in halves:
            blocks += self.argument(half)
        return blocks

    def _rule(self, rule: TopItems | Exchange) -> str:
        sentence = ""
        if not self._has_said_the_rule:
            sentence = (
                "By the top-item rule, the goal holds for any number of items if it holds at the "
                "items that the rankers show to one user. "
            )
        self._has_said_the_rule = True
        if isinstance(rule, Exchange) and rule.shares_relevance:
            sentence += "No ranker looks at p(rel|i), so by the exchange rule they can share it. "
        elif isinstance(rule, Exchange):
            sentence += "The rankers look only at p(rel|i), so by the exchange rule the items can "
            sentence += "share all else. "
        elif rule.is_pooled:
            sentence += "Training is as likely in every group, so the gap is averaged over them. "
        return sentence

    def _steps(self, closed: Closed, opening: Text) -> list[Block]:
        steps = Steps(closed.question, closed.proof, self.setting.network)
        if len(steps.lines) > _MOST_STEPS:
            return [Paragraph([opening, f" The {len(steps.lines)} steps are too many to show."])]
        self._note_symbols(closed.question, steps.printer.shown)
        numbered = Numbered([self._within_limits(line.text) for line in steps.lines])
        if len(steps.lines) <= _MOST_STEPS_IN_THE_TERMINAL:
            return [Paragraph(opening), numbered]
        elsewhere = Paragraph(f"That takes {len(steps.lines)} steps, which --out writes to a page.")
        return [Paragraph(opening), PageOnly([numbered]), TerminalOnly([elsewhere])]

    def _within_limits(self, text: Text) -> Text:
        line: list[Text] = []
        for piece in pieces(text):
            if isinstance(piece, Math):
                self._braces += 1 + piece.latex.count("{")
                if self._braces > _MOST_BRACES:
                    piece = Code(piece.text)
            line.append(piece)
        return line

    def _note_symbols(self, question: Question, shown: set[int]) -> None:
        network = self.setting.network
        names = names_of(question.unknowns, network, with_items=False)
        for generator, (meaning, _) in enumerate(question.unknowns):
            parameter = parameter_of(meaning, network)
            if isinstance(meaning, Parameter):
                parameter = meaning
            what: Text = ""
            if parameter == RHO:
                what = "the training share"
            elif parameter is not None:
                what = parameter_name(parameter)
            elif isinstance(meaning, Average):
                what = probability(meaning)
            elif isinstance(meaning, Application) and isinstance(meaning.node, Power):
                what = [Code(f"({meaning.node.base.text})^(1/{meaning.order})")]
            elif isinstance(meaning, Application):
                what = Code(meaning.node.text)
            elif "'" in names[generator]:
                what = ["your ", Code(names[generator].replace("'", ""))]
            if what and generator in shown:
                self.notation[names[generator]] = [symbol(names[generator]), " is ", what]


def _statement_opening(question: Question, count: int, total: int) -> str:
    items = "any item x" if len(question.items) == 1 else "any two items x and y"
    part = f"part {count + 1} of {total} of the goal" if total > 1 else "the goal"
    return f"Take {items}. The claim is {part}, and the gap is the difference of its sides."


def _top_items(gap: Gap, rule: TopItems | Exchange, question: Question) -> Text:
    if len(question.items) != len(gap.rankers):
        items = listed(list(question.items))
        return f"Let {items} be the items shown. The claim is that the gap is not negative."
    labels = dict(zip(gap.rankers, LABELS, strict=False))
    shown: list[Text] = []
    for ranker, label in labels.items():
        shown.append([Code(ranker.name), f" shows {label}"])
    claim: Text = ["The claim is that the gap ", Code(_gap_text(gap.expression, labels))]
    return ["Say ", joined(" and ", shown), ". ", claim, " is not negative."]


def _gap_text(expression: Expression, labels: dict[Ranker, str] | None = None) -> str:
    """As it would be typed. With labels, each term is its metric at its ranker's item."""
    if isinstance(expression, Term):
        if labels is None:
            return f"{expression.name}({expression.ranker.name})"
        return f"{METRICS.get(expression.name, expression.name)}({labels[expression.ranker]})"
    if not isinstance(expression, Operation) or not parts(expression, Term):
        return side_in_words(expression)
    if expression.operator in "+-" and expression.right == Number(Fraction(0)):
        return _gap_text(expression.left, labels)
    left, right = _gap_text(expression.left, labels), _gap_text(expression.right, labels)
    if expression.operator in "*/":
        weaker = "+-*/" if expression.operator == "/" else "+-"
        return f"{_bracketed(left, '+-')}{expression.operator}{_bracketed(right, weaker)}"
    return f"{left} {expression.operator} {_bracketed(right, '+-')}"


def _bracketed(text: str, operators: str) -> str:
    """In brackets, if it has one of the operators outside all of its own."""
    depth = 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if depth == 0 and letter in operators:
            return f"({text})"
    return text


def _trust(theorem: Theorem) -> str:
    uncertified = [each for each in theorem.all_closed() if not each.proof.is_certificate]
    if not uncertified:
        return "Every step is certified by exact arithmetic, as is that nothing divides by zero."
    claims = listed(list(dict.fromkeys(each.question.about for each in uncertified)))
    return f"The proof is not certified: it rests on Z3 alone that {claims}."
