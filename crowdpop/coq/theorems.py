"""A proved goal as a Coq theorem about catalogues of any size."""

from crowdpop.coq.arguments import Arguments
from crowdpop.coq.lemmas import Held, Lemmas
from crowdpop.coq.terms import Terms
from crowdpop.coq.text import conjunction, indented
from crowdpop.language.tree import Comparison, Spacing, Term, parts
from crowdpop.model.meaning import Clause, item_conditions, pair_clauses
from crowdpop.model.setting import Setting
from crowdpop.prover.kernel.theorems import Theorem

_GIVENS = ("every_item C item_givens ->", "every_pair C pair_givens ->")


def theorem_lines(name: str, theorem: Theorem, lemmas: Lemmas, *, at_k: bool) -> list[str]:
    """The theorem with its proof. The lemmas that it needs are added to `lemmas`.

    `at_k` is for a goal that carries to P@k and DCG.
    """
    if isinstance(theorem.goal, Comparison) and parts(theorem.goal, Term):
        terms = Terms(lemmas.definitions, theorem.goal, at_k=at_k)
        statement, proof = _about_rankers(theorem, theorem.goal, terms, lemmas)
    else:
        statement, proof = _about_items(theorem, lemmas)
    heading = f"Theorem {name} (C : catalogue item) :"
    return [heading, *indented(statement), "Proof.", *indented(proof), "Qed."]


def _about_rankers(
    theorem: Theorem, goal: Comparison, terms: Terms, lemmas: Lemmas
) -> tuple[list[str], list[str]]:
    setting = theorem.setting
    statement = _dealt_givens(setting) if setting.is_dealt else list(_GIVENS)
    introduced = ["Given", "Pair"]
    for order, name in terms.orders.items():
        statement.append(f"forall {name}, {terms.premise(order)} ->")
        introduced += [name, f"Sorted_{name}"]
    if terms.at_k:
        statement.append("forall discount, falling discount ->")
        introduced += ["discount", "Falling"]
    links = []
    for left, relation, right in goal.links():
        first, second = terms.value(left, setting.groups), terms.value(right, setting.groups)
        links.append(f"{first}\n    {relation} {second}")
    statement.append(" /\\\n  ".join(links) + ".")

    lemmas.add_premises(theorem)
    arguments = Arguments(lemmas, terms)
    proof = [f"intros {' '.join(introduced)}.", "pose proof (first_id C) as In_O."]
    for count, argument in enumerate(theorem.arguments, 1):
        proof += arguments.assertion(f"Gap_{count}", argument)
    return statement, [*proof, "from_gaps."]


def _dealt_givens(setting: Setting) -> list[str]:
    """The givens hold however relevance is dealt. The kernel has shown that they survive."""
    lines = ["every_dealt_item mix C item_givens ->"]
    if parts(setting.statements, Spacing):
        return [*lines, "every_dealt_pair mix C pair_givens ->"]
    return [*lines, "every_dealt_item mix C (fun i => every_dealt_item mix C (pair_givens i)) ->"]


def _about_items(theorem: Theorem, lemmas: Lemmas) -> tuple[list[str], list[str]]:
    (argument,) = theorem.arguments
    items = lemmas.items(argument.closed[0])
    clauses: list[Clause] = [(each,) for each in item_conditions(theorem.goal, items["x"])]
    every = "every_item"
    if "y" in items:
        clauses += pair_clauses(theorem.goal, items["x"], items["y"])
        every = "every_pair"
    statement = [*_GIVENS, f"{every} C (fun {' '.join(items)} =>", f"  {conjunction(clauses)})."]

    lemmas.add_premises(theorem)
    held = {label: Held(label) for label in items}
    witnesses = " ".join(each.witness for each in held.values())
    proof = [f"intros Given Pair {witnesses}; repeat apply conj."]
    for closed, clause in zip(argument.closed, clauses, strict=True):
        proof.append(f"exact {lemmas.add(closed, clause).about(held)}.")
    return statement, proof
