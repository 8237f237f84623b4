"""Coq's syntax for formulas, lists, proofs and comments."""

from collections.abc import Iterable
from dataclasses import dataclass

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


ZERO, ONE = Formula("0"), Formula("1")


def proposition(clause: Iterable[Condition]) -> str:
    """At least one of the conditions holds."""
    options = []
    for left, relation, right in clause:
        options.append(f"{left} {relation.replace('!=', '<>')} {right}")
    return " \\/ ".join(options)


def conjunction(claims: Iterable[str]) -> str:
    """A claim with several options stands alone, so it needs no brackets."""
    return " /\\\n    ".join(claims) or "True"


def listed(members: Iterable[str]) -> str:
    return f"[{'; '.join(members)}]"


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def braced(lines: list[str]) -> list[str]:
    """The proof of one subgoal."""
    block = indented(lines)
    block[0] = "{ " + lines[0]
    block[-1] += " }"
    return block


def declaration(heading: str, statement: list[str], proof: list[str]) -> list[str]:
    stated = "\n".join(indented(statement))
    return [f"{heading} :", f"{stated}.", "Proof.", *indented(proof), "Qed."]


def comment(words: str) -> str:
    """Coq reads brackets with a star, and quotation marks, even within a comment."""
    printable = "".join(letter if letter.isprintable() else " " for letter in words)
    harmless = printable.replace("(*", "( *").replace("*)", "* )").replace('"', "''")
    return f"(* {harmless} *)"
