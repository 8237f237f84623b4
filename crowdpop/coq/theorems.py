"""A proved goal as a Coq theorem about catalogues of any size."""

from collections.abc import Sequence

from crowdpop.coq.lemmas import Lemmas
from crowdpop.coq.replay import Replay
from crowdpop.coq.rules import RuleUse, strictness
from crowdpop.coq.terms import Terms
from crowdpop.coq.text import braced, conjunction, declaration, listed, proposition, stacked
from crowdpop.language.tree import Event, compares_rankings
from crowdpop.model.meaning import item_conditions, pair_clauses
from crowdpop.prover.kernel.rules import Exchange, Gap, TopItems
from crowdpop.prover.kernel.theorems import Argument, Closed, Theorem

_ITEMS = {"x": "(C x)", "y": "(C y)"}


def theorem_lines(name: str, theorem: Theorem, lemmas: Lemmas, *, at_k: bool) -> str:
    """The theorem with its proof. The lemmas that it needs are added to `lemmas`.

    `at_k` is for a goal that carries to P@k and DCG.
    """
    lemmas.add_premises(theorem)
    if compares_rankings(theorem.goal):
        terms = Terms(lemmas.definitions, theorem.goal, at_k=at_k)
        statement = stacked(lemmas.definitions.hypotheses(), terms.statement())
        proof = _AboutRankers(lemmas, terms).proof(theorem)
    else:
        statement, proof = _about_items(theorem, lemmas)
    return declaration(f"Theorem {name}", statement, proof)


def _about_items(theorem: Theorem, lemmas: Lemmas) -> tuple[str, str]:
    """A goal with no terms speaks of every item, or of every pair."""
    definitions = lemmas.definitions
    questions = theorem.arguments[0].closed
    x, y = definitions.item("x"), definitions.item("y")
    claims = [proposition([condition]) for condition in item_conditions(theorem.goal, x)]
    every, names = "every_item C (fun x =>", "x ?"
    if about_pairs := list(pair_clauses(theorem.goal, x, y)):
        claims += map(proposition, about_pairs)
        every, names = "every_pair C (fun x y =>", "x ? y ?"
    statement = stacked(definitions.hypotheses(in_deals=False), every, f"  {conjunction(claims)})")
    proof = [f"intros C Given Pair {names}; repeat apply conj."]
    for closed in questions:
        proof.append(braced(Replay(definitions, closed, _ITEMS).proof))
    return statement, stacked(proof)


class _AboutRankers:
    """Follows the kernel's argument for each gap: a rule, a rule for each group, or a bridge."""

    def __init__(self, lemmas: Lemmas, terms: Terms) -> None:
        self.lemmas = lemmas
        self.terms = terms
        self.groups = terms.definitions.setting.groups

    def proof(self, theorem: Theorem) -> str:
        first = "(mix (C O) (C O))" if self.terms.is_dealt else "(C O)"
        lines = self.terms.definitions.recall("O", first)
        for count, argument in enumerate(theorem.arguments, 1):
            lines.append(self._assertion(f"Gap_{count}", argument))
        return stacked("intros C Given Pair; intros.", lines, "from_gaps.")

    def _assertion(self, name: str, argument: Argument) -> str:
        """Steps that prove the argument's gap, under this name."""
        gap, rule, questions = argument.gap, argument.rule, argument.closed
        assert gap is not None
        use = RuleUse(self.lemmas, self.terms, gap, self.groups)
        if argument.halves:
            self.lemmas.add_definedness(questions)
            first = self._assertion(f"{name}a", argument.halves[0])
            second = self._assertion(f"{name}b", argument.halves[1])
            proof = stacked(first, second, f"apply (bridge {name}a {name}b); rearranged.")
        elif isinstance(rule, Exchange):
            proof = use.exchange(rule, questions)
        elif rule == TopItems(is_pooled=True):
            count = len(self.groups)
            proof = stacked(self._one_training(questions[:count]), use.top_items(questions[count:]))
        elif len(self.groups) > 1:
            proof = self._group_by_group(gap, questions)
        else:
            proof = use.top_items(questions)
        return self._asserted(name, gap, self.groups, proof)

    def _asserted(self, name: str, gap: Gap, groups: list[Event], proof: str) -> str:
        value = self.terms.value(gap.expression, groups)
        return stacked(f"assert ({name} : above_zero {strictness(gap)} ({value})).", braced(proof))

    def _group_by_group(self, gap: Gap, questions: Sequence[Closed]) -> str:
        lines, shares = [], []
        each = len(questions) // len(self.groups)
        for place, group in enumerate(self.groups):
            own = questions[place * each : (place + 1) * each]
            proof = RuleUse(self.lemmas, self.terms, gap, [group]).top_items(own)
            lines.append(self._asserted(f"Group_{place + 1}", gap, [group], proof))
            value = self.terms.value(gap.expression, [group])
            shares.append(f"({self.terms.shared.mass(group)}, {value})")
        return stacked(lines, f"apply (over_groups {listed(shares)}); in_groups is_distribution.")

    def _one_training(self, questions: Sequence[Closed]) -> str:
        """Rewrite every group's chance of training as the first group's, by way of p(train)."""
        lemmas = []
        for group, closed in zip(self.groups, questions, strict=True):
            claim = f"{self.terms.training(group)} x = p(train) x"
            lemmas.append(self.lemmas.add_about_item(claim, closed))
        lines, first = [], self.terms.training(self.groups[0])
        for group, lemma in zip(self.groups[1:], lemmas[1:], strict=True):
            equation = f"expected_ext C {self.terms.training(group)} {first}"
            reason = f"intros ? ?; rewrite {lemma}, {lemmas[0]}; meets"
            lines.append(f"rewrite !({equation}) by ({reason}).")
        return stacked(lines)
