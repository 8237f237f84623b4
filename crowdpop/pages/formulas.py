"""SymPy expressions as a page shows them."""

from typing import Any

from sympy import Add, Expr, Mul, Symbol
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from crowdpop.documents.tree import Equation, Math
from crowdpop.pages.symbols import symbol_latex

_RHO = Symbol("rho")
_LONGEST_LINE = 80  # characters of plain text


def math(expression: Expr) -> Math:
    gathered = expression.replace(Add, _gathered)
    latex = _Latex({"mul_symbol": r"\, "}).doprint(gathered)  # or names would run together
    return Math(latex, _Plain().doprint(gathered).replace("**", "^"))


def chain(*sides: Math) -> Equation:
    """first = second = third, without repeats, and on several lines if it is long."""
    latex, texts = [], []
    for side in dict.fromkeys(sides):
        latex.append(side.latex)
        texts.append(side.text)
    length = sum(len(side.text) for side in sides)
    if length < _LONGEST_LINE or len(texts) <= 2:
        return Equation(" = ".join(latex), " = ".join(texts))
    lines = r" \\ &= ".join(latex[1:])
    aligned = rf"\begin{{aligned}} {latex[0]} &= {lines} \end{{aligned}}"
    return Equation(aligned, f"{texts[0]} = " + "\n  = ".join(texts[1:]))


def _gathered(*terms: Expr) -> Expr:
    """Write 1 - ρu - ρv as 1 - ρ(u + v)."""
    inside_terms, others = [], []
    for term in terms:
        if term.has(_RHO):
            inside_terms.append(-term / _RHO)
        else:
            others.append(term)
    inside = Add(*inside_terms)
    if len(inside_terms) < 2 or inside.has(_RHO) or 1 not in terms:
        return Add(*terms)
    return Add(*others, Mul(-1, _RHO, inside))


def _positive_terms_first(expression: Expr, order: Any = None) -> list[Expr]:
    """1 - ρq reads better than SymPy's -ρq + 1."""
    terms = expression.as_ordered_terms()
    return sorted(terms, key=lambda term: (term.could_extract_minus_sign(), not term.is_number))


class _Latex(LatexPrinter):
    _as_ordered_terms = staticmethod(_positive_terms_first)

    def _print_Symbol(self, symbol: Symbol, style: str = "plain") -> str:
        return symbol_latex(symbol.name)


class _Plain(StrPrinter):
    _as_ordered_terms = staticmethod(_positive_terms_first)
