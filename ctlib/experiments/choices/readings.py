"""Scores that are not stored, for tables that keep only a summary of very many."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ctlib.centering import METRICS, Settings, score_checkpoints
from ctlib.centering.fast.checkpoints import score_readings
from ctlib.document import Document, Entities
from ctlib.models import Run
from ctlib.runs.predictions import fit_table, to_table
from ctlib.study import Study

MEASURES = (*METRICS, "kp_z")


@dataclass(frozen=True, eq=False)
class Readings:
    """Many readings of the same documents. A reading gives each document its entities."""

    documents: Sequence[Document]
    spans: dict[str, np.ndarray]
    size: int
    exact: Sequence[Sequence[Entities]] = ()  # Kept where starts and ends do not say it all.

    @classmethod
    def of(cls, documents: Sequence[Document], readings: Sequence[Sequence[Entities]]) -> Self:
        """From each reading's entities, in the order of the documents."""
        joined = cls._joined(documents, [(to_table(documents, found, 1), 1) for found in readings])
        ids = [document.id for document in documents]
        fit = all(fit_table(documents, dict(zip(ids, found, strict=True))) for found in readings)
        return joined if fit else replace(joined, exact=readings)

    @classmethod
    def of_runs(cls, study: Study, runs: Sequence[Run]) -> Self:
        """Every checkpoint of these trained runs, in order."""
        tables = [(study.spans(run), run.epochs) for run in runs]
        return cls._joined(held_out(study), tables)

    def columns(self, settings: Settings, by_block: bool = False) -> dict[str, np.ndarray]:
        if self.exact:
            return score_readings(self.documents, self.exact, settings, by_block=by_block)
        return score_checkpoints(self.documents, self.spans, self.size, settings, by_block=by_block)

    def scores(self, settings: Settings, measures: Sequence[str] = MEASURES) -> np.ndarray:
        """[readings, documents, measures]"""
        columns = self.columns(settings)
        values = np.stack([columns[name] for name in measures], axis=1)
        return values.reshape(self.size, len(self.documents), -1)

    def score(self, settings: Settings, metric: str) -> np.ndarray:
        """[readings, documents]"""
        return self.scores(settings, [metric])[..., 0]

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
