"""Check stored scores against the predictions that they came from."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ctlib.errors import DamagedFileError, InputError
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.runs.corpus import Corpus
from ctlib.runs.store import Store, read_table
from ctlib.study.scoring import DECIMALS, Centering, Coreference
from ctlib.study.systems import BASELINES, Output

UNCHECKED = "it came from a scorer, file or function of your own"


def verify(
    store: Store, corpus: Corpus, sample: int | None = None, seed: int = 0
) -> Iterator[tuple[str, str | None]]:
    """Recompute the score files in a store's own folder. Yield each with its fault or None.

    A store holds no code, so what a user's code made is yielded with `UNCHECKED`.
    """
    runs = [record["id"] for record in store.records() if record["checksum"] == corpus.checksum]
    systems = {Output.of(name, corpus, store).id: name for name in BASELINES}
    systems |= {name: name for name in runs}
    paths = sorted(
        path
        for path in store.own.glob("scores/*/*.parquet")
        if path.parent.name in systems or path.parent.name.startswith(f"own-{corpus.key({})}")
    )
    if not paths:
        raise InputError(f"there are no scores on {corpus.name} to verify", store.own)
    if sample is not None:
        paths = sorted(random.Random(seed).sample(paths, min(sample, len(paths))))
    for path in paths:
        system = systems.get(path.parent.name)
        fault = _fault(path, Output.of(system, corpus, store), corpus) if system else UNCHECKED
        yield f"{path.parent.name}/{path.name}", fault


def _fault(path: Path, output: Output, corpus: Corpus) -> str | None:
    try:
        stored, about = read_table(path)
    except DamagedFileError:
        return "it is damaged"
    if "scorer" in about:
        return UNCHECKED
    scorer = Centering.of(about) if "settings" in about else Coreference()
    fresh = scorer.score(corpus.parsed("test"), output).reset_index()
    if list(stored) != list(fresh) or len(stored) != len(fresh):
        return "it has other rows or columns"
    for name in fresh:
        if not _same(stored[name], fresh[name]):
            return f"its column {name} differs"
    if output.record and isinstance(scorer, Coreference):
        f1 = conll_f1(fresh.groupby("epoch")[list(COUNTS)].sum().to_numpy(float))
        if not np.allclose(f1, output.record["test"], rtol=0, atol=1e-6):
            return "the test F1 in run.json differs"
    return None


def _same(stored: pd.Series, fresh: pd.Series) -> bool:
    if fresh.dtype.kind != "f":
        return stored.tolist() == fresh.tolist()
    # Another processor may round a value that lies on a boundary the other way.
    return np.allclose(stored, fresh, rtol=0, atol=1.1 * 10**-DECIMALS, equal_nan=True)
