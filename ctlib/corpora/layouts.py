"""The fields that each resolver writes to JSON, and what their offsets mean."""

from typing import Any, NamedTuple

KEYS = ("doc_key", "doc_id", "document_id", "id")
WORDS = ("sentences", "tokens", "cased_words", "document", "words")
# Resolvers copy the gold clusters to their output, and put their own in a later field.
CLUSTERS = (
    "clusters",
    "mention_clusters",
    "span_clusters",
    "clusters_char_offsets",
    "clusters_token_offsets",
    "predicted_clusters",
)


class Layout(NamedTuple):
    """Where a line's clusters are, and how to read their spans."""

    field: str
    unit: str  # "words", "characters", or "sentences" for [sentence, start, end]
    ends: str | None  # "included" or "excluded", or None if tools differ
    certain: bool  # Only one tool writes this, so `--ends` must be meant for another file.


# The field of clusters (None for any), the other fields that must be there, and their meaning.
# The first row that fits wins. "string" and "list" are a `text` of that type, and no other words.
_TABLE: tuple[tuple[str | None, set[str], str, str | None, bool], ...] = (
    ("clusters_char_offsets", {"clusters_token_offsets"}, "characters", "included", True),
    ("clusters_char_offsets", set(), "characters", None, False),
    ("clusters_token_offsets", set(), "words", "included", True),  # Maverick
    ("span_clusters", set(), "words", "excluded", True),  # wl-coref
    ("mention_clusters", set(), "sentences", "excluded", True),  # PreCo
    (None, {"subtoken_map"}, "words", "included", False),  # e2e-coref with BERT, s2e
    (None, {"cased_words", "sentences"}, "words", None, False),
    (None, {"cased_words"}, "words", "excluded", True),  # wl-coref's training files
    (None, {"string"}, "characters", "excluded", False),  # fastcoref
    (None, {"list"}, "words", "excluded", False),  # fastcoref, given words
    (None, set(), "words", "included", False),  # e2e-coref, AllenNLP and most others
)


def layout_of(record: dict[str, Any], fields: tuple[str, ...]) -> Layout | None:
    """The layout of the first of `fields` that a line has."""
    present = {name for name, value in record.items() if value}
    if "text" in present and present.isdisjoint(WORDS):
        present.add("string" if isinstance(record["text"], str) else "list")
    # Maverick gives both kinds of offset. Only one of them counts what this line holds.
    other = "clusters_token_offsets" if "string" in present else "clusters_char_offsets"
    usable = [name for name in fields if name in record]
    field = next((name for name in usable if name != other), usable[0] if usable else None)
    if field is None:
        return None
    return next(
        Layout(field, unit, ends, certain)
        for name, beside, unit, ends, certain in _TABLE
        if name in (None, field) and beside <= present
    )
