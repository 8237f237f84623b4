"""The page that every proof starts from: the joint model, and what is trusted."""

from itertools import product

from crowdpop.claims.ledger import Ledger
from crowdpop.documents import tree
from crowdpop.documents.tree import Block, Bullets, Heading, Paragraph, Text
from crowdpop.language.tree import Probability
from crowdpop.pages.finding import link_to, prose
from crowdpop.pages.scores import math, score_blocks
from crowdpop.prover.assumptions import Assumption, assume
from crowdpop.prover.decisions import Status
from crowdpop.prover.formulas import Algebra

_MODEL = (
    "Pick a user at random. They like an item or not (`rel`) and rate it or not (`rated`), and a "
    "rating goes to `train` or to `test`. Items are independent of one another. Each probability "
    "lies strictly between 0 and 1 unless a given sets it to 0 or 1, and every other constant is "
    "positive. A goal may add `seen`, or declare its own variables and groups of users by a "
    "diagram."
)
_TERMS = (
    "A ranker shows a user the first item of its order R that is not in their training data. A "
    "term such as `true(pop)` is the mean of a metric m at that item, and 0 if there is none. With "
    "`f` as the metric this is true precision, the paper's equation 1. With `f_hat` it is observed "
    "precision, equation 2, which counts a liked item only if its rating is in the test set."
)
_MEAN = tree.Equation(
    r"m(R) = \sum_k m(R_k)\, p(\neg\mathrm{train} \mid R_k) "
    r"\prod_{j \lt k} p(\mathrm{train} \mid R_j)",
    "m(R) = sum over k of m(R_k) p(¬train|R_k) × product over j < k of p(train|R_j)",
)
_KERNEL = (
    "The kernel has three rules. A Coq library proves the first two for any number of items, under "
    "the names in brackets, and derives the sum above from the joint distribution "
    "(`equations_1_and_2`)."
)
_RULES = [
    "Top items. A goal holds in every catalogue if it holds at any items that its rankers could "
    "each put first among the same candidates (`top_item_rule`). With two rankers it then carries "
    "to P@k and DCG (`carries_to_cut_offs`).",
    "Exchange. Where relevance is dealt at random and the rankers see only one half of the deal, "
    "their top items may share the other half (`exchange_rule_same_relevance` and "
    "`exchange_rule_same_rest`).",
    "Combination. A goal follows from two others whose sum it is.",
]
_TRUSTED = [
    "That the model fits. Above all, real items are not independent, and real rankers use counts "
    "from a sample where these goals use the population's probabilities.",
    "That a goal says what its source meant. Each page puts the two side by side. Its paraphrase "
    "and its notes are not checked.",
    "The parser, and the translation of a goal into polynomials over the joint distribution.",
    "The kernel, which applies the rules and checks each certificate in exact arithmetic. A proof "
    "with no certificate trusts Z3 too. Compiling the project that `--coq` writes replaces both "
    "by Coq's kernel and the axioms of its real numbers.",
    "Beside Coq, the kernel still vouches that some catalogue meets the givens, that a probability "
    "without `i` is each item's own value, and that the givens survive every deal.",
    "The exact arithmetic that checks counterexamples and counted examples. Coq sees neither.",
    "SymPy, for the formulas of the scores that the pages show. No status depends on them.",
]


def document(ledger: Ledger) -> tree.Document:
    proved = [each for each in ledger.decisions.values() if each.status == Status.PROVED]
    certified = sum(decision.is_certified for decision in proved)
    trusted = list(map(prose, _TRUSTED))
    argued = [link_to(found.claim) for found in ledger.findings if found.status == Status.ARGUED]
    if argued:
        trusted.append(["The step in words of each argued claim: ", tree.joined(", ", argued), "."])
    general = assume([])
    blocks: Block = [
        "Every proof starts from one joint distribution, and only a small kernel can call a goal "
        f"proved. Of the {len(proved)} proved goals in this report, {certified} have an exact "
        "certificate, which needs no trust in a solver.",
        Heading("The model"),
        Paragraph(prose(_MODEL)),
        _joint_distribution(general),
        "Sums of these outcomes give the scores.",
        score_blocks(general),
        Paragraph(prose(_TERMS)),
        _MEAN,
        Heading("From a few items to any number"),
        Paragraph(prose(_KERNEL)),
        Bullets(list(map(prose, _RULES))),
        Heading("What remains trusted"),
        Bullets(trusted),
        Paragraph(tree.Link("All claims", "README.md")),
    ]
    return tree.Document("The model, and what is trusted", blocks)


def _joint_distribution(assumption: Assumption) -> Block:
    variables = [variable.name for variable in assumption.network.variables]
    algebra = Algebra(assumption, [])
    rows = []
    for values in product(["yes", "no"], repeat=len(variables)):
        row: dict[str, Text] = dict(zip(variables, values, strict=True))
        outcome = tuple((name, row[name] == "yes") for name in variables)
        if assumption.setting.can_occur(outcome):
            rows.append(row | {"probability": math(algebra.general(Probability(outcome)))})
    return tree.Table.of(rows)
