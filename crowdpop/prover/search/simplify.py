"""Cancelling factors of known sign, and solving equations. Every move is a step of the proof."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from crowdpop.language.tree import Average, Probability, Quantity
from crowdpop.model.network import Parameter
from crowdpop.prover.kernel.certificates import Compare, Deduce, Identity, Let, Product
from crowdpop.prover.kernel.functions import Application
from crowdpop.prover.kernel.polynomials import Polynomial, TooLarge, product
from crowdpop.prover.kernel.questions import Sign, Source, Unknown
from crowdpop.prover.search.algebra import coefficients, generators, substituted
from crowdpop.prover.search.derivation import Derivation, Quotient, Solution

_MOST_TERMS_OF_A_RENAMED_PROBABILITY = 4
_SHORT = 12  # terms


def simplify(work: Derivation) -> Derivation:
    """The derivation, or a copy, with all its equations solved that can be."""
    last = len(work.facts) - 1
    if last in work.live and work.facts[last].source.kind == "defined":
        _reduce(work, last)  # the ranges alone rule out most divisions by zero
    solve_equations(work)
    while work.contradiction is None:
        renamed = _with_new_unknown(work)
        if renamed is None:
            break
        work = renamed
    return work


def solve_equations(work: Derivation) -> None:
    """Solve for one unknown after another. Short equations go first, and shorten the others."""
    while work.contradiction is None:
        for equation in work.equations():
            if work.length(equation) <= _SHORT and work.contradiction is None:
                _reduce(work, equation)
        if _solve_one(work, longest=2):
            continue
        reduce_all(work)
        if not _solve_one(work):
            return


def _solve_one(work: Derivation, longest: float = inf) -> bool:
    for equation in work.equations():
        if work.length(equation) > longest or work.contradiction is not None:
            break
        for solution in _solutions(work, equation):
            eliminate(work, solution)
            return True
    return False


def reduce_all(work: Derivation) -> None:
    """Cancel what can be cancelled in each live fact, until nothing changes."""
    has_changed = True
    while has_changed:
        has_changed = False
        # The goal comes last, so that a proof is direct where it can be.
        in_order = sorted(work.live, key=lambda n: (work.live[n].kind == "goal", work.length(n)))
        for number in in_order:
            if work.contradiction is None and number in work.live and not work.is_bound(number):
                has_changed |= _reduce(work, number)


def _reduce(work: Derivation, number: int) -> bool:
    """Replace a fact by a simpler one, or drop it if it says nothing new."""
    options = work.facts[number].options
    if work.is_remembered(number):
        return _oppose(work, number)
    identities = tuple(_cancelled(work, number, option) for option in options)
    is_simpler = False
    for identity, option in zip(identities, options, strict=True):
        if _is_implied(work, identity.result, option.relation):
            del work.live[number]
            return False
        is_simpler |= identity.result != option.polynomial or option.polynomial.is_constant()
    if is_simpler:
        work.restate(number, identities)
        return True
    if len(options) == 1 and options[0].relation != "=":
        work.remember(number)
        return True
    return False


def _cancelled(work: Derivation, number: int, option: Sign) -> Identity:
    """The option without its factors of known sign; or 0 > 0 if the opposite is known."""
    if option.polynomial.is_zero():
        return Identity(option.polynomial, (), (work.cite(number),))
    coefficient, positive, rest = work.signed(option.polynomial)
    if option.relation == "=":
        return Identity(rest, positive, (Product(work.one / coefficient, (number,)),))
    result = rest if coefficient > 0 else -rest
    cited = Product(work.one / abs(coefficient), (number,))
    if option.relation == ">" and not result.is_constant():
        opposite = work.not_negative(-result)
        if opposite is not None:
            return Identity(work.zero, positive, (cited, Product(work.one, (*positive, opposite))))
    return Identity(result, positive, (cited,))


def _is_implied(work: Derivation, polynomial: Polynomial, relation: str) -> bool:
    if polynomial.is_zero():
        return relation != ">"
    if polynomial.is_constant():
        return relation != "=" and polynomial.leading_coefficient() > 0
    return relation != "=" and work.known(polynomial, is_strict=relation == ">") is not None


def _oppose(work: Derivation, number: int) -> bool:
    """With the opposite inequality, this one is a contradiction or an equation."""
    polynomial, relation, _ = work.sign(number)
    opposite = work.not_negative(-polynomial)
    if opposite is None:
        return False
    if ">" in (relation, work.sign(opposite).relation):
        work.deduce(work.zero, [work.cite(number), work.cite(opposite)])
        return True
    comparison = work.take(Compare(polynomial))
    case = work.cite(comparison)
    above = Identity(work.zero, (), (case, work.cite(opposite)))
    at_zero = Identity(polynomial, (), (case,))
    below = Identity(work.zero, (), (case, work.cite(number)))
    equation = work.take(Deduce((above, at_zero, below), comparison))
    work.live[equation] = work.live.pop(number)
    work.live.pop(opposite, None)
    return True


def _solutions(work: Derivation, equation: int, *, keep: int | None = None) -> Iterator[Solution]:
    """The ways to solve an equation that lose no solution, most readable first."""
    polynomial = work.sign(equation).polynomial
    used = generators(polynomial)
    degrees = polynomial.degrees()
    # A shared unknown is never solved in terms of one item's, nor one in terms of its own function.
    of_items = [number for number in used if work.unknowns[number].item]
    barred = {keep} | set(work.arguments) | arguments_of(work, used, with_roots=False)
    slopes = {}
    for number in of_items or used:
        if degrees[number] == 1 and number not in barred:
            slopes[number] = polynomial.derivative(number)
    for number in sorted(slopes, key=lambda n: _reluctance(work.unknowns[n], slopes[n], n)):
        coefficient, positive, rest = work.signed(slopes[number])
        if rest.is_constant():
            numerator = -coefficients(polynomial, number)[0] / coefficient
            yield Solution(number, numerator, slopes[number] / coefficient, equation, positive)


def _reluctance(unknown: Unknown, slope: Polynomial, number: int) -> tuple[int, ...]:
    """Relevance and the split stay free where they can: formulas read best in them."""
    meaning = unknown.meaning
    is_basic = isinstance(meaning, Parameter) and meaning.name in ("rel", "rho")
    is_new = isinstance(meaning, Probability)
    is_only_a_name = isinstance(meaning, Quantity | Average)
    return is_new, is_basic, len(slope), not slope.is_constant(), not is_only_a_name, -number


def arguments_of(work: Derivation, used: list[int], *, with_roots: bool) -> set[int]:
    """The generators on which the functions among these depend."""
    found: set[int] = set()
    pending = list(used)
    while pending:
        number = pending.pop()
        meaning = work.unknowns[number].meaning
        if isinstance(meaning, Application) and (with_roots or not meaning.is_root):
            for numerator, denominator in work.arguments[number]:
                new = set(generators(numerator) + generators(denominator)) - found
                found |= new
                pending += new
    return found


def eliminate(work: Derivation, solution: Solution) -> None:
    """Put a solution into every live fact, and into the arguments of the functions."""
    del work.live[solution.equation]
    work.solutions.append(solution)
    for number in list(work.live):
        if work.contradiction is None:
            _substitute(work, number, solution)
    for number, arguments in work.arguments.items():
        work.arguments[number] = [substituted_quotient(each, solution) for each in arguments]


def _substitute(work: Derivation, number: int, solution: Solution) -> int:
    generator, numerator, denominator, equation, positive = solution
    options = work.facts[number].options
    if all(option.polynomial.derivative(generator).is_zero() for option in options):
        return number
    identities = []
    for option in options:
        result, degree = substituted(option.polynomial, generator, numerator, denominator)
        scaled = product(option.polynomial, [denominator] * degree)
        multiplier = (result - scaled) / work.sign(equation).polynomial
        products = [Product(work.one, (number, *positive * degree))]
        if degree:
            products.append(Product(multiplier, (equation,)))
        identities.append(Identity(result, (), tuple(products)))
    return work.restate(number, identities)


def substituted_quotient(quotient: Quotient, solution: Solution) -> Quotient:
    """The quotient with a solution put in, in lowest terms."""
    generator, numerator, denominator = solution[:3]
    top, top_degree = substituted(quotient[0], generator, numerator, denominator)
    bottom, bottom_degree = substituted(quotient[1], generator, numerator, denominator)
    top = product(top, [denominator] * (bottom_degree - top_degree))
    bottom = product(bottom, [denominator] * (top_degree - bottom_degree))
    common = top.gcd(bottom)
    return top / common, bottom / common


def _with_new_unknown(work: Derivation) -> Derivation | None:
    """Feedback such as seen = 1 - (1 - pop)^10 is solved once `pop` is an unknown of its own."""
    labels = []
    for equation in work.equations():
        if work.live[equation].kind == "given":
            labels.append(work.live[equation].items[0])
    for label in dict.fromkeys(labels):
        item = work.question.items[label]
        for event, mass in item.masses.items():
            is_short = len(mass.numerator) <= _MOST_TERMS_OF_A_RENAMED_PROBABILITY
            if is_short and mass.numerator.total_degree() > 1:
                found = _renamed(work, Unknown(Probability(event), item.label), mass.numerator)
                if found is not None:
                    return found
    return None


def _renamed(work: Derivation, unknown: Unknown, mass: Polynomial) -> Derivation | None:
    """A copy with the new unknown, if that leaves fewer equations unsolved."""
    for trial in renamings(work, unknown, mass):
        with suppress(TooLarge):
            solve_equations(trial)
            if len(trial.equations()) < len(work.equations()):
                return trial
    return None


def with_unknown(
    work: Derivation, unknown: Unknown, polynomial: Polynomial
) -> tuple[Derivation, int] | None:
    """A copy with a new unknown for a polynomial that is at least 0, and its defining fact."""
    named, generator = work.copy(), len(work.unknowns)
    above_zero, below_one = named.not_negative(polynomial), named.positive(1 - polynomial)
    if generator == work.question.ring.nvars() or above_zero is None:
        return None
    variable = work.variable(generator)
    named.unknowns.append(unknown)
    definition = named.take(Let(generator, polynomial))
    for bound, side, result in [(above_zero, 1, variable), (below_one, -1, 1 - variable)]:
        if bound is not None:
            products = [work.cite(bound), Product(side * work.one, (definition,))]
            number = named.deduce(result, products)
            named.remember(number)
            named.live[number] = Source("range", items=(str(unknown.item),))
    named.live[definition] = Source("step")
    for solution in work.solutions:
        definition = _substitute(named, definition, solution)
    return named, definition


def renamings(work: Derivation, unknown: Unknown, mass: Polynomial) -> Iterator[Derivation]:
    """Copies in which a probability is a new unknown, each in place of another old one."""
    found = with_unknown(work, unknown, mass)
    if found is None:
        return
    named, definition = found
    for solution in _solutions(named, definition, keep=len(work.unknowns)):
        trial = named.copy()
        try:
            eliminate(trial, solution)
        except TooLarge:
            continue
        yield trial
