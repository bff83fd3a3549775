"""Check stored scores against the predictions that they came from."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ctlib.errors import InputError
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.models import Run
from ctlib.study.corpus import Corpus
from ctlib.study.scoring import DECIMALS, Centering, Coreference
from ctlib.study.store import Store, read_table
from ctlib.study.study import BASELINES, System, predicted


def verify(
    store: Store, corpus: Corpus, sample: int | None = None, seed: int = 0
) -> Iterator[tuple[str, str | None]]:
    """Recompute the score files in a store's own folder, and yield each with its fault or None."""
    systems: dict[str, System] = {corpus.id_of(name): name for name in BASELINES}
    for record in store.records():
        if record["checksum"] == corpus.checksum:
            systems[record["id"]] = Run.of(record["settings"])
    paths = sorted(p for p in store.own.glob("scores/*/*.parquet") if p.parent.name in systems)
    if not paths:
        raise InputError(f"there are no scores on {corpus.name} to verify", store.own)
    if sample is not None:
        paths = sorted(random.Random(seed).sample(paths, min(sample, len(paths))))
    for path in paths:
        system = systems[path.parent.name]
        yield f"{path.parent.name}/{path.name}", _fault(path, system, corpus, store)


def _fault(path: Path, system: System, corpus: Corpus, store: Store) -> str | None:
    stored, about = read_table(path)
    scorer = Centering.of(about) if "settings" in about else Coreference()
    predictions = predicted(system, corpus, store)
    fresh = scorer.score(corpus.parsed("test"), predictions, getattr(system, "epochs", 1))
    if list(stored) != list(fresh) or len(stored) != len(fresh):
        return "it has other rows or columns"
    for name in fresh:
        if not _same(stored[name], fresh[name]):
            return f"its column {name} differs"
    if isinstance(system, Run) and isinstance(scorer, Coreference):
        f1 = conll_f1(fresh.groupby("epoch")[list(COUNTS)].sum().to_numpy(float))
        if not np.allclose(f1, store.record(path.parent.name)["test"], rtol=0, atol=1e-6):
            return "the test F1 in run.json differs"
    return None


def _same(stored: pd.Series, fresh: pd.Series) -> bool:
    if fresh.dtype.kind != "f":
        return stored.tolist() == fresh.tolist()
    # Another processor may round a value that lies on a boundary the other way.
    return np.allclose(stored, fresh, rtol=0, atol=1.1 * 10**-DECIMALS, equal_nan=True)
