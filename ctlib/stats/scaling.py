"""How centering follows CoNLL F1 over a cloud of checkpoints: claims 3 and 4."""

from math import isnan, nan
from typing import Literal

import pandas as pd

from ctlib.stats.cloud import Points
from ctlib.stats.information import binned_mi
from ctlib.stats.regression import Segments, correlation, segmented, slope
from ctlib.stats.verdicts import Condition

KNEE = 50  # The CoNLL F1 at which the paper sees the curve stop rising.
FLAT = 1 / 4  # It has stopped if it keeps less than this share of its slope.


def trend(points: Points) -> dict[str, float]:
    """Pearson's r, and the two joined lines that fit best, wherever their knee falls."""
    fit = segmented(points.f1, points.score)
    return {
        "r": correlation(points.f1, points.score),
        "knee": fit.knee,
        "bend": fit.above - fit.below,
        "gain": fit.gain,
    }


def information(points: Points) -> dict[str, float]:
    """The MI of F1 and the score. Resample it without replacement."""
    return {"mi": binned_mi(points.f1, points.score)}


def flattening(points: Points) -> dict[str, float]:
    """The slopes of two lines that are joined at the paper's knee.

    `excess` is negative if the curve is flat above the knee. `kept` is the share of its slope
    that it keeps there, and `freed` how much more that is than the whole-document percentile
    keeps. `alone` is the slope of the checkpoints above the knee, fitted by themselves, and
    `headroom` is gold's lead over them.
    """
    fit, beyond = segmented(points.f1, points.score, KNEE), points.f1 > KNEE
    return {
        "below": fit.below,
        "above": fit.above,
        "excess": fit.above - FLAT * fit.below,
        "kept": _kept(fit),
        "freed": _kept(fit) - _kept(segmented(points.f1, points.whole, KNEE)),
        "alone": slope(points.f1[beyond], points.score[beyond]),
        "headroom": (points.gold - points.score)[beyond].mean() if beyond.any() else nan,
    }


def plateau(
    slopes: pd.DataFrame,
) -> Literal["untested", "absent", "resolvers", "ceiling", "partly", "unclear"]:
    """What makes the whole-document curve flat, given `Cloud.estimates` of `flattening`.

    The standardised score measures the same texts against the same orders, but has no ceiling.
    A plateau that it shares is the resolvers'. One that it lacks is the percentile's.
    """
    if isnan(slopes.whole["excess"].low):
        return "untested"
    percentile, standardised = (
        Condition("flat", slopes[measure]["excess"], "<").verdict
        for measure in ("whole", "standardised")
    )
    if percentile == "fails":
        return "absent"
    if standardised == "holds":
        return "resolvers"
    if slopes.standardised["freed"].low > 0:
        return "ceiling" if standardised == "fails" else "partly"
    return "unclear"


def _kept(fit: Segments) -> float:
    return fit.above / fit.below if fit.below > 0 else nan
