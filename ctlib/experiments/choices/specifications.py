"""The study's two main results under every combination of the choices that the theory leaves open.

A specification is one option for each of the `CHOICES`, and indexes every table here. A window
of 0 stands for whole documents.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from functools import cache, partial
from itertools import product

import numpy as np
import pandas as pd

from ctlib.centering import Settings
from ctlib.errors import InputError
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.experiments.choices.readings import MEASURES, Readings, held_out
from ctlib.stats.intervals import Estimate, estimates, pseudo_values, stack
from ctlib.study import Run, Study
from ctlib.study.scoring import COREFERENCE_VERSION

OPTIONS = {
    "weight": ("grammatical", "semantic"),
    "aggregate": ("max", "sum"),
    "candidates": ("cluster-only", "include-singleton"),
    "nulls": ("skip", "keep"),
}
CHOICES = (*OPTIONS, "window", "metric")
RESAMPLES = 1000


def settings(primary: Settings, windows: Iterable[int]) -> list[Settings]:
    """Every combination of the `OPTIONS`, at these windows, the primary one and none."""
    sizes = [*sorted(n for n in {*windows, primary.window} if n is not None), None]
    return [
        replace(primary, weight=weight, aggregate=aggregate, candidates=cf, nulls=nulls, window=n)
        for n in sizes
        for weight, aggregate, cf, nulls in product(*OPTIONS.values())
    ]


def specification(setting: Settings, metric: str = "kp") -> tuple:
    """The row that a setting and metric have in these tables."""
    return (*(getattr(setting, name) for name in OPTIONS), setting.window or 0, metric)


def correlations(
    study: Study,
    runs: Mapping[str, Run],
    primary: Settings,
    every: Sequence[Settings],
    metric: str = "kp",
) -> pd.DataFrame:
    """Estimates of `r` with F1 over the runs' checkpoints, and of its `change` from the primary's.

    Runs and documents are resampled as in `Cloud`, and all specifications share the resamples.
    Each window has its own stored table, so a new one does not rescore the rest.
    """
    if not runs:
        raise InputError("there are no runs: give at least one embedding, fraction and seed")
    readings = cache(lambda: Readings.of_runs(study, list(runs.values())))

    def statistics(f1: np.ndarray, scores: np.ndarray) -> dict[tuple[str, int], float]:
        reference, *r = _pearson(f1, scores)
        found = {"r": r, "change": np.subtract(r, reference)}
        return {(name, i): v for name, values in found.items() for i, v in enumerate(values)}

    def compute(group: list[Settings]) -> pd.DataFrame:
        checkpoints, counts = stack(study.scores(runs, primary, "all"), COUNTS)
        reference = readings().score(primary, metric)
        found = estimates(
            statistics,
            pseudo_values(conll_f1, counts),
            np.dstack([reference, *map(readings().scores, group)]),
            runs=checkpoints.run,
            strata=checkpoints.groupby(["embedding", "fraction"]).ngroup(),
            average=True,
            resamples=RESAMPLES,
        )
        rows = _index(group).to_frame(index=False)
        for name in ("r", "change"):
            numbers = [astuple(found[name, i]) for i in rows.index]
            rows[[name, f"{name}_low", f"{name}_high"]] = np.array(numbers, np.float32)
        return rows

    key = {"runs": list(runs.values()), "primary": primary, "f1": COREFERENCE_VERSION}
    key["metric"] = metric
    tables = []
    for window in dict.fromkeys(setting.window for setting in every):
        group = [setting for setting in every if setting.window == window]
        own = key | {"settings": group, "resamples": RESAMPLES}
        tables.append(study.table("choices-r", own, partial(compute, group)))
    table = pd.concat(tables).set_index(list(CHOICES))
    ends = {name: table[[name, f"{name}_low", f"{name}_high"]] for name in ("r", "change")}
    found = {n: [Estimate(*row) for row in t.to_numpy().tolist()] for n, t in ends.items()}
    return pd.DataFrame(found, table.index)


def scores(
    study: Study, systems: Mapping[str, Run | str], every: Sequence[Settings]
) -> dict[str, pd.DataFrame]:
    """Each system's scores, at its best epoch: a row a specification, and a column a document."""

    def compute() -> pd.DataFrame:
        documents = held_out(study)
        found = map(study.predictions, systems.values())
        readings = Readings.of(documents, [[own[d.id] for d in documents] for own in found])
        values = np.dstack([readings.scores(setting) for setting in every])
        return pd.DataFrame({"score": np.float32(values.swapaxes(1, 2).round(3).ravel())})

    key = {"systems": list(systems.values()), "settings": every, "measures": MEASURES}
    index, stored = _index(every), study.table("choices-scores", key, compute)
    values = stored.score.to_numpy(float).reshape(len(systems), len(index), -1)
    return {name: pd.DataFrame(own, index) for name, own in zip(systems, values, strict=True)}


def explained(values: pd.Series) -> pd.Series:
    """Each choice's share of the variance over specifications: that of its options' means."""
    total = values.var(ddof=0)
    shares = {name: values.groupby(name).transform("mean").var(ddof=0) for name in CHOICES}
    return pd.Series(shares) / (total if total > 0 else np.nan)


def neighbours(index: pd.MultiIndex, centre: tuple) -> dict[tuple[str, object], tuple]:
    """The specifications that differ from `centre` in one choice, by that choice and its option."""
    return {
        (name, option): (*centre[:i], option, *centre[i + 1 :])
        for i, name in enumerate(CHOICES)
        for option in index.unique(name)
        if option != centre[i]
    }


def _index(every: Sequence[Settings]) -> pd.MultiIndex:
    rows = [specification(setting, measure) for setting in every for measure in MEASURES]
    return pd.MultiIndex.from_tuples(rows, names=CHOICES)


def _pearson(x: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`correlation` of x with each column at once."""
    varies = (np.ptp(columns, axis=0) > 1e-9) & (np.ptp(x) > 1e-9)
    x, columns = x - x.mean(), columns - columns.mean(axis=0)
    scale = np.sqrt(x @ x * np.einsum("ij,ij->j", columns, columns))
    return x @ columns / np.where(varies, scale, np.nan)
