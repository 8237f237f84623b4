"""Text that could be accepted with another meaning than its writer's."""

import pytest

from crowdpop import CrowdpopError, check, prove

OPTIMAL = "true(pop) >= true(any)"
PLAIN = "i -> rel -> rated"
ACTIVE = "i -> rel -> rated; u -> active -> rated"
SHIFTED = "p(rated|rel,i) = p(rated|~rel,i) + d"
RANKERS = {"smoothed": "(pop + 1)/(votes + 2)", "my-pop": "pop^2", "pop-avg": "pop-avg"}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (f"{PLAIN}; i -> ratd", "'ratd' as a new variable beside 'rated'"),
        (f"{PLAIN}; i -> rating", "beside 'rated'"),
        (f"{PLAIN}; i -> training", "beside 'train'"),
        (f"{PLAIN}; i -> trian", "beside 'train'"),
        (f"{PLAIN}; items -> rated", "beside 'item'"),
        ("i -> rel; i -> rated; relevance -> rated", "beside 'rel'"),
        ("i -> rel -> clicked; i -> click -> rated", "'clicked' as a new variable"),
        (f"{PLAIN}; popularity -> rated", "Add 'i -> popularity'"),
        (f"{PLAIN}; price_i -> rated", "Add 'i -> price_i'"),
        ("dag { i -> rel -> rated  i -> kept  kept [selected] }", "rated requires kept"),
        ("dag { i -> rel -> rated  U [latent]  U -> rel  U -> rated }", "hidden cause"),
        ("dag { i -> rel -> rated  U [latent]  U -> shown -> rated }", "hidden cause"),
        ("dag { i -> rel, rated  rel -> rated }", "group variables"),
        ("dag { i -> rel -> rated  i, ad -> rated }", "group variables"),
        ("dag { i -> rel -> rated  i -- rated }", "one direction"),
        ("digraph { i -> rel -> rated  ad -> rated [dir=both] }", "one direction"),
        (f"{PLAIN}; item_id -> rated", "beside 'item'"),
        (f"{PLAIN}; i -> ad_i -> rated; ad_i > 1/2", "'ad_i' is a variable"),
        (f"{PLAIN}; i -> split", "'i -> train'"),
        ("votes = c*f²", "Write a power with"),
        ("votes <= ½", "a fraction with"),
        ("not rated _||_ i | rel", "would belong to the variable"),
        (f"{SHIFTED}; -0.1 <= d <= 0.1", "d cannot be negative"),
        (f"{SHIFTED}; d != 0", "d cannot be negative"),
        ("votes = p(rel|i) + noise_i; noise_i >= -c/2", "noise_i cannot be negative"),
        ("p(train|rated,i) = t_i", "add 'i -> train'"),
        ("p(test|rated,i) increases with votes", "add 'i -> train'"),
        (f"{PLAIN}; p(rated|rel,i) = k*e_i", "add 'i -> rated'"),
        ("a_i = b_i", "says nothing about items"),
        ("votes = k*exposure", "one constant for all"),
        ("votes = c*rank^-alpha", "one constant for all"),
        ("votes = e_ij", "one constant for all"),
        ("avg = pop/num_votes", "one constant for all"),
        ("votes = 1 - e^(-k*pop)", "Write exp"),
        ("smothed <= pop", "Did you mean 'smoothed'"),
        ("Smoothed <= pop", "Did you mean 'smoothed'"),
        ("my-pop increases with f", "'my-pop' is no name"),
    ],
)
def test_a_given_that_would_be_misread_is_refused(given, words):
    with pytest.raises(CrowdpopError, match=words):
        prove(OPTIMAL, given, rankers=RANKERS)


@pytest.mark.parametrize(
    "given",
    [
        "dag { i rel; i → rel; rel -> rated }",
        f"{PLAIN}; rec -> rated; exposure -> rated",
        f"{PLAIN}; view_a -> rated; view_b -> rated; rated -> ad1; rated -> ad12",
        f"{PLAIN}; u -> trait -> rated; rated -> shared",
        f"{PLAIN}; min_votes <= votes <= pop_weight; 0 <= rate <= 1; k > -log(rho)",
        f"{PLAIN}; p(rel|i) = q_i; q_i <= 1/2; p(train|rated,i) = k",
    ],
)
def test_names_that_only_look_like_slips_are_accepted(given):
    assert prove(OPTIMAL, given, rankers=RANKERS).status == "proved"


@pytest.mark.parametrize(
    ("goal", "given", "words"),
    [
        ("true(pop) <= best", [], r"true\(best\)"),
        ("true(f*random) >= true(any)", [], "is an order"),
        ("observed <= true", [], "needs an argument"),
        ("avg > p(rel|i)", [SHIFTED, "d >= 0"], "d cannot be 0"),
        ("gap(pop) >= 0", [ACTIVE], "In the metric gap"),
    ],
)
def test_a_goal_that_would_be_misread_is_refused(goal, given, words):
    metrics = {"gap": "p(rel|rated,active,i) - p(rel|rated,~active,i)"} if "gap" in goal else {}
    with pytest.raises(CrowdpopError, match=words):
        prove(goal, given, metrics=metrics)


@pytest.mark.parametrize("kind", ["rankers", "metrics"])
def test_a_definition_must_name_something_of_an_item(kind):
    with pytest.raises(CrowdpopError, match="says nothing about items"):
        prove(OPTIMAL, **{kind: {"mine": "(up + 1)/(up + down + 2)"}})


@pytest.mark.parametrize("goal", ["true(pop*avg) = true((pop * avg))", "true(f̂) = true(F_hat)"])
def test_two_spellings_of_a_ranker_break_ties_alike(goal):
    assert prove(goal).status == "proved"


def test_a_metric_that_counts_a_trait_counts_the_users_who_have_it():
    metrics = {"bare": "p(rel,active|~train,i)", "valued": "p(rel,active=1|~train,i)"}
    assert prove("bare(pop) = valued(pop)", ACTIVE, metrics=metrics).status == "proved"
    assert prove("bare(pop) = true(pop)", ACTIVE, metrics=metrics).status == "refuted"


@pytest.mark.parametrize(
    ("goal", "given", "notes"),
    [
        (
            "p(rel|i) > 0.5",
            "avg increases with log(p(rel|i) - 0.5)",
            ["log(p(rel|i) - 0.5) has no"],
        ),
        ("p(rel|i) > 0.5", "(p(rel|i) - 0.5)^n <= c", ["^n has no value"]),
        ("p(rel|i) > 0.5", "p(rel|i) > 0.6; avg increases with sqrt(p(rel|i) - 0.5)", []),
    ],
)
def test_a_proof_says_what_its_givens_leave_out(goal, given, notes):
    answer = prove(goal, given)
    assert answer.status == "proved"
    for words, note in zip(notes, answer.notes, strict=True):
        assert words in note


@pytest.mark.parametrize("bound", ["d >= 0", "d^2 <= 0.01"])
def test_a_result_says_that_it_covers_only_positive_names(bound):
    answer = prove("avg >= p(rel|i)", [SHIFTED, bound])
    assert answer.status == "proved"
    assert "(for positive d)" in answer.sentence
    result = check(SHIFTED, bound, rankers={"mine": "k*pop"})
    assert result.headline.endswith("(for positive d).")
    assert result.on_own_rankers.endswith("(for positive k).")


@pytest.mark.parametrize(
    ("given", "rankers"),
    [
        ("p(rated|~rel,i) = k*p(rated|rel,i)", {"k": "pop"}),
        ("item-independent", {"k": "pop", "mine": "avg + k"}),
    ],
)
def test_a_name_that_could_be_a_ranker_or_a_constant_is_refused(given, rankers):
    with pytest.raises(CrowdpopError, match="'k' could be a constant, or your k=pop"):
        check(given, rankers=rankers)


@pytest.mark.parametrize("name", ["F", "votes", "rho"])
def test_a_ranker_named_like_a_built_in_value_is_never_read_as_that(name):
    assert prove(f"{name} = pop", rankers={name: "pop"}).status == "proved"
    with pytest.raises(CrowdpopError, match="could be the built-in"):
        check(f"{name} <= 1/2", rankers={name: "pop"})


def test_a_ranker_that_repeats_a_built_in_score_may_stand_in_a_given():
    assert prove("pop <= 1/2", "votes <= 1/2", rankers={"votes": "p(rated|i)"}).status == "proved"


def test_a_fixed_probability_is_not_said_to_be_shared():
    equations = check("p(rated|~rel,i) = 0", "item-independent").to_dict()["equations"]
    assert equations == ["a is the same for all items"]


def test_a_name_that_its_own_ranker_uses_is_a_constant():
    assert prove("mu > 1/2", "mu > 1", rankers={"mu": "pop/(votes + mu)"}).status == "proved"
    result = check("item-independent", "m <= 1", rankers={"m": "(pop + mu*m)/(votes + mu)"})
    assert result.verdict("m", "true").status == "proved"
