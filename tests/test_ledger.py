"""A status is computed, and any gap in an argument shows."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from sympy import Symbol

from crowdpop import atlas, verify
from crowdpop.claims import ledger, steps
from crowdpop.claims.ledger import CLAIMS, Finding
from crowdpop.claims.notation import world
from crowdpop.claims.steps import (
    Decision,
    Example,
    Fact,
    Measurement,
    NotOptimal,
    Refutation,
    equal,
    implies,
)
from crowdpop.theory.algebra import Chance
from crowdpop.theory.assumption import assume
from crowdpop.theory.solver import solve
from crowdpop.theory.verdicts import decide

x, y, real = Chance("x"), Chance("y"), Symbol("z")
TRUE, FALSE = Fact("", 1, "<", 2), Fact("", 1, ">", 2)


@pytest.mark.parametrize(
    "step",
    [
        equal("false", x + y, x * y),
        equal("only the first two agree", x, x, y),
        equal("a pole", (real**2 - 1) / (real - 1), real + 1),
        implies("false", [(x, ">=", y)], [(x, ">", y)]),
        implies("half false", [], [(x, ">", 0), (x, ">", y)]),
        implies("vacuous", [(x, ">", 1)], [(x, ">", 2)]),
        implies("a pole", [], [(1 / real**2, ">", 0)]),
        implies("a pole among sound conditions", [(x, ">", 0)], [(1 / real**2, ">", 0)]),
        Example("no facts", ()),
        Refutation("one false fact", (TRUE, FALSE)),
        Example("a world outside", (TRUE,), (world("1/2 1/2 1/3"),), assume("rated ⊥ rel | i")),
        Example("one on the edge", (TRUE,), (world("1/2 1/2 1/3"), world("1 1/2 1/3")), assume()),
        NotOptimal("but it is", decide(assume("item-independent"), "pop", "true")),
        Decision("undecided", decide(assume("item-independent"), "pop", "true", time_limit=1e-9)),
    ],
    ids=lambda step: step.text,
)
def test_a_broken_step_makes_its_claim_unknown(step):
    finding = verify("swap")["swap"]
    assert replace(finding, steps=(*finding.steps, step)).status == "unknown"


def test_an_implication_that_runs_out_of_time_does_not_hold(monkeypatch):
    monkeypatch.setattr(steps, "TIME_LIMIT", 1e-9)
    assert not implies("true", [(x, ">", y)], [(x * x, ">", y * y)]).holds


def test_the_obligation_of_a_false_identity_has_a_solution():
    true, false = (equal("", x * (1 + y), form) for form in (x + x * y, x + y))
    assert true.forms == (x * (1 + y), x + x * y)
    assert solve(true.obligations[0].clauses, 10) is None
    assert solve(false.obligations[0].clauses, 10)


@pytest.mark.parametrize(
    ("facts", "status"),
    [((TRUE,), "reproduced"), ((TRUE, FALSE), "not-reproduced"), ((), "not-reproduced")],
)
def test_a_measurement_needs_all_its_facts(facts, status):
    assert Finding(CLAIMS["figure-5"], (Measurement("", facts, ""),), ()).status == status


def test_which_claims_are_examined(monkeypatch):
    monkeypatch.setattr(ledger, "CLAIMS", {name: CLAIMS[name] for name in ("swap", "figure-5")})
    assert verify().tally == "1 proved, 1 skipped"
    assert verify(empirical=False).tally == "1 proved"
    assert verify("figure-5", empirical=False).tally == "1 skipped"


def test_a_claim_trusts_what_it_names_and_what_its_premises_trust():
    (finding,) = verify("lemma-1-true").findings
    inherited = {trusted for premise in finding.premises for trusted in premise.trusts}
    assert inherited and set(finding.trusts) == inherited | set(finding.claim.trusts)
    assert replace(finding, premises=(), claim=replace(finding.claim, trusts=())).trusts == []


def test_no_steps_prove_nothing():
    assert replace(verify("swap")["swap"], steps=()).status == "unknown"


def test_a_claim_falls_with_what_it_uses():
    finding, refuted = verify("conclusion-1", "conclusion-2-pop").findings
    assert replace(finding, premises=(*finding.premises, refuted)).status == "unknown"


def test_an_unexpected_verdict_exits_1(cli, monkeypatch):
    monkeypatch.setitem(CLAIMS, "swap", replace(CLAIMS["swap"], expect="refuted"))
    code, out, _ = cli("verify", "swap")
    assert code == 1
    assert "swap is proved, not refuted" in out


def test_an_unknown_id_gets_a_suggestion(cli):
    code, _, err = cli("verify", "lemma1-true")
    assert code == 2
    assert "lemma-1-true" in err


def test_every_refutation_has_a_counterexample_and_a_proved_claim_beside_it(cli):
    code, out, _ = cli("verify", "--no-empirical", "--json")
    claims = {claim["id"]: claim for claim in json.loads(out)["claims"]}
    assert code == 0
    for claim in claims.values():
        assert ("counterexample" in claim) == (claim["status"] == "refuted")
        if claim["status"] == "refuted":
            assert claims[claim["instead"]]["status"] == "proved"


def test_every_claim_has_a_proof_module():
    proofs = "".join(p.read_text("utf-8") for p in Path(__file__).parents[1].glob("proofs/*.py"))
    assert [claim_id for claim_id in CLAIMS if f'"{claim_id}"' not in proofs] == []


def test_the_atlas():
    result = atlas()
    assert len({model.check.assumption.texts for model in result.models}) == 72
    assert {v.status for m in result.models for v in m.check.verdicts} == {"proved", "refuted"}
    assert [model.names for model in result.weakest("avg", "true")] == [
        ("free", "shared", "shared"),
        ("free", "independent of relevance", "independent of relevance"),
    ]
    for strong in result.models:
        for weak in filter(strong.implies, result.models):
            for kept, had in zip(strong.check.verdicts, weak.check.verdicts, strict=True):
                assert kept.status == "proved" or had.status == "refuted"
