"""Train one run into a store: exactly once, however many processes try or are killed."""

import platform
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock
import pandas as pd
import torch
from tqdm import tqdm

from ctlib.document import Document, Entities
from ctlib.evaluation import evaluate
from ctlib.files import read_json, unless_damaged, write_json
from ctlib.folders import feature_folder
from ctlib.models import Run, saving
from ctlib.models.devices import choose_device, describe_device
from ctlib.models.precision import choose_precision
from ctlib.models.training import train
from ctlib.runs.corpus import TRAINING_VERSION, Corpus
from ctlib.runs.predictions import copies_of, to_table
from ctlib.runs.store import FORMAT, Store, read_table, write_predictions, write_table


def train_run(
    run: Run,
    corpus: Corpus,
    store: Path,
    device: str,
    precision: str = "auto",
    *,
    wait: bool,
    progress: bool,
) -> None:
    """Train the run unless the store has it. If another process is at it, `wait` or return."""
    name = corpus.id_of(run)
    work, home = store / "unfinished" / name, Store(store).home(name)
    work.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(work.parent / f"{name}.lock")  # The system frees it if we die.
    try:
        lock.acquire(blocking=wait)
    except filelock.Timeout:
        return
    try:
        if not Store(store).owns(name):
            chosen = choose_device(device)
            precision = choose_precision(precision, run, chosen, training=True)
            quiet = {} if progress else {"disable": True}
            with tqdm(desc=name, unit="step", leave=False, **quiet) as bar:
                _train(run, corpus, work, chosen, precision, bar)
            # Scores of the published run of this name describe other predictions.
            shutil.rmtree(store / "scores" / name, ignore_errors=True)
            _finish(run, corpus, work, home, chosen)
        shutil.rmtree(work, ignore_errors=True)
    finally:
        lock.release()


def _train(
    run: Run, corpus: Corpus, work: Path, device: torch.device, precision: str, bar: tqdm
) -> None:
    def on_step(step: int, steps: int) -> None:
        bar.total = steps
        bar.update(step - bar.n)

    load = corpus.parsed if run.graph == "gold-transitions" else corpus.load
    # With one checkpoint there is nothing for the dev split to choose.
    dev, test = load("dev") if run.epochs > 1 else (), load("test")
    copies = copies_of(tuple(test), run.copies) if run.copies else []
    state, cache = work / "state.safetensors", feature_folder()
    if not _whole(work):
        shutil.rmtree(work)
    clock = time.perf_counter()
    for epoch, resolver in train(run, load("train"), device, state, cache, on_step, precision):
        found = resolver.predict(test)
        write_table(work / f"{epoch}.parquet", to_table(test, found, epoch))
        if copies:
            reread = to_table(copies, resolver.predict(copies), epoch)
            write_table(work / f"{epoch}-copies.parquet", reread)
        result: dict[str, Any] = {"dev": _f1(dev, resolver.predict(dev)), "test": _f1(test, found)}
        if _best([*_epochs(work, epoch - 1), result]) == epoch:
            saving.save(resolver, work / "model")
        seconds, clock = time.perf_counter() - clock, time.perf_counter()
        write_json(
            work / f"{epoch}.json", FORMAT, result | {"seconds": seconds, "precision": precision}
        )
        bar.set_postfix(epoch=epoch, dev=result["dev"])


def _finish(run: Run, corpus: Corpus, work: Path, home: Path, device: torch.device) -> None:
    epochs = _epochs(work, run.epochs)
    for name, suffix in [("predictions", ""), *[("copies", "-copies")] * bool(run.copies)]:
        paths = (work / f"{epoch}{suffix}.parquet" for epoch in range(1, run.epochs + 1))
        write_predictions(home / f"{name}.parquet", pd.concat(read_table(p)[0] for p in paths))
    shutil.copytree(work / "model", home / "model", dirs_exist_ok=True)
    record = {
        "id": home.name,
        "settings": asdict(run),
        "corpus": corpus.name,
        "checksum": corpus.checksum,
        "training_version": TRAINING_VERSION,
        "documents": [document.id for document in corpus.load("test")],
        "best_epoch": _best(epochs),
        "dev": [epoch["dev"] for epoch in epochs],
        "test": [epoch["test"] for epoch in epochs],
        "seconds": round(sum(epoch["seconds"] for epoch in epochs), 1),
        "commit": _commit(),
        "versions": {
            "python": platform.python_version(),
            **{name: version(name) for name in ("ctlib", "torch", "transformers", "numpy")},
        },
        "hardware": describe_device(device),
        # A run may be resumed on another machine. An epoch of format 1 names no precision.
        "precision": " and ".join(dict.fromkeys(e.get("precision", "unknown") for e in epochs)),
    }
    write_json(home / "run.json", FORMAT, record)


def _whole(work: Path) -> bool:
    """Whether a run can resume from this folder. Training checks its own state."""
    readers: dict[str, Any] = {".json": partial(read_json, version=FORMAT), ".parquet": read_table}
    paths = (path for path in work.glob("*.*") if path.suffix in readers)
    return all(unless_damaged(readers[path.suffix], path) for path in paths)


def _epochs(work: Path, last: int) -> list[dict[str, Any]]:
    return [read_json(work / f"{epoch}.json", FORMAT) for epoch in range(1, last + 1)]


def _best(epochs: Sequence[dict[str, Any]]) -> int:
    """The first epoch with the highest dev score."""
    scores = [epoch["dev"] or 0 for epoch in epochs]
    return scores.index(max(scores)) + 1


def _f1(documents: Sequence[Document], found: Sequence[Entities]) -> float | None:
    named = {d.id: entities for d, entities in zip(documents, found, strict=True)}
    return evaluate(documents, named).conll if documents else None


def _commit() -> str | None:
    """The commit of ctlib's checkout, marked "-dirty" if edited. An installed copy has none."""
    root = Path(__file__).parents[2]
    if not ((root / ".git").exists() and shutil.which("git")):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.strip() or None
