"""Train one run into a store: exactly once, however many processes try or are killed."""

import platform
import shutil
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock
import pandas as pd
import torch
from tqdm import tqdm

from ctlib.document import Document, Entities
from ctlib.evaluation import conll_f1, count
from ctlib.files import atomic, read_json, unless_damaged, write_json
from ctlib.folders import feature_folder
from ctlib.models import saving
from ctlib.models.devices import choose_device, describe_device
from ctlib.models.precision import choose_precision
from ctlib.models.training import train
from ctlib.predictions import Predictions
from ctlib.study.planning import TRAINING_VERSION, Job, local_parts, portable
from ctlib.study.store import FORMAT, Store, read_table, write_table
from ctlib.study.systems import copies_of


def train_job(
    job: Job, store: Store, device: str, precision: str, *, wait: bool, progress: bool
) -> None:
    """Train a run unless the store has its weights. If another process is at it, `wait` or not."""
    work = store.own / "unfinished" / job.id
    work.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(work.parent / f"{job.id}.lock", blocking=wait)  # Freed if we die.
    with suppress(filelock.Timeout), lock:
        if not store.has_weights(job.id):
            chosen = choose_device(device)
            precision = choose_precision(precision, job.run, chosen, training=True)
            quiet = {} if progress else {"disable": True}
            with tqdm(desc=job.id, unit="step", leave=False, **quiet) as bar:
                _train(job, work, chosen, precision, bar)
            _finish(job, work, store, chosen)
        shutil.rmtree(work, ignore_errors=True)


def _train(job: Job, work: Path, device: torch.device, precision: str, bar: tqdm) -> None:
    def on_step(step: int, steps: int) -> None:
        bar.total = steps
        bar.update(step - bar.n)

    def predict(texts: Sequence[Document], file: str) -> list[Entities]:
        found = resolver.predict(texts)
        table = Predictions.of(texts, found).to_table()
        write_table(work / file, table.assign(epoch=table.epoch * epoch))
        return found

    run, corpus = job.run, job.corpus
    load = corpus.parsed if run.graph == "gold-transitions" else corpus.load
    dev = load("dev") if run.epochs > 1 else ()  # One checkpoint leaves nothing to choose.
    test = load("test")
    if not _is_whole(work):
        shutil.rmtree(work)
    state, clock = work / "state.safetensors", time.perf_counter()
    epochs = train(run, load("train"), device, state, feature_folder(), on_step, precision)
    for epoch, resolver in epochs:
        result: dict[str, Any] = {"test": _f1(test, predict(test, f"{epoch}.parquet"))}
        if run.copies:
            predict(copies_of(load("test"), run.copies), f"{epoch}-copies.parquet")
        result["dev"] = _f1(dev, resolver.predict(dev))
        if _best([*_results(work, epoch - 1), result]) == epoch:
            saving.save(resolver, work / "model")
        result |= {"seconds": time.perf_counter() - clock, "precision": precision}
        write_json(work / f"{epoch}.json", FORMAT, result)
        clock = time.perf_counter()
        bar.set_postfix(epoch=epoch, dev=result["dev"])


def _finish(job: Job, work: Path, store: Store, device: torch.device) -> None:
    model = store.model(job.id)
    if store.owns(job.id):  # The store is a study's published results, and only lacks the weights.
        with atomic(model) as draft:
            shutil.copytree(work / "model", draft)
        return
    shutil.rmtree(store.own / "scores" / job.id, ignore_errors=True)  # Of other predictions.
    suffixes = {"predictions": "", "copies": "-copies"} if job.run.copies else {"predictions": ""}
    with atomic(model.parent) as home:
        shutil.copytree(work / "model", home / "model")
        for name, suffix in suffixes.items():
            paths = (work / f"{epoch + 1}{suffix}.parquet" for epoch in range(job.run.epochs))
            spans = pd.concat(read_table(path)[0] for path in paths)
            # Epochs mostly agree, so with each span's rows together the file is a quarter the size.
            spans = spans.sort_values(["document", "start", "end", "epoch"], kind="stable")
            write_table(home / f"{name}.parquet", spans)
        write_json(home / "run.json", FORMAT, _record(job, _results(work, job.run.epochs), device))


def _record(job: Job, epochs: Sequence[dict[str, Any]], device: torch.device) -> dict[str, Any]:
    libraries = {name: version(name) for name in ("ctlib", "torch", "transformers", "numpy")}
    return {
        "id": job.id,
        "settings": portable(job.run).model_dump(),
        "weights": local_parts(job.run),
        "corpus": job.corpus.name,
        "checksum": job.corpus.checksum,
        "training_version": TRAINING_VERSION,
        "documents": [document.id for document in job.corpus.load("test")],
        "best_epoch": _best(epochs),
        "dev": [epoch["dev"] for epoch in epochs],
        "test": [epoch["test"] for epoch in epochs],
        "seconds": round(sum(epoch["seconds"] for epoch in epochs), 3),
        "commit": _commit(),
        "versions": {"python": platform.python_version(), **libraries},
        "hardware": describe_device(device),
        # A run may be resumed on another machine.
        "precision": " and ".join(dict.fromkeys(e.get("precision", "unknown") for e in epochs)),
    }


def _is_whole(work: Path) -> bool:
    """Whether a run can resume from this folder. Training checks its own state."""
    readers: dict[str, Any] = {".json": partial(read_json, version=FORMAT), ".parquet": read_table}
    paths = (path for path in work.glob("*.*") if path.suffix in readers)
    return all(unless_damaged(readers[path.suffix], path) for path in paths)


def _results(work: Path, last: int) -> list[dict[str, Any]]:
    return [read_json(work / f"{epoch}.json", FORMAT) for epoch in range(1, last + 1)]


def _best(epochs: Sequence[dict[str, Any]]) -> int:
    """The first epoch with the highest dev score."""
    scores = [epoch["dev"] or 0 for epoch in epochs]
    return scores.index(max(scores)) + 1


def _f1(documents: Sequence[Document], found: Sequence[Entities]) -> float | None:
    counts = [count(d.entities, entities) for d, entities in zip(documents, found, strict=True)]
    return float(conll_f1(sum(counts))) if counts else None


def _commit() -> str | None:
    """The commit of ctlib's checkout, marked "-dirty" if edited. An installed copy has none."""
    root = Path(__file__).parents[2]
    if not ((root / ".git").exists() and shutil.which("git")):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.strip() or None
