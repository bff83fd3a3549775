"""Choosing the cosine at which two centers are the same, on the dev split."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from ctlib.experiments.centering_in_a_resolver.graphs import EDGES
from ctlib.experiments.centering_in_a_resolver.variants import CENTERING, Variants, stored, tallied
from ctlib.models import Run
from ctlib.study.study import Study

MOST = 80  # The share of the edges between adjacent sentences that one kind may take.
LUCK = 0.5  # In dev F1: about what separates two runs of the same settings.


def trials(design: Variants, thresholds: Sequence[float]) -> dict[float, Run]:
    """The design's s2e+se_ct, with the seed 0, at each of these thresholds."""
    runs = [run for (label, _), run in design.runs.items() if label == CENTERING]
    return {t: replace(run, seed=0, threshold=t) for run in runs[:1] for t in thresholds}


def on_dev(study: Study, runs: Mapping[float, Run]) -> tuple[pd.DataFrame, set[str]]:
    """Each run's dev F1, shares of edges and whether its graph is "live"; and the dev documents."""
    rows, documents = {}, set()
    for threshold, run in runs.items():
        key = {"run": run, "split": "dev"}
        tallies = stored(study, "tallies", key, partial(tallied, study, run, "dev"))
        documents |= set(tallies.document)
        counts = tallies.sum(numeric_only=True)
        edges = pd.Series({edge: counts.get(f"learned adjacent {edge}", 0) for edge in EDGES})
        shares = 100 * edges / edges.sum()
        rows[threshold] = {
            "dev F1": study.provenance([run])["dev F1"].item(),
            **shares,
            "live": bool(shares.min() > 0 and shares.max() <= MOST),
        }
    return pd.DataFrame.from_dict(rows, orient="index"), documents


def choose(trial: pd.DataFrame) -> float | None:
    """Of the live graphs that tie for the best F1, the threshold of the most evenly mixed."""
    live = trial[trial.live]
    tied = live[live["dev F1"] >= live["dev F1"].max() - LUCK]
    return float(tied[list(EDGES)].max(axis=1).idxmin()) if len(tied) else None
