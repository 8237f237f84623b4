"""How a claim is declared. Its status is never part of the declaration."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias

from crowdpop.claims.steps import Step
from crowdpop.theory.verdicts import Status


class Trusted(Enum):
    """The steps that no machine checks for all sizes. `proofs/` tests each on small cases."""

    INDUCTION = (
        "Induction. What holds for an empty list, and survives adding one more element, holds "
        "for every list."
    )
    SORTING = (
        "Sorting. One order can be turned into any other by exchanging neighbours, and only "
        "pairs on which the two orders disagree."
    )
    EXPECTATION = (
        "Expectation. It is linear, it keeps inequalities, and over independent factors it "
        "multiplies."
    )
    SYMMETRY = (
        "Symmetry. When values are dealt to places by a uniform permutation, each place expects "
        "their mean, and exchanging two places leaves the distribution as it was."
    )
    CHEBYSHEV = (
        "Chebyshev's sum inequality. If two sequences both fall, the mean of their products is "
        "at least the product of their means."
    )


Argument: TypeAlias = Callable[..., Iterator[Step]]


@dataclass(frozen=True)
class Claim:
    id: str
    says: str  # one sentence
    reading: str  # the exact reading that is tested, and anything owed to the authors
    source: str
    quote: str
    expect: Status  # what `verify` holds the computed status against
    argue: Argument
    uses: tuple["Claim", ...]
    trusts: tuple[Trusted, ...]
    instead: "Claim | None"  # for a false claim, the true one nearest to it

    @property
    def is_empirical(self) -> bool:
        return self.expect in (Status.REPRODUCED, Status.NOT_REPRODUCED)


def claim(
    source: str = "",
    quote: str = "",
    *,
    expect: Status = Status.PROVED,
    uses: tuple[Claim, ...] = (),
    trusts: tuple[Trusted, ...] = (),
    instead: Claim | None = None,
) -> Callable[[Argument], Claim]:
    """Declare a claim from a function that yields its argument's steps.

    The function's name gives the id. The first paragraph of its docstring states the claim and
    the rest gives the reading. A claim with no `source` is not the authors'.
    """

    def declare(argue: Argument) -> Claim:
        says, _, reading = inspect.cleandoc(argue.__doc__ or "").partition("\n\n")
        claim_id = argue.__name__.replace("_", "-")
        says = " ".join(says.split())
        return Claim(claim_id, says, reading, source, quote, expect, argue, uses, trusts, instead)

    return declare
