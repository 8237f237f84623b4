"""Several claims: a table of their statuses, and their pages after it."""

from crowdpop.claims.ledger import Ledger
from crowdpop.claims.modules import is_papers
from crowdpop.documents.joining import join
from crowdpop.documents.tree import (
    Block,
    Document,
    PageOnly,
    Paragraph,
    Table,
    TerminalOnly,
    Text,
)
from crowdpop.pages import finding
from crowdpop.prover.decisions import Status


def conclusion(ledger: Ledger) -> list[Block]:
    surprises = []
    for found in ledger.surprises:
        surprises.append(f"{found.claim.id} is {found.status}, not {found.claim.expect}")
    verdict = f"Unexpected: {'; '.join(surprises)}" if surprises else "All as the ledger expects"
    blocks: list[Block] = [Paragraph(f"{ledger.tally}. {verdict}.")]
    if any(found.status == Status.SKIPPED for found in ledger.findings):
        blocks.append(Paragraph("Skipped claims need real data: `crowdpop verify ID` says which."))
    return blocks


def summary(ledger: Ledger) -> Document:
    """The statuses, after the evidence for any that are unexpected."""
    blocks: list[Block] = []
    for found in ledger.surprises:
        blocks += finding.page(found).blocks
    return Document(_title(ledger), [*blocks, _statuses(ledger), *conclusion(ledger)])


def document(ledger: Ledger, *, in_detail: bool = False) -> Document:
    """A file has every claim's page. The terminal has them only `in_detail`."""
    pages = {"README.md": Document(_title(ledger), [*conclusion(ledger), _statuses(ledger)])}
    details: list[Block] = []
    for found in ledger.findings:
        page = finding.page(found)
        pages[finding.page_of(found.claim)] = page
        details += page.blocks
    if ledger.surprises:
        details += conclusion(ledger)
    printed = details if in_detail else summary(ledger).blocks
    return Document(_title(ledger), [TerminalOnly(printed), PageOnly(join(pages).blocks)])


def _title(ledger: Ledger) -> str:
    is_own = not all(is_papers(found.claim) for found in ledger.findings)
    return "Claims and their evidence" if is_own else "The ledger"


def _statuses(ledger: Ledger) -> Table:
    rows: list[list[Text]] = []
    for found in ledger.findings:
        claim = found.claim
        rows.append([finding.link_to(claim), str(found.status), finding.source_of(claim)])
    return Table(["claim", "status", "source"], rows)
