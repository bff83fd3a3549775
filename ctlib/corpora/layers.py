"""What GUM and CorefUD say of a discourse beyond its entities."""

import re
from collections.abc import Mapping, Sequence

from ctlib.corpora.source import Line, quote
from ctlib.document import TEXT_ORDER, Bridge, Labels, Layers, Mention

_BRIDGES = re.compile(r"(?:^|\|)Bridge=([^|]*)")


def read_layers(
    words: Sequence[Line],
    entities: Mapping[str, Sequence[Mention]],
    labels: Mapping[str, Sequence[str]],
    fields: Sequence[str],
) -> Layers:
    """From a document's rows, and its entities' mentions and their labels, which have `fields`."""

    def field(name: str) -> Labels | None:
        if name not in fields:
            return None
        place, found = fields.index(name), []
        for entity, own in labels.items():
            for mention, label in zip(entities[entity], own, strict=True):
                found += [
                    (mention, value) for value in label.split("-")[place : place + 1] if value
                ]
        return tuple(sorted(found, key=lambda pair: (TEXT_ORDER(pair[0]), pair[1]))) or None

    clauses, bridges = [], []
    for word, row in enumerate(words):
        if "Discourse=" in row.cells[-1]:
            clauses.append(word)
        if "Bridge=" in row.cells[-1]:
            bridges += _bridges(row, word, entities)
    statuses = field("infstat")
    # A source that gives statuses marks bridging too, even if this document has none.
    bridging = tuple(sorted(bridges)) if bridges or statuses else None
    return Layers(tuple(clauses) or None, bridging, statuses, field("etype"))


def _bridges(row: Line, word: int, entities: Mapping[str, Sequence[Mention]]) -> list[Bridge]:
    """`Bridge=A<B` stands on the first word of a mention of B. CorefUD may add `:kind`."""
    found = []
    for link in ",".join(_BRIDGES.findall(row.cells[-1])).split(","):
        implied, _, name = link.partition(":")[0].partition("<")
        anaphors = [mention for mention in entities.get(name, ()) if mention.start == word]
        if anaphors and implied in entities:
            found.append(Bridge(max(anaphors), tuple(sorted(entities[implied]))))
        elif link:
            row.warn(f"left out the bridge {quote(link)}, which joins no two entities here")
    return found
