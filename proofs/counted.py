"""Examples that no goal can state. Each is counted exactly, user by user, whenever it is used."""

from fractions import Fraction
from itertools import pairwise, permutations, product
from statistics import mean

from crowdpop.claims.facts import ComputedFact, Example
from crowdpop.model.network import PAPER, PAPER_WITH_DISCOVERY
from crowdpop.model.world import Item, World
from crowdpop.toy.dataset import Dataset

RHO = Fraction(4, 5)
TARGETS = ("true", "observed")
# Catalogues that a search found. Each item is p(rel|i), p(rated|rel,i), p(rated|~rel,i) in tenths.
EACH_JOINT_ORDER = [
    "5 6 6, 8 7 8, 7 7 4",
    "1 1 7, 4 7 7, 4 4 2",
    "3 7 5, 7 4 1, 3 8 7",
    "6 5 3, 5 5 1, 4 3 5",
    "6 4 3, 4 4 9, 7 5 7",
    "3 4 9, 2 7 4, 5 3 8",
    "5 2 1, 8 6 4, 3 4 2",
    "6 6 6, 2 3 1, 9 2 4",
    "8 5 5, 7 5 8, 6 6 7",
    "7 9 4, 7 2 7, 3 8 6",
    "6 5 7, 7 1 1, 3 3 7",
    "5 4 3, 3 5 9, 9 2 2",
    "9 4 7, 8 7 4, 5 9 1",
    "7 8 3, 5 3 4, 6 5 1",
    "3 6 5, 3 7 9, 4 6 2",
    "8 4 8, 9 1 4, 6 7 4",
    "4 1 6, 1 6 1, 1 9 4",
    "7 3 7, 4 6 5, 5 5 1",
]


def world(items, network=PAPER, unit=1):
    """Items are separated by commas. Each lists its probabilities in the network's order."""
    names = [parameter.name for parameter in network.parameters if parameter.name != "rho"]
    made = []
    for item in items.split(","):
        values = [Fraction(number) / unit for number in item.split()]
        made.append(Item.of(network, dict(zip(names, values, strict=True)) | {"rho": RHO}))
    return World(RHO, tuple(made), network=network)


def equations_against_enumeration():
    example = world("1/2 9/10 1/10, 2/5 1/3 3/4, 4/5 1/5 1/2")
    table, facts = Dataset.of(example), []
    for target, order in product(TARGETS, permutations(range(3))):
        about = f"{target} precision of {', '.join('xyz'[item] for item in order)}"
        by_equation, by_counting = example.precision(order, target), table.precision(order, target)
        facts.append(ComputedFact(f"{about}: equation and count", by_equation, "=", by_counting))
    text = "The count goes through every kind of user, and every way for the split to fall."
    yield Example(text, tuple(facts), (example,))


def _user(*items):
    """One user's row, from whether they like and whether they rated each item."""
    row = []
    for likes, rated in items:
        cell = []
        if likes:
            cell.append("rel")
        if rated:
            cell.append("rated")
        row.append(cell)
    return row


def _independent_ratings(users):
    first, second = Dataset.of_users(users, RHO).scores("votes")
    both = Fraction(sum("rated" in x and "rated" in y for x, y in users), len(users))
    about = "the share who rated both, and the product of the two"
    return ComputedFact(about, both, "=", first * second)


def independent_ratings_alone():
    users = []
    for rated_x, rated_y, ticket in product([True, False], [True, False], range(10)):
        likes_y = not rated_x and ticket < 9
        users.append(_user((rated_y, rated_x), (likes_y, rated_y)))
    table = Dataset.of_users(users, RHO)
    f_x, f_y = table.scores("f")
    x_first, y_first = table.precision([0, 1], "true"), table.precision([1, 0], "true")
    facts = (
        _independent_ratings(users),
        ComputedFact("f of x and of y", f_x, ">", f_y),
        ComputedFact("true precision with x first and with y first", x_first, "<", y_first),
    )
    text = (
        "Fair coins decide whether a user rates x and whether they rate y. They like x exactly if "
        "they rated y. They like y with chance 9/10 if they did not rate x, and never otherwise. "
        "The training share is 4/5."
    )
    yield Example(text, facts, refutes=True)


def ten_users():
    liked, disliked, unrated = (True, True), (False, True), (False, False)
    users = [_user(liked, disliked)] * 3 + [_user(disliked, liked)]
    users += [_user(disliked, unrated)] * 4 + [_user(unrated, liked), _user(unrated, unrated)]
    table = Dataset.of_users(users, RHO)
    facts = [_independent_ratings(users), *_in_order(table, "observed", ["avg", "random", "pop"])]
    text = (
        "Independent ratings alone are not enough. Of ten users, three rate x up and y down, one "
        "rates x down and y up, four only rate x down, one only rates y up, and one rates nothing. "
        "The training share is 4/5."
    )
    yield Example(text, tuple(facts))


def _in_order(table, target, rankers):
    facts = []
    for first, second in pairwise(rankers):
        ahead, behind = table.expected(first, target), table.expected(second, target)
        about = f"{target} precision of {first} and of {second}"
        facts.append(ComputedFact(about, ahead, ">", behind))
    return facts


def joint_orders():
    examples, seen = [], set()
    for items in EACH_JOINT_ORDER:
        example, facts, orders = world(items, unit=10), [], []
        table = Dataset.of(example)
        for target in TARGETS:
            reached = {name: table.expected(name, target) for name in ("pop", "avg", "random")}
            ranked = sorted(reached, key=reached.get, reverse=True)
            orders.append(" > ".join(ranked))
            facts += _in_order(table, target, ranked)
        seen.add(tuple(orders))
        text = f"In truth {orders[0]}, and as observed {orders[1]}."
        examples.append(Example(text, tuple(facts), (example,)))
    count = ComputedFact("distinct joint orders below, and half of all", len(seen), "=", 36 // 2)
    text = "The theorem rules out half of the joint orders. Each of the others occurs."
    yield Example(text, (count,))
    yield from examples


def opposite_biases():
    worlds, facts = [], []
    for decisions, more, rankers in [
        ("1 1/2", "liked", ["avg", "pop"]),
        ("1/2 1", "disliked", ["pop", "avg"]),
    ]:
        worlds.append(world(f"1/2 1 1 {decisions}, 1/2 1/2 1/4 {decisions}", PAPER_WITH_DISCOVERY))
        (fact,) = _in_order(Dataset.of(worlds[-1]), "true", rankers)
        facts.append(fact._replace(about=f"where {more} items are rated more: {fact.about}"))
    text = "The two catalogues differ only in whether liked or disliked items are rated more often."
    yield Example(text, tuple(facts), tuple(worlds), refutes=True)


# The poster's estimates. A design lists the sets of judged pairs, which are equally likely.


def _precision(listed, relevant):
    return Fraction(len(listed & relevant), len(listed))


def _recall(listed, relevant):
    return Fraction(len(listed & relevant), len(relevant))


def _estimated(metric, listed, relevant, design):
    return mean(metric(listed, relevant & judged) for judged in design)


def _judged_chance(pair, design):
    return mean(Fraction(pair in judged) for judged in design)


def fixed_quota():
    relevant, first, second = {"a1", "b1"}, {"a1", "b2"}, {"a2", "b1"}
    quota = [set(judged) for judged in product(["a1", "a2"], ["b1", "b2", "b3", "b4"])]
    true_1, true_2 = _precision(first, relevant), _precision(second, relevant)
    estimate_1 = _estimated(_precision, first, relevant, quota)
    estimate_2 = _estimated(_precision, second, relevant, quota)
    facts = (
        ComputedFact("true precision of systems 1 and 2", true_1, "=", true_2),
        ComputedFact("estimated precision of systems 1 and 2", estimate_1, ">", estimate_2),
    )
    text = (
        "A fixed quota is not fair. One user has two targets and another has four; each likes one, "
        "and judges one at random. System 1 pleases only the first user, and system 2 the second."
    )
    yield Example(text, facts)


def dependent_judgments():
    relevant, either = {"x", "y"}, [{"x"}, {"y"}]
    both = Fraction(sum(relevant <= judged for judged in either), len(either))
    chance_x, chance_y = _judged_chance("x", either), _judged_chance("y", either)
    facts = [
        ComputedFact("p(both judged) and the product of the two", both, "!=", chance_x * chance_y)
    ]
    for listed in ({"x"}, {"y"}, {"x", "y"}):
        name = f"list {', '.join(sorted(listed))}"
        estimate = _estimated(_precision, listed, relevant, either)
        half = _precision(listed, relevant) / 2
        facts.append(
            ComputedFact(f"{name}: estimated precision, and half the true", estimate, "=", half)
        )
        estimate = _estimated(_recall, listed, relevant, either)
        truth = _recall(listed, relevant)
        facts.append(ComputedFact(f"{name}: estimated and true recall", estimate, "=", truth))
    text = "A coin picks exactly one of two relevant items to judge. That is dependent, yet fair."
    yield Example(text, tuple(facts), refutes=True)

    relevant, uneven = {"x", "y", "z"}, [{"x"}, {"y", "z"}]
    chance_x, chance_y = _judged_chance("x", uneven), _judged_chance("y", uneven)
    recall_x = _estimated(_recall, {"x"}, relevant, uneven)
    recall_y = _estimated(_recall, {"y"}, relevant, uneven)
    facts = [
        ComputedFact("chance of being judged, x and y", chance_x, "=", chance_y),
        ComputedFact("estimated recall of the equally good lists x and y", recall_x, ">", recall_y),
    ]
    text = (
        "For recall, equal probabilities are not enough. Of three relevant items, a coin picks "
        "either x, or y and z."
    )
    yield Example(text, tuple(facts))


def _shuffled(original):
    """Who rated what stays, and relevance falls at the base rate."""
    votes = original.scores("votes")
    base_rate = sum(original.scores("pop")) / sum(votes)
    return World(original.rho, tuple(Item(base_rate, share, share) for share in votes))


def null_test_errors():
    fair = world("3/4 4/5 1/5, 1/4 4/5 1/5")
    x, y = Dataset.of(fair).scores("p(test | rel, ~train, i)")
    facts = [
        ComputedFact("before the shuffle, the chance that x and y are judged if liked", x, "=", y)
    ]
    facts += _in_order(Dataset.of(_shuffled(fair)), "observed", ["pop", "random"])
    text = "A false alarm. A random split is fair in the first catalogue, but not in its shuffle."
    yield Example(text, tuple(facts), (fair, _shuffled(fair)))

    unfair = world("2/5 1 1/6, 3/5 1/3 3/4")
    table, null = Dataset.of(unfair), Dataset.of(_shuffled(unfair))
    best, random = null.best("observed"), null.expected("random", "observed")
    facts = _in_order(table, "observed", ["f_hat", "f"]) + _in_order(table, "true", ["f", "f_hat"])
    facts.append(
        ComputedFact("shuffled, the best observed precision and random's", best, "=", random)
    )
    text = "A miss. The test reverses a comparison in the first catalogue, but not in its shuffle."
    yield Example(text, tuple(facts), (unfair, _shuffled(unfair)))
