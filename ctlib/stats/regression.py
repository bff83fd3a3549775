"""Correlations and lines. What the data leave undefined is NaN, without a warning."""

from dataclasses import dataclass
from math import isnan, nan

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtr, stdtrit

from ctlib.errors import InputError
from ctlib.stats.intervals import Estimate


@dataclass(frozen=True)
class Correlation:
    """Pearson's r over `n` points, and the t-test of r = 0."""

    r: Estimate
    n: int
    t: float = nan
    p: float = nan


@dataclass(frozen=True)
class Segments:
    """Two lines, with slopes `below` and `above`, that meet at the point (`knee`, `level`).

    `gain` is the share of a single line's squared error that the knee removes.
    """

    knee: float = nan
    level: float = nan
    below: float = nan
    above: float = nan
    gain: float = nan

    def predict(self, x: ArrayLike) -> np.ndarray:
        offset = np.asarray(x) - self.knee
        return self.level + offset * np.where(offset < 0, self.below, self.above)


def paired(x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Two series of numbers, checked to be as long as each other."""
    first, second = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if first.ndim != 1 or first.shape != second.shape:
        raise InputError(f"cannot pair arrays of shapes {first.shape} and {second.shape}")
    return first, second


def varies(x: np.ndarray) -> bool:
    """Whether the values differ by more than rounding."""
    return len(x) > 1 and bool(np.ptp(x) > 1e-12 * np.abs(x).max())


def correlation(x: ArrayLike, y: ArrayLike) -> float:
    """Pearson's r alone, for use inside a resampled statistic."""
    x, y = paired(x, y)
    if not (varies(x) and varies(y)):
        return nan
    return float(np.clip(_standard(x) @ _standard(y) / len(x), -1, 1))


def slope(x: ArrayLike, y: ArrayLike) -> float:
    """The slope of the least-squares line."""
    x, y = paired(x, y)
    if not varies(x):
        return nan
    x = x - x.mean()
    return float(x @ (y - y.mean()) / (x @ x))


def pearson(x: ArrayLike, y: ArrayLike, runs: ArrayLike | None = None) -> Correlation:
    """The t-test of r, and its interval by Fisher's z.

    Points count as independent, as in the paper, unless `runs` is given to cluster the errors.
    """
    x, y = paired(x, y)
    r, n = correlation(x, y), len(x)
    if n < 4 or not abs(r) < 1:
        return Correlation(Estimate(r), n)
    if runs is None:
        error, freedom = np.sqrt((1 - r**2) / (n - 2)), n - 2
        reach = 1.96 / np.sqrt(n - 3)
    else:
        error, freedom = _clustered(_influence(x, y), runs)
        reach = stdtrit(freedom, 0.975) * error / (1 - r**2)
    low, high = np.tanh(np.arctanh(r) + np.array([-reach, reach])).tolist()
    return Correlation(Estimate(r, low, high), n, float(r / error), _p(r / error, freedom))


def fisher_test(first: Correlation, second: Correlation) -> float:
    """The two-sided p of Fisher's z-test, which takes the two samples to be independent."""
    if isnan(first.p) or isnan(second.p):
        return nan
    gap = np.arctanh(first.r.value) - np.arctanh(second.r.value)
    return float(2 * ndtr(-abs(gap) / np.sqrt(1 / (first.n - 3) + 1 / (second.n - 3))))


def dependent_test(
    shared: ArrayLike, a: ArrayLike, b: ArrayLike, runs: ArrayLike | None = None
) -> float:
    """The two-sided p that `a` and `b` correlate equally with `shared`.

    This is Williams's test or, with `runs`, a t-test of the difference with clustered errors.
    """
    (x, a), (_, b) = paired(shared, a), paired(shared, b)
    ra, rb, rab, n = correlation(x, a), correlation(x, b), correlation(a, b), len(x)
    if n < 4 or isnan(ra - rb):
        return nan
    if abs(ra - rb) < 1e-12:
        return 1.0
    if runs is not None:
        error, freedom = _clustered(_influence(x, a) - _influence(x, b), runs)
        return _p((ra - rb) / error, freedom)
    determinant = 1 - ra**2 - rb**2 - rab**2 + 2 * ra * rb * rab
    spread = 2 * determinant * (n - 1) / (n - 3) + ((ra + rb) / 2) ** 2 * (1 - rab) ** 3
    return _p((ra - rb) * np.sqrt((n - 1) * (1 + rab) / spread), n - 3) if spread > 0 else nan


def segmented(x: ArrayLike, y: ArrayLike, knee: float | None = None) -> Segments:
    """Fit two joined lines. Without a `knee`, try each x that leaves 5% of points each side."""
    x, y = paired(x, y)
    if len(x) < 5 or not varies(x) or not np.isfinite(y).all():
        return Segments()
    order = np.argsort(x)
    centre, trim = x.mean(), max(len(x) // 20, 2)
    x, y = x[order] - centre, y[order]
    knees = x[trim:-trim] if knee is None else np.array([knee - centre])
    residuals = y - y.mean() - slope(x, y) * x

    # A knee adds the hinge max(x − knee, 0) to the line. Sums over the points to its right
    # give each hinge's fit without a regression of its own.
    terms = np.stack([np.ones_like(x), x, x * x, residuals, x * residuals])
    sums = np.pad(terms[:, ::-1].cumsum(axis=1)[:, ::-1], [(0, 0), (0, 1)])
    n, sx, sxx, sr, sxr = sums[:, np.searchsorted(x, knees, side="right")]
    total, along_x = sx - knees * n, sxx - knees * sx
    beyond_line = along_x - knees * total - total**2 / len(x) - along_x**2 / (x @ x)
    usable = beyond_line > 1e-9 * (x @ x)
    if not usable.any():
        return Segments()
    bends = (sxr - knees * sr) / np.where(usable, beyond_line, np.inf)
    gains = np.where(usable, bends**2 * beyond_line, -1)
    best = gains.argmax()

    straightened = y - bends[best] * np.maximum(x - knees[best], 0)
    below, error = slope(x, straightened), residuals @ residuals
    return Segments(
        knee=float(knees[best] + centre),
        level=float(straightened.mean() + below * knees[best]),
        below=below,
        above=float(below + bends[best]),
        gain=float(gains[best] / error) if error > 0 else 0.0,
    )


def _standard(x: np.ndarray) -> np.ndarray:
    return (x - x.mean()) / x.std()


def _influence(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each point's pull on r. The standard error of r is that of the mean of these."""
    x, y = _standard(x), _standard(y)
    return x * y - np.mean(x * y) * (x**2 + y**2) / 2


def _clustered(values: np.ndarray, runs: ArrayLike) -> tuple[float, int]:
    """The standard error of a mean, clustered by run, and its degrees of freedom."""
    from statsmodels.regression.linear_model import OLS

    names, groups = np.unique(np.asarray(runs), return_inverse=True)
    paired(values, groups)
    if len(names) < 2:
        return nan, 1
    fit = OLS(values, np.ones(len(values))).fit(cov_type="cluster", cov_kwds={"groups": groups})
    return float(fit.bse[0]) or nan, len(names) - 1


def _p(t: float, freedom: int) -> float:
    return float(2 * stdtr(freedom, -abs(t)))
