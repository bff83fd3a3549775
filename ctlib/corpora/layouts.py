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
FIELDS = {"corpus": CLUSTERS[:-1], "response": CLUSTERS[::-1], "words": ()}  # By a file's role


class Layout(NamedTuple):
    """Where a line's clusters are, and how to read their spans."""

    field: str
    unit: str = "words"  # Or "characters", or "sentences" for [sentence, start, end]
    ends: str | None = "included"  # Or "excluded", or None if tools differ
    certain: bool = False  # Only one tool writes this, so `--ends` must be meant for another file.


# Each layout, where "" is any field of clusters, with the fields that must be beside it.
# The first that fits wins. "string" and "list" are a `text` of that type, and no other words.
_TABLE: tuple[tuple[Layout, set[str]], ...] = (
    (Layout("clusters_char_offsets", "characters", "included", True), {"clusters_token_offsets"}),
    (Layout("clusters_char_offsets", "characters", None), set()),
    (Layout("clusters_token_offsets", "words", "included", True), set()),  # Maverick
    (Layout("span_clusters", "words", "excluded", True), set()),  # wl-coref
    (Layout("mention_clusters", "sentences", "excluded", True), set()),  # PreCo
    (Layout("", "words", "included"), {"subtoken_map"}),  # e2e-coref with BERT, s2e
    (Layout("", "words", None), {"cased_words", "sentences"}),
    (Layout("", "words", "excluded", True), {"cased_words"}),  # wl-coref's training files
    (Layout("", "characters", "excluded"), {"string"}),  # fastcoref
    (Layout("", "words", "excluded"), {"list"}),  # fastcoref, given words
)


def layout_of(record: dict[str, Any], role: str) -> Layout:
    """How to read a line's clusters. The layout has no field if the line has none for its role."""
    present = {name for name, value in record.items() if value}
    if "text" in present and present.isdisjoint(WORDS):
        present.add("string" if isinstance(record["text"], str) else "list")
    # Maverick gives both kinds of offset. Only one of them counts what this line holds.
    other = "clusters_token_offsets" if "string" in present else "clusters_char_offsets"
    usable = [name for name in FIELDS[role] if name in record]
    field = min(usable, key=lambda name: name == other, default="")
    for layout, beside in _TABLE:
        if field and layout.field in ("", field) and beside <= present:
            return layout._replace(field=field)
    return Layout(field)  # e2e-coref, AllenNLP and most others
