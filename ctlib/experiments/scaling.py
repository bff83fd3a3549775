"""How centering follows CoNLL F1 over a cloud of checkpoints: claims 3 and 4."""

from ctlib.stats.cloud import Points
from ctlib.stats.information import binned_mi
from ctlib.stats.regression import correlation, segmented, slope

KNEE = 50  # The CoNLL F1 at which the paper sees the curve stop rising.
FLAT = 1 / 4  # It has stopped if it keeps less than this share of its slope.


def association(points: Points) -> dict[str, float]:
    """Pearson's r between F1 and the score."""
    return {"r": correlation(points.f1, points.score)}


def information(points: Points) -> dict[str, float]:
    """The MI of F1 and the score. Resample it without replacement."""
    return {"mi": binned_mi(points.f1, points.score)}


def trend(points: Points) -> dict[str, float]:
    """The two joined lines that fit best, wherever their knee falls."""
    fit = segmented(points.f1, points.score)
    return {"knee": fit.knee, "bend": fit.above - fit.below, "gain": fit.gain}


def flattening(points: Points) -> dict[str, float]:
    """The slopes of two lines that meet at the paper's knee. `excess` is negative if it is flat.

    `alone` fits the checkpoints above the knee by themselves.
    """
    fit, beyond = segmented(points.f1, points.score, KNEE), points.f1 > KNEE
    return {
        "below": fit.below,
        "above": fit.above,
        "excess": fit.above - FLAT * fit.below,
        "alone": slope(points.f1[beyond], points.score[beyond]),
    }
