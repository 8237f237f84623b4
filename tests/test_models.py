"""Diagrams, gates, uneven splits, user traits and functions."""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import pytest
import sympy

from crowdpop import CrowdpopError, check, prove, render
from crowdpop.model import numbers
from crowdpop.model.counterexamples import refute
from crowdpop.model.deals import distinct_deals
from crowdpop.model.world import Item, World
from crowdpop.prover.assumptions import assume
from crowdpop.prover.kernel.functions import Application, monotony
from crowdpop.prover.prove import pose

RI = "relevance-independent"
FUNNEL = (
    "i -> rel -> clicked; i -> shown -> clicked; clicked requires shown; rated requires clicked"
)
LONG_FUNNEL = "i -> rel -> clicked -> bought -> rated; i -> shown -> clicked"
ACTIVE = "i -> rel; i -> rated; u -> active -> rated; active -> rel"
WILSON = (
    "(avg + z^2/(2*n*votes) - z*sqrt(avg*(1-avg)/(n*votes) + z^2/(2*n*votes)^2))"
    "/(1 + z^2/(n*votes))"
)


def letters(*statements, **options):
    return "".join(verdict.status[0].upper() for verdict in check(*statements, **options).verdicts)


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("i -> rel -> rated", "PPPPP"),
        ("i -> rel; i -> rated", "RRPRR"),
        (FUNNEL, "RRRRR"),
        (f"{FUNNEL}; shown ⊥ i", "PPPPP"),
        ("i -> rel -> rated; i -> train", "RRRRR"),
        ("item-independent; i -> train", "RRRRR"),
        ("i -> rel -> rated; rel -> train", "PPPPP"),
        ("i -> rel -> seen -> rated", "PPPPP"),
        ("i -> rel -> clicked -> bought -> rated; rel -> bought; shown -> clicked", "PPPPP"),
        ("i -> rel -> rated; u -> active -> rated", "PPPPP"),
        (ACTIVE, "RRRRR"),
        ("i -> rel; i -> rated; u -> active -> rated", "RRPRR"),
        ("i -> rel; i -> rated; u -> taste -> rel", "RRPRR"),
        (f"{RI}; p(rated|i) = c*p(rel|i)^gamma", "PPPPP"),
        (f"{RI}; p(rated|i) = sqrt(p(rel|i))/2", "PPPPP"),
        (f"{RI}; p(rated|i) = c*p(rel|i)^-0.5", "PRPRR"),
        ("p(seen|i) = c*p(rel|i)^gamma", "RRRRR"),
        ("p(seen|i) = 1-(1-pop)^10; seen ⊥ rel | i; rated ⊥ i | seen, rel", "RPRPR"),
    ],
)
def test_the_standard_verdicts(statements, expected):
    assert letters(statements) == expected


def test_a_wilson_bound_is_optimal_only_where_items_are_rated_equally_often():
    assert letters(RI, rankers={"wilson": WILSON})[5:] == "RR"
    assert letters(RI, "rated ⊥ i", rankers={"wilson": WILSON})[5:] == "PP"


@pytest.mark.parametrize(
    "spelling",
    [
        "I → Rel → Clicked; shown -> clicked; item --> shown; rated requires clicked",
        "i -> {rel shown} -> clicked\nrated requires clicked",
        "rated requires clicked; clicked <- rel <- i -> shown -> clicked",
        "dag { i -> rel -> clicked  i -> shown  shown -> clicked }; rated requires clicked",
        'dag {\nbb="0,0,1,1"\ni [exposure,pos="0.1,-0.5"]\nrel\nclicked [outcome]\ni -> rel\n'
        'i -> shown [pos="1,2"]\nrel -> clicked\nshown -> clicked\n}\nrated requires clicked',
    ],
)
def test_spellings_of_one_diagram(spelling):
    plain = "i -> rel -> clicked; i -> shown -> clicked; rated requires clicked"
    assert assume([spelling]).network == assume([plain]).network


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        ("i -> rel -> rated -> rel", "cycle: rel -> rated -> rel"),
        ("i -> rel -> rated -> seen", "cycle"),
        ("i -> rel -> clicked", "no 'rated'"),
        ("i -> rell -> rated", "no 'rel'.*Is that 'rell'"),
        (
            "i -> rel -> rated; " + " -> ".join(f"v{n}" for n in range(9)),
            "11 variables; the limit is 10",
        ),
        ("rel -> i -> rated", "Nothing causes 'i'"),
        ("i -> rel -> rated; u -> rated", "Name the trait"),
        ("i -> rel -> rated; u -> active; rel -> active", "trait of the user"),
        ("i -> rel -> pop -> rated", "'pop' is taken"),
        ("i -> rel -> rated; i -> test", "'i -> train'"),
        ("i -> rel <-> rated", "one direction"),
        ("i -> rel, i -> rated", "Separate chains"),
        ("i -> rel -> rated; clickd ⊥ i", "Unknown variable 'clickd'"),
        ("i -> rel -> rated; seen ⊥ i", "Unknown variable 'seen'"),
        ("i -> rel -> rated; i -> train; rho = 0.8", "no single training share"),
        (f"{FUNNEL}; p(rel|clicked,~shown,i) > 0.5", "cannot occur"),
        (f"{ACTIVE}; relevance is dealt at random", "no traits"),
    ],
)
def test_a_bad_diagram_names_its_cause(statements, words):
    with pytest.raises(CrowdpopError, match=words):
        check(statements)


def test_the_page_echoes_and_draws_the_diagram():
    result = check(FUNNEL)
    assert "p(rel|i) p(shown|i) p(clicked|shown,rel) p(rated|clicked)" in render(result, "text")
    assert "shown ⊥ rel | i" in render(result, "text")
    assert "```mermaid" in render(result)


@pytest.mark.parametrize(
    ("goal", "given", "status"),
    [
        ("shown ⊥ rel | i", FUNNEL, "proved"),
        ("shown ⊥ rel | clicked, i", f"{FUNNEL}; rel -> shown", "refuted"),
        ("rated ⊥ rel, i | clicked", FUNNEL, "proved"),
        ("observed(pop) >= observed(avg)", LONG_FUNNEL, "proved"),
        ("observed(pop) >= (1 - rho)*observed(best)", LONG_FUNNEL, "proved"),
        ("observed(pop) >= observed(votes)", LONG_FUNNEL, "refuted"),
        ("rel ⊥ rated | i", ACTIVE, "refuted"),
        ("rel ⊥ rated | active, i", ACTIVE, "proved"),
        ("true(p(rel|rated,active,i)) >= true(any)", ACTIVE, "proved"),
        ("true(p(rel|rated,active=1,i)) >= true(any)", ACTIVE, "refuted"),
        ("true(f) >= true(any)", ACTIVE, "refuted"),
        ("true(best) >= true(any)", ACTIVE, "proved"),
        ("true(avg*log(1 + votes)) >= true(pop)", RI, "proved"),
        ("true(avg*(1 - exp(-k*votes))) >= true(pop)", RI, "proved"),
        ("true(avg*(exp(k*votes) - 1)) >= true(pop)", RI, "refuted"),
        ("active ⊥ keen", f"{ACTIVE}; u -> keen -> rel", "refuted"),  # the user causes both
    ],
)
def test_goals_in_a_diagram(goal, given, status):
    assert prove(goal, given).status == status


def test_precision_with_traits_is_averaged_over_the_groups():
    network = assume([ACTIVE]).network
    shared = {"active": "1/2", "rated_active": "1/2", "rated_not_active": "1/10", "rho": "4/5"}
    items = []
    for likes in [("4/5", "1/5"), ("3/10", "9/10")]:
        values = shared | dict(zip(["rel_active", "rel_not_active"], likes, strict=True))
        items.append(Item.of(network, {name: Fraction(value) for name, value in values.items()}))
    world = World(Fraction(4, 5), tuple(items), network=network)
    assert world.scores("avg")[0] > world.scores("avg")[1]
    assert world.precision([0, 1], "true") == Fraction("0.40112")
    assert world.precision([1, 0], "true") == Fraction("0.60736")


def test_sympy_derives_the_same_formulas_from_the_joint_distribution():
    result = check(FUNNEL)
    network = result.assumption.network

    def mass(**event):
        return network.mass(event.items(), lambda parameter: sympy.Symbol(parameter.symbol))

    derived = {
        "f": mass(rel=True, train=False) / mass(train=False),
        "f_hat": mass(rel=True, test=True) / mass(train=False),
        "pop": mass(rel=True, rated=True),
        "avg": mass(rel=True, rated=True) / mass(rated=True),
    }
    for name, formula in derived.items():
        assert sympy.cancel(formula - result.formulas[name]) == 0


@pytest.mark.parametrize("name", ["log", "exp", "power"])
def test_what_the_kernel_knows_of_a_function_is_true_of_it(name):
    bases = [Fraction(1, 7), Fraction(1, 2), Fraction(1), Fraction(3, 2), Fraction(5)]
    exponents = [Fraction(-2), Fraction(0), Fraction(1, 3), Fraction(1), Fraction(3)]
    points = {
        "log": [(base,) for base in bases],
        "exp": [(exponent,) for exponent in exponents],
        "power": list(product(bases, exponents)),
    }
    applications = []
    for point in points[name]:
        application = Application(name, list(map(numbers.exact, point)), None)
        is_power = name == "power"
        application.value = numbers.power(*point) if is_power else numbers.elementary(name, *point)
        applications.append(application)
    clauses = [clause for clause, _ in monotony(applications, numbers.exact)]
    assert clauses
    assert all(any(map(numbers.holds, clause)) for clause in clauses)


def test_a_goal_is_not_refuted_where_it_has_no_value():
    assumption, goal = pose("pop increases with log(p(rel|i) - 1/2)")
    low = Fraction(1, 4)
    assert refute(assumption.setting, goal, World(low, (Item(low, low, low),))) is None


@pytest.mark.parametrize("copies", [(1,), (2, 2), (1, 4), (3, 1, 2)])
def test_the_chance_of_each_deal_is_its_share_of_the_permutations(copies):
    chances = [Fraction(1, place + 2) for place in range(len(copies))]
    world = World(Fraction(4, 5), tuple(Item(p, p, p) for p in chances), copies=copies)
    every = list(Counter(dict(zip(chances, copies, strict=True))).elements())
    counted = Counter(tuple(sorted(zip(deal, every, strict=True))) for deal in permutations(every))
    found = {}
    for deal, chance in distinct_deals(world):
        pairs = [(item.rel, item.rated_rel) for item in deal.items]
        dealt = Counter(dict(zip(pairs, deal.copies, strict=True)))
        found[tuple(sorted(dealt.elements()))] = chance * counted.total()
    assert found == counted


def test_an_irrational_number_is_zero_only_by_algebra():
    root = numbers.power(2, Fraction(1, 2))
    cubic = numbers.zero_near([-1, 1, 0, 1], Fraction(2, 3))
    assert numbers.sign((root + 1) * (numbers.power(2, Fraction(1, 2)) - 1) - 1) == 0
    assert numbers.sign(cubic**3 + cubic - 1) == 0
    assert numbers.sign(root - Fraction(14142135623730950488, 10**19)) == 1
    with pytest.raises(numbers.Undecided):
        numbers.sign(root * root - 2 + Fraction(1, 10**200))
