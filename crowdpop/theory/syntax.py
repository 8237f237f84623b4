"""The grammar of the assumption language, and errors that point at the place."""

import re
from difflib import get_close_matches
from functools import cache
from itertools import accumulate
from typing import Any, TypeAlias

from lark import Lark, Token, Tree, UnexpectedInput

from crowdpop.errors import CrowdpopError

Node: TypeAlias = Any  # a Lark Tree or Token

LONGEST_TEXT = 500
DEEPEST_NESTING = 20
NAMED_CASES = {
    "item-independent": "rated ⊥ i | rel",
    "relevance-independent": "rated ⊥ rel | i",
}

_PERP = r"_\|\|?_|⫫|[⊥⟂]{1,2}|\\perp(?:(?:\\!)*\\perp)?"
_GRAMMAR = rf"""
independence: events _PERP events [_BAR events]
events: event (_COMMA event)*
event: [NOT] NAME ["=" (NUMBER | NAME)]

?relation: comparison | trend
comparison: sum (COMPARE sum)+
trend: sum DIRECTION "with"i sum

?sum: product ((PLUS | MINUS) product)*
?product: signed ((TIMES | OVER) signed)*
?signed: power | (PLUS | MINUS) power
?power: atom [_RAISED exponent]
?exponent: atom | (PLUS | MINUS) atom -> signed
?atom: NUMBER -> number
     | NAME -> name
     | _P events [_BAR events] ")" -> probability
     | "(" sum ")" -> group

_PERP.3: /{_PERP}/i
_P.2: /pr?\s*\(/i
NOT.2: /[~¬!]|not\b|\\neg\b|\\lnot\b/i
DIRECTION.2: /(in|de)creases\b/i
_BAR: /[|∣]|\\mid\b/
_COMMA: /[,&∧]/
_RAISED.2: /\^|\*\*/
COMPARE: /[<>=]=?|[≤≥]/
PLUS: "+"
MINUS: /[-−]/
TIMES: /[*×·]/
OVER: "/"
NAME: /[^\W\d_](?:[^\W_]|_(?!\|))*/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
%ignore /\s+/
"""
_EXAMPLES = {
    "independence": "An independence reads like 'rated _||_ i | rel'.",
    "relation": "A statement reads like 'rated _||_ i | rel', 'p(rated|~rel,i) = k * "
    "p(rated|rel,i)' or 'p(rated|i) increases with p(rel|i)'.",
    "sum": "A ranker reads like 'smoothed=(pop + mu*m)/(votes + mu)'.",
}


def mistake(text: str, place: Node | int, message: str) -> CrowdpopError:
    """An error that shows the text with a mark under the place."""
    if isinstance(place, int):
        start, end = place, place + 1
    else:
        span = place if isinstance(place, Token) else place.meta
        start, end = span.start_pos or 0, span.end_pos or 0
    shown = "".join(letter if letter.isprintable() else " " for letter in text)
    return CrowdpopError(f"{message}\n  {shown}\n  {' ' * start}{'^' * (end - start)}")


def suggestion(word: str, choices: list[str]) -> str:
    close = get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(choices)}."


def parse_statement(text: str) -> tuple[str, Tree[Token]]:
    """The statement, with a named case spelt out, and its tree."""
    name = re.sub(r"[\s_-]+", "-", text.lower())
    text = NAMED_CASES.get(name, text)
    if re.fullmatch(r"[a-z]+(-[a-z]+)?", name) and name not in NAMED_CASES:
        advice = suggestion(name, list(NAMED_CASES))
        raise mistake(text, 0, f"This is no named case. {advice} {_EXAMPLES['relation']}")
    return text, parse(text, "independence" if re.search(_PERP, text, re.I) else "relation")


def parse(text: str, start: str) -> Tree[Token]:
    if len(text) > LONGEST_TEXT:
        raise CrowdpopError(
            f"The text that starts {text[:30]!r} has {len(text):,} characters. "
            f"The limit is {LONGEST_TEXT}: shorten it or split it."
        )
    depths = accumulate((letter == "(") - (letter == ")") for letter in text)
    for place, depth in enumerate(depths):
        if depth > DEEPEST_NESTING:
            message = f"Brackets nest more than {DEEPEST_NESTING} deep. Remove some."
            raise mistake(text, place, message)
    try:
        return _parser().parse(text, start=start)
    except UnexpectedInput as error:
        at_end = getattr(getattr(error, "token", None), "type", None) == "$END"
        place = len(text) if at_end else error.pos_in_stream or 0
        raise mistake(text, place, f"{_diagnosis(text, place)} {_EXAMPLES[start]}") from None


def _diagnosis(text: str, place: int) -> str:
    before, rest = text[:place].rstrip(), text[place:]
    if not rest:
        return "A ')' is missing." if text.count("(") > text.count(")") else "This ends too soon."
    if rest.startswith(("^", "**")):
        return "A power of a power needs brackets."
    if rest[0] == "(" and before[-1:].isalpha():
        return "The only function is p(...); for a product write '*'."
    if re.match(r"[\w(]", rest) and re.search(r"[\d)]$", before):
        return "For a product write '*'."
    if rest[0] in "~∼≈" and before.endswith(")"):
        return "Only exact relations can be decided: write '='."
    if re.match(r",\d", rest) and before[-1:].isdigit():
        return "Write decimals with a point."
    return f"{rest[0]!r} is not expected here."


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=list(_EXAMPLES), propagate_positions=True)
