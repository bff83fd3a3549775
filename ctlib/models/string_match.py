"""A control that learns nothing."""

from collections import defaultdict
from collections.abc import Iterable

from ctlib.document import Document, Entities, as_entities
from ctlib.errors import InputError


def string_match(documents: Iterable[Document]) -> list[Entities]:
    """Link each document's identical nouns, names and pronouns, ignoring case."""
    return [_link(document) for document in documents]


def _link(document: Document) -> Entities:
    if document.syntax is None:
        raise InputError(f"{document.id} has no tags; add them with ctlib.corpora.with_syntax")
    places = defaultdict(list)
    for i, (word, tag) in enumerate(zip(document.words, document.syntax.upos, strict=True)):
        if tag in ("NOUN", "PROPN", "PRON"):
            places[word.lower()].append((i, i))
    return as_entities(spans for spans in places.values() if len(spans) > 1)
