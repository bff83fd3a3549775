"""Runs and their results: a notebook says what it needs, and only what is missing is computed."""

from ctlib.models import Run
from ctlib.study.study import Study
from ctlib.study.sweep import grid
from ctlib.study.variants import Variants

__all__ = ["Run", "Study", "Variants", "grid"]
