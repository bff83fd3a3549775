"""Executing the chapters, building the book, and forking the study.

Jupyter is imported only where it is used, since forking and sweeping work without it.
"""

from ctlib.book.building import build
from ctlib.book.executing import missing_runs
from ctlib.book.forking import fork
from ctlib.book.parameters import check_parameters

__all__ = ["build", "check_parameters", "fork", "missing_runs"]
