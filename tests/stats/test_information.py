import numpy as np
import pytest

from ctlib import stats
from ctlib.stats import information


def gaussian(n, r=0.8, seed=0):
    return np.random.default_rng(seed).multivariate_normal([0, 0], [[1, r], [r, 1]], n).T


@pytest.mark.parametrize("decimals", [0, 1, 8])
@pytest.mark.parametrize("n", [1, 7, 8, 27, 28, 64, 71, 125, 900, 1000, 1001])
def test_the_twin_equals_r(n, decimals):
    pytest.importorskip("rpy2")
    x, y = gaussian(n).round(decimals)
    found = stats.mutual_information(x, y)
    assert found.source == "R's infotheo"
    assert stats.binned_mi(x, y) == pytest.approx(found.value, abs=1e-12)


def test_without_r_the_result_names_the_twin(monkeypatch):
    monkeypatch.setattr(information, "_infotheo", lambda: None)
    x, y = gaussian(100)
    found = stats.mutual_information(x, y)
    assert found.value == stats.binned_mi(x, y)
    assert "NumPy" in found.source


@pytest.mark.parametrize("estimator", [stats.binned_mi, stats.ksg_mi, stats.kde_mi])
def test_estimators_approach_the_gaussian_value(estimator):
    x, y = gaussian(800)
    assert estimator(x, y) == pytest.approx(-np.log(1 - 0.8**2) / 2, abs=0.08)
    assert stats.shuffled(estimator, x, y, repeats=2) < 0.06


def test_shuffled_pairs_show_the_bias_of_bins():
    bins, n = 7, 400
    bias = (bins - 1) ** 2 / (2 * n)  # Miller and Madow's.
    assert stats.mutual_information(*gaussian(n)).shuffled == pytest.approx(bias, rel=0.15)


def test_the_interval_from_halves_covers_the_estimators_mean():
    found = [
        stats.estimate(stats.binned_mi, *gaussian(300, seed=i), replace=False, resamples=100)
        for i in range(80)
    ]
    truth = np.mean([interval.value for interval in found])
    assert np.mean([interval.low < truth < interval.high for interval in found]) >= 0.89
