"""Whether a centering score follows CoNLL F1 more closely with a memory than without."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ctlib.centering import Recency, Settings
from ctlib.errors import InputError
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.folds import Folds
from ctlib.stats.cloud import RESAMPLES
from ctlib.stats.information import binned_mi
from ctlib.stats.intervals import Estimate, estimates, mean, pseudo_values, stack
from ctlib.stats.regression import correlation
from ctlib.study import Run

Memory = Recency | Sequence[Recency] | None  # One for all folds, or one for each.


class Memories:
    """Every checkpoint of some runs, in one measure of `Folds.scores`, with any memory or None.

    A memory's scores on each document are too many to publish, so only what is made of them is
    stored. Each memory has its own tables: a new one does not rescore the rest.
    """

    def __init__(
        self, study: Folds, runs: Mapping[str, Run], settings: Settings, metric: str, measure: str
    ) -> None:
        if not runs:
            raise InputError("there are no runs: give at least one embedding, fraction and seed")
        self._study, self._runs, self._settings = study, runs, settings
        self._metric, self._measure = metric, study.underlying(measure)
        self._plain = self._scores(None)
        table, counts, plain = stack(self._plain, COUNTS, metric)
        f1 = 100 * conll_f1(counts.sum(axis=1))
        self.checkpoints = table.assign(f1=f1, score=plain.mean(axis=1))
        self.documents = plain.shape[1]

    def scores(self, memory: Memory) -> pd.Series:
        """Each checkpoint's score, in the order of `checkpoints`."""
        if memory is None:
            return self.checkpoints.score

        def means() -> pd.DataFrame:
            _, scores = stack(self._scores(memory), self._metric)
            return pd.DataFrame({"score": scores.mean(axis=1)})

        return self._study.table("recency-scores", self._key(memory), means).score

    def gains(self, memory: Memory) -> dict[str, Estimate]:
        """The memory's `gains` over the plain theory."""
        return self._stored(
            "recency-gains", memory, lambda: gains(self._plain, self._scores(memory), self._metric)
        )

    def controls(self, memory: Memory) -> dict[str, Estimate]:
        """The scores of "gold" and of "string match"."""

        def means() -> dict[str, Estimate]:
            systems = {"gold": "gold", "string match": "string-match"}
            scores = self._study.scores(systems, self._each(memory), measure=self._measure)
            return {name: mean(own) for name, own in scores.groupby("system")[self._metric]}

        return self._stored("recency-controls", memory, means)

    def _each(self, memory: Memory) -> list[Settings]:
        each = memory if isinstance(memory, Sequence) else [memory] * len(self._study.studies)
        return [replace(self._settings, recency=recency) for recency in each]

    def _scores(self, memory: Memory) -> pd.DataFrame:
        return self._study.scores(self._runs, self._each(memory), "all", self._measure)

    def _key(self, memory: Memory) -> dict[str, Any]:
        key = {"runs": list(self._plain.run.unique()), "settings": self._each(memory)}
        return key | {"metric": self._metric, "measure": self._measure}

    def _stored(
        self, name: str, memory: Memory, compute: Callable[[], dict[str, Estimate]]
    ) -> dict[str, Estimate]:
        def rows() -> pd.DataFrame:
            return pd.DataFrame({"name": n, **vars(found)} for n, found in compute().items())

        table = self._study.table(name, self._key(memory), rows)
        return {n: Estimate(*numbers) for n, *numbers in table.itertuples(index=False)}


def gains(
    plain: pd.DataFrame, variant: pd.DataFrame, metric: str = "kp", *, resamples: int = RESAMPLES
) -> dict[str, Estimate]:
    """The variant's "r" and "mi" between `metric` and F1, less the plain theory's.

    Both tables score the same checkpoints. Each resample serves both, since they share F1.
    """
    numbered = plain.assign(number=pd.factorize(plain.run)[0])
    checkpoints, counts, before, runs = stack(numbered, COUNTS, metric, "number")
    others, after = stack(variant, metric)
    if not checkpoints.equals(others):
        raise InputError("the two tables must score the same checkpoints, in the same order")

    def change(name: str, of: Callable[..., float], **options: Any) -> dict[str, Estimate]:
        def gain(f1: Any, before: Any, after: Any) -> dict[str, float]:
            return {name: of(f1, after) - of(f1, before)}

        options |= {"runs": runs, "strata": cells, "average": True, "resamples": resamples}
        return estimates(gain, pseudo_values(conll_f1, counts), before, after, **options)

    cells = checkpoints.groupby(["embedding", "fraction"]).ngroup()
    return change("r", correlation) | change("mi", binned_mi, replace=False)
