"""A cloud of checkpoints: each one's CoNLL F1 and score, ready to be resampled."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from hashlib import sha256
from math import nan
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ctlib.centering import METRICS
from ctlib.errors import InputError
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.stats.intervals import RESAMPLES, Estimate, estimates, stack

# A score in windows, on whole documents, and standardised on whole documents.
MEASURES = ("windows", "whole", "standardised")
CHANCE = {"windows": 50, "whole": 50, "standardised": 0}
BASELINES = ("gold", "string match")


class Points(NamedTuple):
    """What a statistic sees: one value a checkpoint. `score` and `gold` are in one measure."""

    f1: np.ndarray
    score: np.ndarray
    gold: np.ndarray
    whole: np.ndarray  # The same two on whole documents, to compare the measure with.
    whole_gold: np.ndarray
    embedding: np.ndarray
    fraction: np.ndarray
    epoch: np.ndarray
    chance: float


Statistic = Callable[[Points], Mapping[str, float]]
Keep = Callable[[str, Mapping[str, Any], Callable[[], pd.DataFrame]], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Cloud:
    """`table` has a row a checkpoint and `baselines` a row each, with `f1` and the `MEASURES`."""

    table: pd.DataFrame
    baselines: pd.DataFrame
    _counts: np.ndarray  # [checkpoints, documents, COUNTS]
    _scores: np.ndarray  # [checkpoints, documents, MEASURES]
    _gold: np.ndarray  # [documents, MEASURES]
    _percentile: bool = True

    @classmethod
    def of(
        cls,
        windows: pd.DataFrame,
        whole: pd.DataFrame,
        others: Collection[str] = (),
        metric: str = "kp",
    ) -> Self:
        """From `Study.scores` of the same systems, among them "gold" and "string match".

        `others` labels the runs that are not on the grid. `metric` is a centering metric or a
        scorer's column, which has no standardised form, ceiling or chance level: those are NaN.
        """
        if metric not in windows or metric not in whole:
            raise InputError(f"both tables need a column {metric!r}")
        percentile, standardised = metric in METRICS, f"{metric}_z"
        table, counts, own, short, blocks = stack(windows, COUNTS, metric, "short_blocks", "blocks")
        whole = whole if percentile else whole.assign(**{standardised: nan})
        again, on_whole = stack(whole, [metric, standardised])
        if not table.equals(again) or not set(BASELINES) <= set(table.system):
            raise InputError("both tables need the same systems, with gold and string match")
        scores = np.dstack([own, on_whole])
        table["f1"] = 100 * conll_f1(counts.sum(axis=1))
        table[list(MEASURES)] = scores.mean(axis=1)
        table["too_short"] = 100 * short.sum(axis=1) / blocks.sum(axis=1)
        table["at_ceiling"] = 100 * (on_whole[..., 0] >= 99).mean(axis=1) if percentile else nan
        table["group"] = table.embedding.mask(table.system.isin(others), "other resolvers")

        fixed = table.system.isin(BASELINES)
        if fixed.all():
            raise InputError("there are no runs: give at least one embedding, fraction and seed")
        gold = scores[(table.system == "gold").argmax()]
        baselines = table.set_index("system").loc[list(BASELINES)]
        return cls(table, baselines, counts, scores, gold, percentile).where(~fixed)

    def where(self, chosen: ArrayLike) -> Self:
        """The checkpoints at which `chosen` is true."""
        rows = np.asarray(chosen, dtype=bool)
        table = self.table[rows].reset_index(drop=True)
        return replace(self, table=table, _counts=self._counts[rows], _scores=self._scores[rows])

    def values(self, statistic: Statistic) -> pd.DataFrame:
        """A statistic's numbers without intervals: a row a name and a column a measure."""
        means = (array.mean(axis=1) for array in self._arrays())
        found = self._by_measure(statistic, MEASURES)(np.arange(len(self.table)), *means)
        return pd.Series(found).unstack()[list(MEASURES)]

    def estimates(
        self,
        statistic: Statistic,
        keep: Keep | None = None,
        *,
        measures: Sequence[str] = MEASURES,
        replace: bool = True,
        centred: bool = False,
        resamples: int = RESAMPLES,
        seed: int = 0,
    ) -> pd.DataFrame:
        """The same as Estimates, from resampling documents and runs together.

        Runs are drawn within each embedding and fraction, and the other resolvers from among
        themselves. Pass `Study.table` as `keep` to store the result. `replace` and `centred` are
        those of `stats.estimates`.
        """
        on_grid = self.table.group == self.table.embedding
        cells = self.table.group + self.table.fraction.astype(str).where(on_grid, "")
        options: dict[str, Any] = {"replace": replace, "centred": centred}
        options |= {"resamples": resamples, "seed": seed}

        def compute() -> pd.DataFrame:
            found = estimates(
                self._by_measure(statistic, measures),
                np.arange(len(self.table)),
                *self._arrays(),
                runs=self.table.run,
                strata=cells,
                average=True,
                **options,
            )
            rows = [(*key, *astuple(estimate)) for key, estimate in found.items()]
            return pd.DataFrame(rows, columns=["name", "measure", "value", "low", "high"])

        if keep is None:
            flat = compute()
        else:
            key = {"inputs": self._digest(cells), "measures": list(measures), **options}
            flat = keep(statistic.__name__, key, compute)
        found = {(name, m): Estimate(*numbers) for name, m, *numbers in flat.to_numpy()}
        return pd.Series(found).unstack()[list(measures)]

    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self._counts, self._scores, np.broadcast_to(self._gold, self._scores.shape)

    def _by_measure(self, statistic: Statistic, measures: Sequence[str]) -> Callable[..., dict]:
        table, whole = self.table, MEASURES.index("whole")
        about = {
            name: np.array(table[name].tolist()) for name in ("embedding", "fraction", "epoch")
        }

        def compute(rows: Any, counts: np.ndarray, scores: np.ndarray, gold: np.ndarray) -> dict:
            shared = {name: column[rows] for name, column in about.items()}
            shared |= {"whole": scores[:, whole], "whole_gold": gold[:, whole]}
            f1 = 100 * conll_f1(counts)
            found: dict[tuple[str, str], float] = {}
            for measure in measures:
                m = MEASURES.index(measure)
                chance = CHANCE[measure] if self._percentile else nan
                points = Points(f1, scores[:, m], gold[:, m], chance=chance, **shared)
                found |= {(name, measure): value for name, value in statistic(points).items()}
            return found

        return compute

    def _digest(self, cells: pd.Series) -> str:
        """Of the data. `keep` sees the statistic's code through the function that it is given."""
        text = " ".join([*self.table.run, *cells, *self.table.epoch.astype(str)])
        arrays = (array.tobytes() for array in (self._counts, self._scores, self._gold))
        return sha256(b"".join([text.encode(), *arrays])).hexdigest()
