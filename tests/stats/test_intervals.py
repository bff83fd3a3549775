import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from ctlib import InputError, stats
from ctlib.stats.intervals import pseudo_values


def coverage(intervals, truth):
    return np.mean([interval.low <= truth <= interval.high for interval in intervals])


def test_mean_covers_the_truth_for_thirty_skewed_scores():
    rng = np.random.default_rng(0)
    intervals = [stats.mean(100 * rng.beta(6, 2, 30)) for _ in range(500)]
    assert 0.925 <= coverage(intervals, 75) <= 0.975


@pytest.mark.parametrize("replace", [True, False])
def test_every_path_gives_students_interval_for_a_mean(replace):
    values = np.random.default_rng(0).normal(size=30)
    exact, fast = stats.mean(values), stats.estimate(float, values, average=True, replace=replace)
    assert (exact.low, exact.high) == pytest.approx(ttest_1samp(values, 0).confidence_interval())
    assert vars(stats.estimate(np.mean, values, replace=replace)) == pytest.approx(vars(fast))
    assert fast.high == pytest.approx(exact.high, abs=1.5 * fast.error)
    assert stats.estimate(np.mean, values, replace=replace, seed=1) != fast


def test_compared_systems_share_resamples():
    a = np.random.default_rng(0).normal(0, 10, 30)
    gap = stats.estimate(lambda a, b: b.mean() - a.mean(), a, a + 1, resamples=100)
    assert (gap.low, gap.high) == pytest.approx((1, 1))


@pytest.mark.parametrize(("seeds", "folds"), [(1, 5), (3, 1), (2, 5)])
@pytest.mark.parametrize("luck", [0, 3])
def test_the_standard_error_is_the_spread_over_repeated_studies(luck, seeds, folds):
    """Each run meets each document with noise of its own, which must be counted once."""
    rng, cells, fold = np.random.default_rng(0), 8, np.arange(40) % folds
    weights = np.repeat(np.linspace(-1, 1, cells), seeds)
    series = np.arange(cells * seeds)
    design = {"runs": series[:, None] * folds + fold, "strata": series // seeds, "average": True}

    def study():
        shared = rng.normal(0, 10, 40) + rng.normal(0, 2, (cells, 40))[series // seeds]
        return (
            shared
            + rng.normal(0, luck, (len(series), folds))[:, fold]
            + rng.normal(0, 6, shared.shape)
        )

    spread = np.std([weights @ study().mean(axis=1) for _ in range(1000)])
    found = [stats.estimate(weights.dot, study(), resamples=100, **design) for _ in range(12)]
    assert np.mean([e.high - e.value for e in found]) / spread == pytest.approx(2.1, abs=0.3)


def test_averaging_is_only_a_short_cut():
    counts = np.random.default_rng(0).poisson(9, (12, 8, 2))
    options = {"runs": np.repeat(list("abcd"), 3), "resamples": 80}
    epochs = np.arange(12)
    fast = stats.estimate(
        lambda c, e: stats.slope(e, c[:, 0] / c[:, 1]), counts, epochs, average=True, **options
    )
    plain = stats.estimate(
        lambda c, e: stats.slope(e, c[..., 0].sum(1) / c[..., 1].sum(1)), counts, epochs, **options
    )
    assert vars(fast) == pytest.approx(vars(plain))


def test_halves_repeat_nothing():
    repeats = stats.estimate(lambda c: c.size - len(set(c)), range(60), replace=False, resamples=40)
    assert repeats == stats.Estimate(0, 0, 0)


def test_pseudo_values_give_a_ratio_its_value_and_its_standard_error():
    counts = np.random.default_rng(0).poisson([3, 9], (1, 50, 2))
    [values] = pseudo_values(lambda c: c[..., 0] / c[..., 1], counts)
    resampled = stats.estimate(lambda c: c[0] / c[1], counts[0], average=True)
    assert values.mean() == pytest.approx(resampled.value)
    assert stats.mean(values).high == pytest.approx(resampled.high, abs=2 * resampled.error)


@pytest.mark.parametrize(
    ("estimate", "margin", "verdict"),
    [
        ((1, 0.1, 2, 0.05), 0, "holds"),
        ((1, 0.1, 2, 0.2), 0, "undecided"),
        ((-1, -2, -0.1, 0.2), 0, "undecided"),
        ((-1, -2, -0.1), 0, "fails"),
        ((0, -0.1, 0.1), 0.2, "absent"),
        ((0, -0.1, 0.3), 0.2, "undecided"),
        ((0.1, 0.05, 0.15), 0.2, "holds"),
    ],
)
def test_a_verdict_allows_for_monte_carlo_error_and_a_margin(estimate, margin, verdict):
    condition = stats.Condition("x", stats.Estimate(*estimate), ">", margin=margin)
    assert stats.verdict([condition]) == verdict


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


def test_no_zero_has_a_sign():
    assert f"{stats.Estimate(-0.04, -0.076, -0.0004):.3f}" == "−0.040 [−0.076, 0.000]"
    found = [
        stats.number(x, spec) for x, spec in [(-0.001, "+.2f"), (0.001, "+.2f"), (-1e-5, ".0%")]
    ]
    assert found == ["0.00", "0.00", "0%"]
    assert stats.number(0.01, "+.2f") == "+0.01"
