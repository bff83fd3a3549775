"""The runs behind a chapter: which are missing, what they are, and what they cost."""

import json
import platform
from collections.abc import Mapping
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from ctlib.report.text import caption_html, listing, say, show_html, table_html
from ctlib.study import MissingRuns, Run, Study

LIBRARIES = ("ctlib", "numpy", "scipy", "pandas", "numba", "statsmodels", "matplotlib")


class Stop(Exception):
    """Ends a notebook with one line. The real SystemExit makes IPython print a warning."""

    def _render_traceback_(self) -> list[str]:
        return ["The chapter stops here."]


Stop.__name__ = "SystemExit"  # By this name, papermill takes it for a clean end.


def stop(reason: str) -> NoReturn:
    """End a chapter early and cleanly, and say why in Markdown."""
    say(reason)
    raise Stop


def available(study: Study, systems: Mapping[str, Any]) -> dict[str, Any]:
    """Train what these systems lack, and return those that have results.

    If the study may not train, the missing runs are listed with their cost, and left out.
    """
    for system in systems.values():
        if isinstance(system, str | Path):
            study.id_of(system)  # A wrong name or file must show before anything trains.
    try:
        study.prepare(systems.values())
    except MissingRuns as error:
        summary, _, each = study.announce(error.jobs).partition("\n")
        note = f"This page leaves out what is not trained, as train is false. {summary}"
        html = caption_html(note) + _folded("The missing runs", f"<pre>{escape(each)}</pre>")
        jobs = [[job.run.model_dump(), job.corpus.location, job.id] for job in error.jobs]
        show_html(html, f"{note}\n{each}", missing=[json.dumps(job) for job in jobs])
    return {label: system for label, system in systems.items() if not study.missing([system])}


def setting(
    study: Study, systems: Mapping[str, Any], more: str = "", part: str = "the test documents"
) -> None:
    """Say which `part` of which corpus, encoders and seeds gave a chapter's numbers, and `more`."""
    text = f"These numbers are from {part} of {study.corpus}"
    if len(study.folds) > 1:
        text = f"These numbers are from all of {study.corpus}, tested in {len(study.folds)} folds"
    runs = [job.run for job in study.folds[0].jobs(systems.values())]
    if runs:
        seeds = len({run.seed for run in runs})
        text += f". The resolvers read {listing(dict.fromkeys(map(_encoder, runs)))}"
        text += f", and were trained with {seeds} seed{'s' * (seeds > 1)}"
        text += " on each fold" * (len(study.folds) > 1)
    text = f"{text}. {more}".strip()
    show_html(caption_html(text), text, setting=text)


def provenance(parameters: Mapping[str, Any], *runs: pd.DataFrame) -> None:
    """Show what the `runs` cost, and fold away their origins, the parameters and the versions.

    Each of the `runs` is a result of `Study.provenance`.
    """
    rows = {name: brief(value) for name, value in parameters.items()}
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    rows["built with"] = f"Python {platform.python_version()}, {versions}"
    cost, tables = "No training is behind this page.", table_html(pd.DataFrame({"Value": rows}))
    if any(map(len, runs)):
        trained = pd.concat(runs).drop_duplicates("run")
        hardware = listing(trained.hardware.str.partition(", ")[0].unique())
        cost = (
            f"Runs behind this page: {len(trained):,}. Training took {trained.minutes.sum():,.1f} "
            f"minutes in all, and {trained.minutes.max():.1f} at most for one, on {hardware}."
        )
        tables += table_html(trained.apply(_summary).to_frame("The runs"))
    show_html(caption_html(cost) + _folded("Parameters, versions and runs", tables), cost)


def brief(value: object) -> str:
    """A parameter as text. An absolute path says nothing to a reader, so only its end is kept."""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False, default=str)
    return f"…/{Path(value).name}" if Path(value).is_absolute() else value


def _encoder(run: Run) -> str:
    names = " with ".join(Path(name).name for name in dict.fromkeys(run.pretrained().values()))
    kinds = {"one-hot": "one-hot words", "static": f"the static vectors of {names}"}
    return kinds.get(run.embedding, f"{'fine-tuned' if run.fine_tuned else 'frozen'} {names}")


def _summary(column: pd.Series) -> str:
    values = column.dropna().infer_objects().unique()
    if pd.api.types.is_numeric_dtype(values) and len(values):
        return " to ".join(dict.fromkeys(f"{end:.4g}" for end in (min(values), max(values))))
    return "; ".join(values) if len(values) <= 5 else f"{len(values):,} different values"


def _folded(title: str, html: str) -> str:
    return f"<details><summary>{title}</summary>{html}</details>"
