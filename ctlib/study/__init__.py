"""Systems and their scores: a notebook says what it needs, and only what is missing is computed."""

from typing import Any

from ctlib.models import Run
from ctlib.runs.planning import MissingRuns
from ctlib.runs.sweep import grid
from ctlib.study.scoring import Scorer
from ctlib.study.study import Study
from ctlib.study.systems import NAMED_RUNS, as_system

__all__ = ["NAMED_RUNS", "MissingRuns", "Run", "Scorer", "Study", "Variants", "as_system", "grid"]


def __getattr__(name: str) -> Any:
    if name == "Variants":  # One chapter's, and so loaded only on request.
        from ctlib.experiments.centering_in_a_resolver.variants import Variants

        return Variants
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
