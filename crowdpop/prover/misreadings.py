"""Refusals of statements that can be read, but would not prove what their writer meant."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from crowdpop.errors import CrowdpopError
from crowdpop.language import tree
from crowdpop.language.names import SCORE_NAMES, SCORES, is_model_symbol
from crowdpop.language.tree import Expression, Node, Probability, Statement, parts, spelt, varies
from crowdpop.model.network import RHO, Network
from crowdpop.model.setting import Setting
from crowdpop.model.world import World


def require_meaningful(
    network: Network, givens: tuple[Statement, ...], others: tuple[Node, ...]
) -> None:
    """Make the refusals that need no search. `others` are the rankers, metrics and goal."""
    _require_values_of_the_model(network, givens + others)
    for side, other in _tied_sides(givens):
        _require_free_to_follow(network, side, other)
        _require_free_to_follow(network, other, side)
    for ranker in parts(others, tree.Ranker):
        _require_one_reading_of_traits(ranker, f"the ranker {ranker.name}")
    for term in parts(others, tree.Term):
        _require_one_reading_of_traits(term.metric, f"the metric {term.name}")
    _require_positive_names(givens, others)
    _require_something_of_an_item(givens + others)


def _require_values_of_the_model(network: Network, nodes: tuple[Node, ...]) -> None:
    for node in parts(nodes, Expression):
        if isinstance(node, tree.Rho) and RHO not in network.parameters:
            raise node.place.mistake(
                "This split has no single training share. Write it out, as in p(train|rated,i)."
            )
        if isinstance(node, tree.Chance) and not Setting(network, ()).can_occur(node.given):
            raise node.place.mistake(
                f"The condition {spelt(node.given)} cannot occur in this model. Change it."
            )


def _tied_sides(givens: tuple[Statement, ...]) -> Iterator[tuple[Expression, Expression]]:
    """The two sides of each trend and of each equation."""
    for trend in parts(givens, tree.Trend):
        yield trend.follower, trend.driver
    for comparison in parts(givens, tree.Comparison):
        for left, relation, right in comparison.links():
            if relation == "=":
                yield left, right


def _require_free_to_follow(network: Network, side: Expression, other: Expression) -> None:
    """Refuse to tie a probability that all items share to something meant to vary by item.

    `p(train|rated,i) = t_i` is meant to make the split uneven, but would make t_i a constant.
    """
    if not isinstance(side, Probability):
        return
    variable = side.event[-1][0]
    if variable == "test":
        variable = "train"
    is_meant_to_vary = bool(parts(other, tree.Quantity))
    if variable == "train" and RHO in network.parameters:  # nobody has said that the split is even
        for probability in parts(other, Probability):
            is_meant_to_vary |= _differs_by_item(network, probability)
    if is_meant_to_vary and not _differs_by_item(network, side):
        raise side.place.mistake(
            f"All items share this probability, so it cannot follow {other.text}. "
            f"To let it vary by item, add 'i -> {variable}'."
        )


def _differs_by_item(network: Network, probability: Probability) -> bool:
    """Does it differ between two items whose parameters are unrelated numbers?"""
    values = set()
    for item in (0, 1):
        chances = {}
        for number, parameter in enumerate(network.parameters):
            shift = item * parameter.variable.by_item
            chances[parameter] = Fraction(1 + shift, 3 + number**2 + shift)
        joint = network.mass(probability.event + probability.given, chances.__getitem__)
        values.add(Fraction(joint, network.mass(probability.given, chances.__getitem__)))
    return len(values) > 1


def _require_one_reading_of_traits(node: Node, title: str) -> None:
    named: list[tuple[str, bool | None]] = []
    for probability in parts(node, Probability):
        named += probability.event + probability.given
    for trait, value in named:
        if value is None and (trait, False) in named:
            raise CrowdpopError(
                f"In {title}, a bare '{trait}' is each user's own value. Beside "
                f"'~{trait}' that is ambiguous: write '{trait}=1' for the group that has it."
            )


def _require_positive_names(givens: tuple[Statement, ...], others: tuple[Node, ...]) -> None:
    """`-0.1 <= d <= 0.1` is meant to let d be negative, and `d >= 0` to let it be 0.

    A goal that is not strict is seldom false at 0 alone, so there `d >= 0` is accepted.
    """
    excludes_zero = {"!="}
    for goal in parts(others, tree.Comparison):
        if {"<", ">", "!="} & set(goal.relations):
            excludes_zero.add(">=")
    for name, relation, bound in _lower_bounds(givens):
        if _is_negative(bound) or (bound == tree.ZERO and relation in excludes_zero):
            value = "negative"
            if bound == tree.ZERO and relation == ">=":
                value = "0"
            raise name.place.mistake(
                f"Names are positive, so {name.text} cannot be {value} as this allows. Write "
                f"'{name.text} > 0', bound the probabilities themselves, or use a difference of "
                "two names, such as c - d."
            )


def _lower_bounds(givens: tuple[Statement, ...]) -> Iterator[tuple[Expression, str, Expression]]:
    """Each link that sets a constant or a quantity >, >= or != something, with the name first."""
    for comparison in parts(givens, tree.Comparison):
        for left, relation, right in comparison.links():
            if relation in (">", ">=", "!=") and isinstance(left, tree.Name):
                yield left, relation, right
            if relation in ("<", "<=", "!=") and isinstance(right, tree.Name):
                yield right, relation.replace("<", ">"), left


def _is_negative(bound: Expression) -> bool:
    """Is it a negative number, or one times names and probabilities, as in -c/2?"""
    match bound:
        case tree.Number(value):
            return value < 0
        case tree.Operation("*" | "/", left, tree.Number(value)):
            return value > 0 and _is_negative(left)
        case tree.Operation("*" | "/", left, tree.Name() | Probability() | tree.Rho()):
            return _is_negative(left)
    return False


def _require_something_of_an_item(nodes: tuple[Node, ...]) -> None:
    """Refuse a text whose words look as if they were about items, but are only new names.

    The given `a = b` uses the letters of a derivation, and the ranker `up/(up + down)` is constant.
    """
    for node in nodes:
        names = parts(node, tree.Name)
        if not names or parts(node, (tree.Chance, tree.Term)):
            continue
        if isinstance(node, Statement):
            has_symbols = any(is_model_symbol(each.name.removesuffix("_i")) for each in names)
            is_stray = has_symbols and not _reaches_items(node, nodes)
        else:
            is_stray = not varies(node)
        if is_stray:
            raise names[0].place.mistake(
                "This says nothing about items: its words are read as new names, each one constant "
                f"for all items unless it ends in '_i'. Use {', '.join(SCORES)} or a probability "
                "such as p(rated|rel,i)."
            )


def _reaches_items(statement: Statement, nodes: tuple[Node, ...]) -> bool:
    """Does it share a name with another text that is about items?"""
    names = set(parts(statement, tree.Name))
    for other in nodes:
        is_about_items = varies(other) or parts(other, tree.Average)
        if other is not statement and is_about_items and names & set(parts(other, tree.Name)):
            return True
    return False


def unequal_average(averages: list[tree.Average]) -> CrowdpopError:
    """The error for the first of the probabilities without `i` in which items may differ."""
    average, own = averages[0], _own_text(averages[0])
    independence = f"{spelt(average.event)} ⊥ i"
    if average.given:
        values = [f"{name}={int(value)}" for name, value in tree.valued(average.given)]
        independence += f" | {', '.join(values)}"
    line = rewording = average.place[0]
    for each in sorted(averages, key=lambda each: each.place, reverse=True):
        its_line, start, end = each.place
        if its_line == line:
            rewording = rewording[:start] + _own_text(each) + rewording[end:]
    return average.place.mistake(
        f"{average} without 'i' is the catalogue's average, which says nothing of any one item, "
        f"and the statements let items differ in it. You may mean "
        f"{rewording!r}, which speaks of each item; or "
        f"'c <= {own} <= 2*c', if items differ only so much; or "
        f"the added given '{independence}', if all items are alike in it. "
        "For a number that all items share, use a constant such as m."
    )


def _own_text(average: tree.Average) -> str:
    return str(average.own).replace("¬", "~")


def undefined(node: Node, world: World) -> CrowdpopError:
    """The error for a ranker, metric or goal that has no value in a world that meets the givens."""
    if not isinstance(node, Probability):
        return node.place.mistake(
            f"A denominator is 0, or a root or logarithm has no value, in {world}. "
            "Rule that out with a statement, or change the expression."
        )
    problem = "An item is in every user's training data, so it is never shown,"
    if node.event:
        name = SCORE_NAMES.get(node, str(node))
        problem = f"A denominator of {name} is 0, since {spelt(node.given)} cannot occur"
    advice = "Set fewer probabilities to 0 or 1, or condition on something else."
    return node.place.mistake(f"{problem} in {world}. {advice}")


def contradiction(conflict: Sequence[Statement]) -> CrowdpopError:
    """The error for statements that nothing satisfies together."""
    subject = "this statement" if len(conflict) == 1 else "these statements together"
    listed = "".join(f"  {statement.text}\n" for statement in conflict)
    advice = (
        "Drop or weaken one. Constants are positive, no divisor may be 0, every condition must be "
        "able to occur, and every probability lies strictly between 0 and 1 unless it is set to "
        "one of them, as in 'p(rated|seen) = 1'."
    )
    explanation = " ".join([*question_hints(conflict), advice])
    return CrowdpopError(f"Contradiction: nothing satisfies {subject}:\n{listed}{explanation}")


def question_hints(statements: Sequence[Statement]) -> Iterator[str]:
    """`pop >= avg` compares two numbers of one item, but may be meant of the two rankings."""
    for comparison in parts(tuple(statements), tree.Comparison):
        left, relation, right = next(comparison.links())
        if len(comparison.sides) == 2 and left.text in SCORES and right.text in SCORES:
            relation = {">": ">=", "<": "<="}.get(relation, relation)
            yield (
                f"{comparison.text!r} compares two numbers of each item. To ask which ranks "
                f"better, run `crowdpop prove 'true({left.text}) {relation} true({right.text})'`."
            )
