"""Whatever gives documents their entities, and the one shape in which scorers see it."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from operator import index
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ctlib import corpora
from ctlib.document import Document, Entities, Mention, as_entities
from ctlib.errors import InputError
from ctlib.files import digest
from ctlib.models import Run, string_match
from ctlib.runs.corpus import Corpus
from ctlib.runs.predictions import COPIES, copies_of, fit_table, to_entities, to_table
from ctlib.runs.store import Store

Resolve = Callable[[list[Document]], Any]
System = Run | str | Path | Resolve

NAMED_RUNS = {
    "strong": Run(
        adapters=16,
        trained_layers=8,
        crops=3,
        order=2,
        word_match=True,
        hidden=192,
        ffnn=256,
        dropout=0.3,
        average=0.99,
        encoder_learning_rate=0.0007,
        epochs=6,
    ),
    "frozen": Run(word_match=True, dropout=0.4, average=0.997, epochs=6),
    "weak": Run(fraction=0.02, epochs=2, learning_rate=0.0002),
}
BASELINES: dict[str, Resolve] = {
    "gold": lambda documents: [document.entities for document in documents],
    "string-match": string_match,
}


def as_system(value: System | Mapping[str, Any]) -> System:
    """The system that a notebook parameter stands for.

    A mapping of settings, or a name in `NAMED_RUNS`, gives a Run. Text gives a Path if it is
    written like one or names a file. Other text is "gold", "string-match" or a stored run's id.
    """
    if isinstance(value, Mapping):
        return Run.of(value)
    if isinstance(value, str) and value in (*NAMED_RUNS, *BASELINES):
        return NAMED_RUNS.get(value, value)
    if isinstance(value, str) and not ({".", "/", os.sep} & {*value} or Path(value).exists()):
        return value
    if value and isinstance(value, str | os.PathLike):
        return Path(value).expanduser()
    if isinstance(value, Run) or callable(value):
        return value
    raise InputError(f"a system is a Run, a name, a run's id, a path or a function, not {value!r}")


@dataclass(frozen=True)
class Output:
    """What a system predicts on test. Nothing is read until it is asked for."""

    id: str
    table: Callable[[], pd.DataFrame]
    entities: Callable[[int], dict[str, Entities]]
    copies: Callable[[], tuple[Sequence[Document], "Output"]]  # The same for shuffled copies.
    record: Mapping[str, Any] = field(default_factory=dict)  # Only a trained run has one.

    @property
    def epochs(self) -> range:
        return range(1, len(self.record.get("test", [None])) + 1)

    @property
    def best(self) -> int:
        return self.record.get("best_epoch", 1)

    @classmethod
    def of(cls, system: System, corpus: Corpus, store: Store) -> Self:
        if isinstance(system, Run):
            system = corpus.id_of(system)
        if isinstance(system, str) and system not in BASELINES:
            return cls._stored(system, corpus, store)
        if isinstance(system, Path):
            resolve: Resolve = partial(corpora.read_predictions, system)
        else:
            resolve = BASELINES[system] if isinstance(system, str) else system
        output = cls._resolved(resolve, partial(corpus.parsed, "test"))
        if not isinstance(system, str):  # Only what they give tells files or functions apart.
            name = f"own-{corpus.key({})}-{digest(repr(output.entities(1)))}"
        elif system == "gold" and _has_gaps(corpus):
            name = f"gold-{corpus.key({'gaps': True})}"  # ctlib 0.1 scored it without them.
        else:
            name = corpus.id_of(system)
        return replace(output, id=name)

    @classmethod
    def _resolved(cls, resolve: Resolve, texts: Callable[[], Sequence[Document]]) -> Self:
        def copies() -> tuple[Sequence[Document], Output]:
            shuffled = copies_of(tuple(texts()), COPIES)
            return shuffled, cls._resolved(resolve, lambda: shuffled)

        found = cache(lambda: _checked(resolve(list(texts())), texts()))
        return cls("", lambda: to_table(texts(), [*found().values()], 1), lambda _: found(), copies)

    @classmethod
    def _stored(cls, name: str, corpus: Corpus, store: Store) -> Self:
        if not store.has(name):
            names = ", ".join([*BASELINES, *NAMED_RUNS])
            raise InputError(f"not a file, one of {names}, or an id that `ctlib runs` lists")
        record = store.record(name)
        if record["checksum"] != corpus.checksum:
            raise InputError(f"it ran on other files ({record['corpus']}) than {corpus.name}'s")

        def read(kind: str, ids: Sequence[str]) -> Any:
            table = cache(partial(store.predictions, name, kind))
            return cls(name, table, lambda n: to_entities(table(), n, ids), copies, record)

        def copies() -> tuple[Sequence[Document], Output]:
            texts = copies_of(corpus.parsed("test"), record["settings"]["copies"])
            return texts, read("copies", [text.id for text in texts])

        return read("predictions", record["documents"])


def _has_gaps(corpus: Corpus) -> bool:
    """No named corpus has, so their stored scores open without them."""
    documents = () if corpus.built_in else corpus.load("test")
    return not fit_table(documents, {document.id: document.entities for document in documents})


def _checked(found: Any, documents: Sequence[Document]) -> dict[str, Entities]:
    """Each document's entities, from a list in their order or a mapping of their ids."""
    ids = [document.id for document in documents]
    if not isinstance(found, Mapping):
        found = list(found) if isinstance(found, Iterator) else found
        if not isinstance(found, Sequence) or len(found) > len(ids):
            shape = f"{len(found)} items" if isinstance(found, Sequence) else type(found).__name__
            raise InputError(
                f"expected a list with the entities of each of {len(ids)} documents, "
                f"{ids[0]} to {ids[-1]}, but got {shape}"
            )
        found = dict(zip(ids, found, strict=False))
    if missing := [name for name in ids if name not in found]:
        raise InputError(f"no entities for {len(missing)} of {len(ids)} documents: {missing[0]}")
    return {document.id: _entities(found[document.id], document) for document in documents}


def _entities(clusters: Any, document: Document) -> Entities:
    def mention(span: Any) -> Mention:
        start, end = map(index, (span.start, span.end) if isinstance(span, Mention) else span)
        if not 0 <= start <= end < len(document.words):
            cause = f"({start}, {end}) is not a span of words 0 to {len(document.words) - 1}"
            raise InputError(f"{document.id}: {cause}")
        return span if isinstance(span, Mention) else Mention(start, end)

    try:
        return as_entities(map(mention, cluster) for cluster in clusters)
    except InputError:
        raise
    except (TypeError, ValueError):
        cause = "expected a list of entities, each a list of Mentions or (start, end) pairs"
        raise InputError(f"{document.id}: {cause}, but got {clusters!r:.60}") from None
