"""Each module asserts a claim's verdict, then attacks the claim by counting on toy datasets."""

from functools import cache

import pytest
from hypothesis import find, settings

from crowdpop.claims.ledger import verify


@pytest.fixture(scope="session")
def status():
    return cache(lambda claim_id: verify(claim_id)[claim_id].status)


@pytest.fixture(scope="session")
def smallest():
    """The smallest example with some property. The test fails if Hypothesis finds none."""
    return lambda strategy, wanted: find(strategy, wanted, settings=settings(max_examples=20_000))
