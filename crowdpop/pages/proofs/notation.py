"""Mathematics in two media, Markdown and the terminal, so that an argument is worded once."""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from sympy import Add, Expr, Mul, Symbol, expand_mul
from sympy.core.alphabets import greeks
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from crowdpop.documents.tree import Code, Inline, Math
from crowdpop.pages import markdown, terminal
from crowdpop.theory.formulas import Number
from crowdpop.theory.model import RHO

_WORDS = (
    r"(?<![\w\\])(?<!mathrm\{)(rel|rated|seen|train|test|pop|avg|votes|Recall|above|below|block)\b"
)
_LATEX = {
    "∣": r"\mid ",
    "|": r"\mid ",
    "¬": r"\neg ",
    "!=": r"\ne ",
    "<=": r"\le ",
    ">=": r"\ge ",
    "<": r"\lt ",
    ">": r"\gt ",
    "≤": r"\le ",
    "≥": r"\ge ",
    "_{min}": r"_{\min}",
    "_{max}": r"_{\max}",
}
_PLAIN = {
    r"\hat f": "f_hat",
    r"\hat P": "P_hat",
    r"\mathrm": "",
    r"\text": "",
    r"\_": "_",
    "∣": "|",
    "{": "",
    "}": "",
    "$": "",
}


def _replaced(source: str, replacements: dict[str, str]) -> str:
    return re.sub("|".join(map(re.escape, replacements)), lambda m: replacements[m[0]], source)


def _positive_terms_first(expr: Expr, order: Any = None) -> list[Expr]:
    """1 - ρq reads better than SymPy's -ρq + 1."""
    return sorted(
        expr.as_ordered_terms(), key=lambda t: (t.could_extract_minus_sign(), not t.is_number)
    )


def _gathered(expr: Expr) -> Expr:
    """Write each 1 - ρu - ρv as 1 - ρ(u + v), and each qr + q(1 - r) as q."""

    def gather(*terms: Expr) -> Expr:
        if len(terms) == 2 and (short := expand_mul(Add(*terms))).is_Symbol:
            return short
        with_rho = [term for term in terms if term.has(RHO)]
        inside = Add(*(-term / RHO for term in with_rho))
        if len(with_rho) < 2 or inside.has(RHO) or 1 not in terms:
            return Add(*terms)
        return Add(*(term for term in terms if term not in with_rho), Mul(-1, RHO, inside))

    return expr.replace(Add, gather)


class _Latex(LatexPrinter):
    _as_ordered_terms = staticmethod(_positive_terms_first)

    def _print_Symbol(self, symbol: Symbol, style: str = "plain") -> str:
        prime = "'" * symbol.name.endswith("'")
        parts = re.fullmatch(r"([^\W\d_]+)(\d*)(?:_([^\W_]+))?", symbol.name.removesuffix("'"))
        if not parts:
            return upright(symbol.name)
        stem = rf"\{parts[1]}" if parts[1] in greeks else parts[1]
        stem = upright(stem) if len(stem) > 1 and parts[1] not in greeks else stem
        indices = [i if len(i) == 1 else upright(i) for i in parts.groups()[1:] if i]
        name = f"{stem}_{{{','.join(indices)}}}" if indices else stem
        return f"{{{name}'}}" if prime else name


class _Plain(StrPrinter):
    _as_ordered_terms = staticmethod(_positive_terms_first)


def upright(name: str) -> str:
    """A name of letters, digits and '_.-' as a LaTeX word."""
    return r"\mathrm{" + name.replace("_", r"\_").replace("-", r"\text{-}") + "}"


def _latex_source(source: str) -> str:
    return _replaced(re.sub(_WORDS, r"\\mathrm{\1}", source), _LATEX).strip()


def _plain_source(source: str) -> str:
    return _replaced(re.sub(r"\\frac\{(.*?)\}\{(.*?)\}", r"(\1)/(\2)", source), _PLAIN)


def prose(words: str) -> list[Inline]:
    """Our own words, with mathematics between dollars and code between backticks."""
    pieces: list[Inline] = []
    for part in re.split(r"(\$[^$]+\$|`[^`]+`)", _one_line(words)):
        if part.startswith("$"):
            pieces.append(Math(_latex_source(part[1:-1]), _plain_source(part)))
        elif part.startswith("`"):
            pieces.append(Code(part[1:-1]))
        else:
            pieces.append(part)
    return pieces


def _markdown_prose(prose: str) -> str:
    return re.sub(r"\$([^$]+)\$", lambda m: markdown.math(_latex_source(_one_line(m[1]))), prose)


def _latex_chain(name: str, forms: Sequence[str]) -> str:
    name = _latex_source(name)
    sides = [name, *forms] if name else list(forms)
    if sum(map(len, sides)) < 150:
        return markdown.fence(" = ".join(sides), "math")
    lines = [f"&= {form}" for form in sides[1:]]
    lines = [f"{name} {lines[0]}", *lines[1:]] if name else [f"&{sides[0]}", *lines]
    return markdown.fence("\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}", "math")


def _plain_chain(name: str, forms: Sequence[str]) -> str:
    sides = [_plain_source(name), *forms] if name else forms
    return "  " + (" = " if sum(map(len, sides)) < 80 else "\n    = ").join(sides)


def _one_line(text: str) -> str:
    return " ".join(text.split())


@dataclass(frozen=True)
class Medium:
    prose: Callable[[str], str]  # our own words, with mathematics between dollars
    code: Callable[[str], str]  # a user's words
    cell: Callable[[str], str]  # the same, in a table
    table: Callable[[Iterable[str], Iterable[Iterable[object]]], str]
    _source: Callable[[Expr], str]
    _sign: Callable[[str], str]
    _inline: Callable[[str], str]
    _chain: Callable[[str, Sequence[str]], str]

    def formula(self, *parts: Expr | str) -> str:
        """Inline: expressions, with relations such as ">=" or names such as "p(rel|i)" between."""
        sources = (self._sign(p) if isinstance(p, str) else self._source(p) for p in parts)
        return self._inline(" ".join(sources))

    def chain(self, name: str, *forms: Expr) -> str:
        """name = form = form, on lines of its own. The name is LaTeX."""
        return self._chain(name, list(dict.fromkeys(map(self._source, forms))))

    def number(self, value: Number, digits: int = 6) -> str:
        """An exact number as it is, with its decimal beside it where that helps."""
        if isinstance(value, float):
            return f"{value:.4g}"
        exact = str(value) if isinstance(value, int | Fraction) else self.formula(value)
        if isinstance(value, int | Fraction) and value.denominator <= 20:
            return exact
        decimal = f"{float(value):.{digits}g}"
        return exact if decimal.isdigit() else f"{exact} ({decimal})"


MARKDOWN = Medium(
    prose=_markdown_prose,
    code=markdown.code,
    cell=markdown.text,
    table=markdown.table,
    _source=lambda expr: _Latex().doprint(_gathered(expr)),
    _sign=_latex_source,
    _inline=markdown.math,
    _chain=_latex_chain,
)
TERMINAL = Medium(
    prose=lambda prose: textwrap.fill(_plain_source(_one_line(prose)), 100),
    code=_one_line,
    cell=_one_line,
    table=lambda header, rows: textwrap.indent(terminal.columns(header, rows), "  "),
    _source=lambda expr: _Plain().doprint(_gathered(expr)).replace("**", "^"),
    _sign=str,
    _inline=str,
    _chain=_plain_chain,
)
