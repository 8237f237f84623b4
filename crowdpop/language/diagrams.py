"""Arrows and gates, typed or pasted from dagitty."""

import re
from itertools import product

from crowdpop.errors import CrowdpopError
from crowdpop.language.tree import Arrow, Diagram, Place

_NAME = r"[^\W\d_]\w*"
_FORWARD = r"-+>|[→⟶]"
_BACKWARD = r"<-+|[←⟵]"
_GATE = r"\brequires\b"
_LINK = re.compile(f"({_FORWARD}|{_BACKWARD}|{_GATE})", re.IGNORECASE)
_GROUP = rf"\{{[^{{}}]*\}}|{_NAME}"
_DAGITTY = re.compile(r"\b(?:dag|digraph)\b[\w\s]*\{((?:[^{}]|\{[^{}]*\})*)\}", re.IGNORECASE)


def is_diagram(text: str) -> bool:
    # A comparison such as `log(pop) <-2` is no arrow.
    return bool(_LINK.search(text)) and not re.search(r"[()=]", text)


def unwrapped(text: str) -> str:
    """The text with each `dag { ... }` replaced by its chains of arrows, one to a line."""
    return _DAGITTY.sub(_chains, text)


def _chains(block: re.Match[str]) -> str:
    if re.search(r"\[[^\]]*\bselected\b", block[1]):
        raise CrowdpopError(
            "A 'selected' variable keeps some ratings out of the data. Say so with a gate, as in "
            "'rated requires kept', and remove that setting."
        )
    without_settings = re.sub(r'\[[^\]]*\]|\w+\s*=\s*"[^"]*"', " ", block[1])
    body = re.sub(r'"(\w+)"', r"\1", without_settings)
    chain = rf"(?:{_GROUP})(?:\s*(?:[-<>@]{{2,}}|{_GATE})\s*(?:{_GROUP}))+"
    chains = [" ".join(found.split()) for found in re.findall(chain, body)]
    if not chains or re.search(r"[^\w\s;,]", re.sub(chain, "", body)):
        message = "This diagram cannot be read. It reads like 'dag { i -> rel -> rated }'."
        raise Place(block[0], 0, len(block[0])).mistake(message)
    return "\n" + "\n".join(chains) + "\n"


def read_diagram(text: str) -> Diagram:
    """
    >>> read_diagram("i -> {rel shown}").arrows[1]
    Arrow(cause='i', effect='shown', is_gate=False)
    """
    if undirected := re.search(r"<-+>|↔|--(?![->])", text):
        raise Place(text, *undirected.span()).mistake(
            "An arrow has one direction. For a common cause, name it: 'a <- cause -> b'."
        )
    pieces = _LINK.split(text)
    groups = [_names(piece, text) for piece in pieces[::2]]
    links = pieces[1::2]
    # In "a -> b, c -> d", the comma could list effects or end a statement.
    if any("," in piece and "{" not in piece for piece in pieces[2:-1:2]):
        message = "Separate chains of arrows with ';', or group variables as in 'i -> {a b} -> c'."
        raise Place(text, text.index(","), 0).mistake(message)
    arrows = []
    for before, link, after in zip(groups, links, groups[1:], strict=False):
        for first, second in product(before, after):
            if re.fullmatch(_FORWARD, link):
                arrows.append(Arrow(first, second))
            else:
                arrows.append(Arrow(second, first, is_gate=link.lower() == "requires"))
    return Diagram(tuple(arrows), place=Place(text, 0, len(text)))


def _names(piece: str, text: str) -> list[str]:
    listed = piece.strip()
    is_group = listed.startswith("{") and listed.endswith("}")
    names = re.split(r"[\s,]+", listed[1:-1].strip()) if is_group else re.split(r"\s*,\s*", listed)
    if not all(re.fullmatch(_NAME, name) and name.isascii() for name in names):
        start = text.find(listed) if listed else len(text)
        raise Place(text, start, start + len(listed)).mistake(
            "An arrow joins variables, whose names are letters a-z, digits and '_', as in "
            "'i -> rel -> clicked'. Separate chains with ';'."
        )
    aliases = {"item": "i", "user": "u"}
    return [aliases.get(name.lower(), name.lower()) for name in names]
