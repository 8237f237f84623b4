"""Scores under an assumption, as SymPy expressions: from the joint distribution, then solved."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import sympy
from flint import fmpq

from crowdpop.language.tree import Average, Chance, Comparison, Expression, Statement, Trend, parts
from crowdpop.model.meaning import item_conditions, shared_probabilities
from crowdpop.prover.assumptions import Assumption
from crowdpop.prover.kernel.functions import Application
from crowdpop.prover.kernel.polynomials import Polynomial, Ratio, TooLarge, product
from crowdpop.prover.kernel.rules import with_givens
from crowdpop.prover.naming import names_of, parameter_of
from crowdpop.prover.search.algebra import factors, generators
from crowdpop.prover.search.clock import OutOfTime
from crowdpop.prover.search.derivation import Derivation, Quotient
from crowdpop.prover.search.simplify import substituted_quotient

_MOST_SHOWN_TERMS = 400  # of one factor; nobody reads more, and SymPy is slow on it
_FUNCTIONS = {"log": sympy.log, "exp": sympy.exp, "power": sympy.Pow}


class Relation(NamedTuple):
    """`right` is None for "is the same for all items"; "increases with" is a relation too."""

    left: sympy.Expr
    relation: str
    right: sympy.Expr | None = None

    def __str__(self) -> str:
        if self.right is None:
            return f"{self.left} {self.relation}"
        return f"{self.left} {self.relation} {self.right}"


class Algebra:
    """`count` items that meet the givens, with the givens' equations solved in `work`.

    Only the `expressions`, and probabilities of the model, can be asked for afterwards.
    """

    def __init__(
        self, assumption: Assumption, expressions: Sequence[Expression], count: int = 1
    ) -> None:
        self.assumption = assumption
        builder, self.items = with_givens(assumption.setting, count, tuple(expressions))
        facts = list(builder.facts)
        for item in self.items:
            for expression in expressions:
                with suppress(TooLarge):
                    item.value(expression)
        # The expressions' own names are positive, but their roots are not there to be solved for.
        for fact in builder.facts[len(facts) :]:
            if fact.source.kind == "range":
                facts.append(fact)
        question = replace(builder.question("the givens hold"), facts=tuple(facts))
        self.work = Derivation(question, assumption.search.clock)
        self._unsolved_arguments = dict(self.work.arguments)
        with suppress(OutOfTime), assumption.search.briefly():
            self.work = assumption.search.simplified(question)
        names = names_of(self.work.unknowns, assumption.network, with_items=count > 1)
        self.symbols = list(map(sympy.Symbol, names))

    def general(self, expression: Expression) -> sympy.Expr:
        """Its value for any item of the network, by the chain rule."""
        return self.expression(self.quotient(self.items[0].value(expression)), is_solved=False)

    def solved(self, expression: Expression) -> sympy.Expr:
        """Its value under the givens. Raises TooLarge if it is too long to be of use."""
        return self.expression(self.with_solutions(self.items[0].value(expression)))

    def quotient(self, ratio: Ratio) -> Quotient:
        """The ratio as one numerator and one denominator, in lowest terms."""
        denominator = product(self.work.one, ratio.denominators)
        common = ratio.numerator.gcd(denominator)
        return ratio.numerator / common, denominator / common

    def with_solutions(self, ratio: Ratio) -> Quotient:
        quotient = self.quotient(ratio)
        for solution in self.work.solutions:
            quotient = substituted_quotient(quotient, solution)
        return quotient

    def meaning(self, statement: Statement) -> list[Relation]:
        """What a statement says of the parameters, other than that some are 0 or 1."""
        relations = []
        shared = list(shared_probabilities(statement))
        item = self.items[0]
        for left, relation, right in item_conditions(statement, item):
            if not isinstance(statement, Comparison):
                left, right = left - right, item.zero
            first, second = self._unsolved(left), self._unsolved(right)
            if first != second:
                relations.append(Relation(first, relation, second))
            elif not first.is_number:  # as in p(rated|i) = p(rated)
                shared += parts(statement, Average)
        for average in shared:
            if not self.assumption.setting.can_occur(average.given):
                continue
            value = self.general(average.own)
            if not value.is_number:
                relations.append(Relation(value, "is the same for all items"))
        if isinstance(statement, Trend):
            direction = "increases with" if statement.increases else "decreases with"
            follower, driver = self.general(statement.follower), self.general(statement.driver)
            relations.append(Relation(follower, direction, driver))
        return list(dict.fromkeys(relations))

    def _unsolved(self, ratio: Ratio) -> sympy.Expr:
        """In the parameters, with each average as the item's own value that it equals."""
        expression = self.expression(self.quotient(ratio), is_solved=False)
        for symbol, (meaning, _) in zip(self.symbols, self.work.unknowns, strict=True):
            if not isinstance(meaning, Average) or not expression.has(symbol):
                continue
            if self.assumption.setting.can_occur(meaning.given):
                expression = expression.xreplace({symbol: self.general(meaning.own)})
        return expression

    def solutions(self) -> list[Relation]:
        """Each solved unknown in terms of the free ones, and the equations that stay unsolved."""
        relations = []
        for solution in self.work.solutions:
            if self._is_introduced(solution.generator):
                continue
            value = self.with_solutions(Ratio(self.work.question.ring.gen(solution.generator)))
            relations.append(
                Relation(self.symbols[solution.generator], "=", self.expression(value))
            )
        for equation in self.work.equations():
            if self.work.live[equation].kind != "root":
                polynomial = self.work.facts[equation].options[0].polynomial
                relations.append(Relation(self.polynomial(polynomial), "=", sympy.S.Zero))
        return [relation for relation in relations if relation.left != relation.right]

    def introduced(self) -> dict[sympy.Symbol, str]:
        """The symbols that name no parameter or constant, with the probability that each is."""
        solved = {solution.generator for solution in self.work.solutions}
        found = {}
        for number, unknown in enumerate(self.work.unknowns):
            if self._is_introduced(number) and number not in solved:
                found[self.symbols[number]] = str(unknown.meaning)
        return found

    def _is_introduced(self, number: int) -> bool:
        meaning = self.work.unknowns[number].meaning
        is_parameter = parameter_of(meaning, self.assumption.network) is not None
        return isinstance(meaning, Chance) and not is_parameter

    def expression(self, quotient: Quotient, *, is_solved: bool = True) -> sympy.Expr:
        number, powers = self.factored(quotient)
        raised = []
        for factor, power in powers:
            raised.append(self.polynomial(factor, is_solved=is_solved) ** power)
        would_expand = len(raised) == 1 and abs(number) != 1  # SymPy makes 2*(a + b) a sum
        return sympy.Mul(rational(number), *raised, evaluate=not would_expand)

    def factored(self, quotient: Quotient) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
        """A number, and factors with their powers.

        Each factor is positive at a typical point, so that it reads 1 - ρa rather than ρa - 1.
        """
        number, powers = fmpq(1), []
        for part, side in zip(quotient, (1, -1), strict=True):
            coefficient, found = factors(part)
            number *= coefficient**side
            for factor, power in found:
                typical = {n: fmpq(1, 2) - fmpq(n, 1000) for n in generators(factor)}
                if factor.subs(typical).leading_coefficient() < 0:
                    number *= (-1) ** power
                    powers.append((-factor, side * power))
                else:
                    powers.append((factor, side * power))
        return number, powers

    def polynomial(self, polynomial: Polynomial, *, is_solved: bool = True) -> sympy.Expr:
        if len(polynomial) > _MOST_SHOWN_TERMS:
            raise TooLarge
        atoms = {number: self._atom(number, is_solved) for number in generators(polynomial)}
        terms = []
        for powers, coefficient in polynomial.terms():
            monomial = [rational(coefficient)]
            for number, atom in atoms.items():
                monomial.append(atom ** int(powers[number]))
            terms.append(sympy.Mul(*monomial))
        return sympy.Add(*terms)

    def _atom(self, number: int, is_solved: bool) -> sympy.Expr:
        meaning = self.work.unknowns[number].meaning
        if not isinstance(meaning, Application):
            return self.symbols[number]
        known = self.work.arguments if is_solved else self._unsolved_arguments
        arguments = []
        for numerator, denominator in known[number]:
            if number in generators(numerator) or number in generators(denominator):
                return self.symbols[number]  # a root whose equation was solved for something else
            arguments.append(self.expression((numerator, denominator), is_solved=is_solved))
        if meaning.is_root:
            return sympy.root(arguments[0], meaning.order)
        return _FUNCTIONS[meaning.name](*arguments)


def rational(number: fmpq) -> sympy.Rational:
    return sympy.Rational(int(number.p), int(number.q))
