"""A sweep's workers on a Dask cluster, or in SLURM jobs that no other user can reach."""

import getpass
import shlex
import ssl
import subprocess
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dask
import distributed
from dask_jobqueue.slurm import SLURMCluster, SLURMJob
from distributed.deploy.spec import ProcessInterface
from tornado.iostream import SSLIOStream

from ctlib.cli.output import note
from ctlib.errors import InputError
from ctlib.files import scratch

RESUME = "Finished epochs are kept, so run the sweep again to resume"
POLL_SECONDS, PATIENCE = 10.0, 3  # A worker that restarts is gone for a moment, and no longer.


def _close_and_forget(stream: SSLIOStream, close: Any = SSLIOStream.close_fd) -> None:
    """Python leaves a broken pipe in OpenSSL's error queue, and so fails other connections."""
    close(stream)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_side=True)  # This empties the queue.


SSLIOStream.close_fd = _close_and_forget  # type: ignore[method-assign, assignment]


class NoPages:
    """Even without a dashboard, Dask serves its logs and state over HTTP to anyone who asks."""

    def start_http_server(self, *_: Any, **__: Any) -> None:
        """Open no port."""


class Scheduler(NoPages, distributed.Scheduler): ...


class Worker(NoPages, distributed.Worker): ...


@contextmanager
def dask_pool(scheduler: Any) -> Iterator[Executor]:
    """The workers of a running scheduler, given by its address or its cluster."""
    try:
        client = distributed.Client(scheduler)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot use the scheduler {scheduler}: {error}") from error
    with client:
        try:
            yield client.get_executor(pure=False)
        except distributed.KilledWorker as error:
            raise InputError(f"one run has lost several workers in turn. {RESUME}") from error


@contextmanager
def slurm_pool(jobs: int, shared: Path) -> Iterator[Executor]:
    """Workers as Dask's configuration has them. They find their keys in the folder `shared`."""
    accepted: list[str] = []
    refusals: list[str] = []
    over, gone = threading.Event(), threading.Event()

    class Job(SLURMJob):
        def job_script(self) -> str:  # Dask quotes no path.
            return super().job_script().replace(str(keys), shlex.quote(str(keys)))

        async def start(self) -> None:  # Dask submits in the background, and only logs a failure.
            try:
                await super().start()
                accepted.append(self.job_id)
            except (OSError, RuntimeError, ValueError) as error:
                refusals.append(str(error).split("stderr:")[-1].strip())
                await ProcessInterface.start(self)  # Dask closes only what it has seen start.

    def stop_when_no_job_is_left() -> None:
        empty = 0
        while empty < PATIENCE:
            if over.wait(POLL_SECONDS):
                return
            empty = 0 if _alive(cluster.scheduler, accepted) else empty + 1
        gone.set()
        pool.shutdown(wait=False)  # This cancels the runs that the sweep waits for.

    with scratch(shared) as keys, _cluster(Job, keys) as cluster, dask_pool(cluster) as pool:
        cluster.scale(jobs=jobs)
        while len(accepted) + len(refusals) < jobs:
            over.wait(0.05)
        if refusals:
            refused = f"sbatch refused {len(refusals)} of {jobs} jobs: {refusals[0]}"
            if not accepted:
                raise InputError(refused)
            note(refused)  # A limit on jobs, say. The rest can do the work.
        threading.Thread(target=stop_when_no_job_is_left, daemon=True).start()
        try:
            yield pool
        except Exception as error:
            if not gone.is_set():
                raise
            cause = "they reached their walltime, were cancelled or failed to start a worker"
            names = ", ".join(accepted)
            raise InputError(f"the SLURM jobs ({names}) have ended: {cause}. {RESUME}") from error
        finally:
            over.set()


def _cluster(job: type, keys: Path) -> SLURMCluster:
    """A scheduler that speaks only TLS, and only to the holders of a new key."""
    keys.chmod(0o700)
    options = dask.config.get("jobqueue.slurm.scheduler-options") or {}
    dashboard = bool(options.get("dashboard_address"))
    own = dask.config.get("jobqueue.slurm.worker-extra-args") or []
    ours = ["--nthreads", "1", "--no-dashboard", "--worker-class", f"{__name__}.Worker"]
    try:
        return SLURMCluster(
            job_cls=job,
            security=True,
            shared_temp_directory=str(keys),
            scheduler_cls=distributed.Scheduler if dashboard else Scheduler,
            scheduler_options=options | {"dashboard": dashboard},
            worker_extra_args=[*own, *ours],
        )
    except ValueError as error:
        raise InputError(f"Dask's jobqueue.slurm configuration is incomplete: {error}") from error


def _alive(scheduler: Any, jobs: list[str]) -> bool:
    """Whether a worker is connected, or one of the jobs may yet bring one."""
    if scheduler.workers:
        return True
    command = ["squeue", "--noheader", "--format=%i", f"--user={getpass.getuser()}"]
    try:
        listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):  # Then wait only for the first worker.
        return all(event["action"] != "add-worker" for _, event in scheduler.get_events("all"))
    return any(job in listed.split() for job in jobs)
