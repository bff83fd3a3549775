"""Systems that were each trained with several seeds, and scored on the same documents."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import sem, t

from ctlib.stats.intervals import Estimate, estimate, estimates
from ctlib.stats.permutation import paired_test
from ctlib.stats.regression import slope


@dataclass(frozen=True)
class Replicates:
    """`rows` has a row for each variant, seed and document, with the `columns` of counts.

    `measures` turns counts, on the last axis, into named scores from 0 to 1; `main` names the one
    that is compared. A variant's score is the mean over its seeds, in points. Two variants are
    compared on the seeds that they share, and intervals cover both seeds and documents. With a
    column `fold`, a seed stands for one run on each fold.
    """

    rows: pd.DataFrame
    columns: Sequence[str]
    measures: Callable[[np.ndarray], Mapping[Any, Any]]
    main: Any
    seed: int = 0

    def only(self, documents: Collection[str]) -> Self:
        return replace(self, rows=self.rows[self.rows.document.isin(documents)])

    def scores(self, variant: str) -> dict[Any, Estimate]:
        """Each of the measures."""
        [counts] = self._counts(variant)

        def means(own: np.ndarray) -> dict[Any, float]:
            return {name: 100 * value.mean() for name, value in self.measures(own).items()}

        # No verdict rests on these, so fewer draws will do.
        return estimates(means, counts, **self._resampling(counts, resamples=250))

    def by_seed(self, variant: str) -> np.ndarray:
        return self._each(self._counts(variant)[0].sum(axis=1))

    def by_document(self, variant: str) -> pd.Series:
        return pd.Series(self._each(self._counts(variant)[0]).mean(axis=0), self._documents)

    def gain(self, new: str, old: str) -> Estimate:
        pair = self._counts(new, old)
        return estimate(self._gain, *pair, **self._resampling(pair[0]))

    def gain_over_seeds(self, new: str, old: str) -> Estimate:
        """The gain on these very documents, with Student's interval from its spread over seeds."""
        first, second = (self._each(counts.sum(axis=1)) for counts in self._counts(new, old))
        gains = first - second
        if len(gains) < 2:
            return Estimate(float(gains.mean()))
        reach = t.ppf(0.975, len(gains) - 1) * sem(gains)
        return Estimate(*(gains.mean() + np.array([0, -reach, reach])).tolist())

    def p(self, new: str, old: str) -> float:
        """The paired permutation test over documents. It takes the seeds as given."""
        first, second = (counts.swapaxes(0, 1) for counts in self._counts(new, old))
        return paired_test(first, second, lambda c: self._each(c).mean(axis=-1), seed=self.seed)

    def gain_gap(
        self, new: str, old: str, one: Collection[str], other: Collection[str]
    ) -> Estimate:
        """The gain on one group of documents, less the gain on another."""
        both = self.only([*one, *other])
        groups = [both._documents.isin(group)[:, None] for group in (one, other)]
        if not all(group.any() for group in groups):
            return Estimate(np.nan)
        parts = [counts * group for group in groups for counts in both._counts(new, old)]

        def gap(*sums: np.ndarray) -> float:
            if not (sums[0].any() and sums[2].any()):  # This draw missed a whole group.
                return np.nan
            return self._gain(*sums[:2]) - self._gain(*sums[2:])

        return estimate(gap, *parts, **both._resampling(parts[0]))

    def gain_slope(self, new: str, old: str, x: pd.Series) -> Estimate:
        """The slope of a document's gain on `x`, which is indexed by document."""
        known = self.only(x.dropna().index)
        first, second = map(self._each, known._counts(new, old))
        places = np.broadcast_to(x[known._documents].to_numpy(float), first.shape)
        return estimate(
            lambda at, gains: slope(at[0], gains.mean(axis=0)),
            places,
            first - second,
            **known._resampling(first) | {"average": False},
        )

    @property
    def _documents(self) -> pd.Index:
        return pd.Index(sorted(set(self.rows.document)))

    def _counts(self, *variants: str) -> list[np.ndarray]:
        """For each variant: [shared seeds, documents, counts]."""
        parts = [self.rows[self.rows.variant == variant] for variant in variants]
        seeds = set.intersection(*(set(part.seed) for part in parts))
        ordered = (p[p.seed.isin(seeds)].sort_values(["seed", "document"]) for p in parts)
        shape = (len(seeds), len(self._documents), len(self.columns))
        return [part[list(self.columns)].to_numpy(float).reshape(shape) for part in ordered]

    def _each(self, counts: np.ndarray) -> np.ndarray:
        return 100 * self.measures(counts)[self.main]

    def _gain(self, new: np.ndarray, old: np.ndarray) -> float:
        return float(np.mean(self._each(new) - self._each(old)))

    def _resampling(self, counts: np.ndarray, resamples: int = 1000) -> dict[str, Any]:
        runs = np.arange(len(counts))
        if "fold" in self.rows:
            folds = self.rows.groupby("document").fold.first().to_numpy()
            runs = runs[:, None] * (folds.max() + 1) + folds
        return {"runs": runs, "average": True, "resamples": resamples, "seed": self.seed}
