"""Several claims: a table of their statuses, and their pages after it."""

from crowdpop.claims.ledger import Ledger
from crowdpop.claims.modules import is_papers
from crowdpop.documents.joining import join
from crowdpop.documents.tree import Block, Document, Table, Text
from crowdpop.pages import finding
from crowdpop.prover.decisions import Status


def document(ledger: Ledger, *, in_detail: bool = False) -> Document:
    """A file has every claim's page. The terminal has them only `in_detail`."""
    title = "Claims and their evidence"
    if all(is_papers(found.claim) for found in ledger.findings):
        title = "The ledger"
    pages = {"README.md": Document(title, [conclusion(ledger), _statuses(ledger)])}
    details = []
    for found in ledger.findings:
        page = finding.page(found)
        pages[finding.page_of(found.claim)] = page
        details.append(page.blocks)
    if ledger.surprises:
        details.append(conclusion(ledger))
    return join(pages, printed=details if in_detail else summary(ledger).blocks)


def summary(ledger: Ledger) -> Document:
    """For the terminal: the statuses, after the evidence for any that are unexpected."""
    surprises = [finding.page(found).blocks for found in ledger.surprises]
    return Document("", [surprises, _statuses(ledger), conclusion(ledger)])


def conclusion(ledger: Ledger) -> Block:
    surprises = []
    for found in ledger.surprises:
        surprises.append(f"{found.claim.id} is {found.status}, not {found.claim.expect}")
    verdict = f"Unexpected: {'; '.join(surprises)}" if surprises else "All as the ledger expects"
    lines = [f"{ledger.tally}. {verdict}."]
    if any(found.status == Status.SKIPPED for found in ledger.findings):
        lines.append("Skipped claims need real data: `crowdpop verify ID` says which.")
    return lines


def _statuses(ledger: Ledger) -> Table:
    """There is a column of sources only if some claim has one."""
    rows = []
    has_sources = any(finding.source_of(found.claim) for found in ledger.findings)
    for found in ledger.findings:
        row: dict[str, Text] = {"claim": finding.link_to(found.claim), "status": found.status}
        if has_sources:
            row["source"] = finding.source_of(found.claim)
        rows.append(row)
    return Table.of(rows)
