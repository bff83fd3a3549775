"""The calibrated score: the resolver reads each shuffled order afresh, so that chance is 50."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np

from ctlib.centering.definition import blocks, centers, discourses, is_short, seed_name
from ctlib.centering.metrics import METRICS, counts
from ctlib.centering.ranking import check_sentences
from ctlib.centering.results import CalibratedDocument, CalibratedScores, signature, summarise
from ctlib.centering.scoring import as_documents
from ctlib.centering.settings import DEFAULTS, Settings
from ctlib.document import Document, Entities, reorder
from ctlib.options import whole_number
from ctlib.predictions import Resolve, resolved

_SUFFIX = re.compile(r"~w(\d+)s(\d+)c(\d{1,4})$")


def calibrated(
    documents: Iterable[Document],
    resolve: Resolve | None,
    settings: Settings = DEFAULTS,
    copies: int = 3,
) -> CalibratedScores:
    """Compare each document with shuffled copies of it, all read by the same resolver.

    `resolve` maps a list of documents to a list of their entities, as a resolver's `predict`
    does; None takes their own annotation. Three `copies` serve a corpus, and one text needs 20.
    """
    documents = as_documents(documents)
    texts = [text for d in documents for text in (d, *shuffled_copies(d, settings, copies))]
    found: Sequence[Entities | None] = [None] * len(texts)
    if resolve is not None:
        found = resolved(texts, resolve)
    groups = (slice(first, first + copies + 1) for first in range(0, len(texts), copies + 1))
    results = tuple(_summarise(texts[group], found[group], settings) for group in groups)
    return CalibratedScores(signature(documents, settings, copies), results, int(copies))


def shuffled_copies(document: Document, settings: Settings, copies: int = 3) -> list[Document]:
    """Copies with the sentences shuffled inside each block, and with ids of their own.

    Copy k depends on the document, the window and the seed alone. It may keep the real order by
    chance: to rule that out would tell the real text from its copies.
    """
    check_sentences(document)
    ranges, name = blocks(len(document.sentence_starts), settings.window), seed_name(document)

    def copy(k: int) -> Document:
        suffix = f"~w{settings.window or 0}s{settings.seed}c{k}"

        # Stored predictions refer to these orders, and a hash never changes with NumPy's version.
        def lot(sentence: int) -> bytes:
            return blake2b(f"{name}{suffix}|{sentence}".encode(errors="replace")).digest()

        order = [sentence for block in ranges for sentence in sorted(block, key=lot)]
        return replace(reorder(document, order), id=document.id + suffix)

    return [copy(k) for k in range(1, whole_number("copies", copies, 1) + 1)]


def copies_among(ids: Iterable[str]) -> dict[Settings, int]:
    """For each window and seed that these ids of `shuffled_copies` name, the last copy's number."""
    copies: dict[Settings, int] = {}
    for found in filter(None, map(_SUFFIX.search, ids)):
        window, seed, number = map(int, found.groups())
        settings = Settings(window=window or None, seed=seed)
        copies[settings] = max(copies.get(settings, 0), number)
    return copies


def comparable(counted: np.ndarray, base: int) -> np.ndarray:
    """The `COUNTS` on the last axis as a number for each of the `METRICS`. Larger is better.

    The four transitions are the digits of one number, in a `base` that no count reaches.
    """
    predicates, transitions = counted[..., :4], counted[..., 4:]
    digits = base ** np.array([[3], [2], [1], [0]])
    return np.concatenate([predicates, predicates.sum(-1, keepdims=True), transitions @ digits], -1)


def share_won(leads: np.ndarray) -> np.ndarray:
    """100 × (worse + equal / 2) / copies, from the real order's lead over each: [copy, ...]."""
    return 50 + 50 * np.sign(leads).mean(axis=0)


def _summarise(
    texts: Sequence[Document], found: Sequence[Entities | None], settings: Settings
) -> CalibratedDocument:
    """One document's scores. It comes first, and its copies follow."""
    pairs = list(zip(texts, found, strict=True))
    read = [discourses(centers(text, entities, settings), settings) for text, entities in pairs]
    counted = np.array([list(map(counts, text)) for text in read])  # [text, block, count]
    short = np.array([list(map(is_short, text)) for text in read])
    values = comparable(counted, counted.max() + 1)
    scores = share_won(values[0] - values[1:])

    values[..., -1] = counted[..., 4]  # Transitions are standardised by their first count.
    # So few copies may not vary at all, so the real text counts toward the mean and the spread.
    spread = values.std(axis=0)
    standardised = (values[0] - values.mean(axis=0)) / np.where(spread > 0, spread, 1)
    links = [_links(text.entities if entities is None else entities) for text, entities in pairs]
    return CalibratedDocument(
        **summarise(texts[0], settings, read[0], METRICS, scores, standardised),
        short_blocks=int(short.all(axis=0).sum()),
        links=links[0],
        shuffled_links=float(np.mean(links[1:])),
    )


def _links(entities: Entities) -> int:
    return sum(len(set(entity)) - 1 for entity in entities)
