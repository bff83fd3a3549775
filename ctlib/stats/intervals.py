"""95% intervals, all by one rule: the estimate, plus or minus Student's t times its standard error.

Calls with the same seed and sizes draw the same resamples, so compared systems share them.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from math import nan
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from ctlib.errors import InputError
from ctlib.stats.design import Design
from ctlib.stats.verdicts import Estimate

Name = TypeVar("Name")
Parts = Mapping[int, np.ndarray]  # The arrays that vary with the documents, by their place.

RESAMPLES = 2000
FEWEST_DOCUMENTS = 6  # Fewer say next to nothing about their own spread.


def mean(values: ArrayLike) -> Estimate:
    """The mean of one value a document, with its exact standard error."""
    array = np.asarray(values, dtype=float)
    if len(array) < FEWEST_DOCUMENTS:
        return Estimate(float(array.mean()) if len(array) else nan)
    return _interval(array.mean(), array.var(ddof=1) / len(array), len(array) - 1)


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
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> dict[Name, Estimate]:
    """Intervals for the named numbers that `statistics(*arrays)` returns.

    Without `runs`, each array is [documents, ...]. With `runs`, an array is [checkpoints,
    documents, ...], or [checkpoints] for a property such as the epoch. `runs` names the run of
    each checkpoint, or of each checkpoint and document where folds are pooled. `strata` labels
    the checkpoints whose runs differ by their seed alone.

    With `runs`, the variance is that over halves of the documents, plus that over runs, less that
    over their pairs, which both include (Cameron, Gelbach and Miller, 2011). No checkpoint is ever
    drawn twice. Give `replace=False` for a statistic that moves in jumps, as binned mutual
    information does: documents are then always drawn in halves, and nothing is subtracted.

    With `average`, `statistics` receives each array's mean over documents, which is much faster.
    Where runs differ widely, pass a ratio's `pseudo_values`, since its counts may be shifted to 0.
    """
    data = [np.asarray(array) for array in arrays]
    axis = 0 if runs is None else 1
    sizes = {array.shape[axis] for array in data if array.ndim > axis}
    if len(sizes) != 1:
        raise InputError(f"the arrays must share their documents, but have {sorted(sizes)}")
    size = sizes.pop()
    design = None if runs is None else Design.of(runs, strata, size, map(len, data))
    varying = {i: a.astype(float) if average else a for i, a in enumerate(data) if a.ndim > axis}
    rng, half = np.random.default_rng(seed), size // 2

    def on(documents: np.ndarray) -> Parts:
        if not average:
            return {i: array.take(documents, axis) for i, array in varying.items()}
        weights = np.bincount(documents, minlength=size) / len(documents)
        return {i: _weighted(array, weights, axis) for i, array in varying.items()}

    def compute(parts: Parts) -> Mapping[Name, Any]:
        return statistics(*(parts.get(i, array) for i, array in enumerate(data)))

    observed = on(np.arange(size))
    values = compute(observed)
    if size < FEWEST_DOCUMENTS:
        return {name: Estimate(float(value)) for name, value in values.items()}

    def halves() -> Iterator[Parts]:
        order = rng.permutation(size)
        return map(on, (order[:half], order[-half:]))

    def luck(design: Design, residuals: Parts, pairs: bool) -> Iterator[Parts]:
        signs = design.signs(rng, pairs=pairs)
        shifts = {i: _signed(own, signs, average) for i, own in residuals.items()}
        return ({i: observed[i] + way * shift for i, shift in shifts.items()} for way in (1, -1))

    def variance(draw: Callable[[], Iterator[Parts]]) -> np.ndarray:
        sides = 2 if design and replace else 1
        found = [[[*compute(p).values()] for p in islice(draw(), sides)] for _ in range(resamples)]
        return _variance(np.array(found, float))

    if replace and not design:
        documents = variance(lambda: map(on, [rng.choice(size, size)])) * size / (size - 1)
    else:
        documents = variance(halves) * half / (size - half)
    over_runs = over_pairs = np.zeros(len(values))
    if design and design.freedom:
        residuals = {i: design.residuals(array) for i, array in varying.items()}
        over_runs = variance(partial(luck, design, residuals, False))
        over_pairs = variance(partial(luck, design, residuals, True)) if replace else over_pairs

    beyond = np.maximum(over_runs - over_pairs, 0)
    total = documents + beyond
    noise = np.sqrt(2 / resamples * (documents**2 + over_runs**2 + over_pairs**2))
    # Satterthwaite's degrees of freedom. With five runs, all of `over_runs` here would cover up
    # to 98% of the time, and `beyond` alone as little as 91%.
    of_runs = ((over_runs + beyond) / 2) ** 2 / max(design.freedom if design else 0, 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        freedom = total**2 / (documents**2 / (size - 1) + of_runs)
        parts = zip(values.values(), total, freedom, noise / total, strict=True)
    return {name: _interval(*part) for name, part in zip(values, parts, strict=True)}


def pseudo_values(function: Callable[[np.ndarray], np.ndarray], counts: np.ndarray) -> np.ndarray:
    """A number for each checkpoint and document, whose mean is `function` of the summed counts.

    These are the jackknife's, so that a ratio such as F1 varies as a mean over documents does.
    """
    total = counts.sum(axis=1, keepdims=True)
    without = function(total - counts)
    return function(total) + (counts.shape[1] - 1) * (without.mean(axis=1, keepdims=True) - without)


def _variance(draws: np.ndarray) -> np.ndarray:
    """From [draws, sides, statistics], where a draw's second side is its mirror image.

    A draw adds noise to data that has noise already, so a curved statistic such as r varies too
    much. The part that both sides share measures that excess.
    """

    def of(values: np.ndarray) -> np.ndarray:
        defined = np.ma.masked_invalid(values)
        enough = defined.count(axis=0) >= 0.95 * len(values)
        return np.where(enough, np.ma.filled(defined.var(axis=0, ddof=1), nan), nan)

    if draws.shape[1] == 1:
        return of(draws[:, 0])
    opposed, shared = of((draws[:, 0] - draws[:, 1]) / 2), of(draws.mean(axis=1))
    return np.maximum(opposed - shared, opposed / 2)


def _weighted(array: np.ndarray, weights: np.ndarray, axis: int) -> np.ndarray:
    """The sum over documents, as one product. `weights` is [documents], or like the first axes."""
    flat = array.reshape(*array.shape[: axis + 1], -1)
    return (weights[..., None, :] @ flat).reshape(array.shape[:axis] + array.shape[axis + 1 :])[()]


def _signed(residuals: np.ndarray, signs: np.ndarray, average: bool) -> np.ndarray:
    if average:
        return _weighted(residuals, signs / signs.shape[1], 1)
    return (residuals.T * signs.T).T


def _interval(value: float, variance: float, freedom: float, doubt: float = 0) -> Estimate:
    """`doubt` is the Monte Carlo standard error of the variance, as a share of it."""
    value = float(value)
    if variance == 0:
        return Estimate(value, value, value)
    if not variance > 0:
        return Estimate(value)
    reach = float(stdtrit(freedom, 0.975) * np.sqrt(variance))
    return Estimate(value, value - reach, value + reach, reach * float(doubt))
