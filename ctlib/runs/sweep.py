"""Many runs: which they are, and training them here or in a pool of workers."""

import pickle
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from itertools import product
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ctlib.errors import InputError
from ctlib.models import Run, register, resolver_class
from ctlib.models.registry import BUILT_IN
from ctlib.runs.corpus import Corpus
from ctlib.runs.planning import Job, MissingRuns, announce
from ctlib.runs.store import Store


def grid(
    embeddings: Mapping[str, Mapping[str, Any]],
    fractions: Sequence[float],
    seeds: Sequence[int],
    epochs: int,
) -> dict[str, Run]:
    """A labelled run for each embedding, fraction and seed. An embedding maps to its settings."""
    return {
        f"{embedding}, fraction {fraction}, seed {seed}": Run.of(
            {**settings, "embedding": embedding, "fraction": fraction, "seed": seed}
            | {"epochs": epochs}
        )
        for seed in seeds
        for embedding, settings in embeddings.items()
        for fraction in fractions
    }


def train_announced(
    jobs: Sequence[Job], store: Store, device: str, precision: str, *, allowed: bool
) -> None:
    """Say what the jobs cost, and then train them here, or raise `MissingRuns`."""
    if jobs:
        plan = announce(jobs, store)
        if not allowed:
            raise MissingRuns(f"{plan}\nNothing was trained, because train is false.")
        print(plan, file=sys.stderr)
        train_all(jobs, store.own, device, precision=precision)


def train_all(
    wanted: Sequence[Job],
    store: Path,
    device: str,
    pool: Executor | None = None,
    precision: str = "auto",
) -> None:
    """Train the runs that the store lacks, here or in a pool. Others may be at the same runs."""

    def missing() -> list[Job]:
        left = [job for job in wanted if not Store(store).owns(job.id)]
        return sorted(left, key=lambda j: -j.run.fraction * j.run.epochs)  # Short ones fill gaps.

    # The first round passes over runs that another sweep holds; the second waits for them.
    for wait in (False, True):
        jobs = [(*job, store, device, precision, wait) for job in missing()]
        if not jobs:
            return
        if pool is None:
            for job in tqdm(jobs, desc="training", unit="run"):
                _train(*job, progress=True)
            continue
        futures = [pool.submit(_train, *job, sent=_pickled(job[0].model)) for job in jobs]
        try:
            for future in tqdm(as_completed(futures), "training", len(jobs), unit="run"):
                future.result()
        except BrokenExecutor as error:
            raise InputError("a worker was killed; run the sweep again to resume") from error
        finally:
            for future in futures:
                future.cancel()


def _train(
    run: Run,
    corpus: Corpus,
    store: Path,
    device: str,
    precision: str,
    wait: bool,
    *,
    progress: bool = False,
    sent: bytes | None = None,
) -> None:
    from ctlib.runs.running import train_run  # Only the process that trains loads torch.

    if sent:
        register(run.model)(pickle.loads(sent))
    train_run(run, corpus, store, device, precision, wait=wait, progress=progress)


def _pickled(model: str) -> bytes | None:
    """A user's resolver class with its code, as a worker cannot import a notebook."""
    if model in BUILT_IN:
        return None
    import cloudpickle

    resolver = resolver_class(model)
    if not resolver.__module__.startswith("ctlib.") and resolver.__module__ in sys.modules:
        cloudpickle.register_pickle_by_value(sys.modules[resolver.__module__])
    return cloudpickle.dumps(resolver)


def prefetch(jobs: Sequence[Job]) -> None:
    """Download what the runs need, for nodes that are offline."""
    from ctlib.models.pretrained import load_pretrained

    for corpus, split in product({job.corpus for job in jobs}, ("train", "dev", "test")):
        corpus.load(split)
    needed = {
        (name, run.window, setting == "reader")
        for run, _ in jobs
        for setting, name in run.transformers().items()
    }
    for name, window, answers in sorted(needed):
        load_pretrained(name, window, answers=answers)
