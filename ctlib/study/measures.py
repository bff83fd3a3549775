"""The ways to apply any scorer: in windows, at the paper's lengths, and against shuffled copies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ctlib.centering.calibration import share_won
from ctlib.centering.definition import blocks
from ctlib.predictions import Predictions
from ctlib.study.systems import SHUFFLING, Output

Columns = dict[str, np.ndarray]  # Each is [epoch, block], or once averaged [epoch, document].

# A window for each length of OntoNotes' test documents, and how many (Chai and Strube, Table 4).
PAPER_LENGTHS = {2: 8, 3: 10, 4: 13, 7: 70, 15: 94, 30: 90, 50: 46, None: 35}


class BlockScorer:
    """What a measure needs of a scorer. Ours and a user's are subclasses."""

    details: tuple[str, ...] = ()  # Columns that only the plain measure keeps.

    def score(self, predictions: Predictions, window: int | None) -> Columns:
        """Numbers for each block. A document gets the sum of integers, and the mean of floats."""
        raise NotImplementedError

    def compared(self, predictions: Predictions, window: int | None) -> Columns:
        """The numbers by which a real block is set against its shuffled copy."""
        return self.score(predictions, window)

    def beside(self, output: Output) -> Columns:
        """What stands beside the calibrated score: the plain score of the copies."""
        plain = by_document(self, output.shuffled, SHUFFLING.window)
        kept = (name for name in plain if name not in self.details)
        return {f"{name}_shuffled": over_copies(plain[name], output).mean(axis=0) for name in kept}

    def stored(self, measure: "Measure") -> tuple[str | None, dict[str, Any]]:
        """The name of the file for these scores, if they can be stored, and its metadata."""
        raise NotImplementedError

    def rounded(self, table: pd.DataFrame, measure: "Measure") -> pd.DataFrame:
        """The scores in the precision that they are stored in."""
        return table


@dataclass(frozen=True)
class Measure:
    """Its `name` is "plain", "paper" or "calibrated". Only the first reads the other fields."""

    name: str = "plain"
    window: int | None = None
    by_block: bool = False

    def apply(self, scorer: BlockScorer, output: Output) -> pd.DataFrame:
        """A row for each epoch and document, or block."""
        if self.name == "paper":
            columns = _at_paper_lengths(scorer, output.real)
        elif self.name == "calibrated":
            won = {name: share_won(lead) for name, lead in leads(scorer, output).items()}
            columns = _averaged(won, output.real, SHUFFLING.window) | scorer.beside(output)
        elif self.by_block:
            columns = scorer.score(output.real, self.window)
        else:
            columns = by_document(scorer, output.real, self.window)
        rows = places(output.real, self.window if self.by_block else None)
        if not self.by_block:
            del rows["block"]
        numbers = pd.DataFrame({name: values.ravel() for name, values in columns.items()})
        return pd.concat([rows, scorer.rounded(numbers, self)], axis=1)


def places(predictions: Predictions, window: int | None) -> pd.DataFrame:
    """The epoch, document and block of each value of a flattened column."""
    sizes = block_counts(predictions, window)
    documents = np.repeat([document.id for document in predictions.documents], sizes)
    epochs = np.arange(1, predictions.epochs + 1)
    return pd.DataFrame(
        {
            "epoch": epochs.repeat(len(documents)),
            "document": np.tile(documents, len(epochs)),
            "block": np.tile(np.concatenate([np.arange(size) for size in sizes]), len(epochs)),
        }
    )


def by_document(scorer: BlockScorer, predictions: Predictions, window: int | None) -> Columns:
    """The scorer's numbers for each epoch and document."""
    return _averaged(scorer.score(predictions, window), predictions, window)


def leads(scorer: BlockScorer, output: Output) -> Columns:
    """How far each real block leads each of its copies: [copy, epoch, block]."""
    real = scorer.compared(output.real, SHUFFLING.window)
    shuffled = scorer.compared(output.shuffled, SHUFFLING.window)
    return {name: real[name] - over_copies(shuffled[name], output) for name in real}


def over_copies(values: np.ndarray, output: Output) -> np.ndarray:
    """A column of the shuffled copies, as [copy, epoch, block or document]."""
    return values.reshape(len(values), output.copies, -1).swapaxes(0, 1)


def _at_paper_lengths(scorer: BlockScorer, predictions: Predictions) -> Columns:
    each = [by_document(scorer, predictions, window) for window in PAPER_LENGTHS]
    weights = list(PAPER_LENGTHS.values())
    kept = (name for name in each[0] if name not in scorer.details)
    return {name: np.average([own[name] for own in each], 0, weights) for name in kept}


def _averaged(columns: Columns, predictions: Predictions, window: int | None) -> Columns:
    if window is None:
        return columns
    sizes = block_counts(predictions, window)
    totals = {}
    for name, values in columns.items():
        total = np.add.reduceat(values, sizes.cumsum() - sizes, axis=1)
        totals[name] = total / sizes if values.dtype.kind == "f" else total
    return totals


def block_counts(predictions: Predictions, window: int | None) -> np.ndarray:
    """How many blocks each document has."""
    return np.array([len(blocks(len(d.sentence_starts), window)) for d in predictions.documents])
