"""The suite can fail: the prover and the properties each reject deliberate mistakes."""

import pytest

from crowdpop import check
from crowdpop.claims.ledger import verify
from crowdpop.strategies import Dataset, worlds
from crowdpop.theory import formulas

F_WITHOUT_RHO = "p(rel|i) * (1 - p(rated|rel,i)) / (1 - votes)"
WRONG_CLAIMS = {
    "rho dropped from f": ([], F_WITHOUT_RHO, "true"),
    "rho dropped from f_hat": ([], "pop / (1 - votes)", "observed"),
    "a flipped order": (["item-independent"], "-pop", "true"),
    "a missing side condition": (["item-independent", "p(rated|~rel) = 0"], "avg", "true"),
    "half of an assumption": (["rated ⊥ i | rel=1"], "pop", "true"),
    "avg offered for f_hat": (["relevance-independent"], "avg", "observed"),
}
WRONG_FORMULAS = {
    "rho dropped from f": ("f", lambda item, rho: formulas.f(item, 1), "lemma-1-true"),
    "a flipped order": ("f", lambda item, rho: 1 - formulas.f(item, rho), "lemma-1-true"),
    "avg offered for f_hat": ("f_hat", formulas.avg, "lemma-1-observed"),
}


@pytest.mark.parametrize(
    ("statements", "ranker", "target"), WRONG_CLAIMS.values(), ids=WRONG_CLAIMS
)
def test_a_wrong_claim(smallest, statements, ranker, target):
    assert (
        check(*statements, rankers={"wrong": ranker}).verdict("wrong", target).status == "refuted"
    )
    assert smallest(
        worlds(*statements), lambda w: not Dataset.of(w).is_optimal(w.scores(ranker), target)
    )


@pytest.mark.parametrize(("score", "wrong", "lemma"), WRONG_FORMULAS.values(), ids=WRONG_FORMULAS)
def test_a_wrong_formula(monkeypatch, smallest, score, wrong, lemma):
    monkeypatch.setitem(formulas.SCORES, score, wrong)
    ledger = verify(lemma, "lemma-1-at-k")
    assert [finding.status for finding in ledger.findings] == ["unknown", "unknown"]
    target = lemma.removeprefix("lemma-1-")
    assert smallest(worlds(), lambda w: not Dataset.of(w).is_optimal(w.scores(score), target))
