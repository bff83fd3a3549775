"""Resolve each text and its shuffled copies, and say how far that has come."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from time import perf_counter
from typing import Any

from ctlib import centering, corpora
from ctlib.centering.results import signature
from ctlib.centering.settings import DEFAULTS, Settings
from ctlib.corpora.files import Location
from ctlib.corpora.parsing import parse_text
from ctlib.corpora.source import printable
from ctlib.document import Document, Entities
from ctlib.errors import InputError
from ctlib.essays.analysis import resolve_with
from ctlib.essays.reading import Collection, trying
from ctlib.essays.results import FEWEST_SENTENCES, Essay, EssayScores
from ctlib.options import whole_number
from ctlib.predictions import resolved
from ctlib.viewer.marks import spelt

COPIES = 20
MOST_WORDS = 10_000_000  # Of one text with its copies, which are all in memory at once.
BATCH = 2000  # Words. A resolver is faster on several short texts at once.

Progress = Callable[[str], object] | None


def score(
    texts: Location | Iterable[Location] | Mapping[Any, str] | Collection,
    resolve: Any = None,
    settings: Settings = DEFAULTS,
    copies: int = COPIES,
    progress: Progress = None,
) -> EssayScores:
    """The calibrated score of each text in files or folders, or in a Series or mapping of strings.

    `resolve` is any resolver that `analyse` takes. A text that cannot be read is named in a
    warning and in the result's `failed`. `progress`, such as `print`, hears how long it will take.
    """
    import pandas as pd

    scorer = Scorer(resolve, settings, copies, progress)
    if isinstance(texts, pd.DataFrame):
        raise InputError("give one column of the DataFrame, as in score(frame['essay'])")
    if isinstance(texts, Mapping | pd.Series):
        series = pd.Series(texts, dtype=object)
        scorer.words = sum(len(str(text).split()) for text in series)
        essays = [scorer.of_text(text, str(label)) for label, text in series.items()]
        labels = pd.DataFrame({"document": list(series.index)}, series.index)
        return EssayScores(essays, scorer.copies, scorer.failed, labels)
    if not isinstance(texts, Collection):
        paths, texts = [texts] if isinstance(texts, str | PathLike) else texts, Collection()
        texts.read(paths)
    scorer.failed = texts.failed
    scorer.words = sum(len(texts.documents[name].words) for name in texts.prose)
    essays = []
    for document in corpora.with_syntax(texts.documents.values()):
        path = texts.prose.get(document.id)
        essay = scorer.of_document(document, len(document.words), is_prose=bool(path))
        if essay:
            sentences = [spelt(document, words) for words in document.sentences]
            file = printable(str(path)) if path else None
            essays.append(replace(essay, file=file, spelt=sentences))
    return EssayScores(essays, scorer.copies, scorer.failed)


class Scorer:
    """Scores texts one by one. For progress, set `words` to the number in all of them."""

    def __init__(self, resolve: Any, settings: Settings, copies: int, progress: Progress) -> None:
        self.copies = whole_number("copies", copies, 1)
        self.resolve, self.settings, self.progress = resolve, settings, progress
        self.failed: dict[str, str] = {}
        self.words, self._done = 0, 0.0
        self._untimed, self._start, self._told = 0.0, 0.0, 0.0

    def of_text(self, text: object, name: str) -> Essay | None:
        """The scores of a string, or None if it cannot be scored."""
        document = None
        with trying(name, self.failed):
            if not isinstance(text, str):
                raise InputError(f"expected text, not {text!r:.40}")
            document = parse_text(text, name)
        return self.of_document(document, len(str(text).split())) if document else None

    def of_document(self, document: Document, words: int, is_prose: bool = True) -> Essay | None:
        """The same for a document. One that is not prose keeps its own entities."""
        if len(document.words) * (1 + self.copies) > MOST_WORDS:
            with trying(document.id, self.failed):
                raise InputError(f"with its copies it has over {MOST_WORDS:,} words; ask for fewer")
            return None
        known: dict[tuple, Entities] = {}  # By order, since one that recurs is read only once.

        def resolve(texts: Sequence[Document]) -> list[Entities]:
            waiting = list({_order(text): text for text in texts[::-1]}.values())[::-1]
            share = words / len(waiting)
            while waiting:
                size = max(1, BATCH // len(document.words)) if self._told else 1
                batch, waiting = waiting[:size], waiting[size:]
                found = resolved(batch, resolve_with(self.resolve))
                known.update(zip(map(_order, batch), found, strict=True))
                self._count(share * len(batch))
            return [known[_order(text)] for text in texts]

        calibrated = None
        if len(document.sentence_starts) >= FEWEST_SENTENCES:
            reader = resolve if is_prose else None
            (own,) = centering.calibrated([document], reader, self.settings, self.copies).documents
            if own.short_blocks < own.blocks:
                calibrated = own
        elif is_prose:
            resolve([document])
        predictions = {document.id: known[_order(document)]} if is_prose else None
        (plain,) = centering.score([document], predictions, self.settings).documents
        sizes = len(document.sentence_starts), len(document.words)
        return Essay(*sizes, plain, calibrated, signature([document], self.settings, self.copies))

    def _count(self, words: float) -> None:
        now = perf_counter()
        self._done += words
        if not self._untimed:  # The first reading may load a model, so the clock starts after it.
            self._untimed, self._start = self._done, now
            return
        pace = (now - self._start) / (self._done - self._untimed)
        left = max(self.words - self._done, 0)
        if not self._told:
            total = self.words * (1 + self.copies)
            line = f"reading {total:,} words, with the copies: {_about(pace * self.words)}"
        elif now - self._told > max(5, pace * self.words / 50) and left >= 1:
            line = f"{self._done / self.words:.0%} read, with {_about(pace * left)} to go"
        else:
            return
        self._told = now
        if self.progress:
            self.progress(line)


def _order(text: Document) -> tuple:
    return text.words, text.sentence_starts


def _about(seconds: float) -> str:
    for unit, length in (("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 1.5 * length:
            return f"about {seconds / length:.0f} {unit}"
    return "about a second"
