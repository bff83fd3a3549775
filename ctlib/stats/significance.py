"""Two-sided tests of a difference, and their correction for being many."""

from collections.abc import Callable
from math import nan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from ctlib.errors import InputError


def paired_test(
    a: ArrayLike, b: ArrayLike, statistic: Callable[..., Any] = np.asarray, *, seed: int = 0
) -> float:
    """The p of a permutation test that swaps two systems' results on each document.

    `a` and `b` are [documents, ...]. `statistic` turns their means over documents, given as
    [swaps, ...], into one score a swap: pass `conll_f1` with counts. It draws 9,999 swaps, so up
    to 13 documents it is exact.
    """
    from scipy.stats import permutation_test

    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if first.shape != second.shape:
        raise InputError(f"cannot pair arrays of shapes {first.shape} and {second.shape}")
    if len(first) < 2:
        return 1.0 if len(first) else nan

    # SciPy swaps single numbers, so it gets a 0 and a 1 for each document: its two rows.
    def gap(swapped: np.ndarray, _: np.ndarray, axis: int) -> np.ndarray:
        moved = np.tensordot(swapped / len(first), second - first, axes=1)
        difference = statistic(first.mean(axis=0) + moved) - statistic(second.mean(axis=0) - moved)
        return np.abs(difference).round(9)  # Rounding errors must not break a tie.

    labels = np.zeros(len(first)), np.ones(len(first))
    found = permutation_test(
        labels, gap, permutation_type="samples", vectorized=True, alternative="greater", rng=seed
    )
    return nan if np.isnan(found.statistic) else float(found.pvalue)


def fisher_test(r: float, n: int, other_r: float, other_n: int) -> float:
    """The p of Fisher's z-test, that two independent samples of these sizes have the same r."""
    if min(n, other_n) < 4 or not (abs(r) < 1 and abs(other_r) < 1):
        return nan
    error = np.sqrt(1 / (n - 3) + 1 / (other_n - 3))
    return float(2 * ndtr(-abs(np.arctanh(r) - np.arctanh(other_r)) / error))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's correction of the p-values of one table. An undefined test stays NaN."""
    from statsmodels.stats.multitest import multipletests

    p = np.array(p_values, dtype=float)
    defined = np.isfinite(p)
    if defined.any():
        p[defined] = multipletests(p[defined], method="holm")[1]
    return p
