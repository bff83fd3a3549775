"""95% intervals, by resampling documents, or runs and documents together.

Calls with the same seed and sizes draw the same resamples, so compared systems share them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import isnan, nan
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtrit

from ctlib.errors import InputError

Name = TypeVar("Name")

RESAMPLES = 2000
# Even the whole range of five values misses their median more than one time in twenty.
FEWEST_DOCUMENTS = 6


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval, whose ends are NaN where the data cannot give one."""

    value: float
    low: float = nan
    high: float = nan

    @property
    def detectable(self) -> float:
        """The smallest true difference that an interval this wide detects four times in five."""
        return (self.high - self.low) / 2 * (1.96 + 0.84) / 1.96

    def __sub__(self, constant: float) -> "Estimate":
        return Estimate(self.value - constant, self.low - constant, self.high - constant)

    def __format__(self, spec: str) -> str:
        if isnan(self.value):
            return "undefined"
        value, low, high = (
            format(number, spec or ".3g").replace("-", "−")
            for number in (self.value, self.low, self.high)
        )
        return f"{value} [no interval]" if isnan(self.low) else f"{value} [{low}, {high}]"


def mean(values: ArrayLike, *, seed: int = 0) -> Estimate:
    """The mean of one value a document. It equals `estimate(np.mean, values)`, but is faster."""
    array = np.asarray(values, dtype=float)
    if len(array) < FEWEST_DOCUMENTS:
        return Estimate(float(array.mean()) if len(array) else nan)
    documents = _Units([np.arange(len(array))], replace=True)
    draws = array[documents.draw(RESAMPLES, np.random.default_rng(seed))].mean(axis=1)
    return _interval(float(array.mean()), draws, [(documents, 1.0)])


def estimate(statistic: Callable[..., Any], *arrays: ArrayLike, **options: Any) -> Estimate:
    """A statistic with its interval. The arguments are those of `estimates`."""
    return estimates(lambda *parts: {"": statistic(*parts)}, *arrays, **options)[""]


def estimates(
    statistics: Callable[..., Mapping[Name, Any]],
    *arrays: ArrayLike,
    runs: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    average: bool = False,
    replace: bool = True,
    centred: bool = False,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> dict[Name, Estimate]:
    """Intervals for the named numbers that `statistics(*arrays)` returns.

    Without `runs`, each array is [documents, ...]. With `runs`, which names the run of each
    checkpoint, an array is [checkpoints, documents, ...], or [checkpoints] for a property such
    as the epoch, and whole runs are resampled too. `strata` labels each checkpoint with its
    cell of the design, whose number of runs then stays fixed. Give a cell two runs or more:
    a lone run shows no variance between seeds.

    With `average`, `statistics` receives each array's mean over documents, which is much faster.
    With `replace=False` it receives halves, drawn without replacement, as mutual information
    needs: duplicates look like dependence.

    With `centred`, the draws are moved so that their median is the estimate. A correlation between
    means needs this: redrawn documents add noise to every point, which pulls each draw towards 0.
    """
    data = [np.asarray(array) for array in arrays]
    axis = 0 if runs is None else 1
    sizes = {array.shape[axis] for array in data if array.ndim > axis}
    if len(sizes) != 1:
        raise InputError(f"the arrays must share their documents, but have {sorted(sizes)}")
    size = sizes.pop()

    def compute(parts: list[np.ndarray], rows: Any, chosen: np.ndarray) -> Mapping[Name, Any]:
        if average:
            weights = np.bincount(chosen, minlength=size) / len(chosen)
            return statistics(*(_average(part, weights, axis, rows) for part in parts))
        parts = [part[rows] for part in parts]
        return statistics(*(p.take(chosen, axis) if p.ndim > axis else p for p in parts))

    everything = np.arange(size)
    rng = np.random.default_rng(seed)
    documents = _Units([everything], replace)
    chosen = documents.draw(resamples, rng)
    rows: list[Any] = [...] * resamples
    if runs is not None:
        members, cells = _group(data, runs, strata)
        sampled_runs = _Units(cells, replace)
        rows = [np.concatenate([members[r] for r in d]) for d in sampled_runs.draw(resamples, rng)]
    if average:  # Documents go last, so that a mean is one product of a matrix and a vector.
        data = [np.moveaxis(a, axis, -1).astype(float, "C") if a.ndim > axis else a for a in data]

    values = compute(data, ..., everything)
    if size < FEWEST_DOCUMENTS:
        return {name: Estimate(float(value)) for name, value in values.items()}
    draws = pd.DataFrame([compute(data, *draw) for draw in zip(rows, chosen, strict=True)])
    draws = draws.astype(float)
    if centred:
        draws += np.array(list(values.values()), dtype=float) - draws.median().to_numpy()
    shares = [[(documents, 1.0)]] * len(values)
    if runs is not None:
        runs_fixed = pd.DataFrame([compute(data, ..., c) for c in chosen[: resamples // 4]])
        of_documents = (runs_fixed.astype(float).var() / draws.var()).fillna(1).clip(0, 1)
        shares = [[(documents, share), (sampled_runs, 1 - share)] for share in of_documents]
    return {
        name: _interval(float(value), column, share)
        for (name, value), column, share in zip(
            values.items(), draws.to_numpy().T, shares, strict=True
        )
    }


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


@dataclass(frozen=True)
class _Units:
    """Documents or runs, as the indices in each stratum."""

    strata: list[np.ndarray]
    replace: bool

    def draw(self, resamples: int, rng: np.random.Generator) -> np.ndarray:
        """Indices, as [resamples, units drawn]."""
        if self.replace:
            return np.hstack([rng.choice(s, (resamples, len(s))) for s in self.strata])
        orders = (rng.permuted(np.tile(s, (resamples, 1)), axis=1) for s in self.strata)
        return np.hstack([order[:, : max(order.shape[1] // 2, 1)] for order in orders])

    @property
    def freedom(self) -> int:
        return max(sum(len(stratum) - 1 for stratum in self.strata), 1)

    @property
    def correction(self) -> float:
        """The variance of a mean, over the variance that these draws show."""
        sizes = np.array([len(stratum) for stratum in self.strata if len(stratum) > 1] or [2])
        if self.replace:
            return sizes.sum() / (sizes - 1).sum()
        return (sizes // 2).sum() / (sizes - sizes // 2).sum()


def _group(
    data: list[np.ndarray], runs: ArrayLike, strata: ArrayLike | None
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The checkpoints of each run, and the runs of each stratum."""
    run = pd.factorize(np.asarray(runs), use_na_sentinel=False)[0]
    labels = np.zeros(len(run)) if strata is None else np.asarray(strata)
    if any(len(array) != len(run) for array in (*data, labels)):
        raise InputError(f"every array needs a row for each of the {len(run)} checkpoints")
    members = [np.flatnonzero(run == r) for r in range(run.max() + 1)]
    cell = pd.factorize(labels[[rows[0] for rows in members]], use_na_sentinel=False)[0]
    return members, [np.flatnonzero(cell == c) for c in range(cell.max() + 1)]


def _average(array: np.ndarray, weights: np.ndarray, axis: int, rows: Any) -> np.ndarray:
    if array.ndim > axis:
        array = (array.reshape(-1, len(weights)) @ weights).reshape(array.shape[:-1])
    return array[rows]


def _interval(value: float, draws: np.ndarray, shares: list[tuple[_Units, float]]) -> Estimate:
    """Hesterberg's expanded percentile interval, given each kind of unit's share of variance.

    Plain percentiles are too narrow for thirty documents, and far too narrow for five seeds.
    They are moved out to match Student's t, with Satterthwaite's degrees of freedom.
    """
    defined = draws[np.isfinite(draws)]
    if isnan(value) or len(defined) < 0.95 * len(draws):
        return Estimate(value)
    parts = np.array([share * units.correction for units, share in shares])
    freedom = parts.sum() ** 2 / (parts**2 / [units.freedom for units, _ in shares]).sum()
    reach = np.sqrt(parts.sum()) * stdtrit(freedom, 0.975)
    replace = shares[0][0].replace
    if replace and len(shares) == 1:
        low, high = np.quantile(defined, ndtr([-reach, reach]))
    else:
        # Draws from a few runs have no far tail to move into, so the interval is stretched,
        # keeping its asymmetry. Halves have a bias of their own, so only their spread counts.
        middle = np.median(defined)
        ends = np.quantile(defined, [0.025, 0.975]) - middle
        stretch = 2 * reach * defined.std() / np.ptp(ends) if ends.any() else 1
        low, high = (middle if replace else value) + ends * max(stretch, reach / 1.96)
    return Estimate(value, float(low), float(high))
