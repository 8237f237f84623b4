"""Which parameters sit at 0 or 1. All others lie strictly between."""

from itertools import product

from sympy import Expr, Mul, S, Symbol

from crowdpop.theory.algebra import Chance, factored, symbols_of
from crowdpop.theory.model import DISCOVERED_ITEM
from crowdpop.theory.translation import Statement

_RELEVANCE, _DISCOVERY = DISCOVERED_ITEM.rel, DISCOVERED_ITEM[1:3]


def pinned(statements: tuple[Statement, ...]) -> dict[Symbol, Expr]:
    """What the statements pin, and what their equations then carry to 0 or 1 as well."""
    direct = [pin.as_numer_denom()[0] for statement in statements for pin in statement.pins]
    equations = [
        Mul(*zeros)
        for statement in statements
        for left, relation, right in statement.conditions
        if relation == "=" and (zeros := factored(left - right).zeros())
    ]
    # Simple pins go first, since they may already settle the compound ones.
    direct.sort(key=lambda pin: (len(pin.free_symbols), str(pin)))
    pins: dict[Symbol, Expr] = {}
    while direct and (more := _next_pins([*direct, *equations], pins)):
        pins |= more
    return pins


def _next_pins(polynomials: list[Expr], pins: dict[Symbol, Expr]) -> dict[Symbol, Expr]:
    for polynomial in polynomials:
        rest = factored(polynomial.xreplace(pins))
        vanishes_only_on_the_edge = rest.powers and not rest.zeros()
        if vanishes_only_on_the_edge and (more := _edge(rest.as_expr(), polynomial)):
            return more
    return {}


def _edge(polynomial: Expr, original: Expr) -> dict[Symbol, Expr]:
    """The fewest pins that make it vanish, on the rating decision rather than on discovery."""
    symbols = [
        symbol
        for symbol in symbols_of(polynomial)
        if isinstance(symbol, Chance)
        and (symbol != _RELEVANCE or original.free_symbols == {symbol})
    ]
    candidates = [
        {symbol: end for symbol, end in zip(symbols, ends, strict=True) if end is not None}
        for ends in product([None, S.Zero, S.One], repeat=len(symbols))
    ]
    candidates.sort(key=lambda pins: (sum(symbol in _DISCOVERY for symbol in pins), len(pins)))
    vanishing = (pins for pins in candidates if not factored(polynomial.xreplace(pins)).coefficient)
    return next(vanishing, {})
