"""How centering follows CoNLL F1 over a cloud of checkpoints: claims 3 and 4."""

from math import isnan, nan
from typing import Literal

import numpy as np
import pandas as pd

from ctlib.stats.cloud import Points
from ctlib.stats.information import binned_mi
from ctlib.stats.regression import correlation, segmented, slope
from ctlib.stats.verdicts import Condition

KNEE = 50  # The CoNLL F1 at which the paper sees the curve stop rising.
FLAT = 1 / 4  # It has stopped if it keeps less than this share of its slope.


def association(points: Points) -> dict[str, float]:
    """Pearson's r between F1 and the score. Centre its resamples."""
    return {"r": correlation(points.f1, points.score)}


def trend(points: Points) -> dict[str, float]:
    """The two joined lines that fit best, wherever their knee falls."""
    fit = segmented(points.f1, points.score)
    return {"knee": fit.knee, "bend": fit.above - fit.below, "gain": fit.gain}


def information(points: Points) -> dict[str, float]:
    """The MI of F1 and the score. Resample it without replacement."""
    return {"mi": binned_mi(points.f1, points.score)}


def flattening(points: Points) -> dict[str, float]:
    """The slopes `below` and `above` of two lines that are joined at the paper's knee.

    excess     negative if the curve is flat above the knee
    alone      the slope of the checkpoints above the knee, fitted by themselves
    headroom   gold's lead over those checkpoints
    kept       `above`, as a share of `below`
    to gold    the slope from those checkpoints to gold, at 100 F1, as a share of `below`

    "More kept" and "more to gold" are those shares, less the whole-document percentile's.
    """
    own = _slopes(points.f1, points.score, points.gold)
    whole = _slopes(points.f1, points.whole, points.whole_gold)
    return own | {f"more {name}": own[name] - whole[name] for name in ("kept", "to gold")}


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
    if any(slopes.standardised[name].low > 0 for name in ("more kept", "more to gold")):
        return "ceiling" if standardised == "fails" else "partly"
    return "unclear"


def _slopes(f1: np.ndarray, score: np.ndarray, gold: np.ndarray) -> dict[str, float]:
    fit, beyond = segmented(f1, score, KNEE), f1 > KNEE
    rise = fit.below if fit.below > 0 else nan  # A curve that never rose has no slope to keep.
    lead, left = (gap[beyond].mean() if beyond.any() else nan for gap in (gold - score, 100 - f1))
    return {
        "below": fit.below,
        "above": fit.above,
        "excess": fit.above - FLAT * fit.below,
        "alone": slope(f1[beyond], score[beyond]),
        "headroom": lead,
        "kept": fit.above / rise,
        "to gold": lead / left / rise if left > 0 else nan,
    }
