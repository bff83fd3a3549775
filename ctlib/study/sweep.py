"""Many runs: which they are, and the processes or Dask workers that train them."""

import multiprocessing
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ctlib.centering.fast.batches import usable_cores
from ctlib.errors import InputError
from ctlib.models import Run
from ctlib.study.corpus import Corpus
from ctlib.study.store import Store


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


def train_all(
    runs: Sequence[Run], corpus: Corpus, store: Path, device: str, pool: Executor | None = None
) -> None:
    """Train the runs that the store lacks, here or in a pool. Others may be at the same runs."""

    def missing() -> list[Run]:
        left = [r for r in runs if not Store(store).owns(corpus.id_of(r))]
        return sorted(left, key=lambda run: -run.fraction * run.epochs)  # Short ones fill gaps.

    # The first round passes over runs that another sweep holds; the second waits for them.
    for wait in (False, True):
        jobs = [(run, corpus, store, device, wait) for run in missing()]
        if not jobs:
            return
        if pool is None:
            for job in tqdm(jobs, desc="training", unit="run"):
                _train(*job, progress=True)
            continue
        futures = [pool.submit(_train, *job) for job in jobs]
        try:
            for future in tqdm(as_completed(futures), "training", len(jobs), unit="run"):
                future.result()
        except BrokenExecutor as error:
            raise InputError("a worker was killed; run the sweep again to resume") from error
        finally:
            for future in futures:
                future.cancel()


def _train(
    run: Run, corpus: Corpus, store: Path, device: str, wait: bool, *, progress: bool = False
) -> None:
    from ctlib.study.running import train_run  # Only the process that trains loads torch.

    train_run(run, corpus, store, device, wait=wait, progress=progress)


def prefetch(runs: Sequence[Run], corpus: Corpus) -> None:
    """Download what the runs need, for nodes that are offline."""
    from ctlib.models.pretrained import load_pretrained

    for split in ("train", "dev", "test"):
        corpus.load(split)
    needed = {
        (name, run.window, setting == "reader")
        for run in runs
        for setting, name in run.transformers().items()
    }
    for name, window, answers in sorted(needed):
        load_pretrained(name, window, answers=answers)


def local_pool(workers: int) -> Executor:
    """Processes that share this machine's cores, and its GPU if it has one."""
    threads = max(1, usable_cores() // workers)
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(workers, context, initializer=_start_worker, initargs=(threads,))


def _start_worker(threads: int) -> None:
    import torch

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    torch.set_num_threads(threads)
    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def dask_pool(address: str | None, slurm_jobs: int | None = None) -> Iterator[Executor]:
    """Workers of the scheduler at `address`, or of SLURM jobs as Dask's configuration has them."""
    from distributed import Client

    if address:
        with Client(address) as client:
            yield client.get_executor(pure=False)
        return
    from dask_jobqueue import SLURMCluster

    try:
        # One run at a time in each process: training seeds the process's random numbers.
        cluster = SLURMCluster(worker_extra_args=["--nthreads", "1"])
    except ValueError as error:
        raise InputError(f"Dask's jobqueue.slurm configuration is incomplete: {error}") from error
    with cluster, Client(cluster) as client:
        cluster.scale(jobs=slurm_jobs)
        yield client.get_executor(pure=False)
