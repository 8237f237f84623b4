"""The plain sentences of `prove` and `check`, which are part of their results."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from crowdpop.language.english import in_words, listed, side_in_words
from crowdpop.language.names import SCORES
from crowdpop.language.tree import Comparison, Name, Node, Number, Statement, Term, parts
from crowdpop.model.counterexamples import Counterexample
from crowdpop.model.numbers import tidy
from crowdpop.model.setting import Setting
from crowdpop.prover.assumptions import Assumption
from crowdpop.prover.bounds import LARGEST, WIDTH, Bound
from crowdpop.prover.decisions import Decision, Status

_TRULY_OPTIMAL = {  # by whether pop is, and whether avg is
    (True, True): "Popularity and the average rating are both truly optimal",
    (True, False): "Popularity is truly optimal and the average rating need not be",
    (False, True): "The average rating is truly optimal",
    (False, False): "Neither popularity nor the average rating is always truly optimal",
}
_OPTIMALITY = {
    Status.PROVED: "optimal in {}",
    Status.REFUTED: "not always optimal in {}",
    Status.UNKNOWN: "undecided in {}",
}


def positive_names(nodes: tuple[Node, ...]) -> str:
    """The scope that a reader may not expect: `d^2 <= 0.01` leaves out d = 0 and d = -0.1."""
    names = [each.name for each in parts(nodes, Name)]
    if not names:
        return ""
    return f" (for positive {listed(names)})"


def reading_of(goal: Statement, decision: Decision) -> str:
    """The goal in plain words, with the scope of the decision on it."""
    assumption = decision.assumption
    scope = "every catalogue of independent items"
    if assumption.network.traits:
        scope = "every catalogue that meets the givens, with independent items in each group"
    elif assumption.statements:
        scope += " that meets the givens"
    scope += positive_names((*assumption.statements, decision.goal))
    terms = parts(goal, Term)
    ties = ""
    if terms and assumption.setting.is_dealt:
        ties = ", on average over the deals and with ties broken at random"
    elif any(term.ranker.score for term in terms):
        ties = ", however ties fall"
    return f"in {scope}, {in_words(goal)}{ties}"


def failure_of(goal: Statement, example: Counterexample, assumption: Assumption) -> str:
    """A counterexample in plain words: its size, and what fails in it."""
    count = sum(example.world.copies)
    where = "a catalogue of one item"
    if count > 1:
        where = f"a catalogue of {count:,} items"
    if assumption.statements:
        where += " that meets the givens"
    if example.is_dealt:
        where += ", on average over the deals"
    return f"in {where}, {what_fails(goal, example)}"


def what_fails(goal: Statement, example: Counterexample) -> str:
    """The values of a comparison's two sides, or else that the goal is false."""
    stated, against = [], ""
    if isinstance(goal, Comparison):
        for side, value in zip(goal.sides[example.link :], told_apart(example), strict=False):
            if isinstance(side, Number):
                against += f", against {value}"
            else:
                stated.append(f"{side_in_words(side)} is {value}")
    if not stated:
        return f"it is false that {in_words(goal)}"
    return ", while ".join(stated) + against


def told_apart(example: Counterexample) -> tuple[str, str]:
    """The two sides: exactly if they are short fractions, or else in enough digits to differ."""
    left, right = map(tidy, example.sides)
    if _is_short_fraction(left) and _is_short_fraction(right):
        return _with_decimals(left), _with_decimals(right)
    for digits in range(4, 17):
        shown = f"{float(left):.{digits}g}", f"{float(right):.{digits}g}"
        if shown[0] != shown[1] or left == right:
            return shown
    first, second = example.sides
    return f"about {shown[0]}", f"{abs(float(first - second)):.2g} away from that"


def _is_short_fraction(value: object) -> bool:
    return isinstance(value, Fraction) and value.denominator < 10_000 and abs(value) < 10_000


def bound_sentence(bound: Bound, reading: str) -> str:
    name = bound.name
    if bound.proved is None:
        sentence = f"No value of {name} was found for which, {reading}."
        if bound.refuted is not None:
            sentence += f" It is refuted at {name} = {bound.refuted}."
        return sentence
    proved = f"Proved with {name} = {_with_decimals(bound.proved)}: {reading}."
    extreme, side, other = "smallest", "smaller", "maximize"
    if bound.is_maximum:
        extreme, side, other = "largest", "larger", "minimize"
    if bound.refuted is None and bound.proved in (0, LARGEST):
        return f"{proved} The search ends there, with no {side} {name}. Did you mean --{other}?"
    if bound.refuted is None:
        return f"{proved} No {side} {name} was refuted, so this may not be the {extreme}."
    unless = "" if bound.is_interval else ", unless the goal holds again further on"
    if bound.is_exact:
        return f"{proved} That is exactly the {extreme} such {name}{unless}."
    fails = f"It fails at {name} = {_with_decimals(bound.refuted)}"
    if abs(bound.refuted - bound.proved) > WIDTH:
        return f"{proved} {fails}, and the values between could not be decided."
    sharp = f"the {extreme} such {name} to within {float(WIDTH)}"
    return f"{proved} {fails}, so that is {sharp}{unless}."


def _with_decimals(value: Fraction) -> str:
    decimals = f"{float(value):.7g}"
    if Fraction(decimals) == value:
        return decimals
    return f"{value} (about {float(value):.4g})"


def standard_clause(statuses: Sequence[Status], setting: Setting) -> str:
    """`check`'s five standard verdicts, from their statuses in order. It has no full stop."""
    if Status.UNKNOWN in statuses:
        return f"{statuses.count(Status.UNKNOWN)} of the 5 main questions could not be decided"
    pop, pop_offline, avg, avg_offline, agree = (status == Status.PROVED for status in statuses)
    truth = _TRULY_OPTIMAL[pop, avg]
    if not setting.can_occur(SCORES["f_hat"].event):
        return f"{truth}, and an offline test scores 0 for every order"
    if setting.network.traits and not (agree and pop and pop_offline):
        # A pooled f_hat need not win an offline test, so it says nothing of the winner.
        offline = "is" if pop_offline else "need not be"
        return f"{truth} among orders for all users, and popularity {offline} optimal offline"
    if agree:
        return f"{truth}, and the order that wins an offline test is truly the best"
    if avg and not pop and not avg_offline:
        return f"{truth}, but an offline test can prefer popularity"
    if pop_offline and not pop:
        return f"{truth}, yet popularity always wins an offline test among orders for all users"
    joint = "but" if pop or avg else "and"
    return f"{truth}, {joint} an offline test can favour a worse order"


def ranker_clause(name: str, statuses: Mapping[str, Status]) -> str:
    """A ranker's verdicts in plain words, from its status in each target."""
    by_status: dict[Status, list[str]] = {}
    for target, status in statuses.items():
        by_status.setdefault(status, []).append(target)
    phrases = []
    for status, targets in by_status.items():
        joint = " or " if status == Status.REFUTED else " and "
        phrases.append(_OPTIMALITY[status].format(f"{joint.join(targets)} precision"))
    return f"{name} is {listed(phrases)}"
