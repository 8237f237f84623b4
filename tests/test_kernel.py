"""Forged proofs and misused rules, handed straight to the kernel. Each check must be needed."""

import inspect
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import pytest
from flint import fmpq_mpoly_ctx

from crowdpop import prove
from crowdpop.language.statements import read_given, read_goal
from crowdpop.language.tree import Average, Ranker
from crowdpop.model.network import PAPER
from crowdpop.model.setting import Setting
from crowdpop.model.world import Item, World, vocabulary_of
from crowdpop.prover.kernel import certificates, dealing, theorems
from crowdpop.prover.kernel.certificates import (
    Cases,
    Compare,
    Deduce,
    Identity,
    Invalid,
    Let,
    Product,
    Proof,
    Solver,
    Square,
    check,
)
from crowdpop.prover.kernel.questions import Fact, Question, Sign, Source
from crowdpop.prover.kernel.rules import Bridge, Exchange, TopItems
from crowdpop.prover.kernel.theorems import Kernel, Open
from crowdpop.prover.prove import pose
from crowdpop.prover.search.attempts import Attempt
from crowdpop.prover.search.clock import Clock
from crowdpop.prover.search.search import Search

RING = fmpq_mpoly_ctx.get(("v", 3), "lex")
X, Y, SPARE = RING.gens()
ZERO, ONE = RING.constant(0), RING.constant(1)

# These all hold at x = 1 and y = 0, so every proof that they cannot is a forgery.
X_POSITIVE, Y_AT_LEAST_0, Y_AT_MOST_0, Y_ZERO, EITHER, NEW = range(6)
FACTS = [
    [Sign(X, ">")],
    [Sign(Y, ">=")],
    [Sign(-Y, ">=")],
    [Sign(Y, "=")],
    [Sign(-X, ">"), Sign(X, ">")],
]
QUESTION = Question("", RING, (), tuple(Fact(tuple(f), Source("given")) for f in FACTS), {})


class Impostor:
    """No polynomial, but an object that answers as suits a forger."""

    def __getattr__(self, name):
        return lambda *arguments: name != "leading_coefficient" or 1

    def __len__(self):
        return 1

    def __mul__(self, other):
        return ZERO


def total(*facts, multiplier=ONE):
    return tuple(Product(multiplier, (fact,)) for fact in facts)


def absurd(*products):
    """That 0 > 0, since these products add up to 0."""
    return Deduce((Identity(ZERO, (), sum(products, ())),))


def ending_with(*steps):
    return Proof(steps, Cases(NEW + len(steps) - 1, ()))


FORGERIES = {
    "a sum that is wrong": ending_with(absurd(total(X_POSITIVE))),
    "a negative multiplier": ending_with(
        absurd(total(X_POSITIVE), total(X_POSITIVE, multiplier=-ONE))
    ),
    "a multiplier of unknown sign": ending_with(
        absurd((Product(ONE, (X_POSITIVE, X_POSITIVE)),), total(X_POSITIVE, multiplier=-X))
    ),
    "a multiplier that is no polynomial": ending_with(
        absurd(total(X_POSITIVE, multiplier=Impostor()))
    ),
    "a result that is no polynomial": ending_with(
        Deduce((Identity(Impostor(), (X_POSITIVE,), ()),))
    ),
    "a division by zero": ending_with(Deduce((Identity(ONE, (Y_AT_LEAST_0,), total(Y_ZERO)),))),
    "one option taken for a fact": ending_with(absurd(total(X_POSITIVE, EITHER))),
    "a case left out of a step": ending_with(
        Deduce((Identity(ZERO, (), total(X_POSITIVE, EITHER)),), cases=EITHER)
    ),
    "a step with no identity": ending_with(Deduce(())),
    "a case left out of the ending": Proof(
        (), Cases(EITHER, (Proof((absurd(total(X_POSITIVE, NEW)),), Cases(NEW + 1, ())),))
    ),
    "a new meaning for an unknown in use": ending_with(
        Let(0, ZERO), absurd(total(X_POSITIVE), total(NEW, multiplier=-ONE))
    ),
    "a circular definition": ending_with(Let(2, SPARE + 1)),
    "a solver that was never asked": Proof((), Solver((X_POSITIVE, Y_ZERO))),
}
# Every step of these is right, but what they derive is no contradiction.
WEAK_PROOFS = {
    "0 ≥ 0": ending_with(absurd(total(Y_AT_LEAST_0, Y_AT_MOST_0))),
    "0 = 0": ending_with(absurd(total(Y_ZERO), total(Y_ZERO, multiplier=-ONE))),
    "a positive times a weak fact": ending_with(
        absurd((Product(ONE, (X_POSITIVE, Y_AT_LEAST_0)), Product(ONE, (X_POSITIVE, Y_AT_MOST_0))))
    ),
    "a positive times an equation": ending_with(absurd((Product(ZERO, (X_POSITIVE, Y_ZERO)),))),
    "the square of 0": ending_with(Square(ZERO)),
    "0 compared with 0": ending_with(Compare(ZERO)),
    "1 compared with 0": ending_with(Compare(ONE)),
    "-1 compared with 0": ending_with(Compare(-ONE)),
    "the square of no polynomial": ending_with(Square(Impostor())),
}


@pytest.mark.parametrize("name", FORGERIES | WEAK_PROOFS)
def test_a_forged_proof_is_rejected(name):
    with pytest.raises(Invalid):
        check(QUESTION, (FORGERIES | WEAK_PROOFS)[name])


def test_the_same_steps_close_a_question_that_is_impossible():
    impossible = replace(QUESTION, facts=(*QUESTION.facts[:EITHER], Fact((Sign(-X, ">"),), None)))
    check(impossible, FORGERIES["one option taken for a fact"])


def test_each_check_of_a_proof_is_the_first_to_stop_some_forgery():
    source = inspect.getsource(certificates).splitlines()
    checks = {n for n, line in enumerate(source, 1) if line.lstrip().startswith("_require(")}
    stopping = set()
    for proof in FORGERIES.values():
        with pytest.raises(Invalid) as stop:
            check(QUESTION, proof)
        stopping.add(stop.traceback[-2].lineno + 1)
    assert stopping == checks


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_fails_only_one_check(name, monkeypatch):
    passed = []
    monkeypatch.setattr(certificates, "_require", passed.append)
    with suppress(ValueError, IndexError):  # Python itself minds a missing case or identity
        check(QUESTION, FORGERIES[name])
    assert passed.count(False) == 1 or "no polynomial" in name


class Insisting(Attempt):
    """Honest proofs, but for one rule only, whether or not that rule applies."""

    def __init__(self, rule):
        super().__init__(Search(Clock(30)))
        self.rule = rule

    def rules(self, setting, gap, depth):
        return [TopItems() if depth else self.rule]


def without(monkeypatch, about):
    """Let the kernel skip the questions that are about this."""
    close = theorems._close

    def lenient(questions, search):
        return close([question for question in questions if about not in question.about], search)

    monkeypatch.setattr(theorems, "_close", lenient)


RI, DEALT = "relevance-independent", "relevance is dealt at random"
TRAITS = "i -> rel; i -> rated; u -> active -> rated; active -> rel"
METRICS = {"liked": "p(rel|i)", "size": "e_i"}
TOP, POOLED = TopItems(), TopItems(is_pooled=True)
BLIND, SEEING = Exchange(shares_relevance=True), Exchange(shares_relevance=False)
MISUSES = [
    ("at the top items", TOP, "true(pop) >= true(any)", []),
    ("no item left", TOP, "true(any) >= 0.85", ["f >= 0.9", "votes <= 0.1"]),
    ("strict for one item", TOP, "true(f) > true(any)", []),
    ("can be in training", TOP, "size(-e_i) + 1 > size(e_i)", ["1 <= e_i <= 2", "rho = 0"]),
    ("as likely in every group", POOLED, "true(p(rel|i)) >= true(any)", [TRAITS]),
    ("does not depend on p(rel|i)", BLIND, "liked(p(rated|rel,i)) = liked(random)", [DEALT]),
    ("one half of the deal", BLIND, "true(pop) = true(random)", [RI, DEALT]),
    ("one half of the deal", SEEING, "true(pop) >= true(avg)", [RI, DEALT]),
]


@pytest.mark.parametrize(("about", "rule", "text", "given"), MISUSES)
def test_each_question_of_a_rule_is_needed(about, rule, text, given, monkeypatch):
    answer = prove(text, given, metrics=METRICS)
    assert answer.status == "refuted"
    setting, witness = answer.assumption.setting, answer.assumption.witness
    with pytest.raises(Open):
        Kernel(setting).prove(answer.goal, witness, Insisting(rule))
    without(monkeypatch, about)
    assert Kernel(setting).prove(answer.goal, witness, Insisting(rule))


@pytest.mark.parametrize(
    ("text", "given"),
    [("true(votes) >= true(random)", [RI]), ("true(any) >= true(random)", [RI, DEALT])],
)
def test_exchange_needs_a_deal_and_no_arbitrary_order(text, given, monkeypatch):
    answer = prove(text, given)
    assert answer.status == "refuted"
    kernel, witness = answer.assumption.kernel, answer.assumption.witness
    with pytest.raises(Open):
        kernel.prove(answer.goal, witness, Insisting(BLIND))
    monkeypatch.setattr(dealing, "_blindness_questions", lambda *arguments: [])
    assert kernel.prove(answer.goal, witness, Insisting(BLIND))


@pytest.mark.parametrize("via", ["f", "votes", "-f"])
@pytest.mark.parametrize(
    "text",
    [
        "true(votes) >= true(f)",
        "true(f) - 2*true(votes) <= -true(f)",
        "true(f) - (true(votes) + true(votes))/2 <= 0",
        "k*true(votes) - (k*true(f) - true(votes)) >= true(f)",
    ],
)
def test_a_bridge_needs_both_halves(text, via):
    assumption, goal = pose(text)
    bridge = Bridge(
        *(Ranker(name, assumption.vocabulary.expression(name)) for name in ("votes", via))
    )
    with pytest.raises(Open):
        assumption.kernel.prove(goal, assumption.witness, Insisting(bridge))


HALF = Fraction(1, 2)
VOCABULARY = vocabulary_of(PAPER)
RELEVANCE, MEAN_RELEVANCE = PAPER.parameters[0], Average((("rel", True),))


def theorem(text, given, *, rel=HALF, rule=TOP, **proposed):
    """What the kernel makes of a setting that no refusal has stopped."""
    setting = Setting(PAPER, tuple(read_given(each, VOCABULARY) for each in given), **proposed)
    witness = World(HALF, (Item(rel, HALF, HALF),))
    return Kernel(setting).prove(read_goal(text, VOCABULARY), witness, Insisting(rule))


@pytest.mark.parametrize(
    ("about", "text", "given", "options"),
    [
        (
            "make a probability 0 or 1",
            "p(rel|i) = 1",
            [],
            {"certainties": ((RELEVANCE, 1),), "rel": 1},
        ),
        ("item's own value", "p(rel|i) = p(rel)", [], {"averages": (MEAN_RELEVANCE,)}),
        ("has a value", "(f - 1/2)/(f - 1/2) = 1", [], {}),
        ("has a value", "sqrt(f - 1/2) >= 0", [], {}),
        ("survives every deal", "true(pop) >= true(any)", [RI, DEALT, "votes = avg"], {}),
    ],
)
def test_each_premise_is_needed(about, text, given, options, monkeypatch):
    with pytest.raises(Open):
        theorem(text, given, **options)
    without(monkeypatch, about)
    assert theorem(text, given, **options)


def test_an_average_must_be_linked_to_the_items():
    with pytest.raises(Open):
        theorem("p(rel) <= 1", [])


def test_nothing_follows_from_givens_that_nothing_meets(monkeypatch):
    with pytest.raises(Open):
        theorem("pop > 1", ["votes > 1"])
    monkeypatch.setattr(World, "belongs_to", lambda world, setting: True)
    assert theorem("pop > 1", ["votes > 1"])


def test_a_theorem_proves_only_its_own_goal_and_setting():
    proved = prove("true(avg) >= true(any)", RI).decision
    assert proved.status == "proved"
    other, goal = pose("true(pop) >= true(any)")
    assert replace(proved, goal=goal).status == "unknown"
    assert replace(proved, assumption=other).status == "unknown"
