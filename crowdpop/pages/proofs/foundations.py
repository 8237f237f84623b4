"""The page that every argument starts from: the joint model, and what is trusted."""

from crowdpop.claims.claim import Trusted
from crowdpop.claims.ledger import Ledger
from crowdpop.pages.markdown import Page, blocks, bullets, table
from crowdpop.pages.proofs.evidence import legend, score_name
from crowdpop.pages.proofs.finding import link
from crowdpop.pages.proofs.notation import MARKDOWN
from crowdpop.theory.model import (
    DEFINITIONS,
    DISCOVERED_ITEM,
    ITEM,
    RHO,
    derive,
    joint,
    probability_name,
)


def page(ledger: Ledger) -> Page:
    variables = ["rel", "seen", "rated", "train"]
    outcomes = [
        [*(int(outcome[name]) for name in variables), MARKDOWN.formula(weight)]
        for outcome, weight in joint(DISCOVERED_ITEM)
    ]
    scores = [
        MARKDOWN.chain(f"{score_name(name)} = {probability_name(*meaning)}", derive(name))
        for name, meaning in DEFINITIONS.items()
    ]
    trusted = [
        [
            step.value,
            ", ".join(link(f.claim, "claims/") for f in ledger.findings if step in f.claim.trusts),
        ]
        for step in Trusted
    ]
    return Page(
        blocks(
            "# The model, and what is trusted",
            f"Every proof starts from one joint distribution, and trusts {len(Trusted)} textbook "
            "steps beyond what SymPy and Z3 check.",
            "## The model",
            "Pick a user at random. They like the item or not, discover it or not, and rate it or "
            "not; a rating goes to training or to test. Each probability lies strictly between 0 "
            "and 1 unless a statement pins it.",
            legend([*ITEM, *DISCOVERED_ITEM, RHO], MARKDOWN),
            table([*variables, "probability"], outcomes),
            MARKDOWN.prose(
                "Unless `seen` is mentioned, only the products $a = d_1 s_1$ and $b = d_0 s_0$ "
                "matter. Summing outcomes gives the scores:"
            ),
            *scores,
            "## Trusted steps",
            "The algebra of each argument is machine-checked with symbols that stand for lists of "
            "any length. These steps join the pieces. The proof suite tests each of them "
            "exhaustively on small cases, which is evidence and not proof.",
            table(["step", "used directly by"], trusted),
            "## Trusted software",
            bullets(
                [
                    "SymPy's polynomial arithmetic and Z3's procedure for real arithmetic. cvc5 "
                    "re-checks the exported obligations in CI.",
                    "That each claim's steps express its sentence. Its page shows every step, and "
                    "the proof suite attacks the sentence itself by enumeration.",
                ]
            ),
            "[All claims](README.md)",
        )
    )
