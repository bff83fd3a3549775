"""The scorers: any function of a document and its entities, coreference counts, and centering."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass
from functools import lru_cache, partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ctlib.centering import METRICS, Settings
from ctlib.centering.calibration import comparable
from ctlib.centering.definition import blocks
from ctlib.centering.fast.checkpoints import rank_epochs, score_epochs
from ctlib.document import Document, Entities, Mention, as_entities, reorder
from ctlib.errors import InputError
from ctlib.evaluation import COUNTS, conll_f1, count
from ctlib.files import digest
from ctlib.predictions import Predictions
from ctlib.stats import pseudo_values
from ctlib.study.keys import check_name, code_key
from ctlib.study.measures import BlockScorer, Columns, Measure, block_counts, over_copies
from ctlib.study.systems import SHUFFLING, Output

COREFERENCE_VERSION = 1


@dataclass(frozen=True)
class Scorer(BlockScorer):
    """A function from a document and a system's entities to a number, or to named numbers.

    In windows it is given each block as a document. To be calibrated, its number must be larger
    for a more coherent text. With a `name`, its results are stored, and an edit to its code
    computes them again. Raise the `version` when anything else that it reads has changed.
    """

    function: Callable[[Document, Entities], Any]
    name: str | None = None
    version: int | str = 1

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"a scorer is a function, not {self.function!r}")
        if self.name is not None:
            check_name("scorer", self.name)

    def __call__(self, document: Document, entities: Entities) -> dict[str, float]:
        """The function's numbers. A lone one goes by the scorer's name."""
        name = self.name or getattr(self.function, "__name__", "score")
        try:
            found = self.function(document, entities)
        except Exception as error:
            error.add_note(f"The scorer {name} was scoring {document.id}.")
            raise
        numbers = found if isinstance(found, Mapping) else {name: found}
        if not numbers or not all(isinstance(n, Real | np.bool_) for n in numbers.values()):
            cause = f"must give a number or a dict of numbers, not {found!r:.60}"
            raise InputError(f"{document.id}: the scorer {name} {cause}")
        return {str(column): float(number) for column, number in numbers.items()}

    def score(self, predictions: Predictions, window: int | None) -> Columns:
        rows: list[dict[str, float]] = []
        for epoch in range(1, predictions.epochs + 1):
            for text, found in zip(predictions.documents, predictions.entities(epoch), strict=True):
                rows += [self(*block) for block in _cut(text, found, window)]
                if rows[-1].keys() != rows[0].keys():
                    cause = f"a scorer gave {', '.join(rows[-1])}, but before {', '.join(rows[0])}"
                    raise InputError(f"{text.id}: {cause}")
        table = pd.DataFrame(rows)
        return {name: table[name].to_numpy().reshape(predictions.epochs, -1) for name in table}

    def stored(self, measure: Measure) -> tuple[str | None, dict[str, Any]]:
        code = self.name and code_key(self.function)
        file = code and f"{self.name}-{digest(self.version, code, astuple(measure))}"
        return file, {"scorer": self.name, "version": self.version}


class Coreference(BlockScorer):
    """The counts behind MUC, B³, CEAFe and LEA, and each document's genre."""

    def score(self, predictions: Predictions, window: int | None) -> Columns:
        def counts(document: Document, entities: Entities) -> dict[str, float]:
            return dict(zip(COUNTS, count(document.entities, entities), strict=True))

        genres = [document.genre for document in predictions.documents]
        columns = {"genre": np.tile(genres, (predictions.epochs, 1))}
        return columns | Scorer(counts).score(predictions, window)

    def stored(self, measure: Measure) -> tuple[str | None, dict[str, Any]]:
        return f"coreference-{COREFERENCE_VERSION}", {}

    def rounded(self, table: pd.DataFrame, measure: Measure) -> pd.DataFrame:
        return table.astype(dict.fromkeys(COUNTS, "float32"))


class Accuracy(BlockScorer):
    """CoNLL F1 with each block as a document, in which an entity needs two mentions.

    Counts are pooled over a split's documents. Each document gets its pseudo-value, so the mean of
    the column `conll_f1` is the F1, and on folds the mean of theirs.
    """

    def score(self, predictions: Predictions, window: int | None) -> Columns:
        documents, counts = predictions.documents, []
        keys = [_in_blocks(text, text.entities, window) for text in documents]
        for epoch in range(1, predictions.epochs + 1):
            found = map(partial(_in_blocks, window=window), documents, predictions.entities(epoch))
            counts.append(list(map(count, keys, found)))
        values = 100 * pseudo_values(conll_f1, np.array(counts))
        return {"conll_f1": values.repeat(block_counts(predictions, window), axis=1)}

    def stored(self, measure: Measure) -> tuple[str | None, dict[str, Any]]:
        file = f"accuracy-{digest(COREFERENCE_VERSION, astuple(measure))}"
        return file, {"accuracy": astuple(measure)}

    def rounded(self, table: pd.DataFrame, measure: Measure) -> pd.DataFrame:
        return table.round(1).astype("float32")


class Centering(BlockScorer):
    """The six centering metrics, for all epochs in one batch."""

    details = ("utterances", "blocks", "short_blocks", *(f"{name}_z" for name in METRICS))

    def __init__(self, settings: Settings, measure: str = "plain") -> None:
        """Each measure fixes the settings that it does not read, so that they name no new file."""
        self.settings = settings.replace(window=None)
        if measure == "calibrated":
            self.settings = settings.replace(window=None, seed=SHUFFLING.seed, permutations=100)

    def score(self, predictions: Predictions, window: int | None) -> Columns:
        ranked = _ranked(predictions, self.settings)
        tested = score_epochs(ranked, predictions, self.settings.replace(window=window))
        return {
            "utterances": tested.utterances,
            "blocks": np.ones_like(tested.utterances),
            "short_blocks": tested.short.astype(int),
            **{name: tested.scores[..., i] for i, name in enumerate(METRICS)},
            **{f"{name}_z": tested.standardised[..., i] for i, name in enumerate(METRICS)},
        }

    def compared(self, predictions: Predictions, window: int | None) -> Columns:
        """The theory's own counts: the copies take the place of the shuffled orders."""
        settings = self.settings.replace(window=window)
        ranked = _ranked(predictions, self.settings)
        counted = score_epochs(ranked, predictions, settings, shuffle=False).counts
        most = {"sentence": SHUFFLING.window or 0, "clause": 10_000}  # Utterances in a block
        values = comparable(counted, most[settings.unit])
        return {name: values[..., i] for i, name in enumerate(METRICS)}

    def beside(self, output: Output) -> Columns:
        """Also the links found in real and shuffled text. With recency, all this is too slow."""
        if self.settings.recency:
            return {}
        shuffled = over_copies(_links(output.shuffled), output).mean(axis=0)
        return super().beside(output) | {"links_shuffled": shuffled, "links": _links(output.real)}

    def stored(self, measure: Measure) -> tuple[str | None, dict[str, Any]]:
        if not self.settings.cacheable:
            return None, {}
        settings = self.settings.replace(window=measure.window)
        about: dict[str, Any] = {"settings": settings.model_dump()}
        if measure.name == "plain":
            file = f"centering-{digest(settings.signature, measure.by_block)}"
            return file, about | {"by_block": measure.by_block}
        return f"{measure.name}-{digest(settings.signature)}", about | {"measure": measure.name}

    def rounded(self, table: pd.DataFrame, measure: Measure) -> pd.DataFrame:
        """Far finer than a document's own noise, and it halves the files."""
        decimals = 3 if measure.name == "plain" else 1
        floats = table.select_dtypes(float).columns
        return table.round(decimals).astype(dict.fromkeys(floats, "float32"))


# The ranking does not depend on the window, and one measure may ask for eight windows.
_ranked = lru_cache(maxsize=2)(rank_epochs)


def _links(predictions: Predictions) -> np.ndarray:
    """For each epoch and document, the mentions that are not the first of their entity."""
    spans = pd.DataFrame(predictions.spans[:, :3])
    epoch, place, _ = spans[spans.duplicated()].to_numpy().T
    links = np.zeros((predictions.epochs, len(predictions.documents)))
    np.add.at(links, (epoch - 1, place), 1)
    return links


def _in_blocks(document: Document, entities: Entities, window: int | None) -> Entities:
    """The entities, cut between blocks. No metric then looks from one block into another."""
    starts = document.sentence_starts[::window] if window else ()
    pieces = defaultdict(list)
    for number, entity in enumerate(entities):
        for mention in entity:
            pieces[number, bisect_right(starts, mention.start)].append(mention)
    return tuple(tuple(piece) for piece in pieces.values() if len(piece) > 1)


def _cut(
    document: Document, entities: Entities, window: int | None
) -> list[tuple[Document, Entities]]:
    """Each block as a document of its own, with the mentions that lie inside it."""
    if window is None:
        return [(document, entities)]
    parts = _blocks(document, window)
    starts = document.sentence_starts[::window]
    inside: list[dict[int, list[Mention]]] = [defaultdict(list) for _ in parts]
    for number, entity in enumerate(entities):
        for mention in entity:
            block = bisect_right(starts, mention.start) - 1
            first = starts[block]
            if mention.end - first < len(parts[block].words):
                gaps = tuple(word - first for word in mention.gaps)
                head = None if mention.head is None else mention.head - first
                moved = Mention(mention.start - first, mention.end - first, gaps, head)
                inside[block][number].append(moved)
    return [(part, as_entities(own.values())) for part, own in zip(parts, inside, strict=True)]


@lru_cache(maxsize=512)
def _blocks(document: Document, window: int) -> list[Document]:
    return [reorder(document, block) for block in blocks(len(document.sentence_starts), window)]
