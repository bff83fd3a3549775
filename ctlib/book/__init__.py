"""Executing the chapters, building the book, and forking the study."""

from ctlib.book.building import build
from ctlib.book.forking import fork
from ctlib.book.parameters import check_parameters

__all__ = ["build", "check_parameters", "fork"]
