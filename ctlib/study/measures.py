"""The two scores behind the verdicts: at the paper's document lengths, and calibrated."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ctlib.centering import METRICS, Settings
from ctlib.centering.calibration import compare, count_blocks
from ctlib.centering.definition import blocks
from ctlib.centering.fast.checkpoints import count_checkpoints
from ctlib.document import Document
from ctlib.errors import InputError
from ctlib.files import digest
from ctlib.runs.predictions import SHUFFLING
from ctlib.study.scoring import Centering, spans_of
from ctlib.study.systems import Output

# A window for each length of OntoNotes' test documents, and how many (Chai and Strube, Table 4).
PAPER_LENGTHS = {2: 8, 3: 10, 4: 13, 7: 70, 15: 94, 30: 90, 50: 46, None: 35}


def centering_scorer(measure: str, settings: Settings, by_block: bool = False) -> Any:
    """Each measure fixes the settings that it does not read, so that they name no new file."""
    if measure == "plain":
        return Centering(settings, by_block)
    if measure not in ("paper", "calibrated") or by_block:
        raise InputError(f"measure must be plain or, by document, paper or calibrated: {measure!r}")
    if measure == "paper":
        return Measure(measure, replace(settings, window=None))
    fixed: Any = {"window": SHUFFLING.window, "seed": SHUFFLING.seed, "permutations": 100}
    return Measure(measure, replace(settings, **fixed))


@dataclass(frozen=True)
class Measure:
    measure: str
    settings: Settings
    decimals = 1  # Far finer than a document's own noise, and it halves the files.

    @property
    def key(self) -> str | None:
        key = f"{self.measure}-{digest(self.settings.signature)}"
        return key if self.settings.cacheable else None

    def about(self) -> dict[str, Any]:
        return asdict(self)

    def score(self, documents: Sequence[Document], output: Output) -> pd.DataFrame:
        compute = _at_paper_lengths if self.measure == "paper" else _calibrated
        return compute(documents, output, self.settings).round(self.decimals).astype("float32")


def _at_paper_lengths(documents: Sequence[Document], output: Output, own: Settings) -> pd.DataFrame:
    parts = (
        count * Centering(replace(own, window=window)).score(documents, output)[list(METRICS)]
        for window, count in PAPER_LENGTHS.items()
    )
    return sum(parts) / sum(PAPER_LENGTHS.values())


def _calibrated(documents: Sequence[Document], output: Output, own: Settings) -> pd.DataFrame:
    """The calibrated scores. Without recency, also the copies' plain scores and both's links."""
    copies, reread = output.copies()
    shape = len(output.epochs), len(copies) // len(documents), -1
    real, shuffled = _counts(documents, output, own), _counts(copies, reread, own)
    by_block = compare(real, shuffled.reshape(*shape, real.shape[-1]).swapaxes(0, 1))
    sizes = np.array([len(blocks(len(d.sentence_starts), own.window)) for d in documents])
    means = np.add.reduceat(by_block, sizes.cumsum() - sizes, axis=1) / sizes[:, None]
    levels = [output.epochs, [document.id for document in documents]]
    index = pd.MultiIndex.from_product(levels, names=["epoch", "document"])
    table = pd.DataFrame(means.reshape(len(index), -1), index, METRICS)
    if own.recency is None:
        plain = Centering(own).score(copies, reread).assign(links=_links(copies, reread))
        for name in (*METRICS, "links"):
            table[f"{name}_shuffled"] = plain[name].to_numpy().reshape(shape).mean(axis=1).ravel()
        table["links"] = _links(documents, output)
    return table


def _counts(documents: Sequence[Document], output: Output, settings: Settings) -> np.ndarray:
    """[epoch, block, count]"""
    if spans := spans_of(documents, output):
        return count_checkpoints(documents, spans, len(output.epochs), settings)
    found = output.entities(1)
    return np.vstack([count_blocks(d, found[d.id], settings) for d in documents])[None]


def _links(documents: Sequence[Document], output: Output) -> np.ndarray:
    """For each epoch and document, the mentions that are not the first of their entity."""
    entities = output.table().groupby(["epoch", "document"]).entity
    index = pd.MultiIndex.from_product([output.epochs, [document.id for document in documents]])
    return (entities.size() - entities.nunique()).reindex(index, fill_value=0).to_numpy()
