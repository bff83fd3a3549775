"""What a chapter shows: figures, tables, computed prose, verdicts and provenance."""

from ctlib.report import quoted
from ctlib.report.claims import claim
from ctlib.report.figures import COLOURS, METRIC_NAMES, baselines, figure, intervals, use_style
from ctlib.report.provenance import provenance
from ctlib.report.text import listing, p_value, plain, say, table

__all__ = [
    "COLOURS",
    "METRIC_NAMES",
    "baselines",
    "claim",
    "figure",
    "intervals",
    "listing",
    "p_value",
    "plain",
    "provenance",
    "quoted",
    "say",
    "table",
    "use_style",
]
