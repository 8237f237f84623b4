"""The grammar of expressions, relations and independences, and errors that point at the place."""

import re
from functools import cache, lru_cache
from typing import Any, TypeAlias

from lark import Lark, UnexpectedInput, UnexpectedToken

from crowdpop.errors import CrowdpopError
from crowdpop.language.tree import Place

Parsed: TypeAlias = Any  # a Lark Tree or Token

LONGEST_TEXT = 500
MOST_OPERATORS = 150
DEEPEST_NESTING = 20

PERP = r"_\|\|?_|⫫|[⊥⟂]{1,2}|\\perp(?:(?:\\!)*\\perp)?"
_GRAMMAR = rf"""
?independence: separation | "(" separation ")"
separation: events _PERP events [_BAR events]
events: event (_COMMA event)*
event: [NOT] NAME ["=" (NUMBER | NAME)]

?relation: comparison | trend | spacing
comparison: sum (COMPARE sum)+
trend: sum DIRECTION "with"i sum
spacing: sum _SPACED sum

?sum: product ((PLUS | MINUS) product)*
?product: signed ((TIMES | OVER) signed)*
?signed: power | (PLUS | MINUS) power
?power: atom [_RAISED exponent]
?exponent: atom | (PLUS | MINUS) atom -> signed
?atom: NUMBER -> number
     | NAME -> name
     | NAME "(" sum ")" -> call
     | _P events [_BAR events] ")" -> probability
     | "(" sum ")" -> group

_PERP.3: /{PERP}/i
_P.2: /pr?\s*\(/i
NOT.2: /[~¬!]|not\b|\\neg\b|\\lnot\b/i
DIRECTION.2: /(in|de)creases\b/i
_SPACED.2: /is\s+spaced\s+by\b/i
_BAR: /[|∣]|\\mid\b/
_COMMA: /[,&∧]/
_RAISED.2: /\^|\*\*/
COMPARE: /!=|[<>=]=?|[≤≥≠]/
PLUS: "+"
MINUS: /[-−]/
TIMES: /[*×·]/
OVER: "/"
NAME: /[^\W\d_]\u0302?(?:[^\W_]|_(?!\|))*/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
%ignore /\s+/
"""
SYNTAX_HINTS = {
    "independence": "An independence reads like 'rated _||_ i | rel'.",
    "relation": "A statement reads like 'rated _||_ i | rel', 'p(rated|~rel,i) = k * "
    "p(rated|rel,i)' or 'p(rated|i) increases with p(rel|i)', and a goal also like "
    "'true(pop) >= true(any)'.",
    "sum": "An expression reads like '(pop + mu*m)/(votes + mu)'.",
}
# Patterns for the text before and after the place where parsing stopped, with the advice for it.
_COMMON_MISTAKES = [
    ("", r"\^|\*\*", "A power of a power needs brackets."),
    ("", r"(and|or)\b", "Give each statement on its own, or separate them with ';'."),
    (r"[\d)]", r"[\w(]", "For a product write '*'."),
    (r"\)", "[~∼≈]", "Only exact relations can be decided: write '='."),
    ("", "∝|proportional", "For 'is proportional to' write '= k *'."),
    (r"\d", r",\d", "Write decimals with a point."),
    ("=", ">", "For 'at least' write '>='. For 'implies', use `crowdpop prove` with --given."),
    ("", "@", "Ask about the first item shown. The answer says if it carries to P@k and DCG."),
    (r"(?i)\b(max|min)\s*\(.*", "", "There is no max or min. Bound each case on its own."),
    ("", r"[\[{]", "Use round brackets. A name that varies by item ends in '_i', as in 'e_i'."),
]


@lru_cache(maxsize=1000)
def parse(text: str, start: str) -> Parsed:
    """Parse an "independence", a "relation" or a "sum". The result is shared: do not change it."""
    _require_small(text)
    try:
        return _parser().parse(text, start=start)
    except UnexpectedInput as error:
        position = error.pos_in_stream or 0
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            position = len(text)
        message = f"{_diagnosis(text, position)} {SYNTAX_HINTS[start]}"
        raise Place(text, position, position).mistake(message) from None


def _require_small(text: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise CrowdpopError(
            f"The text that starts {text[:30]!r} has {len(text):,} characters. "
            f"The limit is {LONGEST_TEXT}: shorten it or split it."
        )
    if sum(map(text.count, "+-−*/^")) > MOST_OPERATORS:  # each nests the syntax tree one deeper
        raise CrowdpopError(
            f"The text that starts {text[:30]!r} has over {MOST_OPERATORS} operators. Simplify it."
        )
    depth = 0
    for position, letter in enumerate(text):
        depth += (letter == "(") - (letter == ")")
        if depth > DEEPEST_NESTING:
            message = f"Brackets nest more than {DEEPEST_NESTING} deep. Remove some."
            raise Place(text, position, position).mistake(message)


def _diagnosis(text: str, position: int) -> str:
    if position == len(text) and text.count("(") > text.count(")"):
        return "A ')' is missing."
    if position == len(text):
        return "This ends too soon."
    for before, rest, advice in _COMMON_MISTAKES:
        if re.search(f"{before}$", text[:position].rstrip()) and re.match(rest, text[position:]):
            return advice
    return f"{text[position]!r} is not expected here."


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=list(SYNTAX_HINTS), propagate_positions=True)
