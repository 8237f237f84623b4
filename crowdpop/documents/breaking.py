"""Where a formula's LaTeX may break into lines."""

import re

_WIDEST = 90  # characters as printed; what is wider would have to shrink past reading
_BRACKET_OR_SIGN = re.compile(
    r"(?P<opens>\{|\\left\b|\\begin\b) | (?P<closes>\}|\\right\b|\\end\b)"
    r"| (?P<sign>(?<=[\w)}\]'])\ (?=[-+=<>]\ |\\(?:le|ge|ne|lt|gt)q?\b)) | \\.",
    re.VERBOSE,
)
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[^ {}_^]")
_TAKE_NO_ROOM = {r"\left", r"\right", r"\mathrm", r"\text", r"\frac", r"\,"}


def terms(latex: str) -> list[str]:
    r"""A formula cut before each sign that is outside all groups.

    >>> terms(r"f = \frac{a + b}{2} - c")
    ['f', '{}= \\frac{a + b}{2}', '{}- c']
    """
    found = []
    depth = start = 0
    for token in _BRACKET_OR_SIGN.finditer(latex):
        if token["opens"]:
            depth += 1
        elif token["closes"]:
            depth -= 1
        elif token["sign"] and depth == 0:
            found.append(latex[start : token.start()])
            start = token.end()
    found.append(latex[start:])
    return found[:1] + ["{}" + term for term in found[1:]]


def narrow_terms(latex: str) -> list[str]:
    """The terms, with those that are too wide for a page cut further, also inside brackets."""
    found = []
    for term in terms(latex):
        if _is_too_wide(term) and r"\begin" not in term:
            found += _unfolded(term)
        else:
            found.append(term)
    return found


def rows(latex: str) -> list[str]:
    """The rows of an alignment that is too wide for a page. Any other formula is one row."""
    aligned = re.fullmatch(r"\\begin\{aligned\}(.*)\\end\{aligned\}", latex)
    if aligned:
        lines = aligned[1].replace("&", "").split(r"\\")
        if any(map(_is_too_wide, lines)):
            return [line.strip() for line in lines]
    return [latex]


def _unfolded(term: str) -> list[str]:
    """A fraction becomes [numerator] / [denominator]. Brackets of fixed size can span lines."""
    term = re.sub(r"\\(?:left|right)(?=[()])", "", term)
    fraction = _fraction(term)
    if fraction is None:
        return terms(term)
    sign, numerator, denominator = fraction
    return terms(rf"{sign}\bigl[{numerator}\bigr]") + terms(rf"\big/ \bigl[{denominator}\bigr]")


def _fraction(term: str) -> tuple[str, str, str] | None:
    """The sign, numerator and denominator of a term that is one fraction."""
    whole = re.fullmatch(r"((?:\{\})?(?:[-+=<> ]|\\[lgn]eq? )*)\\frac(\{.*\})", term)
    if whole is None:
        return None
    groups, depth, start = [], 0, 0
    for brace in re.finditer(r"(?<!\\)[{}]", whole[2]):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            groups.append(whole[2][start + 1 : brace.start()])
            start = brace.end()
    return (whole[1], groups[0], groups[1]) if len(groups) == 2 else None


def _is_too_wide(latex: str) -> bool:
    for line in _fraction(latex.strip()) or [latex]:
        printed = [token for token in _TOKEN.findall(line) if token not in _TAKE_NO_ROOM]
        if len(printed) > _WIDEST:
            return True
    return False
