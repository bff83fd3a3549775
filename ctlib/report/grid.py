"""The grid of runs, described beside the paper's, and what it cost."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from ctlib.models import Run
from ctlib.report import quoted
from ctlib.report.text import listing, plain, table


def grid(runs: Collection[Run], documents: int, folds: int = 1) -> None:
    """Show what was trained on a corpus with this many training `documents`."""

    def used(setting: str, spec: str = "") -> str:
        return listing(format(v, spec) for v in sorted({getattr(run, setting) for run in runs}))

    def encoders(embedding: str) -> str:
        states = {True: "fine-tuned", False: "frozen"}
        own = (run for run in runs if run.embedding == embedding)
        names = {f"{Path(run.encoder).name}, {states[run.fine_tuned]}" for run in own}
        return listing(sorted(names))

    shares = listing(f"{100 * share:g}%" for share in sorted({run.fraction for run in runs}))
    ours = {
        "Contextual": encoders("contextual"),
        "Static": encoders("static"),
        "Feed-forward width": used("ffnn"),
        "Spans kept for each word": used("ratio", "g"),
        "Antecedents": used("antecedents"),
        "Training documents": f"{shares} of {documents:,}",
        "Seeds": f"{len({run.seed for run in runs})}" + f" on each of {folds} folds" * (folds > 1),
        "Epochs": used("epochs"),
        "Checkpoints": f"{folds * sum(run.epochs for run in runs):,}",
    }
    caption = "The grid of runs here, and the paper's on OntoNotes. One-hot words need no encoder."
    table(pd.DataFrame({"Here": ours, "Quoted": quoted.JIANG_GRID}), caption)


def resampled(runs: Collection[Run]) -> str:
    """What the intervals on this grid resample. One seed leaves no runs to choose among."""
    if len({run.seed for run in runs}) > 1:
        return "runs and documents"
    return "documents (the grid has one seed, so the variance between seeds is missed)"


def cost(provenance: pd.DataFrame) -> str:
    """A sentence of Markdown on the time that the runs of `Study.provenance` took."""
    processors = provenance.hardware.str.partition(", ")[0].unique()
    minutes, hardware = provenance.minutes, listing(map(plain, processors))
    if len(minutes) == 1:
        return f"The one run behind this page took {minutes.sum():.1f} minutes, on {hardware}."
    return (
        f"The {len(minutes):,} runs behind this page took {minutes.sum():,.1f} minutes in all, and "
        f"the longest {minutes.max():.1f}, on {hardware}. Runs that shared a machine took longer "
        "than they would alone."
    )
