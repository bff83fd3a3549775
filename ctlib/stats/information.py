"""Mutual information (MI), in nats."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import nan
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ctlib.stats.regression import correlation, paired

Estimator = Callable[[np.ndarray, np.ndarray], float]


@dataclass(frozen=True)
class Information:
    """The MI of `n` pairs, its mean when the pairs are `shuffled`, and what computed it."""

    value: float
    shuffled: float
    n: int
    source: str


def mutual_information(x: ArrayLike, y: ArrayLike, *, seed: int = 0) -> Information:
    """The paper's estimate: `discretize` with its defaults, then `mutinformation`, in R."""
    x, y = paired(x, y)
    in_r = _infotheo()
    value = float(in_r(x, y)) if in_r and _usable(x, y) else binned_mi(x, y)
    source = "R's infotheo" if in_r else "a NumPy twin of infotheo, since R is not available"
    return Information(value, shuffled(binned_mi, x, y, seed=seed), len(x), source)


def binned_mi(x: ArrayLike, y: ArrayLike) -> float:
    """The NumPy twin of `infotheo`: the same number, fast enough to resample."""
    x, y = paired(x, y)
    if not _usable(x, y):
        return nan
    # R truncates the floating-point root, so 1,000 points get nine bins and not ten.
    bins = int(len(x) ** (1 / 3))
    a, b = _discretize(x, bins), _discretize(y, bins)
    return max(_entropy(a) + _entropy(b) - _entropy(a * bins + b), 0.0)


def ksg_mi(x: ArrayLike, y: ArrayLike) -> float:
    """The estimate of Kraskov, Stögbauer and Grassberger, from three nearest neighbours."""
    from sklearn.feature_selection import mutual_info_regression

    x, y = paired(x, y)
    if len(x) < 4 or not _usable(x, y):
        return nan
    # The seed only draws the noise, of size 1e-10, that breaks ties.
    return float(mutual_info_regression(x[:, None], y, random_state=0)[0])


def kde_mi(x: ArrayLike, y: ArrayLike) -> float:
    """The estimate from Gaussian kernel densities, with Scott's bandwidth."""
    from scipy.stats import gaussian_kde

    x, y = paired(x, y)
    if not abs(correlation(x, y)) < 1 - 1e-9:  # The joint density would be singular.
        return nan
    joint = gaussian_kde([x, y])
    return float(np.mean(np.log(joint([x, y]) / joint.marginal(0)(x) / joint.marginal(1)(y))))


def shuffled(
    estimator: Estimator, x: ArrayLike, y: ArrayLike, *, repeats: int = 100, seed: int = 0
) -> float:
    """An estimator's mean on pairs shuffled to be independent, which is its bias there."""
    x, y = paired(x, y)
    rng = np.random.default_rng(seed)
    return float(np.mean([estimator(x, rng.permutation(y)) for _ in range(repeats)]))


def _usable(x: np.ndarray, y: np.ndarray) -> bool:
    return len(x) > 0 and bool(np.isfinite(x).all() and np.isfinite(y).all())


def _discretize(x: np.ndarray, bins: int) -> np.ndarray:
    """Bins of equal frequency. As in `infotheo`, a remainder moves the first cuts up by one."""
    size, remainder = divmod(len(x), bins)
    cuts = np.arange(1, bins)
    return np.searchsorted(np.sort(x)[cuts * size - 1 + (cuts <= remainder)], x)


def _entropy(labels: np.ndarray) -> float:
    counts = np.bincount(labels)
    shares = counts[counts > 0] / len(labels)
    return float(-shares @ np.log(shares))


@cache
def _infotheo() -> Callable[[np.ndarray, np.ndarray], Any] | None:
    """R's estimator, or None where rpy2, R or the package is missing."""
    own_r = Path(sys.prefix, "lib", "R")
    if own_r.is_dir():  # A conda environment's R is otherwise found only once it is activated.
        os.environ.setdefault("R_HOME", str(own_r))
    try:
        from rpy2.robjects import FloatVector
        from rpy2.robjects.packages import importr

        r = importr("infotheo")
    except (ImportError, OSError, RuntimeError, ValueError):
        return None
    return lambda x, y: r.mutinformation(*(r.discretize(FloatVector(v)) for v in (x, y)))[0]
