"""Where a sweep trains: in local processes, or on a running Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from ctlib.centering.fast.batches import usable_cores
from ctlib.errors import InputError

RESUME = "Finished epochs are kept, so run the sweep again to resume"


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
        parent: Any = multiprocessing.parent_process()
        parent.join()
        os._exit(1)

    torch.set_num_threads(threads)
    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def dask_pool(scheduler: Any) -> Iterator[Executor]:
    """The workers of a running scheduler, given by its address or its cluster."""
    from distributed import Client, KilledWorker

    try:
        client = Client(scheduler)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot use the scheduler {scheduler}: {error}") from error
    with client:
        try:
            yield client.get_executor(pure=False)
        except KilledWorker as error:
            raise InputError(f"one run has lost several workers in turn. {RESUME}") from error
