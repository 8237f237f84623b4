"""One attempt to convince the kernel of a goal: which rules to try, and proofs for them."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations, product

from crowdpop.language.names import SCORES
from crowdpop.language.tree import Number, Operation, Probability, Ranker, Term, parts
from crowdpop.model.setting import Setting
from crowdpop.prover.kernel.certificates import Proof
from crowdpop.prover.kernel.questions import Question
from crowdpop.prover.kernel.rules import Bridge, Exchange, Gap, Rule, TopItems
from crowdpop.prover.search.search import Found, Search


class Attempt:
    """The kernel's `Proposer`. `found` collects a point for each question that has one.

    For a proof that nobody will read, turn `wants_certificates` off: Z3's word is quicker.
    """

    def __init__(self, search: Search, *, wants_certificates: bool = True) -> None:
        self.search = search
        self.wants_certificates = wants_certificates
        self.found: list[Found] = []

    def proofs(self, question: Question) -> Iterator[Proof]:
        for answer in self.search.answers(question, wants_certificate=self.wants_certificates):
            if isinstance(answer, Found):
                self.found.append(answer)
                return
            yield answer

    def rules(self, setting: Setting, gap: Gap, depth: int) -> Iterator[Rule]:
        # Many rankers under several metrics make one hard question, but often a sum of easy ones.
        terms = parts(gap.expression, Term)
        if len(gap.rankers) > 2 and len({term.metric for term in terms}) > 1:
            for term, other in permutations(terms, 2):
                if term.metric == other.metric:
                    yield Bridge(term.ranker, other.ranker, term.metric)
        yield TopItems()
        if setting.network.traits:
            yield TopItems(is_pooled=True)
        if setting.is_dealt:
            yield Exchange(shares_relevance=True)
            yield Exchange(shares_relevance=False)
        if setting.is_dealt and depth == 0:
            for ranker, via in product(gap.rankers, _blind_rankers()):
                if via != ranker:
                    yield Bridge(ranker, via)


def _blind_rankers() -> Iterator[Ranker]:
    """Orders that see only one half of a deal, and so can be compared with `random`."""
    for name, score in [("votes", SCORES["votes"]), ("p(rel|i)", Probability((("rel", True),)))]:
        yield Ranker(name, score)
        yield Ranker(f"-{name}", Operation("-", Number(Fraction(0)), score))
    yield Ranker("random")
