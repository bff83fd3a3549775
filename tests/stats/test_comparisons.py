import numpy as np
import pytest
from scipy.stats import permutation_test
from statsmodels.stats.multitest import multipletests

from ctlib import InputError, stats
from ctlib.stats import Condition, Estimate


@pytest.mark.parametrize(("documents", "tolerance"), [(9, 1e-12), (30, 0.02)])
def test_paired_test_agrees_with_scipy(documents, tolerance):
    a, b = np.random.default_rng(1).normal(size=(2, documents))
    expected = permutation_test((a - b,), np.mean, permutation_type="samples", rng=0).pvalue
    assert stats.paired_test(a, b) == pytest.approx(expected, abs=tolerance)


def test_paired_test_swaps_the_counts_behind_a_ratio():
    def ratio(counts):
        return counts[..., 0] / counts[..., 1]

    a, b = np.random.default_rng(0).integers(1, 50, (2, 7, 2))
    rows = np.concatenate([a, b])
    expected = permutation_test(
        (np.arange(7), np.arange(7, 14)),
        lambda i, j: ratio(rows[i].sum(0)) - ratio(rows[j].sum(0)),
        permutation_type="samples",
    )
    assert stats.paired_test(a, b, ratio) == pytest.approx(expected.pvalue)


def test_paired_test_at_the_extremes():
    scores = np.arange(40.0)
    assert stats.paired_test(scores, scores) == 1
    assert 0 < stats.paired_test(scores, scores + 1) <= 1e-4
    with pytest.raises(InputError, match="cannot pair"):
        stats.paired_test(scores, scores[1:])


def test_holm_agrees_with_statsmodels_and_skips_undefined_tests():
    p = [0.04, 0.001, 0.03, 0.7, 0.03, 0.6]
    corrected = stats.holm([np.nan, *p])
    assert np.isnan(corrected[0])
    assert corrected[1:] == pytest.approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize(
    ("estimate", "above", "below"),
    [
        (Estimate(55, 51, 59), "holds", "fails"),
        (Estimate(45, 41, 49), "fails", "holds"),
        (Estimate(55, 50, 59), "undecided", "undecided"),
        (Estimate(55), "undecided", "undecided"),
    ],
)
def test_a_condition_needs_its_whole_interval_on_one_side(estimate, above, below):
    assert Condition("score", estimate, ">", 50).verdict == above
    assert Condition("score", estimate, "<", 50).verdict == below


def test_a_claim_needs_all_its_conditions():
    holds, undecided, fails = (Condition("", Estimate(x, x - 1, x + 1), ">") for x in (2, 0, -2))
    assert stats.verdict([holds, holds]) == "holds"
    assert stats.verdict([holds, undecided]) == "undecided"
    assert stats.verdict([holds, undecided, fails]) == "fails"
    assert stats.verdict([]) == "undecided"
