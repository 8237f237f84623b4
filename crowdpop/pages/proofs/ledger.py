"""The ledger as a whole: each claim's status, and what depends on what."""

from collections.abc import Iterable, Mapping

from crowdpop.claims.ledger import Finding, Ledger
from crowdpop.pages import markdown, terminal
from crowdpop.pages.markdown import Page, blocks
from crowdpop.pages.proofs.finding import link
from crowdpop.pages.proofs.finding import summary as argument
from crowdpop.pages.proofs.notation import MARKDOWN
from crowdpop.theory.verdicts import Status


def summary(ledger: Ledger) -> str:
    rows = [[f.claim.id, f.status, f.claim.source or "new"] for f in ledger.findings]
    return "\n\n".join([terminal.columns(["claim", "status", "source"], rows), conclusion(ledger)])


def in_detail(ledger: Ledger) -> str:
    arguments = [argument(finding) for finding in ledger.findings]
    return "\n\n".join(arguments + [conclusion(ledger)] * bool(ledger.surprises))


def conclusion(ledger: Ledger) -> str:
    surprises = [f"{f.claim.id} is {f.status}, not {f.claim.expect}" for f in ledger.surprises]
    verdict = f"Unexpected: {'; '.join(surprises)}" if surprises else "All as the ledger expects"
    lines = [f"{ledger.tally}. {verdict}."]
    if any(finding.status == Status.SKIPPED for finding in ledger.findings):
        lines.append("Skipped claims need real data: `crowdpop verify ID` says which.")
    return "\n".join(lines)


def page(ledger: Ledger) -> Page:
    return Page(blocks("# The ledger", f"{ledger.tally}.", status_table(ledger.findings)))


def status_table(
    findings: Iterable[Finding], folder: str | None = None, kept: Mapping[str, Status] | None = None
) -> str:
    """`folder` holds the claims' pages. `kept` has the status on pages from an earlier run."""
    rows = []
    for finding in findings:
        claim, status = finding.claim, (kept or {}).get(finding.claim.id, finding.status)
        stands_out = status not in (Status.PROVED, Status.REPRODUCED, Status.SKIPPED)
        name = claim.id if folder is None else link(claim, folder)
        shown = f"**{status}**" if stands_out else status
        rows.append([name, shown, claim.source or "new", MARKDOWN.prose(claim.says)])
    return markdown.table(["claim", "status", "source", "statement"], rows)
