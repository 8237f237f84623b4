"""The claims about experiments, each from a real run on its own data."""

import pytest

from crowdpop.claims import published
from crowdpop.claims.ledger import CLAIMS, examine, verify
from crowdpop.claims.runs import Runs
from crowdpop.data.simulate import simulate_crowd

NEEDING_DATA = {
    "figure-1": "reproduced",
    "figure-5": "reproduced",
    "scenario-a-tie": "reproduced",
    "pop-below-random": "not-reproduced",
    "scenario-c-reversal": "reproduced",
    "scenario-d-agreement": "reproduced",
    "avg-is-safer": "not-reproduced",
    "figure-6": "reproduced",
    "knn-reversal": "not-reproduced",
    "temporal-biased": "reproduced",
    "null-test-matches-theory": "reproduced",
}


@pytest.fixture(scope="module")
def runs(real_data):
    return Runs(real_data / "cm100k/ratings.txt", real_data / "ml-latest-small/ratings.csv")


def statuses(ledger):
    return {finding.claim.id: finding.status for finding in ledger.findings}


def test_conclusion_4():
    ids = "conclusion-4", "conclusion-4-any-size"
    assert statuses(verify(*ids)) == dict.fromkeys(ids, "reproduced")


def test_on_real_data(runs, monkeypatch):
    assert statuses(examine(map(CLAIMS.get, NEEDING_DATA), runs)) == NEEDING_DATA
    # The comparison with the published table can fail: a tenth more is noticed.
    monkeypatch.setitem(published.FIGURE_5, ("b", "pop", "nDCG@10", "observed"), 0.0398 * 1.1)
    assert statuses(examine([CLAIMS["figure-5"]], runs)) == {"figure-5": "not-reproduced"}


@pytest.mark.parametrize("data", [None, simulate_crowd(users=60, items=150).ratings])
def test_no_verdict_is_borrowed_from_other_data(data):
    assert set(statuses(verify(*NEEDING_DATA, data=data)).values()) == {"skipped"}
