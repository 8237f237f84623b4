"""How large an expression may be. Past these limits, the algebra would not end."""

from fractions import Fraction

from crowdpop.language.tree import Expression, Function, Number, Operation, Place, Power

HIGHEST_POWER = 20
HIGHEST_DEGREE = 40
HIGHEST_ROOT = 10  # a finer power, such as 0.37, is known only by its monotony
MOST_DIGITS = 40
MOST_OPERATIONS = 2000
TOO_MANY_DIGITS = f"This has more than {MOST_DIGITS} digits. Round it."


def require_within_limits(expression: Expression, place: Place) -> None:
    if isinstance(expression, Number):
        longest = max(abs(expression.value.numerator), expression.value.denominator)
        if longest > 10**MOST_DIGITS:
            raise place.mistake(TOO_MANY_DIGITS)
    if _operations(expression) > MOST_OPERATIONS or _degree(expression) > HIGHEST_DEGREE:
        limits = f"degree {HIGHEST_DEGREE} or {MOST_OPERATIONS:,} operations"
        raise place.mistake(f"This goes past {limits}. Simplify it.")


def _degree(expression: Expression) -> Fraction:
    """Each name, probability and function counts 1."""
    match expression:
        case Number():
            return Fraction(0)
        case Operation("+" | "-", left, right):
            return max(_degree(left), _degree(right))
        case Operation(_, left, right):
            return _degree(left) + _degree(right)
        case Power(base, exponent):
            return max(_degree(base), Fraction(1)) * exponent
    return Fraction(1)


def _operations(expression: Expression) -> int:
    match expression:
        case Operation(_, left, right):
            return _operations(left) + _operations(right) + 1
        case Power(base, _):
            return _operations(base) + 1
        case Function(_, arguments):
            return sum(map(_operations, arguments)) + 1
    return 0
