"""Whatever gives documents their entities, in the one shape that measures see."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from ctlib import corpora, migrations
from ctlib.centering import Settings, shuffled_copies
from ctlib.centering.calibration import copies_among
from ctlib.document import Document, Entities
from ctlib.errors import InputError
from ctlib.files import digest
from ctlib.models import held_out
from ctlib.models.pretrained import local_checksum
from ctlib.predictions import Predictions, Resolve, resolved
from ctlib.study.corpus import Corpus
from ctlib.study.named import BASELINES, NAMED_RUNS
from ctlib.study.store import Store

SHUFFLING = Settings(window=10, seed=0)  # Stored predictions on copies hold for these orders alone.
COPIES = 3


@lru_cache(maxsize=6)
def copies_of(documents: tuple[Document, ...], copies: int) -> list[Document]:
    """The shuffled copies that every system reads: each document's first, then each one's next."""
    each = [shuffled_copies(document, SHUFFLING, copies) for document in documents]
    return [text for batch in zip(*each, strict=True) for text in batch]


class Output:
    """What a system predicts on test. Nothing is read or resolved until it is asked for.

    `copies` is how many shuffled copies it can read. Only a trained run has a `record`.
    """

    id: str
    record: Mapping[str, Any] = {}

    def __init__(self, corpus: Corpus, resolve: Resolve, copies: int = COPIES) -> None:
        self.corpus, self.resolve, self.copies = corpus, resolve, copies

    @cached_property
    def real(self) -> Predictions:
        return self._predict(self.corpus.parsed("test"), "predictions.parquet")

    @cached_property
    def shuffled(self) -> Predictions:
        texts = copies_of(self.corpus.parsed("test"), self.copies)
        return self._predict(texts, "copies.parquet")

    @property
    def best(self) -> int:
        """The epoch that is best on dev."""
        return self.record.get("best_epoch", 1)

    def at_best(self) -> "Output":
        """The same with only that epoch, for a scorer that is too slow to read them all."""
        alone = copy(self)
        alone.real, alone.shuffled = self.real.at(self.best), self.shuffled.at(self.best)
        return alone

    def entities(self, epoch: int | None = None) -> dict[str, Entities]:
        """Each test document's entities, by its id."""
        return dict(zip((d.id for d in self.real.documents), self.real.entities(), strict=True))

    def spans(self) -> pd.DataFrame:
        """A row for each mention."""
        return self.real.to_table()

    def _predict(self, texts: Sequence[Document], file: str) -> Predictions:
        if self.resolve in BASELINES.values():  # Ours need no checks.
            return Predictions.of(texts, self.resolve(list(texts)))
        with held_out():
            return Predictions.of(texts, resolved(texts, self.resolve))


class _Stored(Output):
    def __init__(self, name: str, corpus: Corpus, store: Store) -> None:
        if not store.has(name):
            names = ", ".join([*BASELINES, *NAMED_RUNS])
            raise InputError(f"not a file, one of {names}, or an id that `ctlib runs` lists")
        self.id, self.corpus, self.store, self.record = name, corpus, store, store.record(name)
        self.copies = self.record["settings"].get("copies", 0)
        if self.record["checksum"] != corpus.checksum:
            raise InputError(
                f"it ran on other files ({self.record['corpus']}) than {corpus.name}'s"
            )

    def entities(self, epoch: int | None = None) -> dict[str, Entities]:
        return self.store.entities(self.id, epoch)

    def spans(self) -> pd.DataFrame:
        return self.store.spans(self.id)

    def _predict(self, texts: Sequence[Document], file: str) -> Predictions:
        spans = self.store.spans(self.id, file)
        return Predictions.from_table(texts, spans, len(self.record["test"]))


def output_of(system: str | Path | Resolve, corpus: Corpus, store: Store) -> Output:
    """The output of a baseline, a stored run's id, a file of predictions or a function."""
    if isinstance(system, str) and system not in BASELINES:
        return _Stored(system, corpus, store)
    if isinstance(system, str):
        output = Output(corpus, BASELINES[system])
        output.id = f"{system}-{corpus.key(migrations.baseline_parts(system, corpus.built_in))}"
        return output
    if isinstance(system, Path):
        return _from_file(system.absolute(), local_checksum(str(system)), corpus, corpus.checksum)
    return _named(Output(corpus, system))


# The checksums are arguments so that an edited file or corpus is read again.
@lru_cache(maxsize=10)
def _from_file(path: Path, checksum: str | None, corpus: Corpus, corpus_checksum: str) -> Output:
    copies = copies_among(corpora.predicted_ids(path)).get(SHUFFLING, 0)
    return _named(Output(corpus, partial(corpora.read_predictions, path, subset=True), copies))


def _named(output: Output) -> Output:
    """Only what they give tells files or functions apart."""
    output.id = f"own-{output.corpus.key({})}-{digest(repr(output.entities()))}"
    return output
