"""A study that tests every document of OntoGUM once."""

from functools import partial

from ctlib.study import Study

__all__ = ["Folds"]

Folds = partial(Study, folds=True)
Folds.__doc__ = "Make a `Study` with `folds=True`. It takes the same arguments."
