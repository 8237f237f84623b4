"""Goals, their rules, and sharp constants."""

import json
from fractions import Fraction
from itertools import permutations, product
from math import prod
from statistics import mean

import pytest

from crowdpop import CrowdpopError, prove, render
from crowdpop.prover.bounds import bracket

RI = "relevance-independent"
DEALT = "relevance is dealt at random"
FLAT = [RI, "c <= votes <= s*c"]
BIASED = ["p(rated|~rel,i) <= p(rated|rel,i) <= 2*p(rated|~rel,i)", "p(rated|rel,i) <= 0.05"]
METRICS = {
    "anti": "p(~rel, test | ~train, i)",
    "ips": "f_hat/((1-rho)*p(rated|rel,i))",
    "weighted": "f_hat*(1 - rho*p(rated|rel,i))/((1-rho)*p(rated|rel,i))",
}


@pytest.mark.parametrize(
    ("goal", "given", "status"),
    [
        ("true(f) >= true(any)", [], "proved"),
        ("true(f) <= true(any)", [], "refuted"),
        ("observed(pop) >= observed(avg)", [], "proved"),
        ("true(pop) >= true(votes)", [RI], "proved"),
        ("observed(pop) >= observed(votes)", [RI], "refuted"),
        ("true(avg) >= true(pop)", ["p(rated|rel,i) = 2*p(rated|~rel,i)"], "proved"),
        ("observed(pop) >= (1 - rho)*observed(best)", [], "proved"),
        ("observed(any) = (1-rho)*k/(1-rho*k) * true(any)", ["p(rated|rel,i) = k"], "proved"),
        ("s*true(pop) >= true(best)", FLAT, "proved"),
        ("s*(1-rho*c)*observed(avg) >= (1-rho*s*c)*observed(best)", FLAT, "proved"),
        ("s*(1-rho*c)*true(f_hat) >= (1-rho*s*c)*true(best)", FLAT, "proved"),
        ("anti(avg) <= anti(pop)", [], "proved"),
        ("ips(any) = true(any)", [], "refuted"),
        ("weighted(any) = true(any)", [], "proved"),
        ("true(pop * avg) >= true(pop)", [RI], "proved"),
        ("true(best) >= true(random) > 0", [], "proved"),
        ("true(best) > true(any)", [], "refuted"),
        ("2*true(pop) > true(best)", [RI, "m <= votes <= 2*m"], "proved"),
        ("true(avg) + observed(pop) >= true(pop) + observed(avg)", [RI], "proved"),
        ("observed(pop) + true(best) >= observed(avg) + true(avg)", [], "proved"),
        ("observed(avg) + true(best) >= observed(pop) + true(avg)", [], "refuted"),
        # A user with no item left scores 0, so a constant needs room for that.
        ("true(any) >= 0.8", ["f >= 0.9", "votes <= 0.1"], "proved"),
        ("true(any) >= 0.85", ["f >= 0.9", "votes <= 0.1"], "refuted"),
        ("observed(avg) >= observed(random)", [RI, DEALT], "proved"),
        ("observed(avg) >= observed(random)", [RI], "refuted"),
        ("observed(avg) = observed(random)", [RI, DEALT], "refuted"),
        ("observed(avg) <= 3*observed(random)", [RI, DEALT], "refuted"),  # from five items on
        ("true(random) >= 0.201*true(best)", [RI, "avg >= 0.2"], "refuted"),  # from 800 copies on
        ("observed(pop) >= 0.001*observed(best)", [], "refuted"),  # from 1,000 copies on
        ("true(pop) >= true(random)", [RI, DEALT], "proved"),
        ("true(pop) >= true(any)", [RI, DEALT], "refuted"),
        ("true(votes) = true(random)", [RI, DEALT], "proved"),
        ("true(votes) = true(random)", [DEALT], "refuted"),
        (
            "true(pop) = true(random)",
            [RI, DEALT, "m <= avg <= s*m", "votes is spaced by s"],
            "proved",
        ),
        ("true(pop) = true(random)", [RI, DEALT, "m <= avg <= s*m"], "refuted"),
        ("rated ⊥ i | rel", ["seen ⊥ i | rel", "rated ⊥ i | seen, rel"], "proved"),
        ("seen ⊥ i | rel", ["rated ⊥ i | rel"], "refuted"),
        ("f = p(rel|i) * (1 - rho*p(rated|rel,i)) / (1 - rho*votes)", [], "proved"),
        ("f_hat increases with pop", ["item-independent"], "proved"),
        ("f_hat increases with pop", [RI], "refuted"),
        ("test ⊥ rel | i", [RI], "proved"),
        ("avg != p(rel|i)", ["p(rated|rel,i) != p(rated|~rel,i)"], "proved"),
        ("avg != p(rel|i)", [], "refuted"),
        ("sqrt(pop) >= pop", [], "proved"),
        ("log(1 + pop) < pop^(1/3)", [], "proved"),
        ("exp(pop) <= 1 + pop", [], "refuted"),
    ],
)
def test_a_goal(goal, given, status):
    assert prove(goal, given, metrics=METRICS).status == status


def shown(items, orders, rho):
    """True precision by going through every set of items in training, averaged over orders."""
    values = []
    for order in orders:
        total = 0
        for trained in product([True, False], repeat=len(items)):
            chances = [
                rho * q if t else 1 - rho * q for (_, q), t in zip(items, trained, strict=True)
            ]
            first = next((items[place][0] for place in order if not trained[place]), 0)
            total += prod(chances) * first
        values.append(total)
    return mean(values)


def copies_of(example):
    """(r, q) for each copy of each relevance-independent item, and the places of each item."""
    items, places = [], []
    for item in example["items"]:
        places.append(range(len(items), len(items) + item["copies"]))
        items += [(Fraction(item["rel"]), Fraction(item["rated_rel"]))] * item["copies"]
    return items, places


def test_a_goal_that_fails_only_with_copies():
    given = [RI, "rho = 0.8", "0.5 <= votes <= 0.9", "avg >= 0.5"]
    example = prove("true(pop) >= 0.7*true(best)", given).to_dict()["counterexample"]
    items, places = copies_of(example)
    assert 2 < len(items) < 12
    pop, best = (
        [p for kind in example["orders"][name] for p in places[kind]] for name in ("pop", "best")
    )
    assert Fraction(example["left"]) == shown(items, [pop], Fraction(4, 5))
    assert Fraction(example["right"]) == Fraction(7, 10) * shown(items, [best], Fraction(4, 5))
    assert Fraction(example["left"]) < Fraction(example["right"])


def test_a_random_order_of_copies_is_counted_exactly():
    given = [RI, "rho = 0.5", "votes = 0.1", "avg <= 0.1", "avg >= 0.001"]
    example = prove("true(random) >= 0.38*true(best)", given).to_dict()["counterexample"]
    items, _ = copies_of(example)
    assert 2 < len(items) < 8
    every = permutations(range(len(items)))
    assert Fraction(example["left"]) == shown(items, every, Fraction(1, 2))


def test_a_goal_that_fails_only_on_a_sliver():
    given = [RI, "m <= votes <= 1.2*m"]
    assert prove("true(pop) >= 5/6*true(best)", given).status == "proved"
    assert prove("true(pop) >= 0.83333334*true(best)", given).status == "refuted"


@pytest.mark.parametrize(
    ("goal", "given", "option", "proved", "refuted"),
    [
        ("true(pop) >= c*true(best)", [RI, "m <= votes <= 1.2*m"], "maximize", "5/6", "417/500"),
        ("true(avg) >= c*true(best)", [*BIASED, "rho = 0.8"], "maximize", "24/49", "49/100"),
        ("true(pop) >= c*true(best)", [], "maximize", "0", "1/1000"),
        ("true(pop) >= 0.8*true(best)", [RI, "m <= votes <= c*m"], "maximize", "5/4", "1251/1000"),
        ("c*true(pop) >= true(best)", [RI, "m <= votes <= 3*m"], "minimize", "3", "2999/1000"),
        (
            "true(pop) + c >= true(best)",
            [RI, "0.1 <= votes <= 0.15"],
            "minimize",
            "1/3",
            "333/1000",
        ),
    ],
)
def test_a_sharp_constant(goal, given, option, proved, refuted):
    answer = prove(goal, given, **{option: "c"}).to_dict()
    bound = answer["bound"]
    assert (bound["name"], bound["proved"], bound["refuted"]) == ("c", proved, refuted)
    assert (answer["status"], answer["counterexample"]["constants"]["c"]) == ("proved", refuted)


def test_a_bound_that_is_reached_is_called_exact():
    answer = prove("true(pop) >= c*true(best)", [RI, "m <= votes <= 1.2*m"], maximize="c")
    assert answer.bound.is_exact
    assert "exactly the largest" in answer.sentence


@pytest.mark.parametrize("sharp", ["48/49", "1/97", "7/3", "1000"])
def test_the_bracket_ends_on_a_simple_fraction_from_either_side(sharp):
    sharp = Fraction(sharp)
    assert bracket(lambda value: value <= sharp, is_maximum=True) == sharp
    assert bracket(lambda value: value >= sharp, is_maximum=False) == sharp


def test_an_irrational_constant_is_bracketed_and_not_called_exact():
    bound = prove("pop <= c", ["pop^2 <= 1/2"], minimize="c").bound
    assert bound.refuted**2 < Fraction(1, 2) < bound.proved**2
    assert bound.proved - bound.refuted <= Fraction(1, 1000)
    assert not bound.is_exact


def test_a_constant_with_no_end():
    bound = prove("c*true(pop) >= 0", maximize="c").bound
    assert (bound.proved, bound.refuted) == (10**6, None)


@pytest.mark.parametrize(
    ("goal", "given", "carries"),
    [
        ("observed(pop) >= observed(avg)", [], True),
        ("true(avg) + observed(pop) >= true(votes) + observed(avg)", [RI], False),
        ("true(pop) + 1 >= true(best)", [], False),
        ("true(pop) >= true(random)", [RI, DEALT], False),
        ("pop <= votes", [], False),
    ],
)
def test_only_the_top_item_rule_for_two_rankers_carries_to_cut_offs(goal, given, carries):
    answer = prove(goal, given)
    assert (answer.status, answer.to_dict()["carries_to_cut_offs"]) == ("proved", carries)
    assert ("P@k and DCG" in render(answer, "text")) == carries


def test_a_ranker_is_one_order_throughout_but_two_rankers_break_ties_apart():
    assert prove("true(pop) = true(pop)").status == "proved"
    assert prove("true(mine) = true(pop)", rankers={"mine": "pop"}).status == "refuted"


def test_a_goal_may_use_a_ranker_by_its_name():
    assert prove("true(half + 1) >= true(any)", [RI], rankers={"half": "avg / 2"})


@pytest.mark.parametrize(
    ("goal", "options", "words"),
    [
        ("true(pop) * true(avg) >= 0", {}, "linear in its terms"),
        ("true(pop) / true(best) >= 0.5", {}, "linear in its terms"),
        ("sqrt(true(pop)) >= true(pop)", {}, "linear in its terms"),
        ("true(pop) >= votes * true(best)", {}, "differs between items"),
        ("true(popp) >= true(avg)", {}, "Did you mean 'pop'"),
        ("true(mine) >= true(avg)", {}, "Unknown ranker 'mine'"),
        ("recall(pop) >= recall(avg)", {}, "no function"),
        ("true(true(pop)) >= 0", {}, "has no terms"),
        ("true(pop) != true(avg)", {}, "Compare terms with"),
        ("i -> rel", {}, "only be a given"),
        ("a >= b", {}, "says nothing about items"),
        ("p(rated) < 1", {}, "catalogue's average"),
        ("true(pop) >= true(avg); rho = 0.8", {}, "one goal at a time"),
        ("true(pop)/(k - 1) >= 0", {}, "denominator is 0"),
        ("true(log(avg - 0.5)) >= 0", {}, "logarithm has no value"),
        ("true(pop) >= 0", {"maximize": "c"}, "constant named 'c'"),
        ("true(pop) >= c", {"maximize": "c", "minimize": "c"}, "not both"),
        ("true(x) >= 0", {"rankers": {"x": "y", "y": "x"}}, "write the expression out"),
        ("m(pop) >= 0", {"metrics": {"m": "m(pop)"}}, "stand in a definition"),
        ("true(best) >= 0", {"rankers": {"best": "pop"}}, "is taken"),
        ("true(pop) >= 0", {"metrics": {"true": "pop"}}, "cannot be a metric's"),
        ("true(pop) >= 0", {"given": [DEALT, "votes increases with avg"]}, "would break it"),
        ("true(pop) >= 0", {"given": [DEALT, "pop <= 0.1"]}, "would break it"),
        ("true(pop) >= 0", {"given": [DEALT, "pop is spaced by 2"]}, "would break it"),
        ("true(pop) >= 2", {"given": ["pop > votes"]}, "Contradiction"),
    ],
)
def test_a_refusal_names_its_cause(goal, options, words):
    with pytest.raises(CrowdpopError, match=words):
        prove(goal, **options)


def test_scores_compared_as_numbers_point_to_terms():
    assert "true(pop) >= true(avg)" in prove("pop >= avg").notes[0]


def test_out_of_time_is_unknown():
    answer = prove("true(f) >= true(any)", time_limit=1e-9)
    assert answer.status == "unknown"
    assert render(answer, "text").splitlines()[-1].startswith("Unknown")


def test_the_command(cli, tmp_path):
    arguments = ["anti(mine) <= anti(pop)", "--ranker", "mine=votes", "--given", RI]
    arguments += ["--metric", f"anti={METRICS['anti']}", "--out", tmp_path / "goal.md"]
    code, out, _ = cli("prove", *arguments, "--json")
    answer = json.loads(out)
    assert (code, answer["goal"], answer["status"]) == (0, arguments[0], "refuted")
    assert set(answer["counterexample"]) == {"rho", "constants", "items", "orders", "left", "right"}
    assert "Refuted: in a catalogue of 2 items" in (tmp_path / "goal.md").read_text("utf-8")


def test_an_answer_is_true_only_if_it_is_proved():
    assert prove("true(f) >= true(any)")
    assert not prove("true(pop) >= true(any)")
    assert not prove("true(f) >= true(any)", time_limit=1e-9)


def test_a_dealt_counterexample_shows_means_and_no_single_order():
    page = render(prove("true(pop) >= true(best)", [RI, DEALT]), "text")
    assert "mean over all ways to deal these values" in page
    assert "shows x" not in page


@pytest.mark.parametrize(
    ("goal", "is_sure"),
    [
        ("(c - 2)*(c - 5)*true(pop) >= 0", False),
        ("true(pop) >= c*true(pop)/2", True),
        ("true(pop)*(2 - c) >= 0", True),
    ],
)
def test_a_value_is_called_the_largest_only_if_no_larger_one_can_hold(goal, is_sure):
    answer = prove(goal, maximize="c")
    assert answer.bound.proved == 2
    assert ("unless the goal holds again" not in answer.sentence) == is_sure


@pytest.mark.parametrize("operator", "+-/")
def test_the_reading_tells_arithmetic_on_a_term_from_arithmetic_on_its_ranker(operator):
    outside = prove(f"true(f) {operator} k >= 0").reading
    inside = prove(f"true(f {operator} k) >= 0").reading
    assert outside != inside
