"""Check stored scores against the predictions that they came from."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ctlib.centering import Settings
from ctlib.errors import DamagedFileError, InputError
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.study.corpus import Corpus
from ctlib.study.measures import BlockScorer, Measure
from ctlib.study.named import BASELINES
from ctlib.study.scorers import Accuracy, Centering, Coreference
from ctlib.study.store import Store, read_table
from ctlib.study.systems import Output, output_of

UNCHECKED = "it came from a scorer, file or function of your own"


def verify(
    store: Store, locations: Sequence[str], sample: int | None = None, seed: int = 0
) -> Iterator[tuple[str, str | None]]:
    """Recompute the score files in a store's own folder. Yield each with its fault or None.

    A store holds no code, so what a user's code made is yielded with `UNCHECKED`.
    """
    records, files = store.records(), []
    for corpus in map(Corpus, locations):
        systems = {output_of(name, corpus, store).id: name for name in BASELINES}
        systems |= {r["id"]: r["id"] for r in records if r["checksum"] == corpus.checksum}
        for path in sorted(store.own.glob("scores/*/*.parquet")):
            name = path.parent.name
            if name in systems or name.startswith(f"own-{corpus.key({})}"):
                files.append((path, systems.get(name), corpus))
    if not files:
        raise InputError(f"there are no scores on {Path(locations[0]).name} to verify", store.own)
    if sample is not None:
        files = sorted(random.Random(seed).sample(files, min(sample, len(files))), key=str)
    for path, system, corpus in files:
        fault = _fault(path, output_of(system, corpus, store)) if system else UNCHECKED
        yield f"{path.parent.name}/{path.name}", fault


def _fault(path: Path, output: Output) -> str | None:
    try:
        stored, about = read_table(path)
    except DamagedFileError:
        return "it is damaged"
    if "scorer" in about:
        return UNCHECKED
    scorer: BlockScorer = Coreference()
    measure = Measure()
    if "accuracy" in about:
        scorer, measure = Accuracy(), Measure(*about["accuracy"])
    if "settings" in about:
        settings = Settings.model_validate(about["settings"])
        measure = Measure(about.get("measure", "plain"), settings.window, "block" in stored)
        scorer = Centering(settings, measure.name)
    fresh = measure.apply(scorer, output)
    if list(stored) != list(fresh) or len(stored) != len(fresh):
        return "it has other rows or columns"
    coarse = measure.name != "plain" or isinstance(scorer, Accuracy)
    for name in fresh:
        if not _same(stored[name], fresh[name], 0.1 if coarse else 0.001):
            return f"its column {name} differs"
    if output.record and isinstance(scorer, Coreference):
        f1 = conll_f1(fresh.groupby("epoch")[list(COUNTS)].sum().to_numpy(float))
        if not np.allclose(f1, output.record["test"], rtol=0, atol=1e-6):
            return "the test F1 in run.json differs"
    return None


def _same(stored: pd.Series, fresh: pd.Series, last_decimal: float) -> bool:
    if fresh.dtype.kind != "f":
        return stored.tolist() == fresh.tolist()
    # Another processor may round a value that lies on a boundary the other way.
    return np.allclose(stored, fresh, rtol=0, atol=1.1 * last_decimal, equal_nan=True)
