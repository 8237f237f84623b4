"""What still holds for a ranker that is not optimal. Each answer is a theorem of the kernel."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from crowdpop.errors import CrowdpopError
from crowdpop.language import tree
from crowdpop.language.statements import read_given
from crowdpop.language.tree import Comparison, Expression, Statement, Term, parts
from crowdpop.model.meaning import outcomes, shared_probabilities
from crowdpop.model.network import PAPER_WITH_DISCOVERY, RHO, Network
from crowdpop.model.world import vocabulary_of
from crowdpop.prover.assumptions import Assumption
from crowdpop.prover.bounds import bracket
from crowdpop.prover.decisions import sampled, theorem_of
from crowdpop.prover.notes import is_shared
from crowdpop.prover.search.clock import OutOfTime

_SMALLEST_SHARE = Fraction(1, 100)
_MOST_INDEPENDENCES = 12
_SECONDS_FOR_ADVICE = 2.0  # a backstop, for each share and each remedy
# What `rated` may be independent of, and given what.
_PAPERS_CASES = [
    ("i", ["rel=1"]),
    ("i", ["rel=0"]),
    ("rel", ["i"]),
    ("i", ["rel"]),
    ("i", []),
    ("i, rel", []),
]


def sure_share(assumption: Assumption, optimal: Comparison) -> str | None:
    """The share of the best that the ranker of `METRIC(R) >= METRIC(any)` is sure to reach.

    It is the largest number to within 0.001 or, if not even 1/100 will do, a simple formula.
    """

    def reaches(share: Expression) -> bool:
        scaled = tree.Operation("*", share, optimal.sides[1])
        return is_proved(assumption, Comparison((optimal.sides[0], scaled), (">=",)))

    def reaches_number(share: Fraction) -> bool:
        return share < 1 and reaches(tree.Number(share))

    with assumption.search.clock.share(most=_SECONDS_FOR_ADVICE):
        if reaches_number(_SMALLEST_SHARE):
            return str(bracket(reaches_number, is_maximum=True))
        read = vocabulary_of(assumption.network).expression
        proved = [text for text in _formulas(assumption) if reaches(read(text))]
    if not proved:
        return None
    if len(proved) == 1:
        return proved[0]
    return f"max({', '.join(proved)})"


def _formulas(assumption: Assumption) -> Iterator[str]:
    """The shares to try where no number will do."""
    if RHO in assumption.network.parameters and RHO not in dict(assumption.setting.certainties):
        yield "1 - rho"
    for constant in parts(assumption.statements, tree.Constant):
        yield from (constant.name, f"1/{constant.name}")


def is_proved(assumption: Assumption, goal: Statement) -> bool:
    """Try for a proof with a small effort. Most such goals are false, so a sample goes first."""
    with suppress(OutOfTime, CrowdpopError), assumption.search.briefly():
        if sampled(assumption, goal, (2,)) is None:
            return theorem_of(assumption, goal) is not None
    return False


def remedy(assumption: Assumption, optimal: Comparison) -> str | None:
    """An independence with the fewest equations that proves the goal, without making orders tie."""
    metric = parts(optimal, Term)[0].metric
    with assumption.search.clock.share(most=_SECONDS_FOR_ADVICE):
        for independence in _independences(assumption):
            with suppress(OutOfTime, CrowdpopError), assumption.search.briefly():
                assumption.search.clock.check()
                stronger = assumption.with_statements([*assumption.statements, independence])
                if is_proved(stronger, optimal) and not is_shared(stronger, metric):
                    return independence.text
    return None


def _independences(assumption: Assumption) -> list[Statement]:
    """Those that could be added to the givens, the weakest first."""
    new = []
    for text in dict.fromkeys(_independence_texts(assumption.network)):
        statement = read_given(text, assumption.vocabulary)
        if statement not in assumption.statements:
            new.append(statement)
    return sorted(new, key=_equations)[:_MOST_INDEPENDENCES]


def _independence_texts(network: Network) -> Iterator[str]:
    """The paper's cases, in a model as small as its own, and the removal of each arrow."""
    if len(network.variables) <= len(PAPER_WITH_DISCOVERY.variables):
        for others, given in _PAPERS_CASES:
            yield _independence("rated", others, given + list(network.traits))
    for variable in network.variables:
        causes = ["i"] * variable.by_item
        if not variable.is_trait:
            causes += variable.parents
        gates = [f"{gate}=1" for gate in variable.gates]
        for cause in causes:
            rest = [*variable.parents, "i"]
            rest.remove(cause)
            yield _independence(variable.name, cause, gates + rest)


def _independence(left: str, right: str, given: list[str]) -> str:
    return f"{left} ⊥ {right} | {', '.join(given)}".removesuffix(" | ")


def _equations(independence: Statement) -> int:
    """How many equations it adds."""
    assert isinstance(independence, tree.Independence)
    count = len(list(shared_probabilities(independence)))
    if independence.right:
        count += len(outcomes(independence.given))
    return count
