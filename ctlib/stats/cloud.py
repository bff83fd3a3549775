"""A cloud of checkpoints: each one's CoNLL F1 and score, ready to be resampled."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from math import nan
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ctlib.centering import METRICS
from ctlib.errors import InputError
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.stats.intervals import Estimate, estimates, pseudo_values, stack

# A score in windows, on whole documents, and standardised on whole documents.
MEASURES = ("windows", "whole", "standardised")
RESAMPLES = 1000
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
    """`table` has a row a checkpoint and `baselines` a row each, with `f1` and each measure."""

    table: pd.DataFrame
    baselines: pd.DataFrame
    _counts: np.ndarray  # [checkpoints, documents, COUNTS]
    _scores: np.ndarray  # [checkpoints, documents, measures]
    _gold: np.ndarray  # [documents, measures]
    _percentile: bool = True
    _measures: tuple[str, ...] = MEASURES
    _runs: Any = None  # [checkpoints, documents]
    _folds: Any = None  # [documents]

    @classmethod
    def of(
        cls,
        windows: pd.DataFrame,
        whole: pd.DataFrame,
        others: Collection[str] = (),
        metric: str = "kp",
        **more: pd.DataFrame,
    ) -> Self:
        """From `Study.scores` of the same systems, among them "gold" and "string match".

        `others` labels the runs that are not on the grid. `metric` is a centering metric or a
        scorer's column, which has no standardised form, ceiling or chance level: those are NaN.
        `more` names further measures. A calibrated one brings the plain score of the "shuffled"
        copies, and the "net" lead over that in windows.
        """
        if metric not in windows or metric not in whole:
            raise InputError(f"both tables need a column {metric!r}")
        percentile = metric in METRICS
        whole = whole if percentile else whole.assign(**{f"{metric}_z": nan})
        columns = {"windows": (windows, metric), "whole": (whole, metric)}
        columns["standardised"] = whole, f"{metric}_z"
        for name, frame in more.items():
            columns[name] = frame, metric
            if f"{metric}_shuffled" in frame:
                bias = frame[f"{metric}_shuffled"]
                columns["shuffled"] = frame, f"{metric}_shuffled"
                columns["net"] = windows.assign(net=windows[metric] - bias), "net"
        numbered = windows.assign(number=pd.factorize(windows.run)[0], fold=windows.get("fold", 0))
        wanted = COUNTS, "short_blocks", "blocks", "number", "fold", "best"
        table, counts, short, blocks, runs, folds, best = stack(numbered, *wanted)
        again, arrays = zip(*(stack(*pair) for pair in columns.values()), strict=True)
        if not all(map(table.equals, again)) or not set(BASELINES) <= set(table.system):
            raise InputError("both tables need the same systems, with gold and string match")
        scores = np.dstack(arrays)
        table["best"] = best.all(axis=1)
        ids = windows.run.unique()
        table["runs"] = [", ".join(ids[pd.unique(own).astype(int)]) for own in runs]
        table["f1"] = 100 * conll_f1(counts.sum(axis=1))
        table[list(columns)] = scores.mean(axis=1)
        table["too_short"] = 100 * short.sum(axis=1) / blocks.sum(axis=1)
        table["at_ceiling"] = 100 * (arrays[1] >= 99).mean(axis=1) if percentile else nan
        table["group"] = table.embedding.mask(table.system.isin(others), "other resolvers")

        fixed = table.system.isin(BASELINES)
        if fixed.all():
            raise InputError("there are no runs: give at least one embedding, fraction and seed")
        gold = scores[(table.system == "gold").argmax()]
        baselines = table.set_index("system").loc[list(BASELINES)]
        design = tuple(columns), runs, folds[0]
        return cls(table, baselines, counts, scores, gold, percentile, *design).where(~fixed)

    def where(self, chosen: ArrayLike) -> Self:
        """The checkpoints at which `chosen` is true."""
        rows = np.asarray(chosen, dtype=bool)
        kept = {name: getattr(self, name)[rows] for name in ("_counts", "_scores", "_runs")}
        return replace(self, table=self.table[rows].reset_index(drop=True), **kept)

    def values(self, statistic: Statistic, fold: int | None = None) -> pd.DataFrame:
        """A statistic's numbers without intervals: a row a name and a column a measure.

        With a `fold`, they are those of its documents and runs alone.
        """
        documents = slice(None) if fold is None else self._folds == fold
        means = (array[:, documents].mean(axis=1) for array in self._arrays(self._measures))
        found = self._by_measure(statistic, self._measures)(*means)
        return pd.Series(found).unstack()[list(self._measures)]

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
        """The same as Estimates, which cover the choice of documents and the luck of the runs.

        Pass `Study.table` as `keep` to store the result. The other arguments are those of
        `stats.estimates`.
        """
        on_grid = self.table.group == self.table.embedding
        cells = (self.table.group + self.table.fraction.astype(str)).where(
            on_grid, self.table.system
        )
        options: dict[str, Any] = {"replace": replace, "resamples": resamples, "seed": seed}
        arrays = self._arrays(measures)

        def compute() -> pd.DataFrame:
            design = {"runs": self._runs, "strata": cells, "average": True}
            found = estimates(self._by_measure(statistic, measures), *arrays, **design | options)
            rows = [(*key, *vars(estimate).values()) for key, estimate in found.items()]
            return pd.DataFrame(rows, columns=["name", "measure", "value", "low", "high", "error"])

        if keep is None:
            flat = compute()
        else:
            key = {"inputs": self._digest(cells, arrays), "measures": list(measures), **options}
            flat = keep(statistic.__name__, key, compute)
        found = {(name, m): Estimate(*numbers) for name, m, *numbers in flat.to_numpy()}
        return pd.Series(found).unstack()[list(measures)]

    def _arrays(self, measures: Sequence[str]) -> tuple[np.ndarray, ...]:
        """F1, then the scores and gold's: in these measures, and last on whole documents."""
        if unknown := [measure for measure in measures if measure not in self._measures]:
            raise InputError(f"the measures are {', '.join(self._measures)}, not {unknown[0]!r}")
        places = [self._measures.index(measure) for measure in (*measures, "whole")]
        f1, scores = 100 * pseudo_values(conll_f1, self._counts), self._scores[..., places]
        return f1, scores, np.broadcast_to(self._gold[:, places], scores.shape)

    def _by_measure(self, statistic: Statistic, measures: Sequence[str]) -> Callable[..., dict]:
        names = "embedding", "fraction", "epoch"
        about = {name: np.array(self.table[name].tolist()) for name in names}

        def compute(f1: np.ndarray, scores: np.ndarray, gold: np.ndarray) -> dict:
            shared = about | {"whole": scores[:, -1], "whole_gold": gold[:, -1]}
            found: dict[tuple[str, str], float] = {}
            for m, measure in enumerate(measures):
                chance = 50 * (measure != "standardised") if self._percentile else nan
                points = Points(f1, scores[:, m], gold[:, m], chance=chance, **shared)
                found |= {(name, measure): value for name, value in statistic(points).items()}
            return found

        return compute

    def _digest(self, cells: pd.Series, arrays: Sequence[np.ndarray]) -> str:
        """Of the data. `keep` sees the statistic's code through the function that it is given."""
        text = " ".join([*self.table.run, *cells, *self.table.epoch.astype(str)])
        numbers = self._counts, *arrays[1:]
        return sha256(b"".join([text.encode(), *(x.tobytes() for x in numbers)])).hexdigest()
