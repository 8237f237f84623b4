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
_CHAIN = rf"(?:{_GROUP})(?:\s*(?:[-<>@]{{2,}}|[→⟶←⟵↔]|{_GATE})\s*(?:{_GROUP}))+"
_ALIASES = {"item": "i", "user": "u"}
_COMMA_ADVICE = "Separate chains of arrows with ';', or group variables as in 'i -> {a b} -> c'."
_DIRECTION_ADVICE = "An arrow has one direction. For a common cause, name it: 'a <- cause -> b'."
# Other settings only place or colour a variable, and are dropped.
_MEANINGFUL_SETTINGS = {
    r"\[[^\]]*\bselected\b": "A 'selected' variable keeps some ratings out of the data. Say so "
    "with a gate, as in 'rated requires kept', and remove that setting.",
    r'\bU"?\s*\[[^\]]*\b(latent|unobserved)\b': "'U' would be the user, whose arrows declare "
    "traits. Give a hidden cause another name.",
    r'\bdir\s*=\s*"?(both|back|none)\b': _DIRECTION_ADVICE,
}


def is_diagram(text: str) -> bool:
    # A comparison such as `log(pop) <-2` is no arrow.
    return bool(_LINK.search(text)) and not re.search(r"[()=]", text)


def unwrapped(text: str) -> str:
    """The text with each `dag { ... }` replaced by its chains of arrows, one to a line."""
    return _DAGITTY.sub(_chains, text)


def _chains(block: re.Match[str]) -> str:
    for setting, advice in _MEANINGFUL_SETTINGS.items():
        if re.search(setting, block[1]):
            raise CrowdpopError(advice)
    without_settings = re.sub(r'\[[^\]]*\]|\w+\s*=\s*"[^"]*"', " ", block[1])
    body = re.sub(r'"(\w+)"', r"\1", without_settings)
    chains = []
    for found in re.findall(_CHAIN, body):
        chain = " ".join(found.split())
        _require_directed(chain)
        chains.append(chain)
    # What is left may only declare variables. Beside a comma, one would be the end of an arrow.
    rest = re.sub(_CHAIN, "->", body)
    if re.search(r"->\s*,\s*\w|\w\s*,\s*->", rest):
        raise CrowdpopError(_COMMA_ADVICE)
    if not chains or re.search(r"[^\w\s;,]", re.sub(_CHAIN, "", body)):
        message = "This diagram cannot be read. It reads like 'dag { i -> rel -> rated }'."
        raise Place(block[0], 0, len(block[0])).mistake(message)
    return "\n" + "\n".join(chains) + "\n"


def read_diagram(text: str) -> Diagram:
    """
    >>> read_diagram("i -> {rel shown}").arrows[1]
    Arrow(cause='i', effect='shown', is_gate=False)
    """
    _require_directed(text)
    pieces = _LINK.split(text)
    groups = [_names(piece, text) for piece in pieces[::2]]
    links = pieces[1::2]
    # In "a -> b, c -> d", the comma could list effects or end a statement.
    for piece in pieces[2:-1:2]:
        if "," in piece and "{" not in piece:
            raise Place(text, text.index(","), 0).mistake(_COMMA_ADVICE)
    arrows = []
    for before, link, after in zip(groups, links, groups[1:], strict=False):
        for first, second in product(before, after):
            if re.fullmatch(_FORWARD, link):
                arrows.append(Arrow(first, second))
            else:
                arrows.append(Arrow(second, first, is_gate=link.lower() == "requires"))
    return Diagram(tuple(arrows), place=Place(text, 0, len(text)))


def _require_directed(text: str) -> None:
    undirected = re.search(r"<-+>|↔|--(?![->])", text)
    if undirected:
        raise Place(text, undirected.start(), undirected.end()).mistake(_DIRECTION_ADVICE)


def _names(piece: str, text: str) -> list[str]:
    listed = piece.strip()
    if listed.startswith("{") and listed.endswith("}"):
        words = re.split(r"[\s,]+", listed[1:-1].strip())
    else:
        words = re.split(r"\s*,\s*", listed)
    names = []
    for word in words:
        if not re.fullmatch(_NAME, word) or not word.isascii():
            start = text.find(listed) if listed else len(text)
            raise Place(text, start, start + len(listed)).mistake(
                "An arrow joins variables, whose names are letters a-z, digits and '_', as in "
                "'i -> rel -> clicked'. Separate chains with ';'."
            )
        names.append(_ALIASES.get(word.lower(), word.lower()))
    return names
