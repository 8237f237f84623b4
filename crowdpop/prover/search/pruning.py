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
    new: dict[int, int] = {}
    for number in range(start):
        if number != without:
            new[number] = len(new)
    return _renumbered(proof, start, new)


def used(proof: Proof, start: int) -> set[int]:
    """The numbers of the facts that the proof needs. `start` facts come before its own."""
    end = start + len(proof.steps)
    if isinstance(proof.ending, Solver):
        needed = set(proof.ending.facts)
    else:
        needed = {proof.ending.fact}
        for branch in proof.ending.proofs:
            needed |= used(branch, end + 1).intersection(range(end))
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
        return Proof(tuple(steps), Solver(_renumbered_facts(proof.ending.facts, new)))
    case = start + len(proof.steps)
    new[case] = len(new)
    branches = [_renumbered(each, case + 1, new) for each in proof.ending.proofs]
    return Proof(tuple(steps), Cases(new[proof.ending.fact], tuple(branches)))


def _renumbered_step(step: Step, new: dict[int, int]) -> Step:
    if not isinstance(step, Deduce):
        return step
    identities = []
    for result, times, products in step.identities:
        terms = []
        for multiplier, facts in products:
            terms.append(Product(multiplier, _renumbered_facts(facts, new)))
        identities.append(Identity(result, _renumbered_facts(times, new), tuple(terms)))
    if step.cases is None:
        return Deduce(tuple(identities))
    return Deduce(tuple(identities), new[step.cases])


def _renumbered_facts(facts: tuple[int, ...], new: dict[int, int]) -> tuple[int, ...]:
    return tuple(new[number] for number in facts)
