"""Coq's syntax for formulas, lists, proofs and comments."""

from collections.abc import Iterable
from dataclasses import dataclass
from textwrap import indent

from crowdpop.model.meaning import Condition

_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # how tightly a formula binds


@dataclass(frozen=True)
class Formula:
    """A real number in Coq. Arithmetic on formulas writes the operation down."""

    text: str
    binding: int = _ATOM

    def __str__(self) -> str:
        return self.text

    def __add__(self, other: "Formula") -> "Formula":
        return self._joined("+", other, _SUM)

    def __sub__(self, other: "Formula") -> "Formula":
        return self._joined("-", other, _SUM)

    def __mul__(self, other: "Formula") -> "Formula":
        return self._joined("*", other, _PRODUCT)

    def __truediv__(self, other: "Formula") -> "Formula":
        return self._joined("/", other, _PRODUCT)

    def __pow__(self, exponent: int) -> "Formula":
        return Formula(f"{self._operand(_ATOM)} ^ {exponent}", _POWER)

    def _joined(self, operator: str, other: "Formula", binding: int) -> "Formula":
        left, right = self._operand(binding), other._operand(binding + 1)
        return Formula(f"{left} {operator} {right}", binding)

    def _operand(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def proposition(clause: Iterable[Condition]) -> str:
    """At least one of the conditions holds."""
    options = []
    for left, relation, right in clause:
        options.append(f"{left} {relation.replace('!=', '<>')} {right}")
    return " \\/ ".join(options)


def conjunction(claims: Iterable[str]) -> str:
    """A claim with several options stands alone, so it needs no brackets."""
    return " /\\\n  ".join(claims) or "True"


def listed(members: Iterable[str]) -> str:
    return f"[{'; '.join(members)}]"


def stacked(*blocks: str | Iterable[str]) -> str:
    """One text below another. A block is a text, or several."""
    texts: list[str] = []
    for block in blocks:
        if isinstance(block, str):
            texts.append(block)
        else:
            texts += block
    return "\n".join(texts)


def indented(*blocks: str | Iterable[str]) -> str:
    return indent(stacked(*blocks), "  ")


def braced(*blocks: str | Iterable[str]) -> str:
    """The proof of one subgoal."""
    return f"{{ {indented(*blocks).lstrip()} }}"


def declaration(heading: str, statement: str, proof: str) -> str:
    return stacked(f"{heading} :", indented(f"{statement}."), "Proof.", indented(proof), "Qed.")


def comment(words: str) -> str:
    """Coq reads brackets with a star, and quotation marks, even within a comment."""
    printable = "".join(letter if letter.isprintable() else " " for letter in words)
    harmless = printable.replace("(*", "( *").replace("*)", "* )").replace('"', "''")
    return f"(* {harmless} *)"
