"""Signs that a user's own system has seen the test, which makes its score meaningless.

Such a system either avoids the held-out items, as it would any that a user has rated, or singles
them out. Every sign is measured on the first few items of each list. A user's twin is the other
user whose list is the most similar.
"""

from math import inf, sqrt

import numpy as np

from crowdpop.evaluation.arrays import NONE, Codes, Floats, Mask
from crowdpop.evaluation.lists import Lists
from crowdpop.evaluation.parts import Part

TOP = 10
LEAST_EXPECTED_HITS = 12  # an honest system then has none once in 160,000 times
CLEAR_LEAD = 1.1  # times as many hits, and also more by LEAD_ERRORS standard errors
LEAD_ERRORS = 3
MOST_TWINS = 2000  # users among whom to look for similar lists
MOST_MODELLED = 1000  # users of the reference model, since the cost is cubic in them
FEWEST_USERS = 30  # with likes on both sides, to compare the two
LEAST_STEPS = 10  # distinct values that an order must follow, before that can be no accident
LEAST_INVERSIONS = 3
NEGLIGIBLE = 1e-6
IMPLAUSIBLE_SHARE = 0.6  # of all the hits that lists could have
DOUBTED = "may have seen the test"  # a fault that may be honest, so the system is still ranked


def avoids_test(lists: Lists, part: Part, rng: np.random.Generator) -> bool:
    """Do the lists hold no test item, though the lists of the users' twins hold many?

    A model that learns from likes alone avoids only those. So does one that knows what users
    dislike and recommends just that, but its items are less liked than the average one.
    """
    everyone, lists = np.arange(len(lists)), lists[:, :TOP]
    rows = part.test & part.training.data.relevant
    if _hits(everyone, lists, rows, part).any() or not (lists >= 0).any():
        return False
    if not _hits(everyone, lists, part.test, part).any():
        rows = part.test
    elif part.training.likes[lists[lists >= 0]].mean() < part.training.likes.mean():
        return False
    users = _some_tested_users(part, rng)
    twins = users[_most_similar(lists[users])]
    return bool(_hits(users, lists[twins], rows, part).sum() >= LEAST_EXPECTED_HITS)


def is_personal(lists: Lists, part: Part, rng: np.random.Generator) -> bool:
    """Do users' own lists find their liked test items clearly more often than others' lists do?"""
    users = _some_tested_users(part, rng)
    return _own_lists_lead(users, np.roll(users, 1), lists, part)


def singles_out_test(lists: Lists, part: Part, rng: np.random.Generator) -> bool:
    """Do they lead even the lists of their twins?

    Lists that follow from a user's group or profile serve a twin about as well. Lists that were
    fitted to the user's own ratings do not.
    """
    users = _some_tested_users(part, rng)
    return _own_lists_lead(users, users[_most_similar(lists[users, :TOP])], lists, part)


def _some_tested_users(part: Part, rng: np.random.Generator) -> Codes:
    data = part.training.data
    tested = np.flatnonzero(np.bincount(data.ratings.user[part.test & data.relevant]))
    return rng.permutation(tested)[:MOST_TWINS]


def _own_lists_lead(users: Codes, others: Codes, lists: Lists, part: Part) -> bool:
    """Compare equally many items of both lists, among those that both users could be given."""
    own, theirs = lists[users, :TOP], lists[others, :TOP]
    own_usable = (own >= 0) & ~part.training.contains(others[:, None], np.maximum(own, 0))
    their_usable = (theirs >= 0) & ~part.training.contains(users[:, None], np.maximum(theirs, 0))
    length = np.minimum(own_usable.sum(axis=1), their_usable.sum(axis=1))[:, None]
    own = np.where(own_usable & (own_usable.cumsum(axis=1) <= length), own, NONE)
    theirs = np.where(their_usable & (their_usable.cumsum(axis=1) <= length), theirs, NONE)
    liked = part.test & part.training.data.relevant
    lead = _hits(users, own, liked, part) - CLEAR_LEAD * _hits(users, theirs, liked, part)
    return bool(lead.sum() > LEAD_ERRORS * sqrt(np.square(lead).sum()))


def fits_test(lists: Lists, part: Part, rng: np.random.Generator) -> bool:
    """Do personal lists find most of the test, or follow it much as they do the training?

    Weak honest models follow neither closely, so the lists must also outdo a plain honest model.
    """
    from crowdpop.evaluation.influence import Reference, excess_influence

    if not is_personal(lists, part, rng):
        return False
    if _share_found(lists, part) > IMPLAUSIBLE_SHARE and singles_out_test(lists, part, rng):
        return True
    users = _some_tested_users(part, rng)[:MOST_MODELLED]
    reference, own = Reference(users, part), lists[users, :TOP]
    liked = part.test & part.training.data.relevant
    plain = np.where(own == NONE, NONE, reference.lists(own.shape[1]))
    if _hits(users, own, liked, part).sum() <= _hits(users, plain, liked, part).sum():
        return False
    return excess_influence(own, reference, rng) > LEAD_ERRORS


def fits_training_only(lists: Lists, part: Part, rng: np.random.Generator) -> bool:
    """Do the lists resemble the training ratings clearly more than they do the test?"""
    lead, error = _training_lead(lists, part, rng)
    return lead > LEAD_ERRORS * error and _share_found(lists, part) <= IMPLAUSIBLE_SHARE


def _training_lead(lists: Lists, part: Part, rng: np.random.Generator) -> tuple[float, float]:
    """How much less a list resembles its user's held-out likes than the training ones.

    Returns a share of the resemblance and its standard error. Hits are left out of the lists, so
    on a random split it is 0 for any model that was fitted on both, or on neither.
    """
    from scipy.sparse import csr_array

    data, users = part.training.data, _some_tested_users(part, rng)
    line = np.full(data.ratings.n_users, NONE)
    line[users] = np.arange(len(users))
    rows = np.flatnonzero(data.relevant & (line[data.ratings.user] != NONE))
    user, item, is_test = line[data.ratings.user[rows]], data.ratings.item[rows], part.test[rows]
    has_both = np.bincount(user[~is_test], minlength=len(users)) > 0
    if has_both.sum() < FEWEST_USERS:
        return 0.0, inf
    # An item is the vector of the users who like it, so that the product of two is their cosine.
    shape = len(users), data.ratings.n_items
    vectors = csr_array((np.bincount(item)[item] ** -0.5, (user, item)), shape).T

    def mean_vectors(user: Codes, item: Codes) -> Floats:
        weights = csr_array((1 / np.bincount(user)[user], (user, item)), shape)
        means: Floats = (weights @ vectors).toarray()
        np.fill_diagonal(means, 0)  # a user's own like is no sign of resemblance
        return means[has_both]

    lists = lists[users, :TOP]
    is_miss = (lists >= 0) & ~data.holds(part.test, users[:, None], np.maximum(lists, 0))
    is_miss &= is_miss.cumsum(axis=1) <= TOP // 2
    listed = mean_vectors(np.nonzero(is_miss)[0], lists[is_miss])
    listed /= np.maximum(np.linalg.norm(listed, axis=1, keepdims=True), NEGLIGIBLE)
    listed -= listed.mean(axis=0)  # what all the lists share is not personal
    to_training = np.vecdot(listed, mean_vectors(user[~is_test], item[~is_test]))
    lead = to_training - np.vecdot(listed, mean_vectors(user[is_test], item[is_test]))
    if to_training.mean() < NEGLIGIBLE:
        return 0.0, inf
    lead /= to_training.mean()
    return float(lead.mean()), float(lead.std() / sqrt(len(lead)))


def _share_found(lists: Lists, part: Part) -> float:
    """The hits, as a share of the most that lists of this length could have."""
    lists, liked = lists[:, :TOP], part.test & part.training.data.relevant
    possible = np.minimum(np.bincount(part.training.data.ratings.user[liked]), lists.shape[1])
    return float(_hits(np.arange(len(lists)), lists, liked, part).sum() / max(possible.sum(), 1))


def counts_test_ratings(order: Codes, part: Part) -> bool:
    """Is one order for all users exactly that of the items' ratings, with the test among them?"""
    training = part.training
    with_test = _item_statistics(part, training.rows | part.test)
    for whole, trained in zip(with_test, _item_statistics(part, training.rows), strict=True):
        steps = np.diff(whole[order])
        follows_all = not (steps > NEGLIGIBLE).any() and np.sum(steps < -NEGLIGIBLE) >= LEAST_STEPS
        if follows_all and np.sum(np.diff(trained[order]) > NEGLIGIBLE) >= LEAST_INVERSIONS:
            return True
    return False


def _item_statistics(part: Part, rows: Mask) -> list[Floats]:
    """By item: ratings, likes, the share of likes, and the mean rating."""
    data = part.training.data
    item, n_items = data.ratings.item[rows], data.ratings.n_items
    votes = np.bincount(item, minlength=n_items).astype(float)
    likes = np.bincount(item, data.relevant[rows], n_items)
    stars = np.bincount(item, data.ratings.rating[rows], n_items)
    return [votes, likes, likes / np.maximum(votes, 1), stars / np.maximum(votes, 1)]


def _hits(users: Codes, lists: Lists, rows: Mask, part: Part) -> Codes:
    """For each list: how many of its items are among these rows of that user."""
    held = part.training.data.holds(rows, users[:, None], np.maximum(lists, 0))
    hits: Codes = np.count_nonzero(held & (lists >= 0), axis=1)
    return hits


def _most_similar(lists: Lists) -> Codes:
    """For each list, the other one that has the most items in common with it."""
    from scipy.sparse import csr_array

    line, slot = np.nonzero(lists >= 0)
    if not len(line):
        return np.arange(len(lists))
    shape = len(lists), lists.max() + 1
    listed = csr_array((np.ones(len(line), np.int16), (line, lists[line, slot])), shape)
    common = (listed @ listed.T).toarray()
    np.fill_diagonal(common, -1)
    return np.asarray(common.argmax(axis=1))
