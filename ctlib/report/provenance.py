"""What produced a chapter."""

import platform
from collections.abc import Mapping
from importlib.metadata import version

import pandas as pd

from ctlib.report.text import brief, table

LIBRARIES = ("ctlib", "numpy", "scipy", "pandas", "numba", "statsmodels", "seaborn")
LISTED_RUNS = 4


def provenance(parameters: Mapping[str, object], runs: pd.DataFrame | None = None) -> None:
    """Show the parameters, the libraries in use, and `Study.provenance` of the runs."""
    rows = {name: brief(value) for name, value in parameters.items()}
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    rows["built with"] = f"Python {platform.python_version()}, {versions}"
    table(pd.DataFrame({"Value": rows}), "The parameters of this page.")
    if runs is None or runs.empty:
        return
    if len(runs) <= LISTED_RUNS:
        listed = runs.set_index(runs.columns[0]) if runs.index.name is None else runs
        table(listed.T, "The training runs behind this page.", ".4g")
    else:
        summary = pd.DataFrame({"Value": {name: _summary(runs[name]) for name in runs}})
        table(summary, f"The {len(runs):,} training runs behind this page.")


def _summary(column: pd.Series) -> str:
    values = column.dropna().map(_short).unique()
    if len(values) <= LISTED_RUNS:
        return "; ".join(values)
    if pd.api.types.is_numeric_dtype(column):
        return f"{column.min():.4g} to {column.max():.4g}"
    return f"{len(values):,} different values"


def _short(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
