"""Arrows and gates, typed or pasted from dagitty."""

import re
from collections.abc import Iterable
from itertools import product

from crowdpop.errors import CrowdpopError
from crowdpop.language.tree import Arrow, Diagram, Place

_FORWARD = r"-+>|[→⟶]"
_LINK = rf"{_FORWARD}|<-+|[←⟵]|\b(?i:requires)\b"
_GROUP = r"\{[^{}]*\}|\w+"
_CHAIN = rf"(?:{_GROUP})(?:\s*(?:{_LINK})\s*(?:{_GROUP}))+"
_DAGITTY = r"\b(?i:dag|digraph)\b[\w\s]*\{((?:[^{}]|\{[^{}]*\})*)\}"
_ALIASES = {"item": "i", "user": "u"}
_ONE_DIRECTION = "An arrow has one direction. For a common cause, name it: 'a <- cause -> b'."
# Dagitty's other settings only place or colour a variable, and are dropped.
_MEANINGFUL_SETTINGS = {
    r"\[[^\]]*\bselected\b": "A 'selected' variable keeps some ratings out of the data. Say so "
    "with a gate, as in 'rated requires kept', and remove that setting.",
    r'\bU"?\s*\[[^\]]*\b(latent|unobserved)\b': "'U' would be the user, whose arrows declare "
    "traits. Give a hidden cause another name.",
    r'\bdir\s*=\s*"?(both|back|none)\b': _ONE_DIRECTION,
}


def is_diagram(text: str) -> bool:
    # A comparison such as `log(pop) <-2` is no arrow.
    return bool(re.search(_LINK, text)) and not re.search(r"[()=]", text)


def arrows_in(texts: Iterable[str]) -> list[Arrow]:
    arrows: list[Arrow] = []
    for text in filter(is_diagram, texts):
        arrows += read_diagram(text).arrows
    return arrows


def without_dagitty(text: str) -> str:
    """The text with each `dag { ... }` replaced by its chains of arrows, one to a line."""
    return re.sub(_DAGITTY, _chains, text)


def _chains(block: re.Match[str]) -> str:
    for setting, advice in _MEANINGFUL_SETTINGS.items():
        if re.search(setting, block[1]):
            raise CrowdpopError(advice)
    without_settings = re.sub(r'\[[^\]]*\]|\w+\s*=\s*"[^"]*"', " ", block[1])
    body = " ".join(re.sub(r'"(\w+)"', r"\1", without_settings).split())
    _require_directed(body)
    chains = re.findall(_CHAIN, body)
    declarations = re.sub(_CHAIN, "", body)
    if not chains or re.search(r"[^\w\s;]", declarations):
        raise Place.whole(body).mistake(
            "This diagram cannot be read. It reads like 'dag { i -> rel -> rated }'. Use no "
            "commas, and group variables as in 'i -> {a b}'."
        )
    return "\n".join(["", *chains, ""])


def read_diagram(text: str) -> Diagram:
    """Read one chain of arrows and gates.

    >>> read_diagram("i -> {rel shown}").arrows[1]
    Arrow(cause='i', effect='shown', is_gate=False)
    """
    _require_directed(text)
    pieces = re.split(f"({_LINK})", text)
    groups = []
    for place, piece in enumerate(pieces[::2]):
        # In the middle of "a -> b, c -> d", the comma could list effects or end a statement.
        is_at_an_end = place in (0, len(pieces) // 2)
        groups.append(_variables(piece.strip(), text, allows_commas=is_at_an_end))
    arrows = []
    for before, link, after in zip(groups, pieces[1::2], groups[1:], strict=False):
        for first, second in product(before, after):
            if re.fullmatch(_FORWARD, link):
                arrows.append(Arrow(first, second))
            else:
                arrows.append(Arrow(second, first, is_gate=link.lower() == "requires"))
    return Diagram(tuple(arrows), place=Place.whole(text))


def _require_directed(text: str) -> None:
    if undirected := re.search(r"<-+>|↔|--(?![->])", text):
        raise Place(text, undirected.start(), undirected.end()).mistake(_ONE_DIRECTION)


def _variables(piece: str, text: str, *, allows_commas: bool) -> list[str]:
    """The variables on one side of an arrow."""
    words = [piece.lower()]
    if piece.startswith("{") and piece.endswith("}"):
        words = re.split(r"[\s,]+", piece[1:-1].strip().lower())
    elif allows_commas:
        words = re.split(r"\s*,\s*", piece.lower())
    for word in words:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", word):
            start = text.rfind(piece)
            raise Place(text, start, start + len(piece)).mistake(
                "An arrow joins variables, whose names are letters a-z, digits and '_'. Separate "
                "chains with ';', and group variables as in 'i -> {rel shown} -> clicked'."
            )
    return [_ALIASES.get(word, word) for word in words]
