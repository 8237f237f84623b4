"""One use of the library's top-item rule or exchange rule, on one gap of a goal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from crowdpop.coq.lemmas import Lemmas
from crowdpop.coq.replay import Replay
from crowdpop.coq.terms import Terms
from crowdpop.coq.text import Formula, braced, listed, stacked
from crowdpop.language.tree import Event, Spacing, Term, parts
from crowdpop.model.meaning import Order, order_of, orders_in
from crowdpop.prover.kernel.rules import Exchange, Gap
from crowdpop.prover.kernel.theorems import Closed


class LibraryRule(NamedTuple):
    """It asks its questions for all `variables`, of the catalogue whose item x is `item`."""

    name: str
    variables: str
    item: str


_TOP_ITEMS = LibraryRule("top_item_rule", "", "(C {x})")
_IN_EACH_DEAL = LibraryRule(
    "top_item_rule_in_each_deal", "forall deal, ", "(mix (C (giver deal (ids C) {x})) (C {x}))"
)
_SAME_RELEVANCE = LibraryRule(
    "exchange_rule_same_relevance", "forall g, In g (ids C) -> ", "(mix (C g) (C {x}))"
)
_SAME_REST = LibraryRule(
    "exchange_rule_same_rest",
    "forall own from, In own (ids C) -> (forall x, In (from x) (ids C)) -> ",
    "(mix (C (from {x})) (C own))",
)
# The items x and y of the kernel's question on whether a score is blind to one half of a deal.
_BLINDNESS = {
    "ignores_relevance": ("(mix (C b) (C x))", "(mix (C a) (C x))"),
    "follows_relevance": ("(mix (C x) (C a))", "(mix (C x) (C b))"),
}
_IS_CHANCE = braced("between is_distribution.")


def strictness(gap: Gap) -> str:
    return "true" if gap.is_strict else "false"


@dataclass
class RuleUse:
    """Its methods take the questions in the order in which the kernel asked them."""

    lemmas: Lemmas
    terms: Terms
    gap: Gap
    groups: list[Event]

    def top_items(self, questions: Sequence[Closed]) -> str:
        terms = [f"({self._term(order)}, {self.terms.ranker(order)})" for order in self._orders]
        rule = _IN_EACH_DEAL if self.terms.is_dealt else _TOP_ITEMS
        answers = self._answers(rule, questions)
        if self.terms.at_k:
            premises = ["auto.", "all_sorted.", "vanishes.", answers]
            return self._apply("carries_to_cut_offs discount", terms, premises)
        premises = ["intros; obedient.", answers]
        return self._apply(f"{rule.name} {strictness(self.gap)}", terms, premises)

    def exchange(self, exchange: Exchange, questions: Sequence[Closed]) -> str:
        rule, blindness = _SAME_RELEVANCE, "ignores_relevance"
        if not exchange.shares_relevance:
            rule, blindness = _SAME_REST, "follows_relevance"
        left = list(questions)
        unmoved = self._is_blind("ignores_relevance", self.terms.training(()), left.pop(0))
        blind = ["repeat apply Forall_cons; try apply Forall_nil."]
        for order in self._orders:
            if order.score is None:
                blind.append("easy.")
            else:
                blind.append(self._is_blind(blindness, self.terms.score(order), left.pop(0)))
        terms = list(map(self._term, self._orders))
        premises = [unmoved, stacked(blind), self._answers(rule, left)]
        return self._apply(f"{rule.name} {strictness(self.gap)}", terms, premises)

    def _apply(self, rule: str, terms: list[str], premises: list[str]) -> str:
        """Every rule first asks that the chance of training lies between 0 and 1."""
        catalogue = "mix C" if self.terms.is_dealt else "C"
        return stacked(
            f"eapply restated; [apply ({rule} {catalogue} {self._gap(terms)})|].",
            _IS_CHANCE,
            map(braced, premises),
            "rearranged.",
        )

    def _is_blind(self, blindness: str, function: str, closed: Closed) -> str:
        definitions = self.terms.definitions
        x, y = _BLINDNESS[blindness]
        mixed = y if blindness == "ignores_relevance" else x  # x with the p(rel|i) of y
        items = {"x": x, "y": y, "xy": mixed}
        replay = Replay(definitions, closed, items, may_pair=not self._is_spaced)
        statement = stacked(definitions.hypotheses(), f"{blindness} mix C {function}")
        name = self.lemmas.add(statement, stacked("intros C Given Pair a b x ? ? ?.", replay.proof))
        return f"exact ({name} C Given Pair)."

    def _answers(self, rule: LibraryRule, questions: Sequence[Closed]) -> str:
        """Prove the rule's questions in a lemma: first on the top items, and then on one item."""
        definitions = self.terms.definitions
        may_pair = not (self._is_spaced and rule is _SAME_REST)
        on_top, *on_one = questions
        tops = {x: rule.item.format(x=x) for x in on_top.question.items}
        alone = dict.fromkeys(tops, tops["x"])

        kind = "strict" if self.gap.is_strict else "weak"
        proof = [f"intros; apply {kind}_questions; plainly.", _IS_CHANCE]
        names = " ".join(f"{x} [Target_{x} Top_{x}]" for x in tops)
        replay = Replay(definitions, on_top, tops, may_pair=may_pair)
        proof.append(braced(f"intros T Inside {names}.", replay.proof))
        for closed in on_one[-2:]:  # a strict gap needs no answer on users with no item left
            replay = Replay(definitions, closed, alone, may_pair=may_pair)
            proof.append(braced("intros x In_x.", replay.proof))
        if not on_one:  # the gap has no constant
            recalled = definitions.recall("x", tops["x"])
            proof.append(braced("intros x In_x.", recalled, "left; apply Req_ge; vanishes."))

        catalogue = f"(with_items C (fun x => {tops['x']}))"
        gap = self._gap(list(map(self._term, self._orders)))
        claim = f"{rule.variables}questions {strictness(self.gap)} {catalogue} {gap}"
        name = self.lemmas.add(stacked(definitions.hypotheses(), claim), stacked(proof))
        return f"exact ({name} C Given Pair)."

    @cached_property
    def _orders(self) -> list[Order]:
        return orders_in(self.gap.expression, self.groups)

    @property
    def _is_spaced(self) -> bool:
        return bool(parts(self.terms.definitions.setting.statements, Spacing))

    def _gap(self, terms: list[str]) -> str:
        """As the rules take it: the chance of training, the constant, and the terms."""
        return f"{self.terms.training(self.groups[0])} ({self._with_only(None)}) {listed(terms)}"

    def _term(self, order: Order) -> str:
        """One order's part of the gap: its score, and its metrics with their coefficients."""
        metrics = []
        for term in parts(self.gap.expression, Term):
            for group in self.groups:
                coefficient = self._with_only(term) - self._with_only(None)
                if len(self.groups) > 1:
                    coefficient *= self.terms.shared.mass(group)
                if order_of(term.ranker, group) == order:
                    metrics.append(f"({coefficient}, {self.terms.metric(term, group)})")
        return f"Term {self.terms.score(order)} {listed(metrics)}"

    def _with_only(self, term: Term | None) -> Formula:
        """The gap if this term is 1 and all others are 0."""

        def indicator(each: Term) -> Formula:
            return Formula("1" if each == term else "0")

        value: Formula = self.terms.shared.with_terms(self.gap.expression, indicator)
        return value
