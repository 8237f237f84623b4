"""The kernel's argument for a gap: one rule, a rule for each group of users, or a bridge."""

from collections.abc import Iterator

from crowdpop.coq.lemmas import Held, Lemmas
from crowdpop.coq.rules import RuleUse, strictness
from crowdpop.coq.terms import Terms
from crowdpop.coq.text import braced, listed
from crowdpop.language.tree import Event
from crowdpop.model.meaning import TRAINING, Condition, within
from crowdpop.prover.kernel.rules import Exchange, Gap, TopItems
from crowdpop.prover.kernel.theorems import Argument, Closed


class Arguments:
    """Writes the steps of one theorem's proof."""

    def __init__(self, lemmas: Lemmas, terms: Terms) -> None:
        self.lemmas = lemmas
        self.terms = terms
        self.groups = terms.definitions.setting.groups

    def assertion(self, name: str, argument: Argument) -> list[str]:
        """Steps that prove the argument's gap, under this name."""
        gap, rule = argument.gap, argument.rule
        assert gap is not None
        questions = iter(argument.closed)
        if argument.halves:
            self.lemmas.add_definedness(argument.closed)
            proof = self.assertion(f"{name}a", argument.halves[0])
            proof += self.assertion(f"{name}b", argument.halves[1])
            proof.append(f"apply (bridge {name}a {name}b); rearranged.")
        elif rule == TopItems(is_pooled=True):
            proof = self._pooled(gap, questions)
        elif len(self.groups) > 1:
            proof = self._group_by_group(gap, questions)
        elif isinstance(rule, Exchange):
            proof = self._use(gap, self.groups, questions).exchange(rule)
        else:
            proof = self._use(gap, self.groups, questions).top_items()
        return self._asserted(name, gap, self.groups, proof)

    def _use(self, gap: Gap, groups: list[Event], questions: Iterator[Closed]) -> RuleUse:
        return RuleUse(self.lemmas, self.terms, gap, groups, questions)

    def _asserted(self, name: str, gap: Gap, groups: list[Event], proof: list[str]) -> list[str]:
        value = self.terms.value(gap.expression, groups)
        return [f"assert ({name} : above_zero {strictness(gap)} ({value})).", *braced(proof)]

    def _group_by_group(self, gap: Gap, questions: Iterator[Closed]) -> list[str]:
        lines, shares = [], []
        for count, group in enumerate(self.groups, 1):
            proof = self._use(gap, [group], questions).top_items()
            lines += self._asserted(f"Group_{count}", gap, [group], proof)
            value = self.terms.value(gap.expression, [group])
            shares.append(f"({self.terms.shared.mass(group)}, {value})")
        return [
            *lines,
            *self.lemmas.recall(Held("O")),
            f"apply (over_groups {listed(shares)}); in_groups (is_distribution _ Given_x).",
        ]

    def _pooled(self, gap: Gap, questions: Iterator[Closed]) -> list[str]:
        """Every group's chance of training is the first group's."""
        lines, alike = [], []
        for group in self.groups:
            closed = next(questions)
            item = self.lemmas.items(closed)["x"]
            same = Condition(item.value(within(TRAINING, group)), "=", item.value(TRAINING))
            alike.append(self.lemmas.add(closed, (same,)).about({"x": Held("x")}))
        first = self.terms.training(self.groups[0])
        for group, proof in zip(self.groups[1:], alike[1:], strict=True):
            equation = f"(fun x In_x => eq_trans {proof} (eq_sym {alike[0]}))"
            training = self.terms.training(group)
            lines.append(f"rewrite !(expected_ext C {training} {first} _ _ {equation}).")
        return [*lines, *self._use(gap, self.groups, questions).top_items()]
