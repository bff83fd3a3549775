"""What a chapter shows: figures, tables, computed prose, verdicts and provenance."""

from typing import Any

from ctlib.report import quoted
from ctlib.report.claims import answer, claim, judge, outcome
from ctlib.report.diagrams import diagram
from ctlib.report.figures import (
    COLOURS,
    METRIC_NAMES,
    baselines,
    by_group,
    figure,
    intervals,
    legend,
    use_style,
)
from ctlib.report.grid import cost, grid, resampled
from ctlib.report.provenance import provenance
from ctlib.report.text import brief, clearly, glue, listing, number, p_value, plain, say, table

__all__ = [
    "COLOURS",
    "METRIC_NAMES",
    "answer",
    "baselines",
    "brief",
    "by_group",
    "claim",
    "clearly",
    "cost",
    "diagram",
    "figure",
    "glue",
    "graphs",
    "grid",
    "intervals",
    "judge",
    "legend",
    "listing",
    "number",
    "outcome",
    "p_value",
    "plain",
    "provenance",
    "quoted",
    "resampled",
    "say",
    "table",
    "use_style",
]


def __getattr__(name: str) -> Any:
    if name == "graphs":  # One chapter's, and so loaded only on request.
        from ctlib.experiments.centering_in_a_resolver.graphs import graphs

        return graphs
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
