"""The paper's Table 1, with every cell computed."""

from crowdpop.claims.ledger import Ledger
from crowdpop.pages.markdown import Page, blocks, table, text
from crowdpop.pages.proofs.finding import link
from crowdpop.pages.proofs.notation import MARKDOWN
from crowdpop.prover.check import QUESTIONS, check
from crowdpop.theory.syntax import NAMED_CASES
from crowdpop.theory.verdicts import Status

_WORDS = {Status.PROVED: "**optimal**", Status.REFUTED: "not always", Status.UNKNOWN: "unknown"}
_SUBCASES = {
    "any": ["conclusion-2-pop-bound"],
    "a. relevance steeper": ["conclusion-3a"],
    "b. rating steeper": ["conclusion-3b-pop", "conclusion-3b-avg", "conclusion-3b-avg-bound"],
    "c. neither": ["conclusion-3c"],
}


def page(ledger: Ledger) -> Page:
    cases = {f"{name} ({text(meaning)})": check(name) for name, meaning in NAMED_CASES.items()}
    cases["no assumption"] = check()
    rows = [[name, *(_WORDS[v.status] for v in case.verdicts)] for name, case in cases.items()]
    formulas = [
        [name, *map(MARKDOWN.formula, case.formulas.values())] for name, case in cases.items()
    ]
    subcases = [
        [
            subcase,
            link(finding.claim, "claims/"),
            finding.status,
            MARKDOWN.prose(finding.claim.says),
        ]
        for subcase, ids in _SUBCASES.items()
        for finding in map(ledger.__getitem__, ids)
    ]
    return Page(
        blocks(
            "# Table 1, computed",
            " ".join(f"Case {n}: {case.sentence}" for n, case in enumerate(cases.values(), 1)),
            table(["case", *(f"`{ranker}`, {target}" for ranker, target in QUESTIONS)], rows),
            "A ranker is optimal if no order beats it in any world of the case, however its ties "
            "are broken. `f_hat` being optimal in true precision means that the two precisions "
            "agree. The [atlas](atlas.md) has every other combination of assumptions.",
            "## The scores in each case",
            "The symbols are those of [the model](foundations.md).",
            table(["case", *(f"`{name}`" for name in cases["no assumption"].formulas)], formulas),
            "## Within relevance independence",
            table(["subcase", "claim", "status", "statement"], subcases),
            "[All claims](README.md)",
        )
    )
