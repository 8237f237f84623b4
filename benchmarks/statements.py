"""Sixty statement sets that a researcher might type into `crowdpop check`.

They were written from the description of the language, without regard to what the prover finds
easy. A set leaves this list only if it is contradictory or ill-formed.

Run `python -m benchmarks.statements` to count their verdicts.
"""

import time
from collections import Counter

from crowdpop import check
from crowdpop.prover.decisions import Decision

SMOOTHED = {"smoothed": "(pop + mu*m)/(votes + mu)"}
WILSON = {
    "wilson": "(avg + z^2/(2*n*votes) - z*sqrt(avg*(1-avg)/(n*votes) + z^2/(4*(n*votes)^2)))"
    "/(1 + z^2/(n*votes))"
}

# Each name maps to the statements and to the user's own rankers.
SETS: dict[str, tuple[str, dict[str, str]]] = {
    # Independences
    "missing at random": ("rated _||_ i, rel", {}),
    "blind discovery, one habit of rating": ("seen _||_ rel | i; rated _||_ i | seen, rel", {}),
    "only likers' discovery varies": ("seen _||_ i | ~rel; rated _||_ i | seen, rel", {}),
    "likers rate everything alike": ("rated _||_ i | rel=1", {}),
    "rating ignores liking once seen": ("seen _||_ i | rel; rated _||_ rel | seen, i", {}),
    # Inequalities
    "likers rate more": ("p(rated|rel,i) > p(rated|~rel,i)", {}),
    "likers rate more, on every item alike": ("item-independent; p(rated|rel) > p(rated|~rel)", {}),
    "bounded selection bias": (
        "p(rated|~rel,i) <= p(rated|rel,i) <= 2*p(rated|~rel,i); p(rated|rel,i) <= 0.05; rho = 0.8",
        {},
    ),
    "votes in a band": ("relevance-independent; c <= votes <= 1.5*c", {}),
    "sparse and mostly liked": ("p(rated|i) < 0.01; avg >= 0.6; p(rel|i) <= avg", {}),
    "complainers": ("p(rated|~rel,i) >= 3*p(rated|rel,i); p(rel|i) > 1/2", {}),
    # Trends
    "better items get more ratings": ("rated _||_ rel | i; p(rated|i) increases with p(rel|i)", {}),
    "hidden gems": ("rated _||_ rel | i; p(rated|i) decreases with p(rel|i)", {}),
    "ratings rise with their number": ("avg increases with votes", {}),
    "both rates rise with quality": (
        "p(rated|rel,i) increases with p(rel|i); p(rated|~rel,i) decreases with p(rel|i)",
        {},
    ),
    "discovery follows quality": (
        "seen _||_ rel | i; rated _||_ i | seen, rel; p(seen|i) increases with p(rel|i)",
        {},
    ),
    "discovery follows popularity": (
        "seen _||_ rel | i; rated _||_ i | seen, rel; p(seen|i) increases with pop",
        {},
    ),
    "selection bias fades with fame": (
        "p(rated|rel,i)/p(rated|~rel,i) decreases with votes; votes increases with p(rel|i)",
        {},
    ),
    # Proportionalities
    "constant selection bias": ("p(rated|rel,i) = k*p(rated|~rel,i)", {}),
    "additive selection bias": ("p(rated|rel,i) = p(rated|~rel,i) + d", {}),
    "votes proportional to quality": ("rated _||_ rel | i; p(rated|i) = c*p(rel|i)", {}),
    "constant odds ratio": (
        "p(rated|rel,i)/(1-p(rated|rel,i)) = k*p(rated|~rel,i)/(1-p(rated|~rel,i))",
        {},
    ),
    "averages are inflated evenly": ("avg = p(rel|i) + d*(1 - p(rel|i)); d < 1", {}),
    "word of mouth": (
        "p(seen|rel,i) = c*p(rel|i); p(seen|~rel,i) = d*p(rel|i); rated _||_ i | seen, rel",
        {},
    ),
    # Probabilities of 0 or 1
    "implicit feedback": ("p(rated|~rel,i) = 0", {}),
    "everything seen is rated": ("p(rated|seen) = 1; seen _||_ rel | i", {}),
    "measured rates": (
        "p(rated|seen,rel,i) = 0.4; p(rated|seen,~rel,i) = 0.1; seen _||_ rel | i; rho = 0.8",
        {},
    ),
    "equal exposure": ("p(seen|i) = 0.1; rated _||_ i | seen, rel", {}),
    "equal votes": ("p(rated|i) = c", {}),
    # Diagrams and gates
    "self-selection": ("i -> rel -> rated", {}),
    "clicks": (
        "i -> rel -> clicked; i -> shown -> clicked; clicked requires shown;"
        " rated requires clicked",
        {},
    ),
    "random exposure": (
        "i -> rel -> clicked; shown -> clicked; clicked requires shown; rated requires clicked;"
        " rel -> rated",
        {},
    ),
    "position bias": (
        "i -> rel -> clicked; i -> top -> examined -> clicked; clicked requires examined;"
        " rated requires clicked",
        {},
    ),
    "purchase funnel": (
        "i -> rel; i -> advertised -> seen -> bought -> rated; rel -> bought; rel -> rated;"
        " bought requires seen; rated requires bought",
        {},
    ),
    "quality confounds": ("i -> good -> rel; good -> seen; rel -> rated", {}),
    "a good recommender shows": (
        "i -> rel -> rated; i -> shown; rated requires shown; p(shown|i) increases with p(rel|i)",
        {},
    ),
    "long funnel": (
        "i -> rel; i -> promoted -> shown -> clicked -> bought -> finished -> rated;"
        " rel -> finished; rel -> rated; clicked requires shown; bought requires clicked;"
        " finished requires bought; rated requires finished",
        {},
    ),
    # Traits
    "active users": ("i -> rel -> rated; u -> active -> rated", {}),
    "activity goes with taste": ("i -> rel; i -> rated; u -> active -> rated; active -> rel", {}),
    "critics": (
        "i -> rel -> rated; u -> critic -> rel",
        {"personal": "p(rel|rated,critic,i)"},
    ),
    "explorers": ("i -> rel; i -> seen; u -> explorer -> seen; rel -> rated", {}),
    # Uneven splits
    "temporal split": ("i -> rel -> rated; i -> train", {}),
    "split by liking": ("i -> rel -> rated; rel -> train", {}),
    "popular items train more": (
        "i -> rel; i -> rated; i -> train; p(train|rated,i) increases with votes",
        {},
    ),
    # Power laws
    "square law": ("rated _||_ rel | i; p(rated|i) = c*p(rel|i)^2", {}),
    "root law": (
        "seen _||_ rel | i; rated _||_ i | seen, rel; p(seen|i) = c*sqrt(p(rel|i))",
        {},
    ),
    "power law": (
        "seen _||_ rel | i; rated _||_ i | seen, rel; p(seen|i) = c*p(rel|i)^gamma",
        {},
    ),
    "propensity from popularity": ("p(rated|rel,i) = c*pop^(1/2)", {}),
    "saturating exposure": ("rated _||_ rel | i; p(rated|i) = 1 - exp(-k*p(rel|i))", {}),
    # Feedback
    "ten friends": ("p(seen|i) = 1-(1-pop)^10; seen _||_ rel | i; rated _||_ i | seen, rel", {}),
    "search and recommendation": (
        "p(seen|i) = e + w*pop; seen _||_ rel | i; rated _||_ i | seen, rel",
        {},
    ),
    "exposure follows the average": (
        "p(seen|i) = c*avg; seen _||_ rel | i; rated _||_ i | seen, rel",
        {},
    ),
    "saturating feedback": ("p(rated|rel,i) = votes/(votes + h); rated _||_ i | ~rel", {}),
    # The user's own rankers
    "smoothed average": (
        "rated _||_ rel | i; p(rated|i) increases with p(rel|i); m <= p(rel|i)",
        SMOOTHED,
    ),
    "Wilson bound": ("rated _||_ rel | i; p(rated|i) increases with p(rel|i)", WILSON),
    "net votes and damped averages": (
        "item-independent",
        {"net": "2*pop - votes", "damped": "avg*sqrt(votes)", "logged": "avg*log(1 + n*votes)"},
    ),
    "inverse propensity": (
        "p(rated|rel,i) = k*p(rated|~rel,i)",
        {"ips": "pop/p(rated|rel,i)", **SMOOTHED},
    ),
    # Quantities that vary by item
    "exposure times a habit": ("p(rated|rel,i) = k*e_i; p(rated|~rel,i) = m*e_i", {}),
    "quality drives both": (
        "p(rel|i) = q_i/(1 + q_i); votes increases with q_i; rated _||_ rel | i",
        {},
    ),
    "advertising budget": (
        "p(seen|i) = budget_i*p(rel|i); 1/2 <= budget_i <= 1; seen _||_ rel | i;"
        " rated _||_ i | seen, rel",
        {},
    ),
}


def outcome(decision: Decision) -> str:
    """A proof that rests on Z3 is "proved", and one that does not is "certified"."""
    return "certified" if decision.is_certified else decision.status.value


def main() -> None:
    time.monotonic = time.process_time  # so that a busy machine gives the same counts
    counts, seconds = Counter[str](), {}
    for name, (statements, rankers) in SETS.items():
        start = time.process_time()
        decisions = check(statements, rankers=rankers).decisions
        seconds[name] = time.process_time() - start
        for question, decision in decisions.items():
            counts[outcome(decision)] += 1
            if outcome(decision) in ("proved", "unknown"):
                print(f"{name}, {question}: {outcome(decision)}")
    proofs = counts["proved"] + counts["certified"]
    print(f"{counts.total()} verdicts: {proofs} proved, of which {counts['certified']} certified;")
    print(f"{counts['refuted']} refuted; {counts['unknown']} unknown.")
    print(f"CPU time: {sum(seconds.values()):.1f} s. The slowest sets:")
    for name in sorted(seconds, key=seconds.__getitem__, reverse=True)[:5]:
        print(f"{seconds[name]:6.2f} s  {name}")


if __name__ == "__main__":
    main()
