"""What statements mean, and what bad ones get."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdpop import CrowdpopError, check
from crowdpop.prover import assumptions
from crowdpop.prover.formulas import Algebra
from crowdpop.prover.search.clock import Clock
from crowdpop.prover.search.search import Search


def assume(*statements, time_limit=10):
    return assumptions.assume(statements, search=Search(Clock(time_limit)))


def meaning(*statements):
    """(what is solved, what is shared), as text."""
    assumption = assume(*statements)
    algebra = Algebra(assumption, [])
    solved = {parameter.symbol: str(end) for parameter, end in assumption.setting.certainties}
    solved |= {str(each.left): str(each.right) for each in algebra.solutions()}
    eliminated = {solution.generator for solution in algebra.work.solutions}
    shared = {
        str(algebra.symbols[number])
        for number, unknown in enumerate(algebra.work.unknowns)
        if unknown.item is None and number not in eliminated
    }
    return solved, shared - {"rho"}


@pytest.mark.parametrize(
    "spelling",
    [
        "rated _||_ i | rel",
        "rated_||_i|rel",
        "rated ⊥ item | rel",
        "RATED ⟂ I | Rel",
        "i ⫫ rated | rel",
        "rated _|_ i ∣ rel",
        r"rated \perp i \mid rel",
        "  rated\t⊥ i | rel ",
        "Item-Independent",
        "(rated _|_ i | rel)",
        "item independent",
        "rated ⊥ i | rel=1; rated ⊥ i | rel=0",
        "rated ⊥ i | rel = true\nrated ⊥ i | not rel",
        "p(rated|rel,i) = p(rated|rel); P(rated | ¬rel, item) == Pr(rated | ~rel)",
    ],
)
def test_spellings_of_item_independence(spelling):
    assert meaning(spelling) == ({}, {"a", "b"})


@pytest.mark.parametrize(
    ("statement", "solved", "shared"),
    [
        ("rated ⊥ rel | i", {"b": "a"}, set()),
        ("rel ⊥ rated | i", {"b": "a"}, set()),
        ("p(rel|rated,i) = p(rel|i)", {"b": "a"}, set()),
        ("rated ⊥ i | ~rel", {}, {"b"}),
        ("rated ⊥ i | not rel=0", {}, {"a"}),
        ("rated ⊥ i, rel", {"a": "theta1", "b": "theta1"}, {"theta1"}),
        ("rel ⊥ i", {}, {"r"}),
        ("rel, rated ⊥ i", None, {"theta1", "theta2", "theta3"}),
        ("rated ⊥ rel | seen, i", {"d0": "d1"}, set()),
        ("rated ⊥ i | seen, rel", {}, {"d1", "d0"}),
        ("seen ⊥ i | rel=1", {}, {"s1"}),
        ("p(rated|~rel,i) = k * p(rated|rel,i)", {"b": "a*k"}, {"k"}),
        ("p(rated|rel,i) = 0.1 + 2^-2 - 1e-2", {"a": "17/50"}, set()),
        ("p(rated|rel,i) = -p(rel|i)^2 + 1", {"a": "(1 - r)*(r + 1)"}, set()),
        ("p(rated|rel,i) = 1/2/2*3", {"a": "3/4"}, set()),
        ("p(rated|rel,i)^2 = 1/4", {"a": "1/2"}, set()),
        ("p(rated|rel,i) = a", {"a": "a'"}, {"a'"}),
        ("p(rated|rel,i) = E * I * lambda", {"a": "E*I*lambda"}, {"E", "I", "lambda"}),
        ("ρ = 0.8", {"rho": "4/5"}, set()),
        ("p(rated|seen) = 1", {"d1": "1", "d0": "1"}, set()),
        ("p(~rated|rel,i) = 0", {"a": "1"}, set()),
        ("1 = p(rel|rated,i)", {"b": "0"}, set()),
        ("p(rel|i) = 1", {"r": "1"}, set()),
        ("p(rated|rel,i) = p(rated|~rel,i) = 1", {"a": "1", "b": "1"}, set()),
        ("p(rated|seen,rel,i) = 1; rated ⊥ rel | seen, i", {"d1": "1", "d0": "1"}, set()),
        ("p(rated|~rel,i) = 0; seen ⊥ i | rel", {"d0": "0"}, {"s1", "s0"}),
        ("p(rel|i) * (k - 1) = m - 1; k <= 1; m * k = k", {"m": "1", "k": "1"}, set()),
        ("p(rel|i) = p(rated|rel,i)", {"a": "r"}, set()),
        ("votes increases with avg", {}, set()),
    ],
)
def test_meaning(statement, solved, shared):
    found, found_shared = meaning(statement)
    assert found_shared == shared
    assert found == solved or (solved is None and set(found) == {"r", "a", "b"})


@pytest.mark.parametrize(
    ("statement", "words", "marked"),
    [
        ("rated _||_ i | relv", "Did you mean 'rel'", "relv"),
        ("clicked ⊥ i", "comes from an arrow", "clicked"),
        ("rated ⊥ u | i", "Users differ by traits", "u"),
        ("p(seen|i) = e_u", "ends in '_i'", "e_u"),
        ("p(seen|i) = e(i)", "ends in '_i'", "e"),
        ("p(seen|i) = k * pop_i", "Did you mean 'pop'", "pop_i"),
        ("p(seen|i) ∝ pop", "write '= k *'", "∝"),
        ("true(pop) >= true(avg)", "crowdpop prove", "true(pop)"),
        ("rated ⊥ rated | i", "stands twice", "rated"),
        ("rated ⊥ i | rel=2", "only be 0 or 1", "2"),
        ("rated ⊥ ~i", "takes no value", "~i"),
        ("seen ⊥ rel", "Did you mean 'seen ⊥ rel | i'", ""),
        ("rated ⊥ rel | seen", "Did you mean 'rated ⊥ rel | seen, i'", ""),
        ("item-independant", "Did you mean 'item-independent'", "item-independant"),
        ("p(rel|i > 0.5", "not expected", ">"),
        ("0.5 < (p(rel|i)", "')' is missing", ""),
        ("p(rel|i) >", "ends too soon", ""),
        ("p(rel|i) > 0,5", "decimals with a point", ","),
        ("sin(k) > 1", "no function", "sin"),
        ("2p(rel|i) > 1", "For a product", "p"),
        ("p(rel|i) ~ 0.5", "write '='", "~"),
        ("pop / vots > 0.5", "Did you mean 'votes'", "vots"),
        ("pop = relevance / 2", "Did you mean 'p(rel|i)'", "relevance"),
        ("p(rated|i) increases with r", "one constant for all items", "r"),
        ("rel > 0.5", "Did you mean p(rel|i)", "rel"),
        ("p(i|rel) > 0.5", "after the bar", "i"),
        ("p(rel|rated,~seen,i) > 0.5", "cannot occur", "p(rel|rated,~seen,i)"),
        ("p(rel|i) > 0^-1", "Division by zero", "0"),
        ("p(rel|i)^1000 > 0", "from -20 to 20", "1000"),
        ("p(rel|i) < 9^9^9", "power of a power", "^"),
        ("p(rel|i) < (9^20)^20", "digits", "(9^20)^20"),
        ("p(rel|i) < 1e999999999", "digits", "1e999999999"),
        ("(k^20)^3 > 1", "degree 40", "(k^20)^3"),
        ("(" * 21 + "k" + ")" * 21 + "> 1", "nest more than 20", "("),
        ("__import__('os') > 1", "not expected", "_"),
    ],
)
def test_a_mistake_is_named_and_marked(statement, words, marked):
    with pytest.raises(CrowdpopError) as error:
        assume(statement)
    message, text, marks = str(error.value).split("\n")
    assert words in message
    assert text[marks.index("^") : len(marks)] == marked


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        ([""], "empty"),
        (["MCAR"], r"rated _\|\|_ i, rel"),
        (["missing at random"], "if items may differ"),
        (["rated is independent of rel, given i"], "for 'independent of'"),
        (["seen ⊥ i implies rated ⊥ i"], "--given PREMISE"),
        (["pop => avg"], "write '>='"),
        (["P@10(pop) > 0"], "first item shown"),
        (["max(votes, 0.1) > pop"], "no max or min"),
        ([["rel ⊥ i"], "seen ⊥ i"], "argument of its own"),
        (["k > " + "1+" * 300 + "1"], "limit is 500"),
        ([f"k > {n}" for n in range(21)], "limit is 20"),
        (["p(rel|i)/(k - 1) > 1", "k = 1"], "no divisor may be 0"),
        (["(g+h+j+k+l+m+n+o+t+u+v+w+x+y+z)^20 > 1"], "expand to more than"),
        (["pop >= avg"], r"crowdpop prove 'true\(pop\) >= true\(avg\)'"),
        (["a = b"], "says nothing about items"),
        (["p(rated|i) = p(seen|i)"], r"as in 'p\(rated\|seen\) = 1'"),
        (["p(rated|~rel,i) = 0", "p(rated|seen,~rel,i) = 1/2"], "Contradiction"),
        (["p(seen|~rel,i) = 0", "p(rated|seen,~rel,i) = 1/2"], "condition must be able to occur"),
        (["p(rated|~rel,i) = 0", "rated ⊥ rel | seen, i"], "Add the one that you mean"),
        (["p(rated|~rel,i) = 0", "seen ⊥ i"], "Add the one that you mean"),
        (["p(rated|~rel,i) = 0", "p(seen|i) increases with pop"], "Add the one that you mean"),
        (["p(rated|i) = 0"], "denominator of avg is 0"),
        (["rho = 1", "p(rated|i) = 1"], "denominator of f is 0"),
    ],
)
def test_other_refusals(statements, words):
    with pytest.raises(CrowdpopError, match=words):
        check(*statements)


@pytest.mark.parametrize(
    "conflict",
    [
        ["p(rel|i) > 0.6", "p(rel|i) <= 0.6"],
        ["rated ⊥ rel | i", "p(rated|rel,i) > p(rated|~rel,i)"],
        ["p(rel|i) >= 1"],
        ["p(rel|i) = 2 * p(rel|i)"],
        ["rated ⊥ seen | i"],
        ["k = 0"],
        ["p(rel|i) = 2 * p(rated|rel,i) - 1", "p(rated|rel,i) <= 0.5"],
        ["p(rated|rel,i) = 2 * p(rel|i) - 1", "p(rel|i) <= 0.5"],
        ["p(rel|i)^2 = 1"],
        ["2 * p(rel|i) = 1 + p(rel|i)^2"],
        ["p(rel|i) * (1 - p(rel|i)) = 0"],
        ["p(rel|i)^2 + 1/4 < p(rel|i)"],
    ],
)
def test_a_contradiction_names_only_the_conflict(conflict):
    with pytest.raises(CrowdpopError, match="Contradiction") as error:
        assume("rho < 0.9", *conflict, "m < 2")
    assert [line.strip() for line in str(error.value).split("\n")[1:-1]] == conflict


@pytest.mark.parametrize(
    ("statements", "offered"),
    [
        (["rated _||_ rel | i", "p(rated) < 0.05"], "'p(rated|i) < 0.05'"),
        (["item-independent", "p(rated) < 0.05"], "'rated ⊥ i'"),
        (["p(rated|rel) > p(rated|~rel)"], "'rated ⊥ i | rel=1'"),
        (["p(rel|i) >= p(rel)"], "'c <= p(rel|i) <= 2*c'"),
        (["p(rated|rel,i) = p(rated|rel)", "p(rated|~rel) = k"], "'rated ⊥ i | rel=0'"),
    ],
)
def test_an_average_of_items_that_may_differ_is_refused(statements, offered):
    with pytest.raises(CrowdpopError, match="catalogue's average") as error:
        check(*statements)
    assert offered in str(error.value)


def test_an_average_is_accepted_once_other_statements_make_the_items_equal_in_it():
    assert meaning("item-independent", "p(rated|rel) > p(rated|~rel)") == ({}, {"a", "b"})
    assert meaning("p(rated) < 0.05", "rated ⊥ i")[1] == {"theta1"}


@pytest.mark.parametrize(
    ("statements", "echo"),
    [
        (["p(heavy) = 0.1", "i -> rel -> rated; u -> heavy -> rated"], ["heavy = 1/10"]),
        (["p(rated) = 0.1", "rated ⊥ i"], ["a*r - b*r + b = 1/10"]),
        (["p(rated|rel,i) = p(rated|rel)"], ["a is the same for all items"]),
        (["avg = 1"], []),
    ],
)
def test_the_echo_has_no_unexplained_symbol_and_no_triviality(statements, echo):
    assumption = assume(*statements)
    assert list(map(str, Algebra(assumption, []).meaning(assumption.statements[0]))) == echo


def test_a_name_that_ends_in_i_varies_by_item():
    assert meaning("p(rated|rel,i) = e_i") == ({"e_i": "a"}, set())
    result = check("relevance-independent", "p(seen|i) = e_i")
    assert result.verdict("pop", "true").status == "refuted"


WORDS = ["p(", *")(|,~=<⊥+-*/^012ik", ">=", ".5", "rel", "seen", "rated", "rho", "pop"]
PHRASES = ["p(rel|i)", "p(rated|rel)", "p(seen|i)", " increases with ", "rated ⊥ i", "| rel"]
SOUP = st.lists(st.sampled_from(WORDS + PHRASES), max_size=9).map(" ".join)
FORMULAS = st.recursive(
    st.sampled_from([*PHRASES[:3], "0", "1", "k", "rho", "avg"]),
    lambda inner: st.tuples(inner, st.sampled_from("+-*/^"), inner).map(
        lambda t: f"({''.join(t)})"
    ),
    max_leaves=4,
)
RELATIONS = st.tuples(FORMULAS, st.sampled_from(["=", "<", " decreases with "]), FORMULAS).map(
    "".join
)


@settings(max_examples=150)
@given(st.text() | SOUP | RELATIONS)
def test_any_text_gives_an_assumption_or_our_own_error(text):
    with suppress(CrowdpopError):
        assert assume(text, time_limit=0.2).texts


@settings(max_examples=25)
@given(st.text() | SOUP | FORMULAS)
def test_any_ranker_gives_verdicts_or_our_own_error(text):
    with suppress(CrowdpopError):
        assert len(check("item-independent", rankers={"mine": text}, time_limit=0.2).verdicts) == 7
