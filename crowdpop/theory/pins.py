"""Which parameters sit at 0 or 1. All others lie strictly between."""

from itertools import product
from typing import TypeAlias

from sympy import Expr, Mul, S, Symbol

from crowdpop.errors import CrowdpopError
from crowdpop.theory.algebra import Chance, factored, simplified, symbols_of
from crowdpop.theory.model import DISCOVERED_ITEM, PARAMETERS
from crowdpop.theory.translation import Statement

Pins: TypeAlias = dict[Symbol, Expr]
_DISCOVERY = (DISCOVERED_ITEM.seen_rel, DISCOVERED_ITEM.seen_not_rel)


def pinned(statements: tuple[Statement, ...]) -> Pins:
    """What the statements pin, and what their equations then carry to 0 or 1 as well."""
    direct = [pin.as_numer_denom()[0] for statement in statements for pin in statement.pins]
    # Simple pins go first, since they may already settle the compound ones.
    direct.sort(key=lambda pin: (len(pin.free_symbols), str(pin)))
    equations = [
        Mul(*zeros)
        for statement in statements
        for left, relation, right in statement.conditions
        if relation == "=" and (zeros := factored(left - right).zeros())
    ]
    pins: Pins = {}
    while ways := next(filter(None, (edges(p, pins) for p in [*direct, *equations])), None):
        at_stake = symbols_of(*(symbol for way in ways for symbol in way))
        if len({_remains(statements, pins | way, at_stake) for way in ways}) > 1:
            raise CrowdpopError(
                f"The statements can mean {' or '.join(map(spelt, ways))}, and the answer may "
                "depend on which. Add the one that you mean."
            )
        pins |= ways[0]
    return pins


def edges(polynomial: Expr, pins: Pins) -> list[Pins]:
    """If it vanishes only at 0 or 1: for each factor, the further pins that make it vanish."""
    rest = factored(polynomial.xreplace(pins))
    if rest.zeros():
        return []
    # Only a statement about relevance alone makes an item liked by all or by none.
    fixed = set() if polynomial.free_symbols == {DISCOVERED_ITEM.rel} else {DISCOVERED_ITEM.rel}
    ways = (_edge(factor, fixed) for factor, power in rest.powers.items() if power > 0)
    return sorted(filter(None, ways), key=_cost)


def _edge(factor: Expr, fixed: set[Symbol]) -> Pins:
    symbols = [s for s in symbols_of(factor) if isinstance(s, Chance) and s not in fixed]
    candidates = [
        {symbol: end for symbol, end in zip(symbols, ends, strict=True) if end is not None}
        for ends in product([None, S.Zero, S.One], repeat=len(symbols))
    ]
    vanishing = (
        way for way in sorted(candidates, key=_cost) if simplified(factor.xreplace(way)) == 0
    )
    return next(vanishing, {})


def _cost(pins: Pins) -> tuple[int, int]:
    """p(rated|seen) = 1 is about the decision to rate: it does not say that nothing is seen."""
    return sum(symbol in _DISCOVERY for symbol in pins), len(pins)


def spelt(pins: Pins) -> str:
    """As statements that can be typed."""
    return repr("; ".join(f"{PARAMETERS.get(s, s)} = {end}" for s, end in pins.items()))


def _remains(statements: tuple[Statement, ...], pins: Pins, at_stake: tuple[Symbol, ...]) -> object:
    """What the statements still say. That a symbol at stake is shared says nothing by itself."""
    sides = [
        *(left - right for s in statements for left, _, right in s.conditions),
        *(shared.value for s in statements for shared in s.shared if shared.value not in at_stake),
        *(side for s in statements for trend in s.trends for side in trend),
    ]
    try:
        return tuple(simplified(side.xreplace(pins)) for side in sides)
    except ZeroDivisionError:
        return None
