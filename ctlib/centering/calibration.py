"""The calibrated score: the resolver reads each shuffled order afresh, so that chance is 50.

It takes three steps, which can be taken apart: `shuffled_copies`, `count_blocks` and `compare`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from operator import index
from typing import Any

import numpy as np

from ctlib.centering.definition import blocks, centers, discourses
from ctlib.centering.metrics import COUNTS, METRICS, counts
from ctlib.centering.ranking import check_sentences
from ctlib.centering.results import CalibratedDocument, CalibratedScores, signature, summarise
from ctlib.centering.settings import DEFAULTS, Settings, whole_number
from ctlib.document import Document, Entities, as_entities, reorder
from ctlib.errors import InputError

Resolve = Callable[[Sequence[Document]], Iterable[Entities]]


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
    documents = [documents] if isinstance(documents, Document) else list(documents)
    if not documents:
        raise InputError("there are no documents to score")
    texts = [text for d in documents for text in (d, *shuffled_copies(d, settings, copies))]
    found: Sequence[Entities | None]
    found = [None] * len(texts) if resolve is None else resolved(texts, resolve)
    groups = (slice(first, first + copies + 1) for first in range(0, len(texts), copies + 1))
    results = tuple(_summarise(texts[group], found[group], settings) for group in groups)
    return CalibratedScores(signature(documents, settings, copies), results, int(copies))


def shuffled_copies(document: Document, settings: Settings, copies: int = 3) -> list[Document]:
    """Copies with the sentences shuffled inside each block, and with ids of their own.

    Copy k depends on the document's id, the window and the seed alone. It may keep the real
    order by chance: to rule that out would tell the real text from its copies.
    """
    check_sentences(document)

    def copy(k: int) -> Document:
        # Stored predictions refer to these orders, and a hash never changes with NumPy's version.
        name = f"{document.id}~w{settings.window or 0}s{settings.seed}c{k}"

        def lot(sentence: int) -> bytes:
            return blake2b(f"{name}|{sentence}".encode(errors="replace")).digest()

        ranges = blocks(len(document.sentence_starts), settings.window)
        return replace(reorder(document, [i for b in ranges for i in sorted(b, key=lot)]), id=name)

    return [copy(k) for k in range(1, whole_number("copies", copies, 1) + 1)]


def count_blocks(document: Document, entities: Entities | None, settings: Settings) -> np.ndarray:
    """The `COUNTS` of each block, as [block, count]. `fast.checkpoints` counts many at once."""
    return np.array(list(map(counts, discourses(centers(document, entities, settings), settings))))


def compare(real: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Scores as [..., metric], from counts as [..., count] and as [copy, ..., count]."""
    leads = np.asarray(real, np.int64) - np.asarray(copies, np.int64)
    transitions = leads[..., 4:]  # They are compared by the first count that differs.
    deciding = np.take_along_axis(transitions, (transitions != 0).argmax(-1, keepdims=True), -1)
    # (worse + equal / 2) / copies = (1 + (worse - better) / copies) / 2
    return 50 + 50 * np.sign(by_metric(leads, deciding)).mean(axis=0)


def by_metric(counted: np.ndarray, transition: np.ndarray) -> np.ndarray:
    predicates = counted[..., :4]
    return np.concatenate([predicates, predicates.sum(-1, keepdims=True), transition], -1)


def resolved(texts: Sequence[Document], resolve: Resolve) -> list[Entities]:
    """What `resolve` finds in each text, checked."""
    if not callable(resolve):
        raise InputError(f"resolve must be a function, not a {type(resolve).__name__}")
    found: Any = resolve(list(texts))
    if isinstance(found, Mapping) or not isinstance(found, Iterable):
        raise InputError(f"resolve must return a list, not a {type(found).__name__}")
    if len(found := list(found)) != len(texts):
        raise InputError(
            f"resolve was given {len(texts)} documents, but returned the entities of {len(found)}"
        )
    for i, text in enumerate(texts):
        try:
            found[i] = as_entities(found[i])
            for mention in (mention for entity in found[i] for mention in entity):
                index(mention.start), index(mention.end), iter(mention.gaps)
        except TypeError as error:
            raise InputError(
                f"resolve must return for each document a list of entities, each a list of "
                f"Mentions or of (start, end) pairs, and did not for {text.id}"
            ) from error
    return found


def _summarise(
    texts: Sequence[Document], found: Sequence[Entities | None], settings: Settings
) -> CalibratedDocument:
    """One document's scores. It comes first, and its copies follow."""
    pairs = list(zip(texts, found, strict=True))
    read = [discourses(centers(text, entities, settings), settings) for text, entities in pairs]
    counted = np.array([list(map(counts, text)) for text in read])
    utterances = np.array([[sum(bool(u.cf) for u in block) for block in text] for text in read])
    # So few copies may not vary at all, so the real text counts toward the mean and the spread.
    values = by_metric(counted, counted[..., 4:5])
    spread = values.std(axis=0)
    standardised = (values[0] - values.mean(axis=0)) / np.where(spread > 0, spread, 1)
    links = [sum(len(set(e)) - 1 for e in (t.entities if f is None else f)) for t, f in pairs]
    return CalibratedDocument(
        **summarise(texts[0], read[0], METRICS, compare(counted[0], counted[1:]), standardised),
        counts=dict(zip(COUNTS, counted[0].sum(axis=0).tolist(), strict=True)),
        short_blocks=int((utterances < 2).all(axis=0).sum()),
        links=links[0],
        shuffled_links=float(np.mean(links[1:])),
    )
