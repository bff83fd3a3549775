"""Which run scored which document, and so how much of a result is luck in training."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ctlib.errors import InputError


@dataclass(frozen=True)
class _Group:
    """Series of checkpoints that can be set against each other, as [series, place in it]."""

    rows: np.ndarray
    folds: int
    alike: bool  # They differ by their seeds alone. Otherwise each has a level of its own.

    @property
    def freedom(self) -> int:
        spare = len(self.rows) - 1
        return spare * self.folds if self.alike else max(spare, 1) * (self.folds - 1)


@dataclass(frozen=True)
class Design:
    """A series is the checkpoints of one run, or of one run on each fold.

    A run's luck is its distance from the other seeds. Where a series has no other seed, it is
    the distance from its other folds, beyond what the other series show on the same documents.
    """

    runs: np.ndarray  # [checkpoints, documents], numbered from 0
    groups: list[_Group]

    @classmethod
    def of(
        cls, runs: ArrayLike, strata: ArrayLike | None, documents: int, lengths: Iterable[int]
    ) -> Self:
        names = np.asarray(runs)
        labels = np.zeros(len(names)) if strata is None else np.asarray(strata)
        if {len(labels), *lengths} != {len(names)}:
            raise InputError(f"every array needs a row for each of the {len(names)} checkpoints")
        numbers = pd.factorize(names.ravel(), use_na_sentinel=False)[0].reshape(len(names), -1)
        series = [np.flatnonzero(numbers[:, 0] == first) for first in np.unique(numbers[:, 0])]
        table = pd.DataFrame(
            [(labels[rows[0]], len(rows), len(set(numbers[rows[0]]))) for rows in series],
            columns=["stratum", "length", "folds"],
        )
        table["stratum"] = table.groupby(list(table), dropna=False).ngroup()
        table.loc[~table.stratum.duplicated(keep=False), "stratum"] = -1
        groups = [
            _Group(np.array([series[i] for i in own]), folds, stratum >= 0)
            for (stratum, _, folds), own in table.groupby(list(table)).indices.items()
        ]
        numbers = np.broadcast_to(numbers, (len(names), documents))
        return cls(numbers, [group for group in groups if group.freedom])

    @property
    def freedom(self) -> int:
        return sum(group.freedom for group in self.groups)

    def residuals(self, array: np.ndarray) -> np.ndarray:
        """Each value's luck, enlarged by what fitting the means took from it."""
        residuals = np.zeros(array.shape)
        for group in self.groups:
            left, series = array[group.rows], len(group.rows)
            if series > 1:
                left = (left - left.mean(axis=0)) * np.sqrt(series / (series - 1))
            if not group.alike:
                left = left - left.mean(axis=2, keepdims=True)
            residuals[group.rows] = left
        return residuals

    def signs(self, rng: np.random.Generator, *, pairs: bool = False) -> np.ndarray:
        """A random sign for each run, or for each pair of a run and a document.

        On one split a run is a point of its own, whose square a sign would never change. There it
        gets a normal variate.
        """
        documents, pooled = self.runs.shape[1], any(group.folds > 1 for group in self.groups)
        shape = self.runs.max() + 1, documents if pairs else 1
        drawn = 2.0 * rng.integers(2, size=shape) - 1 if pooled or pairs else rng.normal(size=shape)
        signs = drawn[self.runs, np.arange(documents) if pairs else 0]
        for group in self.groups:
            if not group.alike:  # Its own mean took up one of these.
                units = documents if pairs else group.folds
                signs[group.rows] *= np.sqrt(units / (units - 1))
        return signs
