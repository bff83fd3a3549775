"""Predictions as a table: one row a mention, with its epoch, document, entity, start and end."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import pandas as pd

from ctlib.centering.calibration import shuffled_copies
from ctlib.centering.settings import Settings
from ctlib.document import Document, Entities, Mention, as_entities

NUMBERS = dict.fromkeys(("epoch", "entity", "start", "end"), "int32")
SHUFFLING = Settings(window=10, seed=0)  # Stored predictions on copies hold for these orders alone.
COPIES = 3


@lru_cache(maxsize=6)
def copies_of(documents: tuple[Document, ...], copies: int) -> list[Document]:
    """The shuffled copies that every system reads: each document's first, then each one's next."""
    each = [shuffled_copies(document, SHUFFLING, copies) for document in documents]
    return [copy for batch in zip(*each, strict=True) for copy in batch]


def to_table(documents: Sequence[Document], found: Sequence[Entities], epoch: int) -> pd.DataFrame:
    rows = [
        (epoch, document.id, number, mention.start, mention.end)
        for document, entities in zip(documents, found, strict=True)
        for number, entity in enumerate(entities)
        for mention in entity
    ]
    table = pd.DataFrame(rows, columns=["epoch", "document", "entity", "start", "end"])
    return table.astype({**NUMBERS, "document": "string"})


def to_entities(table: pd.DataFrame, epoch: int, documents: Sequence[str]) -> dict[str, Entities]:
    """One epoch's entities for each document, including those where it found none."""
    found: dict[str, dict[int, list[tuple[int, int]]]] = {d: defaultdict(list) for d in documents}
    rows = table[table.epoch == epoch]
    columns = (rows[name].tolist() for name in ("document", "entity", "start", "end"))
    for document, entity, start, end in zip(*columns, strict=True):
        found[document][entity].append((start, end))
    return {document: as_entities(spans.values()) for document, spans in found.items()}


def fit_table(documents: Sequence[Document], found: Mapping[str, Entities]) -> bool:
    """Whether starts and ends say it all: no mention has a gap, or a head that the tree denies."""
    return not any(
        m.gaps or m.head not in (None, d.syntax and d.syntax.head_of(Mention(m.start, m.end)))
        for d in documents
        for entity in found[d.id]
        for m in entity
    )
