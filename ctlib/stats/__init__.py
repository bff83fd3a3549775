"""Intervals, tests and verdicts. Every random draw comes from the `seed` that is passed in."""

from ctlib.stats.cloud import Cloud, Points, stack
from ctlib.stats.information import binned_mi, kde_mi, ksg_mi, mutual_information, shuffled
from ctlib.stats.intervals import estimate, estimates, mean, pseudo_values
from ctlib.stats.regression import correlation, segmented, slope
from ctlib.stats.significance import fisher_test, holm, paired_test
from ctlib.stats.verdicts import Condition, Estimate, number, verdict

__all__ = [
    "Cloud",
    "Condition",
    "Estimate",
    "Points",
    "binned_mi",
    "correlation",
    "estimate",
    "estimates",
    "fisher_test",
    "holm",
    "kde_mi",
    "ksg_mi",
    "mean",
    "mutual_information",
    "number",
    "paired_test",
    "pseudo_values",
    "segmented",
    "shuffled",
    "slope",
    "stack",
    "verdict",
]
