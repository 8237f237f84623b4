"""Random goals under random givens, held against counting.

    python -m benchmarks.soundness --count 1000

A case starts from a world, and assumes only what counting finds true in it. So its givens must
never be called impossible, and a goal that the world breaks must never be proved. Bounds are taken
from the world's own numbers, which leaves many goals false by no more than a tie. A proved goal is
then attacked on other worlds, and a counterexample is recounted.
"""

import argparse
import sys
import time
import traceback
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from random import Random

from crowdpop import CrowdpopError, prove
from crowdpop.language.diagrams import read_diagram
from crowdpop.language.statements import read_given, read_goal
from crowdpop.model.declaration import declare
from crowdpop.model.numbers import Undecided, tidy
from crowdpop.model.world import Item, World, vocabulary_of
from crowdpop.prover.assumptions import Contradiction
from crowdpop.prover.decisions import theorem_of
from crowdpop.toy.attack import attack, is_confirmed
from crowdpop.toy.counting import breach, meets
from crowdpop.toy.deals import deals
from crowdpop.toy.tables import UserTable

DEALT = "relevance is dealt at random"
DIAGRAMS = [
    *[[]] * 5,  # the paper's model
    ["i -> train"],
    ["rel -> train"],
    ["i -> rel -> rated"],
    ["i -> rel", "i -> rated"],
    ["i -> rel", "i -> rated"],
    ["i -> rel -> seen", "i -> seen", "rel -> rated"],
    ["i -> rel -> clicked", "i -> shown", "clicked requires shown", "rated requires clicked"],
    ["i -> rel -> rated", "u -> active -> rated"],
    ["i -> rel", "i -> rated", "u -> active -> rel"],
    ["i -> rel", "i -> rated", "u -> active -> rated", "active -> rel"],
    ["i -> good -> rel", "good -> rated", "i -> train"],
]
SCORES = ["pop", "avg", "votes", "f", "f_hat", "p(rel|i)", "p(rated|rel,i)", "p(rated|~rel,i)"]
COMPOUNDS = [
    "{}*{}",
    "{} - {}",
    "{}/({} + k)",
    "{}^2 + {}",
    "{}*e_i",
    "sqrt({})",
    "log({})",
    "{}^k",
]
CHANCES = [Fraction(text) for text in ["1/2", "1/4", "3/4", "1/3", "9/10", "1/20"]]
RELATIONS = ["=", "<", "<=", "<=", ">", ">=", ">=", "!="]


class Case:
    """A world, some statements that it meets, and a goal."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        diagram = random.choice(DIAGRAMS)
        self.network = declare([a for line in diagram for a in read_diagram(line).arrows])
        self.vocabulary = vocabulary_of(self.network)
        self.is_dealt = not self.network["rel"].parents and not self.network.traits
        self.is_dealt &= self.network["rel"].by_item and random.random() < 0.25
        self.world, certainties = self._world()
        self.given = [*diagram, *certainties, *[DEALT] * self.is_dealt, *self._givens()]
        self.metrics = {"mine": self._expression()}
        self.vocabulary.metrics.update(self.metrics)
        self.goal = self._statement() if random.random() < 0.2 else self._goal()

    def _world(self):
        """Parameters are often alike, in items or in parents, so that independences hold."""
        random, size = self.random, self.random.choice([1, 2, 2, 3, 3])
        items = [{"e_i": random.choice(CHANCES) * 2} for _ in range(size)]
        columns, certainties = {}, []
        for parameter in self.network.parameters:
            variable = parameter.variable
            column = random.choices(CHANCES, k=size)
            if not variable.by_item or random.random() < 0.2:
                column = column[:1] * size
            if random.random() < 0.4:
                column = columns.setdefault(variable.name, column)
            if variable.name != "rel" and not variable.is_trait and random.random() < 0.05:
                column = [Fraction(random.randint(0, 1))] * size
            if column[0] in (0, 1):
                name = "rho" if parameter.name == "rho" else parameter.probability
                certainties.append(f"{name} = {column[0]}")
            columns.setdefault(variable.name, column)
            for values, value in zip(items, column, strict=True):
                values[parameter.name] = value
        copies = random.choices([1, 1, 2] if self.is_dealt else [1, 1, 2, 30], k=size)
        built = tuple(Item.of(self.network, values) for values in items)
        constants = {"k": random.choice([*CHANCES, Fraction(2)])}
        return World(
            items[0].get("rho"), built, constants, self.network, tuple(copies)
        ), certainties

    def _givens(self):
        worlds = [deal for deal, _ in deals(self.world)] if self.is_dealt else [self.world]
        tables, wanted, givens = list(map(UserTable.of, worlds)), self.random.randint(0, 3), []
        for _ in range(60):
            with suppress(CrowdpopError, ArithmeticError):
                text = self._statement() if self.random.random() < 0.9 else self._spacing()
                statement = read_given(text, self.vocabulary)
                if len(givens) < wanted and all(meets(table, statement) for table in tables):
                    givens.append(text)
        return givens

    def _score(self):
        names = [variable.name for variable in self.network.variables]
        if self.random.random() < 0.8:
            return self.random.choice(SCORES)
        event, given = self.random.sample(names, 2)
        return f"p({event}|{self.random.choice(['', '~'])}{given},i)"

    def _expression(self):
        if self.random.random() < 0.8:
            return self._score()
        return self.random.choice(COMPOUNDS).format(self._score(), self._score())

    def _spacing(self):
        return f"{self._score()} is spaced by {self.random.choice(['1', '1.2', '2'])}"

    def _statement(self):
        random = self.random
        left, right, kind = self._expression(), self._expression(), self.random.random()
        if kind < 0.3:
            names = random.sample([variable.name for variable in self.network.variables], 3)
            forms = ["{} ⊥ {} | i", "{} ⊥ i | {}", "{} ⊥ i", "{} ⊥ {}, i", "{} ⊥ {} | {}, i"]
            return random.choice([*forms, "{} ⊥ i | ~{}", "rated ⊥ rel | i"]).format(*names)
        if kind < 0.5:
            return f"{left} {random.choice(['increases', 'decreases'])} with {right}"
        if kind < 0.55:
            return random.choice(["p(rated|rel,i) = p(rated|rel)", "votes = p(rated)"])
        with suppress(CrowdpopError, ArithmeticError):
            if kind < 0.65:
                values = self.world.scores(left)
                return f"{min(map(_near, values))} <= {left} <= {max(map(_near, values))}"
            if kind < 0.85:
                ratio = _near(random.choice(self.world.scores(f"({left})/({right})")))
                return f"{left} {random.choice(RELATIONS)} {ratio}*({right})"
        return f"{left} {random.choice(RELATIONS)} {random.choice(['', 'k*'])}({right})"

    def _term(self, metric):
        special = self.random.choice(["any", "any", "random", "random", "best"])
        return f"{metric}({special if self.random.random() < 0.4 else self._expression()})"

    def _goal(self):
        random, metrics = self.random, ["true", "true", "observed", "observed", "mine"]
        metric = random.choice(metrics)
        left = self._term(metric)
        right = self._term(metric if random.random() < 0.8 else random.choice(metrics))
        if random.random() < 0.25:
            right = f"({right} {random.choice('+-')} {self._term(metric)})/2"
        relation = random.choice([">=", ">=", ">=", "<=", "<=", ">", "="])
        with suppress(CrowdpopError, ArithmeticError):
            # No world meets this goal, so its breach gives the sides at their worst.
            probe = (
                f"{left} >= {right} + 10^20" if ">" in relation else f"{left} + 10^20 <= {right}"
            )
            sides = self.breach(read_goal(probe, self.vocabulary)).sides
            first, second = (_near(side - 10**20 * (side > 10**19)) for side in map(_near, sides))
            if random.random() < 0.3:
                return f"{left} {relation} {first / second}*{right}"
            if random.random() < 0.2:
                return f"{left} {relation} {right} + {first - second}"
        factor = random.choice(["", "", "", "", "k*", "0.1*", "3*"])
        return f"{left} {relation} {factor}{right}{random.choice(['', '', '', '', ' - 1/2'])}"

    def breach(self, goal, discounts=(1,)):
        return breach(self.world, goal, is_dealt=self.is_dealt, discounts=discounts)

    def __str__(self):
        return f"prove({self.goal!r}, {self.given!r}, metrics={self.metrics!r})  # {self.world}"


def _near(value):
    """The number itself, if it is a fraction of a length that the language takes."""
    value = tidy(value)
    exact = value if isinstance(value, Fraction) else Fraction(float(value))
    return exact.limit_denominator(10**12)


def outcome(case, *, time_limit=1.0, examples=10):
    """The prover's status, or "refused". It raises an AssertionError if counting disagrees."""
    try:
        answer = prove(case.goal, case.given, metrics=case.metrics, time_limit=time_limit)
    except CrowdpopError as error:
        assert not isinstance(error, Contradiction), "a world meets these givens"
        return "refused"
    carries = answer.decision.carries_to_cut_offs
    with suppress(Undecided):
        if answer.status == "refuted":
            assert is_confirmed(answer.decision), "counting does not confirm the counterexample"
            # An early counterexample spares the kernel, which must not prove the goal either.
            with answer.assumption.search.briefly():
                assert not theorem_of(answer.assumption, answer.goal), "it is also proved"
        if answer.status == "proved":
            assert not case.breach(answer.goal), "the world breaks a proved goal"
            assert not (carries and case.breach(answer.goal, (1, 1))), "it breaks it in P@2"
            setting = answer.assumption.setting
            found = attack(setting, answer.goal, at_cut_offs=carries, examples=examples).breach
            assert not found, found
        return answer.status.value
    return f"{answer.status}, but not counted"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    time.monotonic = time.process_time  # so that a busy machine decides as many goals
    outcomes = Counter()
    for seed in range(options.first_seed, options.first_seed + options.count):
        case = Case(seed)
        try:
            outcomes[outcome(case)] += 1
        except Exception:
            outcomes["faults"] += 1
            print(f"seed {seed}: {case}\n{traceback.format_exc(limit=-4)}", flush=True)
        if outcomes.total() % 100 == 0:
            print(dict(outcomes), flush=True)
    print(f"{outcomes.total()} cases: {dict(outcomes)}")
    return 1 if outcomes["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
