"""From predictions to the stored scores of each epoch and document."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ctlib.centering import Recency, Settings, score_checkpoints
from ctlib.document import Document
from ctlib.evaluation import COUNTS, count
from ctlib.files import digest
from ctlib.study.predictions import to_entities

COREFERENCE_VERSION = 1
DECIMALS = 3  # Of stored centering scores: far finer than the permutation test resolves.


@dataclass(frozen=True)
class Coreference:
    """The counts behind MUC, B³, CEAFe and LEA."""

    cacheable = True
    key = f"coreference-{COREFERENCE_VERSION}"

    def about(self) -> dict[str, Any]:
        return {}

    def score(
        self, documents: Sequence[Document], predictions: pd.DataFrame, epochs: int
    ) -> pd.DataFrame:
        ids = [document.id for document in documents]
        counts = []
        for epoch in range(1, epochs + 1):
            found = to_entities(predictions, epoch, ids)
            counts += [count(document.entities, found[document.id]) for document in documents]
        index = pd.MultiIndex.from_product([range(1, epochs + 1), ids], names=["epoch", "document"])
        table = pd.DataFrame(
            np.array(counts, np.float32), index=index, columns=list(COUNTS)
        ).reset_index()
        table.insert(2, "genre", [document.genre for document in documents] * epochs)
        return table


@dataclass(frozen=True)
class Centering:
    """The centering scores under one setting, of documents or of their blocks."""

    settings: Settings
    by_block: bool = False

    @property
    def cacheable(self) -> bool:
        return self.settings.cacheable

    @property
    def key(self) -> str:
        return f"centering-{digest(self.settings.signature, self.by_block)}"

    def about(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def of(cls, about: Mapping[str, Any]) -> Self:
        recency = about["settings"]["recency"]
        settings = Settings(**about["settings"] | {"recency": recency and Recency(**recency)})
        return cls(settings, about["by_block"])

    def score(
        self, documents: Sequence[Document], predictions: pd.DataFrame, epochs: int
    ) -> pd.DataFrame:
        ids = pd.Index([document.id for document in documents])
        spans = {name: predictions[name].to_numpy() for name in ("entity", "start", "end")}
        spans["checkpoint"] = predictions.epoch.to_numpy() - 1
        codes, names = pd.factorize(predictions.document)
        spans["document"] = ids.get_indexer(names)[codes]
        columns = score_checkpoints(documents, spans, epochs, self.settings, by_block=self.by_block)
        rows = {"epoch": columns.pop("checkpoint") + 1, "document": ids[columns.pop("document")]}
        for name, values in columns.items():
            rows[name] = np.float32(values.round(DECIMALS)) if values.dtype.kind == "f" else values
        return pd.DataFrame(rows)
