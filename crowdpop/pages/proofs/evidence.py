"""The evidence for a verdict: what was assumed, and the certificate or the counterexample."""

from collections.abc import Iterable, Iterator, Sequence
from math import floor, log10

from sympy import Expr, Symbol

from crowdpop.pages.markdown import bullets
from crowdpop.pages.proofs.notation import Medium, upright
from crowdpop.theory.algebra import symbols_of
from crowdpop.theory.assumption import Assumption
from crowdpop.theory.certificates import Certificate
from crowdpop.theory.expressions import constant, constant_name
from crowdpop.theory.formulas import OPTIMAL, Number
from crowdpop.theory.model import MEANINGS, PARAMETERS, RHO
from crowdpop.theory.verdicts import Counterexample, Status, Verdict
from crowdpop.theory.worlds import World

_REASONS = {
    "ranges": "always",
    "statements": "by the statements (Z3)",
    "ranker": "when the ranker prefers x (Z3)",
}


def score_name(name: str) -> str:
    return {"f": "f", "f_hat": r"\hat f"}.get(name) or upright(name)


def legend(symbols: Iterable[Symbol], medium: Medium) -> str:
    """What the model's symbols among these stand for."""
    stems = {symbol.name.partition("_")[0] for symbol in symbols}
    meanings = [medium.formula(s, "=", text) for s, text in PARAMETERS.items() if s.name in stems]
    if RHO.name in stems:
        meanings.append(f"{medium.formula(RHO)} is the training share")
    return f"Notation: {'; '.join(meanings)}." if meanings else ""


def assumed(assumption: Assumption, medium: Medium) -> Iterator[str]:
    """Each statement with its equations, then their solution."""
    say, lines = medium.formula, []
    for statement in assumption.statements:
        meanings = [
            *(say(*condition) for condition in statement.conditions),
            *(f"{say(s.name, '=', s.value)} is the same for all items" for s in statement.shared),
            *(
                f"{say(t.follower)} rises with {say(t.driver)} across items"
                for t in statement.trends
            ),
        ]
        meaning = "; ".join(meanings) or "nothing: it always holds"
        lines.append(f"{medium.code(statement.text)} means {meaning}.")
    yield bullets(lines) if lines else "Nothing is assumed."
    recipe = assumption.recipe
    solution = [
        *(say(symbol, "=", name) for symbol, name in recipe.introduced.items()),
        *(say(symbol, "=", value) for symbol, value in recipe.solved.items()),
        *(say(*condition) for condition in recipe.conditions),
    ]
    if shared := [say(symbol) for symbol in recipe.shared if symbol != RHO]:
        solution.append(f"all items share {', '.join(shared)}")
    if solution:
        yield f"So: {'; '.join(solution)}."
    constants = symbols_of(*(c for statement in assumption.statements for c in statement.constants))
    if primed := [say(c) for c in constants if constant_name(c) != c.name]:
        yield f"A prime marks your constant, not the model's probability: {', '.join(primed)}."


def world_table(
    world: World, medium: Medium, labels: Sequence[object] = (), **scores: Sequence[Number]
) -> str:
    """A row for each item. Each keyword adds a column."""
    fields = [medium.formula(MEANINGS[field]) for field in world.items[0]._fields]
    rows = [
        [
            labels[place] if labels else place + 1,
            *map(medium.number, [*item, *(s[place] for s in scores.values())]),
        ]
        for place, item in enumerate(world.items)
    ]
    return medium.table(["item", *fields, *scores], rows)


def shared_values(world: World, medium: Medium) -> str:
    values = {RHO: world.rho} | {constant(name): value for name, value in world.constants.items()}
    return ", ".join(f"{medium.formula(s)} = {medium.number(v)}" for s, v in values.items())


def evidence(verdict: Verdict, medium: Medium) -> Iterator[str]:
    if verdict.counterexample:
        yield from _counterexample(verdict, verdict.counterexample, medium)
    elif verdict.status == Status.UNKNOWN:
        yield "The solver ran out of time. This is neither a proof nor a refutation."
    elif verdict.certificate:
        yield from _certificate(verdict, verdict.certificate, medium)
    else:
        yield (
            "Z3 shows that no two items are ranked against the target. The difference has no short "
            "factored form; the question can be exported as SMT-LIB."
        )


def _counterexample(verdict: Verdict, example: Counterexample, medium: Medium) -> Iterator[str]:
    ranker, target = medium.code(verdict.ranker), medium.code(OPTIMAL[verdict.target])
    yield f"Counterexample, with {shared_values(example.world, medium)}:"
    scores = {ranker: example.ranker_scores, target: example.target_scores}
    yield world_table(example.world, medium, "xy", **scores)
    gap = float((example.precisions[1] - example.precisions[0]) / example.precisions[1])
    digits = min(max(6, 2 - floor(log10(gap))), 17)  # enough to tell the two apart
    ranked, swapped = (medium.number(value, digits) for value in example.precisions)
    choice = "ties them, so it may put" if example.is_tie else "puts"
    yield (
        f"{ranker} {choice} x first, for {verdict.target} precision {ranked}; "
        f"y first gives {swapped}."
    )


def _certificate(verdict: Verdict, certificate: Certificate, medium: Medium) -> Iterator[str]:
    def gap(score: str, value: Expr) -> str:
        return medium.chain(f"{score_name(score)}(x) - {score_name(score)}(y)", value)

    yield "Certificate: for any items x and y, if the first gap is at least 0, so is the second."
    yield gap(verdict.ranker, certificate.ranker_gap)
    yield gap(OPTIMAL[verdict.target], certificate.target_gap)
    signs = []
    for reason, words in _REASONS.items():
        facts = [
            medium.formula(signed.factor, signed.relation, "0")
            if signed.relation != "any"
            else medium.formula(signed.factor ** abs(signed.power), ">=", "0")
            for signed in certificate.factors
            if signed.reason == reason
        ]
        if facts:
            signs.append(f"{', '.join(facts)} {words}")
    if signs:
        yield bullets(signs)


def assumption_symbols(assumption: Assumption) -> tuple[Symbol, ...]:
    return symbols_of(RHO, *assumption.parameters)
