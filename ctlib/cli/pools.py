"""A sweep's workers on this machine."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from ctlib.centering.fast.batches import usable_cores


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
