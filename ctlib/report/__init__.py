"""What a chapter shows. Each function makes an ordinary Jupyter output."""

from ctlib.report.claims import MEASURE_NAMES, Claim, verdicts
from ctlib.report.diagrams import diagram
from ctlib.report.figures import (
    COLOURS,
    METRIC_NAMES,
    baselines,
    chart,
    figure,
    intervals,
    legend,
    use_style,
)
from ctlib.report.runs import available, brief, provenance, setting, stop
from ctlib.report.text import clearly, finding, listing, p_value, plain, say, table

__all__ = [
    "COLOURS",
    "MEASURE_NAMES",
    "METRIC_NAMES",
    "Claim",
    "available",
    "baselines",
    "brief",
    "chart",
    "clearly",
    "diagram",
    "figure",
    "finding",
    "intervals",
    "legend",
    "listing",
    "p_value",
    "plain",
    "provenance",
    "say",
    "setting",
    "stop",
    "table",
    "use_style",
    "verdicts",
]
