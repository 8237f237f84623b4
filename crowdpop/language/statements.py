"""From text to givens and goals."""

import re
from collections.abc import Iterable

from crowdpop.errors import CrowdpopError
from crowdpop.language import tree
from crowdpop.language.diagrams import is_diagram, read_diagram, without_dagitty
from crowdpop.language.expressions import Reader, Vocabulary
from crowdpop.language.grammar import PERP, SYNTAX_HINTS, Parsed, parse
from crowdpop.language.names import DEALT, NAMED_CASES, suggestion
from crowdpop.language.tree import Comparison, Expression, Place, Statement, Term, parts, varies

MOST_STATEMENTS = 20  # beside the arrows of a diagram
MOST_CHARACTERS = 20_000
MOST_RANKERS_IN_A_GOAL = 4

_RELATIONS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!="}
# Terms of the field that are read in more than one way, so the writer has to choose.
_IN_WORDS = {
    "mcar|missing-completely-at-random": "Write this as 'rated _||_ i, rel'.",
    "mar|missing-at-random": "Write 'rated _||_ rel | i' if items may differ in how often they are "
    "rated, or 'rated _||_ i, rel' if they may not.",
    "mnar|missing-not-at-random": "That is allowed unless a statement rules it out. To say that "
    "likes are rated more, write 'p(rated|rel,i) > p(rated|~rel,i)'.",
    ".*-independent-(of|from)-.*": "Write _||_ for 'independent of' and | for 'given', as in "
    "'rated _||_ rel | i'.",
}


def split_statements(arguments: Iterable[str]) -> tuple[str, ...]:
    """The distinct statements in some texts, each of which may hold several."""
    texts: dict[str, None] = {}
    for argument in arguments:
        if not isinstance(argument, str):
            raise CrowdpopError(
                f"A statement is text, not {argument!r}. Pass each as an argument of its own."
            )
        if not argument.strip():
            raise CrowdpopError("A statement is empty. To assume nothing, give none.")
        if len(argument) > MOST_CHARACTERS:
            raise CrowdpopError(f"A text has over {MOST_CHARACTERS:,} characters. Shorten it.")
        for part in re.split("[;\n]", without_dagitty(argument)):
            if part.strip():
                texts[part.strip()] = None
    count = sum(not is_diagram(text) for text in texts)
    if count > MOST_STATEMENTS:
        raise CrowdpopError(f"These are {count} statements; the limit is {MOST_STATEMENTS}.")
    return tuple(texts)


def read_given(text: str, vocabulary: Vocabulary) -> Statement:
    return _read(Reader(text, vocabulary))


def read_goal(text: str, vocabulary: Vocabulary) -> Statement:
    goal = _read(Reader(text, vocabulary, is_goal=True))
    if isinstance(goal, tree.Diagram | tree.Dealt | tree.Spacing):
        raise goal.place.mistake("This declares the model, so it can only be a given.")
    if not parts(goal, Term):
        return goal
    if not isinstance(goal, Comparison) or "!=" in goal.relations:
        raise goal.place.mistake("Compare terms with =, <, <=, > or >=.")
    for side in goal.sides:
        _require_linear(side)
    if len(parts(goal, tree.Ranker)) > MOST_RANKERS_IN_A_GOAL:
        raise goal.place.mistake(f"A goal has at most {MOST_RANKERS_IN_A_GOAL} rankers. Split it.")
    return goal


def _require_linear(expression: Expression) -> None:
    if isinstance(expression, Term):
        return
    if not parts(expression, Term):
        if varies(expression):
            raise expression.place.mistake(
                "This differs between items, while a term speaks of the whole catalogue. Beside "
                "terms use numbers, rho and constants, or move this into a --metric."
            )
        return
    if isinstance(expression, tree.Operation):
        in_left, in_right = parts(expression.left, Term), parts(expression.right, Term)
        is_scaled = not in_right or (expression.operator == "*" and not in_left)
        if expression.operator in "+-" or is_scaled:
            _require_linear(expression.left)
            _require_linear(expression.right)
            return
    raise expression.place.mistake(
        "A goal must be linear in its terms: add them, and multiply them by constants. "
        "For a ratio, write 'true(pop) >= c * true(best)'."
    )


def _read(reader: Reader) -> Statement:
    text, whole = reader.text, Place.whole(reader.text)
    implication = re.search(r"\b(implies|if|then)\b|==>|[⇒⟹]", text, re.IGNORECASE)
    if implication:
        raise Place(text, implication.start(), implication.end()).mistake(
            "There is no implication. Ask `crowdpop prove CONCLUSION --given PREMISE` or, between "
            "variables, write a gate such as 'rated requires clicked'."
        )
    name = re.sub(r"[\s_-]+", "-", text.lower())
    if name == DEALT.replace(" ", "-"):
        return tree.Dealt(place=whole)
    if is_diagram(text):
        return read_diagram(text)
    if name in NAMED_CASES:
        return _independence(Reader(NAMED_CASES[name], reader.vocabulary), whole)
    if re.search(PERP, text, re.IGNORECASE):
        return _independence(reader, whole)
    _require_formal(name, whole)
    parsed = parse(text, "relation")
    if parsed.data == "trend":
        return _trend(reader, parsed, whole)
    if parsed.data == "spacing":
        expression, factor = map(reader.read, parsed.children)
        if varies(factor) or not varies(expression):
            raise whole.mistake("Space an item's value by a constant: 'votes is spaced by s'.")
        return tree.Spacing(expression, factor, place=whole)
    sides = tuple(map(reader.read, parsed.children[::2]))
    relations = tuple(_RELATIONS.get(token, str(token)) for token in parsed.children[1::2])
    return Comparison(sides, relations, place=whole)


def _require_formal(name: str, whole: Place) -> None:
    """`name` is the text in lower case, with hyphens for its spaces."""
    is_only_words = re.fullmatch(r"[a-z]+(,?-[a-z]+)*", name)
    if not is_only_words or re.search("(in|de)creases-with|spaced-by", name):
        return
    for words, advice in _IN_WORDS.items():
        if re.fullmatch(words, name):
            raise whole.mistake(advice)
    advice = suggestion(name, [*NAMED_CASES, DEALT])
    problem = "Plain words are not understood, but for the names of a few cases."
    raise whole.mistake(f"{problem} {advice} {SYNTAX_HINTS['relation']}")


def _trend(reader: Reader, parsed: Parsed, whole: Place) -> tree.Trend:
    left, direction, right = parsed.children
    follower, driver = reader.read(left), reader.read(right)
    for side in (follower, driver):
        if not varies(side):
            averages = parts(side, tree.Average)
            example = averages[0].own if averages else "p(rel|i)"
            raise side.place.mistake(
                f"This is one constant for all items. Use an item's own value, such as {example}."
            )
    return tree.Trend(follower, direction.lower() == "increases", driver, place=whole)


def _independence(reader: Reader, whole: Place) -> tree.Independence:
    parsed = parse(reader.text, "independence")
    if re.match(r"\(?\s*not\b", reader.text, re.IGNORECASE):
        raise Place(reader.text, 0, 3).mistake(
            "This 'not' would belong to the variable, and leave an independence. A dependence is "
            "allowed unless you rule it out; to force one, compare probabilities with < or !=."
        )
    named: set[str] = set()
    left, right, given = (reader.listed(events, named) for events in parsed.children)
    if left.has_item:
        left, right = right, left
    if "i" not in named and not named <= set(reader.vocabulary.traits):
        bare = re.sub(r"^\((.*)\)$", r"\1", reader.text)
        intended = f"{bare}, i" if given.event else f"{bare} | i"
        raise Place(reader.text, len(reader.text), 0).mistake(
            "Without 'i' this is about the catalogue as a whole and constrains no single item, "
            f"so it cannot decide how two items compare. Did you mean '{intended}'?"
        )
    return tree.Independence(left.event, right.event, given.event, right.has_item, place=whole)
