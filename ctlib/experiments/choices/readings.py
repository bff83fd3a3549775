"""Scores that are not stored, for tables that keep only a summary of very many."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ctlib.centering import METRICS, Settings, score_checkpoints
from ctlib.document import Document, Entities
from ctlib.models import Run
from ctlib.study.predictions import to_table
from ctlib.study.study import Study

MEASURES = (*METRICS, "kp_z")


@dataclass(frozen=True, eq=False)
class Readings:
    """Many readings of the same documents. A reading gives each document its entities."""

    documents: Sequence[Document]
    spans: dict[str, np.ndarray]
    size: int

    @classmethod
    def of(cls, documents: Sequence[Document], readings: Sequence[Sequence[Entities]]) -> Self:
        """From each reading's entities, in the order of the documents."""
        return cls._joined(documents, [(to_table(documents, found, 1), 1) for found in readings])

    @classmethod
    def of_runs(cls, study: Study, runs: Sequence[Run]) -> Self:
        """Every checkpoint of these trained runs, in order."""
        tables = [(study.spans(run), run.epochs) for run in runs]
        return cls._joined(held_out(study), tables)

    def scores(self, settings: Settings) -> np.ndarray:
        """[readings, documents, MEASURES]"""
        columns = score_checkpoints(self.documents, self.spans, self.size, settings)
        values = np.stack([columns[name] for name in MEASURES], axis=1)
        return values.reshape(self.size, len(self.documents), -1)

    @classmethod
    def _joined(cls, documents: Sequence[Document], tables: list[tuple[pd.DataFrame, int]]) -> Self:
        ids, parts, size = pd.Index([document.id for document in documents]), [], 0
        for table, epochs in tables:
            place = {"checkpoint": size + table.epoch - 1}
            place["document"] = ids.get_indexer(table.document)
            parts.append(table[["entity", "start", "end"]].assign(**place).astype("int32"))
            size += epochs
        spans = pd.concat(parts)
        return cls(documents, {name: spans[name].to_numpy() for name in spans}, size)


def held_out(study: Study) -> list[Document]:
    """The test documents, sorted by id as in `stats.stack`."""
    return sorted(study.documents("test"), key=lambda document: document.id)


def resolve(study: Study, run: Run, documents: Sequence[Document]) -> list[Entities]:
    """A run's entities for new documents. No weights are published, so this may train it."""
    return study.resolver(run).predict(documents)
