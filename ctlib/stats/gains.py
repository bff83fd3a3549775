"""Whether one centering score follows CoNLL F1 more closely than another does."""

from typing import Any

import pandas as pd

from ctlib.errors import InputError
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.stats.information import binned_mi
from ctlib.stats.intervals import Estimate, estimates, stack
from ctlib.stats.regression import correlation


def gains(
    plain: pd.DataFrame, variant: pd.DataFrame, *, resamples: int = 1000, seed: int = 0
) -> dict[str, Estimate]:
    """The variant's r and MI between KP and F1, less the plain score's: "r", "mi" and "r_z".

    Both tables are `Study.scores` of the same checkpoints. "r_z" is r for the standardised KP.
    Each resample of runs and documents serves both scores, since they share F1. Runs are
    resampled within their embedding and fraction.
    """
    checkpoints, counts, before = stack(plain, COUNTS, ["kp", "kp_z"])
    others, after = stack(variant, ["kp", "kp_z"])
    if not checkpoints.equals(others):
        raise InputError("the two tables must score the same checkpoints, in the same order")

    def r(counts: Any, before: Any, after: Any) -> dict[str, float]:
        f1 = conll_f1(counts)
        return {
            name: correlation(f1, after[:, i]) - correlation(f1, before[:, i])
            for i, name in enumerate(("r", "r_z"))
        }

    def mi(counts: Any, before: Any, after: Any) -> dict[str, float]:
        f1 = conll_f1(counts)
        return {"mi": binned_mi(f1, after[:, 0]) - binned_mi(f1, before[:, 0])}

    cells = checkpoints.groupby(["embedding", "fraction"]).ngroup()
    design: dict[str, Any] = {"runs": checkpoints.run, "strata": cells, "average": True}
    design |= {"resamples": resamples, "seed": seed}
    arrays = counts, before, after
    return estimates(r, *arrays, **design) | estimates(mi, *arrays, replace=False, **design)
