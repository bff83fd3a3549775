"""How a study tells of its systems and its corpus."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ctlib.errors import InputError
from ctlib.models import Run
from ctlib.study.named import System
from ctlib.study.split import Split, kept_table
from ctlib.study.store import Store
from ctlib.study.systems import Output

UNREAD = (
    "it has read no shuffled copies in windows of 10, so it cannot be calibrated. Give a function, "
    "a run with `copies`, or the answers to `ctlib copies`"
)


def title(system: System) -> str:
    """A short name for a system that was given no label."""
    if isinstance(system, str | Path):
        return Path(system).name
    return getattr(system, "__name__", type(system).__name__)


def describe(system: System, store: Store) -> str:
    """A phrase that says what a system is."""
    if isinstance(system, Run):
        return system.describe()
    if isinstance(system, Path):
        return f"the predictions in {title(system)}"
    if not isinstance(system, str):
        return f"the function {title(system)}"
    baselines = {"gold": "the gold annotation", "string-match": "string match"}
    return baselines.get(system) or Run.stored(store.record(system)["settings"]).describe()


def labelled(
    parts: Sequence[pd.DataFrame], label: str, split: Split, output: Output
) -> pd.DataFrame:
    """Several scorers' tables side by side, behind columns that say whose scores they are."""
    settings = output.record.get("settings", {})
    columns: dict[Any, Any] = {"system": label, "run": output.id}
    columns |= {name: settings.get(name) for name in ("model", "embedding", "fraction", "seed")}
    if settings:
        columns["seed"] = settings["seed"] // split.folds
    columns["best"] = parts[0].epoch.to_numpy() == output.best
    places = 2 + ("block" in parts[0])  # Each part starts with the same epochs and documents.
    for number, part in enumerate(parts):
        for name, values in list(part.items())[places if number else 0 :]:
            if name in columns or name == "fold":
                raise InputError(f"a scorer gives a column {name!r}, but that name is taken")
            columns[name] = values.to_numpy(float if values.dtype.kind == "f" else None)
    return pd.DataFrame(columns | {"fold": split.fold})


def origin(record: Mapping[str, Any]) -> dict[str, Any]:
    """A run's record, as a reader is shown it."""
    best = record["best_epoch"]
    return {
        "run": record["id"],
        "resolver": Run.stored(record["settings"]).describe(),
        "seed": record["settings"]["seed"],
        "best epoch": best,
        "dev F1": record["dev"][best - 1] and 100 * record["dev"][best - 1],
        "test F1": 100 * record["test"][best - 1],
        "minutes": record["seconds"] / 60,
        "hardware": ", ".join(record[n] for n in ("hardware", "precision") if n in record),
        "corpus": f"{record['corpus']} ({record['checksum'][:12]})",
        "commit": record["commit"],
        "versions": ", ".join(map(" ".join, record["versions"].items())),
    }


def sizes(split: Split) -> pd.DataFrame:
    """The sizes of train, dev and test."""

    def size(name: str) -> dict[str, str | int]:
        documents = split.corpus.load(name)
        return {
            "split": name,
            "documents": len(documents),
            "sentences": sum(len(d.sentence_starts) for d in documents),
            "words": sum(len(d.words) for d in documents),
            "mentions": sum(len(entity) for d in documents for entity in d.entities),
            "entities": sum(len(d.entities) for d in documents),
        }

    def compute() -> pd.DataFrame:
        return pd.DataFrame(map(size, ("train", "dev", "test")))

    return kept_table((split,), "sizes", {}, compute).set_index("split")
