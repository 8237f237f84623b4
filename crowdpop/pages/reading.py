"""How the data was read. Every summary shows it, so that a misread file is noticed at once."""

from crowdpop.data.ratings import Ratings, Reading
from crowdpop.documents.tree import Block, Bullets, Code, Text, joined

KEPT = {
    "latest": "its latest rating",
    "latest above 0": "its latest rating, though no 0 replaces a higher one",
    "max": "its highest rating",
}


def reading_blocks(ratings: Ratings) -> list[Block]:
    """The size, what is relevant, each column's role, and what was left out."""
    size = (
        f"{ratings.name}: {len(ratings):,} ratings, {ratings.n_users:,} users, "
        f"{ratings.n_items:,} items"
    )
    if ratings.reading.implicit:
        relevance = "no column is a rating, so every row is relevant."
    else:
        relevance = (
            f"relevant means a rating of {ratings.threshold:g} or more "
            f"({ratings.relevant_share:.1%} of them)."
        )
    details = _rows_left_out(ratings)
    if ratings.reading.columns:
        details.insert(0, roles(ratings.reading))
    return [f"{size}; {relevance}", Bullets(details)]


def roles(reading: Reading) -> Text:
    """Which column played which role, with an example. It serves saved lists too."""
    parts: list[Text] = []
    for column in reading.columns:
        parts.append([f"{column.role} from ", Code(column.column), f" (such as {column.example})"])
    sentence: list[Text] = ["Read: ", joined(", ", parts), "."]
    if reading.ignored:
        sentence += [" Ignored: ", joined(", ", map(Code, reading.ignored)), "."]
    return sentence


def _rows_left_out(ratings: Ratings) -> list[Text]:
    reading = ratings.reading
    sentences: list[Text] = []
    if ratings.repeated_pairs and reading.implicit:
        sentences.append(f"Rows that repeat a pair, and count once: {ratings.repeated_pairs:,}.")
    elif ratings.repeated_pairs:
        kept = KEPT[reading.repeated or "latest"]
        counted = f"Rows that repeat a pair: {ratings.repeated_pairs:,}; each pair keeps {kept} ("
        sentences.append([counted, Code("--repeated"), ")."])
    if reading.zeros_dropped:
        sentences.append(f"Ratings of 0, left out as not rated: {reading.zeros_dropped:,}.")
    elif ratings.zeros and ratings.rating.max() > 1:
        counted = f"Ratings of 0, counted as rated: {ratings.zeros:,}; if 0 means not rated, give "
        sentences.append([counted, Code("--drop-zeros"), "."])
    return sentences
