import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from ctlib import InputError, stats


def coverage(intervals, truth):
    return np.mean([interval.low <= truth <= interval.high for interval in intervals])


def test_mean_covers_the_truth_for_thirty_skewed_scores():
    rng = np.random.default_rng(0)
    intervals = [stats.mean(100 * rng.beta(6, 2, 30), seed=i) for i in range(500)]
    assert 0.925 <= coverage(intervals, 75) <= 0.975


def test_mean_and_both_paths_of_estimate_draw_the_same_resamples():
    values = np.random.default_rng(0).normal(size=30)
    expected = vars(stats.mean(values, seed=3))
    assert vars(stats.estimate(np.mean, values, seed=3)) == pytest.approx(expected)
    assert vars(stats.estimate(float, values, average=True, seed=3)) == pytest.approx(expected)
    assert vars(stats.mean(values, seed=4)) != pytest.approx(expected)


def test_compared_systems_share_resamples():
    a = np.random.default_rng(0).normal(0, 10, 30)
    gap = stats.estimate(lambda a, b: b.mean() - a.mean(), a, a + 1, resamples=100)
    assert (gap.low, gap.high) == pytest.approx((1, 1))


@pytest.mark.parametrize("replace", [True, False])
@pytest.mark.parametrize(("between_runs", "between_documents"), [(1, 0.3), (0.1, 3)])
def test_runs_and_documents_together_cover_the_truth(between_runs, between_documents, replace):
    rng = np.random.default_rng(0)
    runs = np.repeat(np.arange(6), 4)
    options = {"runs": runs, "average": True, "replace": replace, "resamples": 200}
    ours, exact = [], []
    for seed in range(120):
        scores = rng.normal(0, between_runs, 6)[runs, None] + rng.normal(0, between_documents, 30)
        scores += rng.normal(0, 0.3, scores.shape)
        ours.append(stats.estimate(np.mean, scores, seed=seed, **options))
        units = scores.reshape(6, -1).mean(1) if between_runs == 1 else scores.mean(0)
        exact.append(ttest_1samp(units, 0).confidence_interval())

    # One source of variance dominates, so its t interval shows what 95% is on these samples.
    assert coverage(ours, 0) == pytest.approx(coverage(exact, 0), abs=0.04)


def test_averaging_is_only_a_short_cut():
    counts = np.random.default_rng(0).poisson(9, (12, 8, 2))
    options = {"runs": np.repeat(list("abcd"), [2, 3, 3, 4]), "resamples": 80}
    epochs = np.arange(12)
    fast = stats.estimate(
        lambda c, e: stats.slope(e, c[:, 0] / c[:, 1]), counts, epochs, average=True, **options
    )
    plain = stats.estimate(
        lambda c, e: stats.slope(e, c[..., 0].sum(1) / c[..., 1].sum(1)), counts, epochs, **options
    )
    assert vars(fast) == pytest.approx(vars(plain))


def test_strata_keep_their_number_of_runs():
    cell = np.array(["a", "a", "b", "b", "b"])
    found = stats.estimates(
        lambda _, cell: {("runs", name): (cell == name).sum() for name in "ab"},
        np.zeros((5, 6)),
        cell,
        runs=range(5),
        strata=cell,
        resamples=40,
    )
    assert found == {("runs", "a"): stats.Estimate(2, 2, 2), ("runs", "b"): stats.Estimate(3, 3, 3)}


def test_halves_repeat_nothing():
    cells = np.arange(60).reshape(6, 10)
    repeats = stats.estimate(
        lambda c: c.size - len(np.unique(c)), cells, runs=range(6), replace=False, resamples=40
    )
    assert repeats == stats.Estimate(0, 0, 0)


def test_too_few_documents_give_no_interval():
    assert f"{stats.mean([1, 2, 3]):.1f}" == "2.0 [no interval]"
    assert f"{stats.estimate(np.median, [1, 2, 9]):.1f}" == "2.0 [no interval]"
    assert f"{stats.mean([])}" == "undefined"


def test_format_keeps_an_asymmetric_interval():
    assert f"{stats.Estimate(1, -0.5, 4):+.1f}" == "+1.0 [−0.5, +4.0]"


def test_a_detectable_difference_is_detected_four_times_in_five():
    rng = np.random.default_rng(0)
    size = np.mean([stats.mean(rng.normal(size=30)).detectable for _ in range(20)])
    power = np.mean([stats.mean(rng.normal(size, 1, 30)).low > 0 for _ in range(200)])
    assert 0.7 < power < 0.9


def test_unpaired_arrays_are_refused():
    with pytest.raises(InputError, match="share their documents"):
        stats.estimate(np.subtract, np.ones(7), np.ones(8))
    with pytest.raises(InputError, match="3 checkpoints"):
        stats.estimate(np.mean, np.ones((4, 7)), runs=[0, 1, 2])


def test_stack_lines_documents_up():
    scores = pd.DataFrame(
        [("b", 1, "y", 1, 5), ("b", 1, "x", 2, 6), ("a", None, "x", 3, 7), ("a", None, "y", 4, 8)],
        columns=["system", "epoch", "document", "kp", "cheap"],
    )
    checkpoints, kp, both = stats.stack(scores, "kp", ("kp", "cheap"))
    assert list(checkpoints.system) == ["b", "a"]
    assert kp.tolist() == [[2, 1], [3, 4]]
    assert both[1, 0].tolist() == [3, 7]
    with pytest.raises(InputError, match="every document"):
        stats.stack(scores[:3], "kp")
