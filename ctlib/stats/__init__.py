"""Intervals, tests and verdicts. Every random draw comes from the `seed` that is passed in."""

from ctlib.stats.cloud import Cloud
from ctlib.stats.information import (
    binned_mi,
    kde_mi,
    ksg_mi,
    mutual_information,
    shuffled,
    subsampled,
)
from ctlib.stats.intervals import Estimate, estimate, estimates, mean, stack
from ctlib.stats.permutation import holm, paired_test
from ctlib.stats.regression import (
    correlation,
    dependent_test,
    fisher_test,
    pearson,
    segmented,
    slope,
)
from ctlib.stats.replicates import Replicates
from ctlib.stats.verdicts import Condition, verdict

__all__ = [
    "Cloud",
    "Condition",
    "Estimate",
    "Replicates",
    "binned_mi",
    "correlation",
    "dependent_test",
    "estimate",
    "estimates",
    "fisher_test",
    "holm",
    "kde_mi",
    "ksg_mi",
    "mean",
    "mutual_information",
    "paired_test",
    "pearson",
    "segmented",
    "shuffled",
    "slope",
    "stack",
    "subsampled",
    "verdict",
]
