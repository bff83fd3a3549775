from itertools import product

import numpy as np
import pandas as pd
import pytest

from ctlib.errors import InputError
from ctlib.evaluation import COUNTS
from ctlib.experiments.recency.gains import gains
from ctlib.stats import Estimate


@pytest.fixture(scope="module")
def exact():
    """Made-up scores of 12 runs, in which KP follows F1 exactly."""
    rows = product([0.5, 1.0], range(6), range(1, 11), range(8))
    table = pd.DataFrame(rows, columns=["fraction", "seed", "epoch", "document"])
    run = table.fraction.astype(str) + table.seed.astype(str)
    right = table.epoch * table.fraction + table.seed / 7
    counts = {name: 20 if i % 2 else right for i, name in enumerate(COUNTS)}
    return table.assign(system=run, run=run, embedding="one-hot", kp=right, **counts)


def test_a_better_score_gains_and_a_worse_one_loses(exact):
    noisy = exact.assign(kp=np.random.default_rng(0).normal(size=len(exact)))
    better, worse = gains(noisy, exact, resamples=100), gains(exact, noisy, resamples=100)
    for measure in ("r", "mi"):
        assert worse[measure].high < 0 < better[measure].low
        assert better[measure].value == -worse[measure].value


def test_the_gain_is_that_of_the_metric_asked_for(exact):
    noise = np.random.default_rng(0).normal(size=len(exact))
    before, after = (exact.assign(cheap=x) for x in (noise, exact.kp))
    assert gains(before, after, resamples=8)["r"].value == 0
    assert gains(before, after, "cheap", resamples=8)["r"].value > 0.5


def test_both_scores_share_each_resample(exact):
    noisy = exact.assign(kp=np.random.default_rng(0).normal(size=len(exact)))
    assert set(gains(noisy, noisy, resamples=40).values()) == {Estimate(0, 0, 0)}


def test_the_checkpoints_must_be_the_same(exact):
    with pytest.raises(InputError, match="same checkpoints"):
        gains(exact, exact[exact.epoch > 1])
