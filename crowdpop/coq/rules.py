"""One use of the library's top-item rule or exchange rule, with a lemma for each question."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from crowdpop.coq.lemmas import Held, Lemmas, Scores
from crowdpop.coq.terms import Order, Terms, order_of, orders_of, over_groups
from crowdpop.coq.text import ONE, ZERO, Formula, braced, listed
from crowdpop.coq.written import Written
from crowdpop.language.tree import Event, Expression, Term, parts
from crowdpop.model.meaning import TRAINING, Condition, within
from crowdpop.prover.kernel.rules import Exchange, Gap
from crowdpop.prover.kernel.theorems import Closed


def strictness(gap: Gap) -> str:
    return "true" if gap.is_strict else "false"


@dataclass
class RuleUse:
    """It takes the `questions` in the order in which the kernel asked them."""

    lemmas: Lemmas
    terms: Terms
    gap: Gap
    groups: list[Event]
    questions: Iterator[Closed]

    @cached_property
    def orders(self) -> list[Order]:
        return orders_of(self.gap.expression, self.groups)

    @cached_property
    def constant(self) -> Formula:
        """The gap for a user with no item left."""
        return self._gap_with(lambda term: ZERO)

    def top_items(self) -> list[str]:
        terms = [f"({self._term(order)}, {self.terms.ranker(order)})" for order in self.orders]
        if self.terms.at_k:
            no_constant = [*self.lemmas.recall(Held("O")), "vanishes."]
            premises = [["auto."], ["all_sorted."], no_constant, self._answers(Held)]
            return self._apply("carries_to_cut_offs", terms, premises)
        if not self.terms.is_dealt:
            return self._apply("top_item_rule", terms, [["obedient."], self._answers(Held)])
        premises = [["intros deal; obedient."], ["intros deal.", *self._answers(_as_dealt)]]
        return self._apply("top_item_rule_in_each_deal", terms, premises)

    def exchange(self, rule: Exchange) -> list[str]:
        terms = list(map(self._term, self.orders))
        unmoved = [self._of_one_half(TRAINING, ignores_relevance=True)]
        blind = ["repeat apply Forall_cons; try apply Forall_nil."]
        for order in self.orders:
            blind.append(self._of_one_half(order.score, ignores_relevance=rule.shares_relevance))
        if rule.shares_relevance:
            answers = ["intros g In_g.", *self._answers(_with_one_giver)]
            return self._apply("exchange_rule_same_relevance", terms, [unmoved, blind, answers])
        answers = ["intros own from In_own From.", *self._answers(_with_one_receiver)]
        return self._apply("exchange_rule_same_rest", terms, [unmoved, blind, answers])

    def _apply(self, rule: str, terms: list[str], premises: list[list[str]]) -> list[str]:
        """Every rule first asks that the chance of training lies between 0 and 1."""
        item = _with_one_giver("x") if self.terms.is_dealt else Held("x")
        form = "discount" if self.terms.at_k else strictness(self.gap)
        catalogue = "mix C" if self.terms.is_dealt else "C"
        gap = f"{self.terms.training(self.groups[0])} ({self.constant}) {listed(terms)}"
        lines = [f"eapply restated; [apply ({rule} {form} {catalogue} {gap})|]."]
        lines += braced([f"intros {item.witness}; between (is_distribution _ {item.given})."])
        for premise in premises:
            lines += braced(premise)
        return [*lines, "rearranged."]

    def _term(self, order: Order) -> str:
        metrics = []
        for term in parts(self.gap.expression, Term):
            coefficient = self._coefficient(term)
            for group in self.groups:
                share = self.terms.shared.mass(group) if len(self.groups) > 1 else ONE
                if order_of(term, group) == order:
                    metrics.append(f"({coefficient * share}, {self.terms.metric(term, group)})")
        return f"Term {self.terms.score(order)} {listed(metrics)}"

    def _coefficient(self, term: Term) -> Formula:
        """The gap is linear in its terms."""
        return self._gap_with(lambda each: ONE if each == term else ZERO) - self.constant

    def _of_one_half(self, expression: Expression | None, *, ignores_relevance: bool) -> str:
        """The expression ignores p(rel|i), or else depends on it alone."""
        if expression is None:
            return "easy."
        closed = next(self.questions)
        items = self.lemmas.items(closed)
        if ignores_relevance:
            x, y = Held("x", "b", "In_b"), Held("x", "a", "In_a")
            alike, mixed = items["x"], y
        else:
            x, y = Held("a", "x", "In_x"), Held("b", "x", "In_x")
            alike, mixed = items["y"], x
        same = Condition(items["xy"].value(expression), "=", alike.value(expression))
        proof = self.lemmas.add(closed, (same,)).about({"x": x, "y": y, "xy": mixed})
        return f"intros a b x In_a In_b In_x; exact {proof}."

    def _answers(self, hold: Callable[[str], Held]) -> list[str]:
        """The two halves of the library's `questions`: on top items, and on one item."""
        closed = next(self.questions)
        items = self.lemmas.items(closed)
        scores = {label: order.score for label, order in zip(items, self.orders, strict=True)}
        shown = self._gap_at(list(items.values()))
        lemma = self.lemmas.add(closed, (Condition(shown, ">=", ZERO),), scores)

        on_top, held = ["top_items Inside."], {}
        for x in items:
            on_top.append(f"intros {x} [Target_{x} Top_{x}].")
            on_top.append(f"pose proof (Inside {x} Target_{x}) as In_{x}.")
            held[x] = hold(x)
        on_top.append(f"apply (at_least_zero _ {lemma.about(held)}); rearranged.")

        alone = dict.fromkeys(items, hold("x"))
        with_none_left = self._with_none_left(closed, scores, alone)
        if self.gap.is_strict:
            on_one = [f"refine (strict_at_one_item _ _ {self._strictly(alone)}); rearranged."]
        else:
            on_one = [
                f"refine (weak_at_one_item _ _ _ {lemma.about(alone)} _).",
                f"rearranged. between (is_distribution _ {hold('x').given}).",
                *with_none_left,
            ]
        return ["split.", *braced(on_top), "intros x In_x.", *on_one]

    def _with_none_left(
        self, first: Closed, scores: Scores, alone: Mapping[str, Held]
    ) -> list[str]:
        """The gap allows for users with no item left. The kernel asks only if it has a constant."""
        item = first.question.items["x"]
        if item.with_terms(self.gap.expression, lambda term: item.zero).numerator.is_zero():
            return [*self.lemmas.recall(alone["x"]), "left; apply Req_ge; vanishes."]
        closed = next(self.questions)
        tops = list(self.lemmas.items(closed).values())
        ways = [Condition(self.constant, ">=", ZERO)]
        for top in tops:
            ways.append(Condition(self._unless_skipped(top, tops), ">=", ZERO))
        return [f"some_way {self.lemmas.add(closed, tuple(ways), scores).about(alone)}."]

    def _strictly(self, alone: Mapping[str, Held]) -> str:
        """For one item the gap is positive, and so is the chance of training."""
        of_gap, of_training = next(self.questions), next(self.questions)
        item = self.lemmas.items(of_gap)["x"]
        gap = self._unless_skipped(item, [item] * len(self.orders))
        training = item.value(within(TRAINING, self.groups[0]))
        first = self.lemmas.add(of_gap, (Condition(gap, ">", ZERO),))
        second = self.lemmas.add(of_training, (Condition(training, ">", ZERO),))
        return f"{first.about(alone)} {second.about(alone)}"

    def _unless_skipped(self, item: Written, tops: list[Written]) -> Formula:
        """(1 - t) g + t c0, where t is this item's chance of training."""
        training: Formula = item.value(within(TRAINING, self.groups[0]))
        return (ONE - training) * self._gap_at(tops) + training * self.constant

    def _gap_at(self, tops: list[Written]) -> Formula:
        """The gap with each term replaced by its metric at the top item of its order."""

        def at_top(term: Term) -> Formula:
            values = {}
            for group in self.groups:
                top = tops[self.orders.index(order_of(term, group))]
                values[group] = top.value(within(term.metric, group))
            return over_groups(values, tops[0])

        return self._gap_with(at_top)

    def _gap_with(self, term: Callable[[Term], Formula]) -> Formula:
        value: Formula = self.terms.shared.with_terms(self.gap.expression, term)
        return value


def _as_dealt(label: str) -> Held:
    return Held(label, f"(giver deal (ids C) {label})", f"(giver_in_ids C deal {label})")


def _with_one_giver(label: str) -> Held:
    return Held(label, "g", "In_g")


def _with_one_receiver(label: str) -> Held:
    return Held("own", f"(from {label})", f"(From {label})")
