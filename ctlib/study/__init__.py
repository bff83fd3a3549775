"""Systems and their scores: a notebook says what it needs, and only what is missing is computed."""

from ctlib.models import Run
from ctlib.study.named import NAMED_RUNS, as_system, grid, labelled_runs
from ctlib.study.planning import Job, MissingRuns
from ctlib.study.scorers import Accuracy, Scorer
from ctlib.study.study import Study

__all__ = [
    "NAMED_RUNS",
    "Accuracy",
    "Job",
    "MissingRuns",
    "Run",
    "Scorer",
    "Study",
    "as_system",
    "grid",
    "labelled_runs",
]
