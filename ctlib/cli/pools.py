"""Where a sweep trains: in local processes, on a Dask cluster, or in SLURM jobs."""

import getpass
import multiprocessing
import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from ctlib.centering.fast.batches import usable_cores
from ctlib.cli.output import note
from ctlib.errors import InputError

RESUME = "Finished epochs are kept, so run the sweep again to resume"
POLL_SECONDS, PATIENCE = 10.0, 3  # A worker that restarts is gone for a moment, and no longer.


@contextmanager
def local_pool(workers: int) -> Iterator[Executor]:
    """Processes that share this machine's cores, and its GPU if it has one."""
    threads, others = max(1, usable_cores() // workers), multiprocessing.active_children()
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, _start_worker, (threads,)) as pool:
        try:
            yield pool
        except BaseException:  # Leaving the pool would wait for whole runs to end.
            for worker in {*multiprocessing.active_children()} - {*others}:
                worker.kill()
            raise


def _start_worker(threads: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    import torch

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    torch.set_num_threads(threads)
    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def dask_pool(scheduler: Any) -> Iterator[Executor]:
    """The workers of a running scheduler, given by its address or its cluster."""
    from distributed import Client, KilledWorker

    with Client(scheduler) as client:
        try:
            yield client.get_executor(pure=False)
        except KilledWorker as error:
            raise InputError(f"one run has lost several workers in turn. {RESUME}") from error


@contextmanager
def slurm_pool(jobs: int) -> Iterator[Executor]:
    """Workers in SLURM jobs, as Dask's configuration has them. It stops when no job is left."""
    import dask
    from dask_jobqueue.slurm import SLURMCluster, SLURMJob
    from distributed.deploy.spec import ProcessInterface

    watch = _Watch(jobs)

    class Job(SLURMJob):
        async def start(self) -> None:  # Dask submits in the background, and only logs a failure.
            try:
                await super().start()
                watch.accepted.append(self.job_id)
            except (OSError, RuntimeError, ValueError) as error:
                watch.refusals.append(str(error).split("stderr:")[-1].strip())
                await ProcessInterface.start(self)  # Dask closes only what it has seen start.

    # One run at a time in each process: training seeds the process's random numbers.
    arguments = [*(dask.config.get("jobqueue.slurm.worker-extra-args") or ()), "--nthreads", "1"]
    try:
        cluster = SLURMCluster(job_cls=Job, worker_extra_args=arguments)
    except ValueError as error:
        raise InputError(f"Dask's jobqueue.slurm configuration is incomplete: {error}") from error
    with cluster, dask_pool(cluster) as pool:
        cluster.scale(jobs=jobs)
        watch.submitted()
        threading.Thread(target=watch.until_gone, args=(cluster, pool), daemon=True).start()
        try:
            yield pool
        except Exception as error:
            if not watch.gone:
                raise
            names = ", ".join(watch.accepted)
            cause = "they reached their walltime, were cancelled or failed to start a worker"
            raise InputError(f"the SLURM jobs ({names}) have ended: {cause}. {RESUME}") from error
        finally:
            watch.over.set()


class _Watch:
    """What became of a sweep's SLURM jobs."""

    def __init__(self, jobs: int) -> None:
        self.jobs, self.gone, self.over = jobs, False, threading.Event()
        self.accepted: list[str] = []
        self.refusals: list[str] = []

    def submitted(self) -> None:
        while len(self.accepted) + len(self.refusals) < self.jobs:
            self.over.wait(0.05)
        if self.refusals:
            refused = f"sbatch refused {len(self.refusals)} of {self.jobs} jobs: {self.refusals[0]}"
            if not self.accepted:
                raise InputError(refused)
            note(refused)  # A limit on jobs, say. The rest can do the work.

    def until_gone(self, cluster: Any, pool: Executor) -> None:
        empty = 0
        while not self.over.wait(POLL_SECONDS):
            scheduler = cluster.scheduler
            had_workers = any(e["action"] == "add-worker" for _, e in scheduler.get_events("all"))
            idle = not scheduler.workers and not self._queued(if_unknown=not had_workers)
            empty = empty + 1 if idle else 0
            if empty == PATIENCE:
                self.gone = True
                pool.shutdown(wait=False)  # This cancels the runs that the sweep waits for.
                return

    def _queued(self, if_unknown: bool) -> bool:
        command = ["squeue", "--noheader", "--format=%i", f"--user={getpass.getuser()}"]
        try:
            listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        except (OSError, subprocess.CalledProcessError):
            return if_unknown
        return any(job in listed.split() for job in self.accepted)
