"""`verify`: the status of each of some claims."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crowdpop.claims.declaration import Claim
from crowdpop.claims.findings import EmpiricalFinding, Finding, examine
from crowdpop.claims.modules import claims_in, claims_of_file, papers_claims
from crowdpop.errors import CrowdpopError
from crowdpop.prover.decisions import Decision, Status

if TYPE_CHECKING:
    from crowdpop.claims.runs import Runs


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
    def theory(self) -> "Ledger":
        """Without the claims about experiments."""
        decided = [found for found in self.findings if not isinstance(found, EmpiricalFinding)]
        return Ledger(tuple(decided))

    @property
    def tally(self) -> str:
        counts = Counter(finding.status for finding in self.findings)
        return ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])

    @property
    def decisions(self) -> dict[str, Decision]:
        """Those on all the goals, each named by its claim and its place there."""
        decisions = {}
        for finding in self.findings:
            for number, outcome in enumerate(finding.outcomes, 1):
                decisions[f"{finding.claim.id}-{number}"] = outcome.answer.decision
        return decisions

    def to_dict(self) -> dict[str, Any]:
        return {"claims": [finding.to_dict() for finding in self.findings]}

    def __repr__(self) -> str:
        return f"<Ledger: {self.tally}>"


def verify(
    *wanted: str | Path | Claim,
    empirical: bool = True,
    data: Any = None,
    movielens: Any = None,
    seed: int = 0,
) -> Ledger:
    """Decide the paper's claims, or your own: a `Claim`, or the path of a module that has some.

    Any ids pick among them. The paper's empirical claims need CM100k (`data`, or a fetched copy)
    or MovieLens ratings. Without their data they are skipped; `empirical=False` leaves out those
    not named.

    >>> verify("conclusion-2-avg", "conclusion-2-pop").findings
    (<conclusion-2-avg: proved>, <conclusion-2-pop: refuted>)
    """
    own, ids = [], []
    for each in wanted:
        if isinstance(each, Claim):
            own.append(each)
        elif names_module(each):
            own += claims_of_file(each)
        else:
            ids.append(str(each))
    claims = _with_related(own) if own else list(papers_claims())
    needs_runs = empirical
    if ids:
        needs_runs = not set(ids) <= {claim.id for claim in claims}
    if own or not needs_runs:
        return Ledger(tuple(map(examine, _picked(claims, ids))))

    from crowdpop.claims.runs import Runs  # the experiments are slow to import

    return papers_ledger(Runs(data, movielens, seed), ids)


def papers_ledger(runs: "Runs", ids: Sequence[str] = ()) -> Ledger:
    """The claims of the paper and the poster, with the empirical ones measured on these runs."""
    from crowdpop.claims import empirical, measuring

    findings: list[Finding] = []
    claims = list(papers_claims()) + claims_in(vars(empirical))
    for claim in _picked(claims, ids):
        if isinstance(claim, measuring.EmpiricalClaim):
            findings.append(claim.measured(runs))
        else:
            findings.append(examine(claim))
    return Ledger(tuple(findings))


def names_module(argument: object) -> bool:
    """Is this argument of `verify` a file? No id has a dot or a slash."""
    is_path = isinstance(argument, str) and not set(argument).isdisjoint("./\\")
    return is_path or isinstance(argument, Path)


def _with_related(claims: list[Claim]) -> list[Claim]:
    """The claims, with all that they use or point to, so that every link leads to a page."""
    found = list(dict.fromkeys(claims))
    for claim in found:  # it grows as it is read
        for other in [*claim.uses, claim.instead]:
            if other is not None and other not in found:
                found.append(other)
    # The pages of ids that differ only in case would be one file on some systems.
    ids = [claim.id.lower() for claim in found]
    for claim in found:
        if ids.count(claim.id.lower()) > 1:
            raise CrowdpopError(
                f"Several claims have the id {claim.id!r}. Assign each to a name of its own, at "
                "the top level of a module."
            )
    return found


def _picked(claims: list[Claim], ids: Sequence[str]) -> list[Claim]:
    by_id = {claim.id: claim for claim in claims}
    picked = []
    for claim_id in dict.fromkeys(ids or by_id):
        picked.append(by_id[_known(claim_id, by_id)])
    return picked


def _known(claim_id: str, ids: Collection[str]) -> str:
    if claim_id not in ids and claim_id.replace("_", "-") in ids:  # as pytest names it
        return claim_id.replace("_", "-")
    if claim_id not in ids:
        close = get_close_matches(str(claim_id), ids, cutoff=0.5)
        advice = "Give no id to list them all."
        if close:
            advice = f"Did you mean {' or '.join(close)}?"
        raise CrowdpopError(f"No claim here has the id {claim_id!r}. {advice}")
    return claim_id
