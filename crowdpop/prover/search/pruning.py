"""A proof without the steps that it does not use."""

from crowdpop.prover.kernel.certificates import (
    Cases,
    Deduce,
    Identity,
    Product,
    Proof,
    Solver,
    Step,
)


def pruned(proof: Proof, start: int, *, without: int | None = None) -> Proof:
    """`start` is how many facts come before the proof. The one numbered `without` is taken away."""
    kept = [number for number in range(start) if number != without]
    return _renumbered(proof, start, {number: place for place, number in enumerate(kept)})


def used(proof: Proof, start: int) -> set[int]:
    """The facts that the proof needs, among those before it, which are `start`, and its own."""
    end = start + len(proof.steps)
    if isinstance(proof.ending, Solver):
        needed = set(proof.ending.facts)
    else:
        needed = {proof.ending.fact}
        for branch in proof.ending.proofs:
            needed |= {number for number in used(branch, end + 1) if number < end}
    for number in reversed(range(start, end)):
        if number in needed:
            needed |= cited(proof.steps[number - start])
    return needed


def cited(step: Step) -> set[int]:
    """The numbers of the facts that a step uses."""
    if not isinstance(step, Deduce):
        return set()
    numbers = set()
    if step.cases is not None:
        numbers.add(step.cases)
    for identity in step.identities:
        numbers.update(identity.times)
        for product in identity.products:
            numbers.update(product.facts)
    return numbers


def _renumbered(proof: Proof, start: int, new: dict[int, int]) -> Proof:
    needed, new = used(proof, start), dict(new)
    steps = []
    for number, step in enumerate(proof.steps, start):
        if number in needed:
            steps.append(_renumbered_step(step, new))
            new[number] = len(new)
    if isinstance(proof.ending, Solver):
        return Proof(tuple(steps), Solver(tuple(new[number] for number in proof.ending.facts)))
    case = start + len(proof.steps)
    new[case] = len(new)
    branches = [_renumbered(each, case + 1, new) for each in proof.ending.proofs]
    return Proof(tuple(steps), Cases(new[proof.ending.fact], tuple(branches)))


def _renumbered_step(step: Step, new: dict[int, int]) -> Step:
    if not isinstance(step, Deduce):
        return step

    def renumbered(facts: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(new[number] for number in facts)

    identities = []
    for result, times, products in step.identities:
        terms = [Product(multiplier, renumbered(facts)) for multiplier, facts in products]
        identities.append(Identity(result, renumbered(times), tuple(terms)))
    cases = None if step.cases is None else new[step.cases]
    return Deduce(tuple(identities), cases)
