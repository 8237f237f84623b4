"""Cosines between users, and each user's nearest neighbours.

A user's similarities are the cosines times that user's own norm, which changes no order.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from crowdpop.evaluation.arrays import Codes, Floats, joined, places, run_starts, slices, where
from crowdpop.evaluation.lists import Scored, floor_under

Sparse: TypeAlias = "csr_array[np.float32, tuple[int, int]]"
OnProgress: TypeAlias = Callable[[float], None]  # is told the share of the work that is done

DENSE_FROM = 0.08  # the share of users who like an item, from which a dense product is quicker
# A strip of users × a panel of others is large enough for BLAS, and stays in the processor's cache.
STRIP_USERS = 192
PANEL_USERS = 16 * STRIP_USERS  # a multiple, so that no strip lies in two panels
CACHED_TERMS = 2**19


class Cosines:
    def __init__(self, liking: Sparse) -> None:
        self.n_users, n_items = liking.shape
        norm = np.sqrt(liking.power(2).sum(axis=1))
        self._inverse_norm = np.divide(1, norm, out=np.zeros_like(norm), where=norm > 0)
        is_common = np.bincount(liking.indices, minlength=n_items) > DENSE_FROM * self.n_users
        self._common, self._rare = liking[:, is_common].toarray(), liking[:, ~is_common]

    def with_everyone(self, strips: Iterable[slice]) -> Iterator[tuple[slice, Floats]]:
        """Each strip's similarities to all users."""
        for users, products in self._products(strips, slice(0, self.n_users)):
            products *= self._inverse_norm
            yield users, products

    def nearest(self, k: int, tiebreak: Codes, report: OnProgress) -> Scored:
        """For each user, the k most similar others above 0, best first.

        Each pair's product is computed once, and is a candidate for both of its users.
        """
        kept: list[_Nearest] = []
        for panel in slices(self.n_users, PANEL_USERS):
            own = _Nearest(panel, k, tiebreak)
            kept.append(own)
            # The panel's own users come first, so that it has floors when it meets the others.
            strips = reversed(slices(panel.stop, STRIP_USERS))
            for users, products in self._products(strips, panel):
                theirs = kept[users.start // PANEL_USERS]
                theirs.consider(products * self._inverse_norm[panel], users, panel)
                if theirs is not own:
                    own.consider(products.T * self._inverse_norm[users], panel, users)
            report((panel.stop / self.n_users) ** 2)
        return joined([nearest.settled() for nearest in kept])

    def _products(self, strips: Iterable[slice], others: slice) -> Iterator[tuple[slice, Floats]]:
        """Each strip's dot products with these others, and 0 for a user with themself."""
        rare_by_item = self._rare[others].T.tocsr()
        for users in strips:
            products = product(self._rare[users], rare_by_item)
            products += self._common[users] @ self._common[others].T
            if users.start >= others.start:
                np.fill_diagonal(products[:, users.start - others.start :], 0)
            yield users, products


class _Nearest:
    """The candidates for the k nearest neighbours of one panel's users."""

    def __init__(self, panel: slice, k: int, tiebreak: Codes) -> None:
        self._first, self._k, self._tiebreak = panel.start, k, tiebreak
        self._floor = np.zeros(panel.stop - panel.start, np.float32)  # under the k-th similarity
        self._candidates: list[Scored] = []
        self._count = 0

    def consider(self, similarity: Floats, users: slice, others: slice) -> None:
        floor = self._floor[users.start - self._first : users.stop - self._first]
        if not floor.all():
            np.maximum(floor, floor_under(similarity, self._k, above=0), out=floor)
        row, column, score = Scored.at_least(similarity, floor)
        self._candidates.append(Scored(row + users.start, column + others.start, score))
        self._count += len(score)
        if self._count > 2 * self._k * len(self._floor):
            self.settled()

    def settled(self) -> Scored:
        """Keep only each user's best k so far, and raise the floors to them."""
        ranked = joined(self._candidates).best_first(self._tiebreak)
        place = places(ranked.row)
        last = where(ranked, place == self._k - 1)
        self._floor[last.row - self._first] = last.score
        best = where(ranked, place < self._k)
        self._candidates, self._count = [best], len(best.score)
        return best


def product(weights: "Floats | Sparse", matrix: Sparse) -> Floats:
    """`weights @ matrix` as a dense array."""
    if isinstance(weights, np.ndarray):
        return weights @ matrix
    # Listing every term and letting `toarray` add them up takes a third of a sparse product's time.
    result = np.empty((weights.shape[0], matrix.shape[1]), matrix.dtype)
    n_terms = np.diff(matrix.indptr)[weights.indices]
    terms_before = np.append(0, np.cumsum(n_terms))[weights.indptr[:-1]]
    for first, last in pairwise([*run_starts(terms_before // CACHED_TERMS), len(result)]):
        start, stop = weights.indptr[first], weights.indptr[last]
        terms = matrix[weights.indices[start:stop]]
        terms.data *= np.repeat(weights.data[start:stop], n_terms[start:stop])
        row_starts = terms.indptr[weights.indptr[first : last + 1] - start]
        rows = result[first:last]
        csr_array((terms.data, terms.indices, row_starts), rows.shape).toarray(out=rows)
    return result
