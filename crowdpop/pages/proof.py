"""A theorem's proof, as a derivation: the rule that it applies, then its certificates' steps."""

from crowdpop.documents import tree
from crowdpop.documents.tree import Block, Code, Paragraph, Text, joined
from crowdpop.language import tree as syntax
from crowdpop.language.english import listed, side_in_words
from crowdpop.language.names import METRICS
from crowdpop.language.tree import Average, Expression, Operation, Term, parts, spelt
from crowdpop.model.network import RHO, Network, Parameter
from crowdpop.model.setting import Setting
from crowdpop.pages.proof_steps import Steps
from crowdpop.pages.symbols import parameter_name, probability, symbol
from crowdpop.prover.kernel.functions import Application
from crowdpop.prover.kernel.questions import LABELS, Question
from crowdpop.prover.kernel.rules import Bridge, Exchange, Gap, TopItems
from crowdpop.prover.kernel.theorems import Argument, Theorem
from crowdpop.prover.naming import names_of, parameter_of

_MOST_STEPS_IN_THE_TERMINAL = 16
_MOST_STEPS = 80
_AT_TOP_ITEMS = "the goal holds at the top items"
_TOP_ITEM_RULE = (
    "By the top-item rule, the goal holds for any number of items if it holds at the items that "
    "the rankers show to one user."
)


def proof_blocks(theorem: Theorem) -> Block:
    blocks: list[Block] = []
    if any(argument.gap for argument in theorem.arguments):
        blocks.append(_TOP_ITEM_RULE)
    notation: dict[str, Text] = {}
    for argument in theorem.arguments:
        blocks += _argument(argument, theorem.setting, notation)
    closing: Text = _trust(theorem)
    if notation:
        closing = ["Here ", joined("; ", notation.values()), ". ", closing]
    return [blocks, Paragraph(closing)]


def _argument(argument: Argument, setting: Setting, notation: dict[str, Text]) -> list[Block]:
    """One gap's derivations. What their symbols stand for is added to `notation`, by name."""
    gap, rule, closed, halves = argument
    blocks: list[Block] = []
    if isinstance(rule, Bridge):
        gaps = [Code(_typed(half.gap.expression)) for half in halves if half.gap]
        opening: Text = ["The gap is the sum of ", joined(" and ", gaps), ". Neither is negative."]
        for half in halves:
            blocks += _argument(half, setting, notation)
        return [Paragraph(opening), blocks]
    groups = iter(setting.groups if rule == TopItems() else ())
    for count, each in enumerate(closed, 1):
        question = each.question
        steps = Steps(question, each.proof, setting.network)
        notation |= _notation(question, steps.printer.shown, setting.network)
        if gap is None or rule is None:
            blocks.append(_derivation(_any_items(question, count, len(closed)), steps))
        elif question.about == _AT_TOP_ITEMS:
            opening = [_licence(rule), _top_items(gap, question)]
            group = next(groups, ())
            if group:
                opening = [opening, f" The users are those with {spelt(group)}."]
            blocks.append(_derivation(opening, steps))
        else:
            opening = f"The rule also needs a claim with a gap of its own: {question.about}."
            blocks.append(tree.PageOnly(_derivation(opening, steps)))
    return blocks


def _derivation(opening: Text, steps: Steps) -> Block:
    count = len(steps.lines)
    if count > _MOST_STEPS:
        return Paragraph([opening, f" The {count} steps are too many to show."])
    numbered = tree.Numbered([line.text for line in steps.lines])
    if count <= _MOST_STEPS_IN_THE_TERMINAL:
        return [Paragraph(opening), numbered]
    elsewhere = f"That takes {count} steps, which --out writes to a page."
    return [Paragraph(opening), tree.PageOnly(numbered), tree.TerminalOnly(elsewhere)]


def _licence(rule: TopItems | Exchange) -> str:
    """What the rule allows beyond looking at the top items."""
    if isinstance(rule, Exchange) and rule.shares_relevance:
        return "No ranker looks at p(rel|i), so by the exchange rule they can share it. "
    if isinstance(rule, Exchange):
        return "Rankers look only at p(rel|i), so by the exchange rule items can share all else. "
    if rule.is_pooled:
        return "Training is as likely in every group, so the gap is averaged over them. "
    return ""


def _notation(question: Question, shown: set[int], network: Network) -> dict[str, Text]:
    """What each symbol that a derivation shows stands for, by its name."""
    notation: dict[str, Text] = {}
    names = names_of(question.unknowns, network, with_items=False)
    for generator, (name, (meaning, _)) in enumerate(zip(names, question.unknowns, strict=True)):
        parameter = meaning if isinstance(meaning, Parameter) else parameter_of(meaning, network)
        what: Text = ""
        if parameter == RHO:
            what = "the training share"
        elif parameter is not None:
            what = parameter_name(parameter)
        elif isinstance(meaning, Average):
            what = probability(meaning)
        elif isinstance(meaning, Application) and isinstance(meaning.node, syntax.Power):
            what = Code(f"({meaning.node.base.text})^(1/{meaning.order})")
        elif isinstance(meaning, Application):
            what = Code(meaning.node.text)
        elif "'" in name:
            what = ["your ", Code(name.replace("'", ""))]
        if what and generator in shown:
            notation[name] = [symbol(name), " is ", what]
    return notation


def _any_items(question: Question, count: int, total: int) -> str:
    items = "any item x" if len(question.items) == 1 else "any two items x and y"
    part = "the goal"
    if total > 1:
        part = f"part {count} of {total} of the goal"
    return f"Take {items}. The claim is {part}, and the gap is the difference of its sides."


def _top_items(gap: Gap, question: Question) -> Text:
    if len(question.items) != len(gap.rankers):
        items = listed(list(question.items))
        return f"Let {items} be the items shown. The claim is that the gap is not negative."
    labels = dict(zip(gap.rankers, LABELS, strict=False))
    shown: list[Text] = []
    for ranker, label in labels.items():
        shown.append([Code(ranker.name), f" shows {label}"])
    claim: Text = ["The claim is that the gap ", Code(_typed(gap.expression, labels))]
    return ["Say ", joined(" and ", shown), ". ", claim, " is not negative."]


def _typed(expression: Expression, labels: dict[syntax.Ranker, str] | None = None) -> str:
    """A gap as it would be typed. With labels, each term is its metric at its ranker's item."""
    if isinstance(expression, Term):
        if labels is None:
            return f"{expression.name}({expression.ranker.name})"
        return f"{METRICS.get(expression.name, expression.name)}({labels[expression.ranker]})"
    if not isinstance(expression, Operation) or not parts(expression, Term):
        return side_in_words(expression)
    left, right = _typed(expression.left, labels), _typed(expression.right, labels)
    if expression.operator == "*":
        return f"{_bracketed(left, '+-')}*{_bracketed(right, '+-')}"
    if expression.operator == "/":
        return f"{_bracketed(left, '+-')}/{_bracketed(right, '+-*/')}"
    if right == "0":
        return left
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
    uncertified = []
    for closed in theorem.all_closed():
        if not closed.proof.is_certificate and closed.question.about not in uncertified:
            uncertified.append(closed.question.about)
    if not uncertified:
        return "Every step is certified by exact arithmetic, as is that nothing divides by zero."
    return f"The proof is not certified: it rests on Z3 alone that {listed(uncertified)}."
