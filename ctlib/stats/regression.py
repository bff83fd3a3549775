"""Correlations and lines. What the data leave undefined is NaN, without a warning."""

from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import ArrayLike

from ctlib.errors import InputError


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
    """Pearson's r."""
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
