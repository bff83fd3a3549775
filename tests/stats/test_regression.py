import numpy as np
import pytest
from scipy.stats import linregress, pearsonr

from ctlib import stats

pytestmark = pytest.mark.filterwarnings("error")


def correlated(rng, size, r=0.6, variables=2):
    return rng.multivariate_normal(np.zeros(variables), r + (1 - r) * np.eye(variables), size).T


def test_correlation_and_slope_agree_with_scipy():
    x, y = correlated(np.random.default_rng(0), 40)
    assert stats.correlation(x, y) == pytest.approx(pearsonr(x, y).statistic)
    assert stats.slope(x, y) == pytest.approx(linregress(x, y).slope)


def test_fishers_test_rejects_equal_correlations_one_time_in_twenty():
    rng = np.random.default_rng(0)
    pairs = ([stats.correlation(*correlated(rng, n)) for n in (80, 50)] for _ in range(400))
    p_values = np.array([stats.fisher_test(first, 80, second, 50) for first, second in pairs])
    assert np.mean(p_values < 0.05) == pytest.approx(0.05, abs=0.03)
    assert stats.fisher_test(0.9, 80, 0.5, 50) < 0.001


def test_segmented_regression_is_the_best_least_squares_hinge():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 70, 60)
    y = np.minimum(x, 45) + rng.normal(0, 3, 60)

    def fitted(knee):
        design = np.column_stack([np.ones(60), x, np.maximum(x - knee, 0)])
        return design @ np.linalg.lstsq(design, y)[0]

    def error(prediction):
        return np.sum((y - prediction) ** 2)

    best = min(np.sort(x)[3:-3], key=lambda knee: error(fitted(knee)))
    found = stats.segmented(x, y)
    assert found.knee == pytest.approx(best)
    assert found.predict(x) == pytest.approx(fitted(best))
    assert found.gain == pytest.approx(1 - error(fitted(best)) / error(fitted(x.max())))
    assert stats.segmented(x, y, knee=50).predict(x) == pytest.approx(fitted(50))


def test_the_knees_interval_covers_the_truth():
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(40):
        x = rng.uniform(0, 70, 150)
        y = np.minimum(x, 45) + rng.normal(0, 4, 150)
        knee = stats.estimate(lambda x, y: stats.segmented(x, y).knee, x, y, resamples=100)
        covered.append(knee.low < 45 < knee.high)
    assert np.mean(covered) >= 0.85


def test_degenerate_data_give_nan():
    x, flat = np.arange(10.0), np.full(10, 50.0)
    undefined = [
        stats.correlation(x, flat),
        stats.correlation([], []),
        stats.slope(flat, x),
        stats.fisher_test(1, 10, 0.5, 10),
        stats.segmented(x, x, knee=50).above,
        stats.segmented(flat, x).knee,
    ]
    assert np.isnan(undefined).all()
