"""Contextual embeddings against static and one-hot ones: claims 5 to 8.

Each statistic gives a number for each embedding, and contextual's minus each other's, as
"contextual − static". An embedding that the cloud lacks gets NaN.
"""

from collections.abc import Callable
from math import nan

import numpy as np

from ctlib.stats.cloud import Points
from ctlib.stats.information import binned_mi
from ctlib.stats.regression import correlation, slope

EMBEDDINGS = ("contextual", "static", "one-hot")
EARLY = 2  # The epoch by which a score counts as reached early.
FEWEST_PAIRS = 8  # Fewer fall into one bin, whose MI is 0 whatever they are.


def tracking(points: Points) -> dict[str, float]:
    """Pearson's r between F1 and the score."""
    return _contrast(points, lambda own: correlation(points.f1[own], points.score[own]))


def early_share(points: Points) -> dict[str, float]:
    """The share of the last epoch's gain over chance that is there by epoch 2.

    Scores are averaged over runs first. Ending at or below chance leaves no gain to share.
    """
    last, gain = points.epoch.max(), points.score - points.chance

    def share(own: np.ndarray) -> float:
        early, final = (gain[own & (points.epoch == e)] for e in (EARLY, last))
        return early.mean() / final.mean() if last > EARLY and final.mean() > 0 else nan

    return _contrast(points, share)


def first_epoch(points: Points) -> dict[str, float]:
    """The mean score after one epoch, and also "one-hot − static"."""
    found = _contrast(points, lambda own: points.score[own & (points.epoch == 1)].mean())
    return found | {"one-hot − static": found["one-hot"] - found["static"]}


def growth(points: Points) -> dict[str, float]:
    """The slope of the score on the fraction of the training documents."""
    return _contrast(points, lambda own: slope(points.fraction[own], points.score[own]))


def growth_per_doubling(points: Points) -> dict[str, float]:
    """The slope of the score on the logarithm of the fraction, to base 2."""
    return growth(points._replace(fraction=np.log2(points.fraction)))


def mean_information(points: Points) -> dict[str, float]:
    """The MI of F1 and the score within each fraction, averaged. Resample without replacement.

    The estimate depends on n. On a full grid every embedding and fraction has the same.
    """

    def mean(own: np.ndarray) -> float:
        f1, score, fraction = points.f1[own], points.score[own], points.fraction[own]
        cells = [fraction == value for value in np.unique(fraction)]
        if min(cell.sum() for cell in cells) < FEWEST_PAIRS:
            return nan
        return sum(binned_mi(f1[cell], score[cell]) for cell in cells) / len(cells)

    return _contrast(points, mean)


def _contrast(points: Points, number: Callable[[np.ndarray], float]) -> dict[str, float]:
    rows = {name: points.embedding == name for name in EMBEDDINGS}
    found = {name: number(own) if own.any() else nan for name, own in rows.items()}
    first, *others = EMBEDDINGS
    return found | {f"{first} − {other}": found[first] - found[other] for other in others}
