"""What the stores and models of earlier releases need, to open and to keep their meaning."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ctlib.files import atomic, digest

# What each setting of a `Run` meant before it existed. A record that lacks a setting takes this
# value, and a run's id is made of its differences from these, so no value here may ever change.
# A new setting is added with the value that gives the behaviour there was without it.
FIRST_SETTINGS: dict[str, Any] = {
    "model": "c2f",
    "gold_mentions": False,
    "embedding": "contextual",
    "encoder": "",
    "layers": (1, 8, 10),
    "window": 512,
    "overlap": 128,
    "trained_layers": 0,
    "adapters": 0,
    "lstm": 0,
    "hidden": 128,
    "ffnn": 128,
    "width": 30,
    "ratio": 0.25,
    "antecedents": 16,
    "order": 1,
    "word_match": False,
    "link_bias": 0.0,
    "members": 2,
    "partner": "",
    "partner_layers": (1, 8, 10),
    "heads": 8,
    "centers": 5,
    "threshold": 0.8,
    "own_centers": False,
    "graph": "learned",
    "mechanism": "aggregation",
    "side": "candidate",
    "reader": "distilbert/distilbert-base-cased-distilled-squad",
    "reader_layers": 2,
    "reach": 40,
    "questions": 12,
    "fraction": 1.0,
    "seed": 0,
    "epochs": 20,
    "pretraining": 0,
    "crops": 0,
    "learning_rate": 1e-3,
    "encoder_learning_rate": 2e-5,
    "dropout": 0.15,
    "average": 0.0,
    "copies": 0,
}


def default_precision(model_format: int, has_fused_bfloat16: bool) -> str:
    """The precision of a saved model if none is asked for. Format 1 runs in the one it had."""
    if model_format > 1:
        return "auto"
    if has_fused_bfloat16:
        return "bfloat16"
    return "float32"


def first_bundled_place(name: str) -> str:
    """Where a model's folder kept a pretrained part before each setting had a folder of its own."""
    return f"pretrained/{Path(name).name}"


def was_trained_on(
    local: Mapping[str, str], record: Mapping[str, Any], identity: Mapping[str, Any], file: Path
) -> bool:
    """Whether a run whose record, in `file`, lists no checksums had these paths and checksums.

    In 0.2 they are part of its id. In 0.1 only the paths are, so the files must be older than it.
    """
    parts = {"training": record["training_version"], **identity}
    if record["id"].endswith(digest(record["checksum"], parts | {"weights": [*local.values()]})):
        return True
    files = (found for name in local for found in (Path(name), *Path(name).rglob("*")))
    older = all(f.stat().st_mtime <= file.stat().st_mtime for f in files if f.is_file())
    same_paths = all(name in record["settings"].values() for name in local)
    return older and same_paths and record["id"].endswith(digest(record["checksum"], parts))


def baseline_parts(system: str, built_in: bool) -> dict[str, bool]:
    """What a baseline's id is made from. 0.1 scored gold without gaps; no named corpus has any."""
    return {"gaps": True} if system == "gold" and not built_in else {}


def adopt_table(store: Path, stem: str, ending: str) -> None:
    """0.1 kept no key to a table's code, so the first code that asks is taken to be its own."""
    old = store / f"{stem}.parquet"
    if old.exists() and not any(store.glob(f"{stem}-*.parquet")):
        with atomic(store / (stem + ending)) as draft:
            draft.write_bytes(old.read_bytes())
