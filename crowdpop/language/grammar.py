"""The grammar of expressions, relations and independences, and errors that point at the place."""

import re
from functools import cache
from typing import Any, TypeAlias

from lark import Lark, Token, UnexpectedInput

from crowdpop.errors import CrowdpopError
from crowdpop.language.tree import Place

Parsed: TypeAlias = Any  # a Lark Tree or Token

LONGEST_TEXT = 500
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


def parse(text: str, start: str) -> Parsed:
    """Parse an "independence", a "relation" or a "sum"."""
    _require_small(text)
    try:
        return _parser().parse(text, start=start)
    except UnexpectedInput as error:
        at_end = getattr(getattr(error, "token", None), "type", None) == "$END"
        position = len(text) if at_end else error.pos_in_stream or 0
        message = f"{_diagnosis(text, position)} {SYNTAX_HINTS[start]}"
        raise Place(text, position, position).mistake(message) from None


def place_of(parsed: Parsed, text: str) -> Place:
    span = parsed if isinstance(parsed, Token) else parsed.meta
    return Place(text, span.start_pos or 0, span.end_pos or 0)


def _require_small(text: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise CrowdpopError(
            f"The text that starts {text[:30]!r} has {len(text):,} characters. "
            f"The limit is {LONGEST_TEXT}: shorten it or split it."
        )
    depth = 0
    for position, letter in enumerate(text):
        depth += (letter == "(") - (letter == ")")
        if depth > DEEPEST_NESTING:
            message = f"Brackets nest more than {DEEPEST_NESTING} deep. Remove some."
            raise Place(text, position, position).mistake(message)


def _diagnosis(text: str, position: int) -> str:
    before, rest = text[:position].rstrip(), text[position:]
    if not rest:
        return "A ')' is missing." if text.count("(") > text.count(")") else "This ends too soon."
    if rest.startswith(("^", "**")):
        return "A power of a power needs brackets."
    if re.match(r"(and|or)\b", rest):
        return "Give each statement on its own, or separate them with ';'."
    if re.match(r"[\w(]", rest) and re.search(r"[\d)]$", before):
        return "For a product write '*'."
    if rest[0] in "~∼≈" and before.endswith(")"):
        return "Only exact relations can be decided: write '='."
    if rest.startswith(("∝", "proportional")):
        return "For 'is proportional to' write '= k *'."
    if re.match(r",\d", rest) and before[-1:].isdigit():
        return "Write decimals with a point."
    if rest.startswith(">") and before.endswith("="):
        return "For 'at least' write '>='. For 'implies', use `crowdpop prove` with --given."
    if rest.startswith("@"):
        return (
            "A term is about the first item shown: write true(pop) or observed(pop). The answer "
            "says whether it carries to P@k and DCG."
        )
    if re.search(r"\b(max|min)\s*\(", before, re.IGNORECASE):
        return "There is no max or min. Give each case a bound, such as 'votes >= 0.1'."
    if rest[0] in "[{":
        return "Use round brackets. A quantity that varies by item ends in '_i', as in 'e_i'."
    return f"{rest[0]!r} is not expected here."


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=list(SYNTAX_HINTS), propagate_positions=True)
