import numpy as np
import pytest
from scipy.stats import linregress, pearsonr

from ctlib import stats

pytestmark = pytest.mark.filterwarnings("error")


def correlated(rng, size, r=0.6, variables=2):
    return rng.multivariate_normal(np.zeros(variables), r + (1 - r) * np.eye(variables), size).T


def test_pearson_and_slope_agree_with_scipy():
    x, y = correlated(np.random.default_rng(0), 40)
    found, expected = stats.pearson(x, y), pearsonr(x, y)
    assert (found.r.value, found.p) == pytest.approx(tuple(expected))
    assert (found.r.low, found.r.high) == pytest.approx(expected.confidence_interval(), abs=1e-4)
    assert stats.slope(x, y) == pytest.approx(linregress(x, y).slope)


def test_only_clustered_errors_cover_when_checkpoints_resemble_their_run():
    rng = np.random.default_rng(0)
    runs = np.repeat(np.arange(40), 10)
    plain, clustered = [], []
    for _ in range(300):
        x, y = correlated(rng, 40)[:, runs] + 0.3 * correlated(rng, 400)
        for covered, r in (plain, stats.pearson(x, y).r), (clustered, stats.pearson(x, y, runs).r):
            covered.append(r.low < 0.6 < r.high)
    assert np.mean(plain) < 0.7
    assert 0.9 < np.mean(clustered) < 0.98


def test_tests_of_equal_correlations_reject_one_time_in_twenty():
    rng = np.random.default_rng(0)
    p_values = []
    for _ in range(400):
        shared, a, b = correlated(rng, 80, variables=3)
        copies = np.repeat(np.arange(80), 3)
        p_values.append(
            [
                stats.dependent_test(shared, a, b),
                stats.dependent_test(shared[copies], a[copies], b[copies], runs=copies),
                stats.fisher_test(stats.pearson(shared, a), stats.pearson(*correlated(rng, 50))),
            ]
        )
    assert np.mean(np.array(p_values) < 0.05, axis=0) == pytest.approx([0.05] * 3, abs=0.03)


def test_the_dependent_test_sees_what_fishers_misses():
    shared, noise, more = np.random.default_rng(0).normal(size=(3, 200))
    a, b = shared + noise, shared + 1.2 * noise + 0.1 * more
    assert stats.dependent_test(shared, a, b) < 0.001
    assert stats.fisher_test(stats.pearson(shared, a), stats.pearson(shared, b)) > 0.05
    assert stats.dependent_test(shared, a, a) == 1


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
        stats.pearson(x, flat).p,
        stats.pearson(x, x**2, runs=flat).p,
        stats.dependent_test(x, flat, x),
        stats.segmented(x, x, knee=50).above,
        stats.segmented(flat, x).knee,
    ]
    assert np.isnan(undefined).all()
