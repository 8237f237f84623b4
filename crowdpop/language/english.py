"""Goals and givens in plain words, generated from their syntax trees."""

from crowdpop.language import tree
from crowdpop.language.tree import Event, Expression, Operation, Statement, Term, parts

_RELATIONS = {
    "=": "equals",
    "!=": "differs from",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}
# In words, so that `true(f) - k` does not read like `true(f - k)`.
_OPERATIONS = {"+": "plus", "-": "minus", "*": "×", "/": "divided by"}
_METRICS = {"true": "true precision", "observed": "observed precision"}
_RANKERS = {
    "pop": "popularity",
    "avg": "the average rating",
    "votes": "the number of ratings",
    "any": "an arbitrary order",
    "random": "a random order",
}


def in_words(statement: Statement) -> str:
    """A goal, or a given other than a diagram, as a clause with no capital and no full stop.

    >>> from crowdpop.language.expressions import Vocabulary
    >>> from crowdpop.language.statements import read_goal
    >>> in_words(read_goal("2*true(pop) >= true(best)", Vocabulary()))
    '2 × the true precision of popularity is at least the true precision of the best order'
    >>> in_words(read_goal("observed(any) <= true(any)", Vocabulary()))
    'the observed precision of an arbitrary order is at most the true precision of the same order'
    """
    match statement:
        case tree.Comparison():
            return _comparison(statement)
        case tree.Trend(follower, increases, driver):
            bound = "as large" if increases else "as small"
            return (
                f"of any two items, one whose {driver.text} is at least as large has "
                f"{follower.text} at least {bound}, so a tie in the first is a tie in the second"
            )
        case tree.Spacing(expression, factor):
            return (
                f"of any two items, one's {expression.text} is over {factor.text} times the other's"
            )
        case tree.Independence():
            return _independence(statement)
        case tree.Dealt():
            return (
                "each term is the mean over all ways to deal the values of p(rel|i) to the items, "
                "with ties between scores broken at random"
            )
    raise TypeError(statement)


def _comparison(comparison: tree.Comparison) -> str:
    links = []
    for left, relation, right in comparison.links():
        links.append(f"{side_in_words(left)} {_RELATIONS[relation]} {side_in_words(right)}")
    # `any` is one order throughout the goal, however often it is named.
    before, arbitrary, after = ", and ".join(links).partition(_RANKERS["any"])
    clause = before + arbitrary + after.replace(_RANKERS["any"], "the same order")
    if parts(comparison, Term) or not tree.varies(comparison):
        return clause
    return f"for each item, {clause}"


def side_in_words(expression: Expression) -> str:
    if isinstance(expression, Term):
        metric = _METRICS.get(expression.name, f"mean {expression.name}")
        return f"the {metric} of {ranker_in_words(expression.ranker)}"
    if isinstance(expression, tree.Number) and not expression.text:
        return str(expression.value)
    if not isinstance(expression, Operation) or not parts(expression, Term):
        return expression.text
    is_product = expression.operator in "*/"
    left = _operand(expression.left, brackets_a_sum=is_product)
    right = _operand(expression.right, brackets_a_sum=True)
    return f"{left} {_OPERATIONS[expression.operator]} {right}"


def _operand(side: Expression, *, brackets_a_sum: bool) -> str:
    is_sum = isinstance(side, Operation) and side.operator in "+-" and parts(side, Term)
    if is_sum and brackets_a_sum:
        return f"({side_in_words(side)})"
    return side_in_words(side)


def ranker_in_words(ranker: tree.Ranker) -> str:
    if ranker.is_best:
        return "the best order"
    is_built_in = ranker.score is None or ranker.score.text == ranker.name
    if is_built_in and ranker.name in _RANKERS:
        return _RANKERS[ranker.name]
    return f"ranking by {ranker.name}"


def _independence(statement: tree.Independence) -> str:
    others, given = _variables(statement.right), _variables(statement.given)
    if statement.across_items:
        others.append("the item")
    else:
        given.append("the item")
    condition = f", given {listed(given)}" if given else ""
    left = _variables(statement.left)
    verb = "is" if len(left) == 1 else "are jointly"
    return f"{listed(left)} {verb} independent of {listed(others)}{condition}"


def _variables(event: Event) -> list[str]:
    return [name if value is None else f"{name}={int(value)}" for name, value in event]


def listed(words: list[str]) -> str:
    """As in "a, b and c"."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"
