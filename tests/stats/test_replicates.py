from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from ctlib.stats import Replicates

DOCUMENTS = [f"d{i:02}" for i in range(20)]


def accuracy(counts):
    with np.errstate(invalid="ignore"):
        return {"accuracy": counts[..., 0] / counts[..., 1]}


def replicates(**right):
    """Each variant's right answers out of 100, as [seeds, documents]. Rows are in no order."""
    rows = [
        (variant, seed, document, value, 100)
        for variant, table in right.items()
        for seed, values in enumerate(table)
        for document, value in zip(DOCUMENTS, values, strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["variant", "seed", "document", "right", "all"])
    return Replicates(frame.sample(frac=1, random_state=0), ["right", "all"], accuracy, "accuracy")


@pytest.fixture
def old():
    return np.random.default_rng(0).normal(50, 10, (5, 20))


def test_pairing_removes_the_noise_that_two_variants_share(old):
    results = replicates(old=old, new=old + 1)
    gain, score = results.gain("new", "old"), results.scores("old")["accuracy"]
    assert (gain.low, gain.value, gain.high) == pytest.approx((1, 1, 1))
    assert score.low + 1 < score.value == pytest.approx(old.mean())
    assert results.p("new", "old") < 0.001


def test_a_gain_that_is_only_luck_with_seeds_passes_the_test_but_not_the_interval(old):
    results = replicates(old=old, new=old + np.array([[3], [-2], [2], [-1], [1]]))
    assert results.p("new", "old") < 0.001
    assert results.gain("new", "old").low < 0
    expected = ttest_rel(results.by_seed("new"), results.by_seed("old")).confidence_interval()
    ours = results.gain_over_seeds("new", "old")
    assert (ours.low, ours.high) == pytest.approx(tuple(expected))


def test_variants_are_compared_on_the_seeds_that_they_share(old):
    assert replicates(old=old, new=old[:3] + 2).gain("new", "old").value == pytest.approx(2)


def test_a_gain_that_differs_between_documents_is_found(old):
    x = pd.Series(np.arange(20.0), DOCUMENTS)
    results = replicates(old=old, new=old + 0.5 * x.to_numpy())
    assert results.gain_slope("new", "old", x[::-1]).low == pytest.approx(0.5)
    gap = results.gain_gap("new", "old", DOCUMENTS[12:], DOCUMENTS[:8])
    assert 0 < gap.low < gap.value == pytest.approx(6)
    assert np.isnan(results.gain_gap("new", "old", [], DOCUMENTS).value)
    assert results.by_document("old").tolist() == pytest.approx(old.mean(axis=0))


@pytest.mark.parametrize("seeds", [1, 3])
def test_on_folds_the_interval_covers_each_runs_luck(seeds):
    rng, fold, covered = np.random.default_rng(0), np.arange(20) % 5, []
    for _ in range(40):
        luck = rng.normal(0, 3, (seeds, 5))[:, fold] + rng.normal(0, 1, (seeds, 20))
        results = replicates(old=np.full((seeds, 20), 50.0), new=50 + luck)
        rows = results.rows.assign(fold=results.rows.document.str[1:].astype(int) % 5)
        gain = replace(results, rows=rows).gain("new", "old")
        covered.append(gain.low < 0 < gain.high)
    assert np.mean(covered) >= 0.85
