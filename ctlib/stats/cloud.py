"""A cloud of checkpoints: each one's CoNLL F1 and score, ready to be resampled."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from math import nan
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ctlib.errors import InputError
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.stats.intervals import estimates, pseudo_values
from ctlib.stats.verdicts import Estimate

VERSION = 1  # Stored estimates are keyed by this. Raise it with any change that can move one.
BASELINES = ["gold", "string match"]


class Points(NamedTuple):
    """What a statistic sees: one value a checkpoint, and the `chance` level of the `score`."""

    f1: np.ndarray
    score: np.ndarray
    embedding: np.ndarray
    fraction: np.ndarray
    epoch: np.ndarray
    chance: float


Statistic = Callable[[Points], Mapping[str, float]]


def stack(scores: pd.DataFrame, *columns: str | Sequence[str]) -> tuple[Any, ...]:
    """Turn `Study.scores` into a table of checkpoints, then an array for each of `columns`.

    An array is [checkpoints, documents], or [checkpoints, documents, names] for a list of names.
    Documents are sorted by id.
    """
    checkpoint = scores.groupby(["system", "epoch"], sort=False, dropna=False).ngroup().to_numpy()
    document, ids = pd.factorize(scores["document"], sort=True)
    shape = (checkpoint.max() + 1, len(ids))
    cells = checkpoint * len(ids) + document
    if not np.array_equal(np.sort(cells), np.arange(shape[0] * shape[1])):
        raise InputError("every checkpoint needs exactly one row for every document")
    ordered = scores.iloc[np.argsort(cells)]
    about = ["system", "run", "model", "embedding", "fraction", "seed", "epoch", "best"]
    checkpoints = ordered.iloc[:: len(ids)].filter(about).reset_index(drop=True)
    arrays = (ordered[c if isinstance(c, str) else list(c)].to_numpy(float) for c in columns)
    return checkpoints, *(array.reshape(shape + array.shape[1:]) for array in arrays)


@dataclass(frozen=True, eq=False)
class Cloud:
    """`table` has a row a checkpoint and `baselines` a row each, with `f1` and each measure.

    `chance` has each measure's chance level, which is NaN for the plain numbers of your own scorer.
    """

    table: pd.DataFrame
    baselines: pd.DataFrame
    chance: Mapping[str, float]
    _f1: np.ndarray  # [checkpoints, documents], whose mean over documents is the F1
    _scores: np.ndarray  # [checkpoints, documents, measures]
    _runs: np.ndarray  # [checkpoints, documents]
    _folds: np.ndarray  # [documents]

    @classmethod
    def of(
        cls,
        windows: pd.DataFrame,
        whole: pd.DataFrame,
        others: Collection[str] = (),
        metric: str = "kp",
        **more: pd.DataFrame,
    ) -> Self:
        """From `Study.scores` of the same systems, among them "gold" and "string match".

        `others` labels the runs that are not on the grid, and `more` names further measures. A
        centering `metric` also gets the measure "standardised", on whole documents. A calibrated
        table brings the plain score of the "shuffled" copies, and the "net" lead over that. F1 is
        the column `conll_f1` of `windows`, or without one comes from its counts.
        """
        if metric not in windows or metric not in whole:
            raise InputError(f"both tables need a column {metric!r}")
        percentile = f"{metric}_z" in whole
        columns = {name: (frame, metric) for name, frame in more.items()}
        columns |= {"windows": (windows, metric), "whole": (whole, metric)}
        if percentile:
            columns["standardised"] = whole, f"{metric}_z"
        if f"{metric}_shuffled" in more.get("calibrated", ()):
            bias = more["calibrated"][f"{metric}_shuffled"]
            columns["shuffled"] = more["calibrated"], f"{metric}_shuffled"
            columns["net"] = windows.assign(net=windows[metric] - bias), "net"
        known = {"calibrated": 50, "standardised": 0, "net": 0}
        chance = {name: known.get(name, 50 if percentile else nan) for name in columns}

        numbered = windows.assign(number=pd.factorize(windows.run)[0])
        table, counts, runs, folds, best = stack(numbered, COUNTS, "number", "fold", "best")
        again, arrays = zip(*(stack(*pair) for pair in columns.values()), strict=True)
        if not all(map(table.equals, again)) or not set(BASELINES) <= set(table.system):
            raise InputError("both tables need the same systems, with gold and string match")
        scores = np.dstack(arrays)
        if "conll_f1" in windows:
            _, f1 = stack(windows, "conll_f1")
        else:
            f1 = 100 * pseudo_values(conll_f1, counts)
        table["best"] = best.all(axis=1)
        table["f1"] = f1.mean(axis=1)
        table[list(columns)] = scores.mean(axis=1)
        table["group"] = table.embedding.mask(table.system.isin(others), "named runs")

        fixed = table.system.isin(BASELINES)
        if fixed.all():
            raise InputError("there are no runs: give at least one embedding, fraction and seed")
        baselines = table.set_index("system").loc[BASELINES]
        return cls(table, baselines, chance, f1, scores, runs, folds[0]).where(~fixed)

    def where(self, chosen: ArrayLike) -> Self:
        """The checkpoints at which `chosen` is true."""
        rows = np.asarray(chosen, dtype=bool)
        kept = {name: getattr(self, name)[rows] for name in ("_f1", "_scores", "_runs")}
        return replace(self, table=self.table[rows].reset_index(drop=True), **kept)

    def values(self, statistic: Statistic, fold: int | None = None) -> pd.DataFrame:
        """A statistic's numbers without intervals: a row a name and a column a measure.

        With a `fold`, they are those of its documents and runs alone.
        """
        documents = slice(None) if fold is None else self._folds == fold
        means = (array[:, documents].mean(axis=1) for array in (self._f1, self._scores))
        found = self._by_measure(statistic, list(self.chance))(*means)
        return pd.Series(found).unstack()[list(self.chance)]

    def estimates(
        self,
        statistic: Statistic,
        keep: Callable[..., pd.DataFrame] | None = None,
        *,
        measures: Sequence[str],
        **options: Any,
    ) -> pd.DataFrame:
        """The same as Estimates, which cover the choice of documents and the luck of the runs.

        Pass `Study.table` as `keep` to store the result. `options` go to `stats.estimates`.
        """
        known = list(self.chance)
        if not set(measures) <= set(known):
            raise InputError(f"the measures are {', '.join(known)}, not {', '.join(measures)}")
        scores = self._scores[..., [known.index(measure) for measure in measures]]
        table = self.table
        on_grid = table.group == table.embedding
        strata = (table.group + table.fraction.astype(str)).where(on_grid, table.system)
        options = {"resamples": 1000, **options, "runs": self._runs, "strata": list(strata)}

        def compute() -> pd.DataFrame:
            by_measure = self._by_measure(statistic, measures)
            found = estimates(by_measure, self._f1, scores, average=True, **options)
            rows = [(*key, *astuple(estimate)) for key, estimate in found.items()]
            return pd.DataFrame(rows, columns=["name", "measure", "value", "low", "high", "error"])

        if keep is None:
            flat = compute()
        else:
            inputs = [self._f1, scores, list(table.epoch), list(measures), options]
            key = {"statistic": statistic, "inputs": inputs}
            flat = keep(f"cloud-{statistic.__name__.strip('<>')}", key, compute, VERSION)
        found = {(name, m): Estimate(*numbers) for name, m, *numbers in flat.to_numpy()}
        return pd.Series(found).unstack()[list(measures)]

    def _by_measure(self, statistic: Statistic, measures: Sequence[str]) -> Callable[..., dict]:
        about = [np.array(self.table[name].tolist()) for name in ("embedding", "fraction", "epoch")]

        def compute(f1: np.ndarray, scores: np.ndarray) -> dict[tuple[str, str], float]:
            found: dict[tuple[str, str], float] = {}
            for measure, score in zip(measures, scores.T, strict=True):
                points = Points._make([f1, score, *about, self.chance[measure]])
                found |= {(name, measure): value for name, value in statistic(points).items()}
            return found

        return compute
