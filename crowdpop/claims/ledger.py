"""Running the arguments, and working out each claim's status."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any

from crowdpop.claims import (
    any_size,
    empirical,
    poster,
    protocols,
    section_3,
    section_4_1,
    section_4_2,
    section_4_2_steepness,
    section_4_3,
    section_5,
    section_6,
)
from crowdpop.claims.claim import Claim, Trusted
from crowdpop.claims.runs import Runs
from crowdpop.claims.steps import Decision, Example, Measurement, Step
from crowdpop.errors import CrowdpopError
from crowdpop.theory.solver import Obligation
from crowdpop.theory.verdicts import Status

_MODULES = (
    any_size,
    section_3,
    section_4_1,
    section_4_2,
    section_4_2_steepness,
    section_4_3,
    section_5,
    section_6,
    poster,
    protocols,
    empirical,
)
CLAIMS = {
    declared.id: declared
    for module in _MODULES
    for declared in vars(module).values()
    if isinstance(declared, Claim)
}


@dataclass(frozen=True, repr=False)
class Finding:
    claim: Claim
    steps: tuple[Step, ...]
    premises: tuple["Finding", ...]  # on the claims that it uses

    @property
    def status(self) -> Status:
        stands = all(step.holds for step in self.steps)
        if self.claim.is_empirical:
            outcome = Status.REPRODUCED if stands else Status.NOT_REPRODUCED
            return outcome if self.steps else Status.SKIPPED
        if not (self.steps and stands and all(p.status == Status.PROVED for p in self.premises)):
            return Status.UNKNOWN
        return Status.REFUTED if any(step.refutes for step in self.steps) else Status.PROVED

    @property
    def is_surprise(self) -> bool:
        return self.status not in (self.claim.expect, Status.SKIPPED)

    @property
    def trusts(self) -> list[Trusted]:
        """The trusted steps that it rests on, itself or through the claims that it uses."""
        used = {*self.claim.trusts, *(each for premise in self.premises for each in premise.trusts)}
        return [trusted for trusted in Trusted if trusted in used]

    @property
    def obligations(self) -> list[Obligation]:
        return [obligation for step in self.steps for obligation in step.obligations]

    def to_dict(self) -> dict[str, Any]:
        claim = self.claim
        fields: dict[str, Any] = {
            "id": claim.id,
            "status": self.status.value,
            "expected": claim.expect.value,
            "claim": claim.says,
            "source": claim.source or None,
            "uses": [used.id for used in claim.uses],
            "instead": claim.instead and claim.instead.id,
        }
        for step in self.steps:
            if isinstance(step, Decision) and step.verdict.counterexample:
                fields["counterexample"] = step.verdict.counterexample.to_dict()
            elif isinstance(step, Example) and step.refutes:
                fields["counterexample"] = step.to_dict()
            elif isinstance(step, Measurement):
                fields.setdefault("measurements", []).append(step.to_dict())
        return fields

    def __repr__(self) -> str:
        return f"<{self.claim.id}: {self.status}>"


@dataclass(frozen=True, repr=False)
class Ledger:
    findings: tuple[Finding, ...]

    def __getitem__(self, claim_id: str) -> Finding:
        by_id = {finding.claim.id: finding for finding in self.findings}
        return by_id[_known(claim_id, by_id)]

    @property
    def surprises(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_surprise]

    @property
    def tally(self) -> str:
        statuses = [finding.status for finding in self.findings]
        return ", ".join(f"{statuses.count(s)} {s}" for s in Status if s in statuses)

    def to_dict(self) -> dict[str, Any]:
        return {"claims": [finding.to_dict() for finding in self.findings]}

    def __repr__(self) -> str:
        return f"<Ledger: {self.tally}>"


def verify(
    *ids: str, empirical: bool = True, data: Any = None, movielens: Any = None, seed: int = 0
) -> Ledger:
    """Decide the claims with these ids, or all of them.

    The empirical claims need CM100k (`data`, or a fetched copy) or MovieLens ratings. Without
    their data they are skipped; `empirical=False` leaves out those not named.

    >>> verify("conclusion-2-avg", "conclusion-2-pop").findings
    (<conclusion-2-avg: proved>, <conclusion-2-pop: refuted>)
    """
    chosen = [CLAIMS[_known(claim_id, CLAIMS)] for claim_id in dict.fromkeys(ids or CLAIMS)]
    wanted = [claim for claim in chosen if ids or empirical or not claim.is_empirical]
    return examine(wanted, Runs(data, movielens, seed))


def examine(claims: Iterable[Claim], runs: Runs) -> Ledger:
    @cache
    def found(claim: Claim) -> Finding:
        steps = claim.argue(runs) if claim.is_empirical else claim.argue()
        return Finding(claim, tuple(steps), tuple(map(found, claim.uses)))

    return Ledger(tuple(map(found, claims)))


def _known(claim_id: str, ids: Collection[str]) -> str:
    if claim_id not in ids:
        close = get_close_matches(str(claim_id), ids, cutoff=0.5)
        advice = f"Did you mean {' or '.join(close)}?" if close else "`verify` alone lists all."
        raise CrowdpopError(f"No claim here has the id {claim_id!r}. {advice}")
    return claim_id
