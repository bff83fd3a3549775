"""What the centering score makes of damaged gold, of shuffled text and of longer text.

Each function stores a table, whose rows of one kind follow the sorted ids of the documents.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import nan

import numpy as np
import pandas as pd

from ctlib.centering import Settings
from ctlib.document import Document, Entities, seed_of, shuffle
from ctlib.evaluation import evaluate
from ctlib.experiments.choices.damage import KINDS, damage, link_lengths
from ctlib.experiments.choices.readings import MEASURES, Readings, held_out
from ctlib.models import string_match
from ctlib.runs.predictions import to_entities, to_table
from ctlib.study import Run, Study
from ctlib.study.scoring import COREFERENCE_VERSION

# Raise this with any change to the shuffling, which the keys of these tables do not cover.
VERSION = 1
SHARES = (0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
DRAWS = 5  # Of each damage.
SHUFFLES = 20
LENGTHS = (3, 5, 10, 20, 40)
SPLITS = ("entities split", "random links cut", "longest links cut")


def damaged(study: Study, settings: Settings, metric: str = "kp") -> pd.DataFrame:
    """A row for each `kind` of damage, `share` and `document`, averaged over draws.

    It has the `MEASURES`, `metric` on the `whole` document, and the `f1` of the whole corpus.
    """

    def compute() -> pd.DataFrame:
        documents, steps = held_out(study), list(product(KINDS, SHARES))
        found = [
            [damage(d.entities, kind, share, seed_of(d, settings.seed, draw)) for d in documents]
            for (kind, share), draw in product(steps, range(DRAWS))
        ]
        readings = Readings.of(documents, found)
        whole = readings.score(replace(settings, window=None), metric)
        f1 = np.broadcast_to([[_f1(documents, reading)] for reading in found], whole.shape)
        values = np.dstack([readings.scores(settings), whole, f1])
        means = values.reshape(len(steps), DRAWS, -1, values.shape[2]).mean(axis=1)
        levels = {"kind": KINDS, "share": SHARES, "document": [d.id for d in documents]}
        return _table(levels, means, [*MEASURES, "whole", "f1"])

    return study.table(
        "choices-damage", _key(settings, metric, shares=SHARES, draws=DRAWS), compute
    )


def at_f1(steps: pd.DataFrame, measure: str, f1: float) -> np.ndarray:
    """Each document's score where one kind of damage reaches this F1, between its two steps."""
    scores = steps.pivot(index="document", columns="share", values=measure).to_numpy(float)
    falling = steps.groupby("share").f1.first().to_numpy(float)
    return np.array([np.interp(-f1, -falling, row, left=nan, right=nan) for row in scores])


def reread(
    study: Study, system: Run | str, settings: Settings, reach: int, metric: str = "kp"
) -> pd.DataFrame:
    """Each document's score when a system reads the `real` text, and when it reads it `shuffled`.

    A system is a Run, "gold", "string-match", or one of the `SPLITS` of gold, made once for each
    link that is longer than `reach`. The system's `f1` and its percentage of such `long` links are
    on the real text.
    """

    def read(documents: list[Document], shuffled: bool) -> list[Entities]:
        if system == "gold":
            return [d.entities for d in documents]
        if system == "string-match":
            return string_match(documents)
        if isinstance(system, str):
            shares = [_long([d.entities], reach) for d in documents]
            return [
                damage(d.entities, system, share, seed_of(d, settings.seed))
                for d, share in zip(documents, shares, strict=True)
            ]
        found = _resolved(study, system, documents) if shuffled else study.predictions(system)
        return [found[d.id] for d in documents]

    def compute() -> pd.DataFrame:
        real = held_out(study)
        # The shuffle ignores the seed, so that a new seed does not need a resolver's weights.
        mixed = [shuffle(document) for document in real]
        found = read(real, False)
        return pd.DataFrame(
            {
                "document": [d.id for d in real],
                "real": Readings.of(real, [found]).score(settings, metric)[0],
                "shuffled": Readings.of(mixed, [read(mixed, True)]).score(settings, metric)[0],
                "f1": _f1(real, found),
                "long": 100 * _long(found, reach),
            }
        )

    key = _key(settings, metric, system=system, reach=reach)
    return study.table("choices-reread", key, compute)


def shuffled(study: Study, settings: Settings) -> pd.DataFrame:
    """Gold's `MEASURES` for each `span` ("windows" or "whole"), `shuffle` and `document`."""

    def compute() -> pd.DataFrame:
        real = held_out(study)
        # With an id of its own, each copy is compared with other random orders.
        copies = [replace(d, id=f"{d.id} {n}") for n in range(SHUFFLES) for d in real]
        gold = _gold([shuffle(copy, settings.seed) for copy in copies])
        spans = {"windows": settings, "whole": replace(settings, window=None)}
        levels = {"span": spans, "shuffle": range(SHUFFLES), "document": [d.id for d in real]}
        return _table(levels, np.stack([gold.scores(own) for own in spans.values()]), MEASURES)

    return study.table("choices-shuffled", _key(settings, shuffles=SHUFFLES), compute)


def by_document_length(study: Study, settings: Settings, metric: str = "kp") -> pd.DataFrame:
    """Gold on every split: `sentences`, and scores in `windows`, `whole` and `standardised`."""

    def compute() -> pd.DataFrame:
        gold = _gold(_all_documents(study))
        (whole,) = gold.scores(replace(settings, window=None), [metric, f"{metric}_z"])
        return pd.DataFrame(
            {
                "sentences": [len(d.sentence_starts) for d in gold.documents],
                "windows": gold.score(settings, metric)[0],
                "whole": whole[:, 0],
                "standardised": whole[:, 1],
            }
        )

    return study.table("choices-lengths", _key(settings, metric), compute)


def by_block_length(study: Study, settings: Settings, metric: str = "kp") -> pd.DataFrame:
    """Gold's plain and standardised score in full blocks of each `length`, for each `document`.

    The lengths are those that most documents reach, and only those documents count, so that
    every length has the same texts.
    """

    def compute() -> pd.DataFrame:
        documents = _all_documents(study)
        median = np.median([len(d.sentence_starts) for d in documents])
        lengths = [n for n in LENGTHS if n <= median] or [2]
        gold = _gold([d for d in documents if len(d.sentence_starts) >= lengths[-1]] or documents)
        sizes = np.array([len(d.sentence_starts) for d in gold.documents])
        tables = []
        for n in lengths:
            found = gold.columns(replace(settings, window=n), by_block=True)
            full = pd.DataFrame(found)[
                found["block"] < np.maximum(sizes // n, 1)[found["document"]]
            ]
            means = full.groupby("document")[[metric, f"{metric}_z"]].mean()
            tables.append(means.assign(length=n))
        return pd.concat(tables).reset_index()

    return study.table("choices-blocks", _key(settings, metric, lengths=LENGTHS), compute)


def _resolved(study: Study, run: Run, mixed: list[Document]) -> dict[str, Entities]:
    """Stored apart from any score, since only this needs the run's weights."""

    def compute() -> pd.DataFrame:
        return to_table(mixed, study.resolver(run).predict(mixed), 1)

    table = study.table("choices-resolved", {"run": run}, compute, version=VERSION)
    return to_entities(table, 1, [document.id for document in mixed])


def _all_documents(study: Study) -> list[Document]:
    documents = (d for split in ("train", "dev", "test") for d in study.documents(split))
    return sorted(documents, key=lambda document: document.id)


def _gold(documents: Sequence[Document]) -> Readings:
    return Readings.of(documents, [[document.entities for document in documents]])


def _f1(documents: Sequence[Document], found: Sequence[Entities]) -> float:
    return 100 * evaluate(documents, {d.id: e for d, e in zip(documents, found, strict=True)}).conll


def _long(found: Sequence[Entities], reach: int) -> float:
    lengths = np.concatenate([link_lengths(entities) for entities in found])
    return float((lengths > reach).mean()) if len(lengths) else 0.0


def _key(settings: Settings, metric: str = "kp", **rest: object) -> dict[str, object]:
    rest |= {} if metric == "kp" else {"metric": metric}  # Tables of KP keep their first keys.
    return {"settings": settings, "version": VERSION, "f1": COREFERENCE_VERSION, **rest}


def _table(levels: Mapping, values: np.ndarray, columns: Sequence[str]) -> pd.DataFrame:
    index = pd.MultiIndex.from_product(list(map(list, levels.values())), names=list(levels))
    rows = np.float32(values.reshape(len(index), -1).round(3))
    return pd.DataFrame(rows, index, list(columns)).reset_index()
