"""§7: trained on unbiased judgments, the average never loses to popularity, and can win."""

from hypothesis import given

from crowdpop.strategies import datasets


def test_is_proved(status):
    assert status("unbiased-training") == "proved"


@given(datasets("relevance-independent"))
def test_it_never_loses(dataset):
    assert dataset.worst("avg", "true") >= dataset.expected("pop", "true")


def test_it_can_win(smallest):
    assert smallest(
        datasets("relevance-independent"),
        lambda d: d.worst("avg", "true") > d.expected("pop", "true"),
    )
