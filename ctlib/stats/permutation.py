"""Comparing two systems on the same documents."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ctlib.errors import InputError

SWAPS = 2**15


def paired_test(
    a: ArrayLike, b: ArrayLike, statistic: Callable[..., Any] = np.asarray, *, seed: int = 0
) -> float:
    """The two-sided p of a permutation test that swaps two systems' results on each document.

    `a` and `b` are [documents, ...]. `statistic` turns their means over documents, given as
    [swaps, ...], into one score a swap: pass `conll_f1` with counts. Up to 15 documents, the
    test is exact.
    """
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if first.shape != second.shape:
        raise InputError(f"cannot pair arrays of shapes {first.shape} and {second.shape}")
    n = len(first)
    if n == 0:
        return np.nan
    if 2**n <= SWAPS:
        swaps = np.arange(2**n)[:, None] >> np.arange(n) & 1
    else:
        swaps = np.random.default_rng(seed).integers(2, size=(SWAPS, n), dtype=bool)
        swaps[0] = False  # The observed arrangement counts, so that p is never 0.
    moved = np.tensordot(swaps / n, second - first, axes=1)
    gaps = np.abs(statistic(first.mean(axis=0) + moved) - statistic(second.mean(axis=0) - moved))
    return np.nan if np.isnan(gaps[0]) else float(np.mean(gaps >= gaps[0] - 1e-9))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's correction of the p-values of one table. An undefined test stays NaN."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p, axis=None)[: np.isfinite(p).sum()]
    p.flat[order] = np.maximum.accumulate(p.flat[order] * np.arange(len(order), 0, -1)).clip(0, 1)
    return p
