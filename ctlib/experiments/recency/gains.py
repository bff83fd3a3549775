"""Whether a centering score follows CoNLL F1 more closely with a memory than without."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from ctlib.centering import Recency, Settings
from ctlib.errors import InputError
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.stats.information import binned_mi
from ctlib.stats.intervals import Estimate, estimates, mean, stack
from ctlib.stats.regression import correlation
from ctlib.study import Run, Study


class Memories:
    """Every checkpoint of some runs, under one setting with any memory, or with None.

    A memory's scores on each document are too many to publish, so only what is made of them is
    stored. Each memory has its own tables: a new one does not rescore the rest.
    """

    def __init__(
        self, study: Study, runs: Mapping[str, Run], settings: Settings, metric: str = "kp"
    ) -> None:
        if not runs:
            raise InputError("there are no runs: give at least one embedding, fraction and seed")
        self._study, self._runs, self._settings, self._metric = study, runs, settings, metric
        self._plain = self._scores(None)
        table, counts, plain = stack(self._plain, COUNTS, metric)
        f1 = 100 * conll_f1(counts.sum(axis=1))
        self.checkpoints = table.assign(f1=f1, score=plain.mean(axis=1))
        self.documents = plain.shape[1]

    def scores(self, recency: Recency | None) -> pd.Series:
        """Each checkpoint's score, in the order of `checkpoints`."""
        if recency is None:
            return self.checkpoints.score

        def means() -> pd.DataFrame:
            _, scores = stack(self._scores(recency), self._metric)
            return pd.DataFrame({self._metric: scores.mean(axis=1)})

        return self._study.table(f"recency-{self._metric}", self._key(recency), means)[self._metric]

    def gains(self, recency: Recency) -> dict[str, Estimate]:
        """The memory's `gains` over the plain theory."""
        return self._stored(
            "recency-gains",
            self._key(recency),
            lambda: gains(
                self._plain, self._scores(recency), self._metric, seed=self._settings.seed
            ),
        )

    def controls(self, recency: Recency | None) -> dict[str, Estimate]:
        """The scores of "gold" and of "string match"."""
        settings = replace(self._settings, recency=recency)

        def means() -> dict[str, Estimate]:
            scores = self._study.scores({"gold": "gold", "string match": "string-match"}, settings)
            by_system = scores.groupby("system")[self._metric]
            return {name: mean(own, seed=settings.seed) for name, own in by_system}

        return self._stored("recency-controls", {"settings": settings}, means)

    def _scores(self, recency: Recency | None) -> pd.DataFrame:
        return self._study.scores(self._runs, replace(self._settings, recency=recency), "all")

    def _key(self, recency: Recency) -> dict[str, Any]:
        settings = replace(self._settings, recency=recency)
        return {"runs": list(self._runs.values()), "settings": settings}

    def _stored(
        self, name: str, key: Mapping[str, Any], compute: Callable[[], dict[str, Estimate]]
    ) -> dict[str, Estimate]:
        def rows() -> pd.DataFrame:
            return pd.DataFrame({"name": n, **asdict(found)} for n, found in compute().items())

        if self._metric != "kp":  # Tables of KP keep their first keys.
            key = {**key, "metric": self._metric}
        table = self._study.table(name, key, rows)
        return {n: Estimate(*numbers) for n, *numbers in table.itertuples(index=False)}


def gains(
    plain: pd.DataFrame,
    variant: pd.DataFrame,
    metric: str = "kp",
    *,
    resamples: int = 1000,
    seed: int = 0,
) -> dict[str, Estimate]:
    """The variant's r and MI between `metric` and F1, less the plain one's: "r", "mi" and "r_z".

    Both tables are `Study.scores` of the same checkpoints. "r_z" is for the standardised score.
    Each resample of runs and documents serves both scores, since they share F1. Runs are
    resampled within their embedding and fraction.
    """
    checkpoints, counts, before = stack(plain, COUNTS, [metric, f"{metric}_z"])
    others, after = stack(variant, [metric, f"{metric}_z"])
    if not checkpoints.equals(others):
        raise InputError("the two tables must score the same checkpoints, in the same order")

    def r(counts: Any, before: Any, after: Any) -> dict[str, float]:
        f1 = conll_f1(counts)
        return {
            name: correlation(f1, after[:, i]) - correlation(f1, before[:, i])
            for i, name in enumerate(("r", "r_z"))
        }

    def mi(counts: Any, before: Any, after: Any) -> dict[str, float]:
        f1 = conll_f1(counts)
        return {"mi": binned_mi(f1, after[:, 0]) - binned_mi(f1, before[:, 0])}

    cells = checkpoints.groupby(["embedding", "fraction"]).ngroup()
    design: dict[str, Any] = {"runs": checkpoints.run, "strata": cells, "average": True}
    design |= {"resamples": resamples, "seed": seed}
    arrays = counts, before, after
    return estimates(r, *arrays, **design) | estimates(mi, *arrays, replace=False, **design)
