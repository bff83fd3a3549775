"""Resolve each text and its shuffled copies, and say how far that has come."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from time import perf_counter

from ctlib import centering, corpora
from ctlib.centering.calibration import Resolve, resolved
from ctlib.centering.results import CalibratedDocument, CalibratedScores, signature
from ctlib.centering.settings import DEFAULTS, Settings, whole_number
from ctlib.corpora.files import Location
from ctlib.document import Document, Entities
from ctlib.errors import InputError
from ctlib.essays.reading import Collection
from ctlib.essays.results import FEWEST_SENTENCES, EssayScores

COPIES = 20
MOST_WORDS = 10_000_000  # Of one text with its copies, which are all in memory at once.
BATCH = 2000  # Words. A resolver is faster on several short texts at once.


def score(
    paths: Location | Iterable[Location],
    resolve: Resolve,
    settings: Settings = DEFAULTS,
    copies: int = COPIES,
    progress: Callable[[str], object] | None = None,
) -> EssayScores:
    """The calibrated score of each text in some files or folders, as `ctlib score` gives it.

    `resolve` is as in `centering.calibrated`, such as `models.load_resolver().predict`. A file
    that cannot be read is named in a warning and in the result's `failed`. `progress`, such as
    `print`, hears how long it will take. The result has `to_frame`, `to_csv` and `to_dict`.
    """
    collection = Collection()
    collection.read([paths] if isinstance(paths, str | PathLike) else paths)
    return score_collection(collection, resolve, settings, copies, progress or str)


def score_collection(
    collection: Collection,
    resolve: Resolve,
    settings: Settings,
    copies: int,
    progress: Callable[[str], object],
) -> EssayScores:
    """The same for what has been read. A document that is not prose keeps its own entities."""
    copies = whole_number("copies", copies, 1)
    documents = corpora.with_syntax(collection.documents.values())
    words = {d.id: len(d.words) * (1 + copies * _long_enough(d)) for d in documents}
    total = sum(words[name] for name in collection.prose if words[name] <= MOST_WORDS)
    done: list[Document] = []
    scored: list[CalibratedDocument] = []
    reader = _Reader(resolve, total, progress)
    for document in documents:
        path = collection.prose.get(document.id)
        if words[document.id] > MOST_WORDS:
            cause = f"with its copies it has over {MOST_WORDS:,} words; ask for fewer copies"
            with collection.trying(path or Path(document.id), forgive=len(documents) > 1):
                raise InputError(cause, path or document.id)
            continue
        reader.known.clear()
        if _long_enough(document):
            result = centering.calibrated([document], reader if path else None, settings, copies)
            scored += [own for own in result.documents if own.short_blocks < own.blocks]
        elif path:
            reader([document])
        done.append(replace(document, entities=reader.of(document)) if path else document)
    plain = centering.score(done, None, settings)
    calibrated = CalibratedScores(signature(done, settings, copies), tuple(scored), copies)
    return EssayScores(tuple(done), collection.prose, plain, calibrated, collection.failed)


def _long_enough(document: Document) -> bool:
    return len(document.sentence_starts) >= FEWEST_SENTENCES


class _Reader:
    """A resolver that shows its progress, and reads an order that recurs only once."""

    def __init__(self, resolve: Resolve, total: int, progress: Callable[[str], object]) -> None:
        self.resolve, self.total, self.progress = resolve, total, progress
        self.known: dict[object, Entities] = {}
        self.calls, self.done = 0, 0
        self.timed, self.start, self.told = 0, 0.0, 0.0

    def __call__(self, texts: Sequence[Document]) -> list[Entities]:
        waiting = list({_order(text): text for text in texts[::-1]}.values())
        self.done += _words(texts) - _words(waiting)
        while waiting:
            size = 1 if self.calls < 2 else max(1, BATCH // len(texts[0].words))
            waiting, batch = waiting[:-size], waiting[-size:]
            self.known |= zip(map(_order, batch), resolved(batch, self.resolve), strict=True)
            self._count(_words(batch))
        return list(map(self.of, texts))

    def _count(self, words: int) -> None:
        now = perf_counter()
        self.calls, self.done = self.calls + 1, self.done + words
        if self.calls == 1:  # It may have loaded an encoder, so the clock starts after it.
            self.start = self.told = now
            return
        self.timed += words
        pace = (now - self.start) / self.timed
        if self.calls == 2:
            duration = _about(pace * self.total)
            self.progress(f"reading {self.total:,} words, with the copies: {duration}")
        elif now - self.told > max(5, pace * self.total / 50) and self.done < self.total:
            left = _about(pace * (self.total - self.done))
            self.progress(f"{100 * self.done // self.total}% read, with {left} to go")
            self.told = now

    def of(self, text: Document) -> Entities:
        return self.known[_order(text)]


def _order(text: Document) -> object:
    return text.words, text.sentence_starts


def _words(texts: Iterable[Document]) -> int:
    return sum(len(text.words) for text in texts)


def _about(seconds: float) -> str:
    for unit, length in (("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 2 * length:
            return f"about {seconds / length:.0f} {unit}"
    return "about a second"
