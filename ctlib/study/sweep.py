"""Train many runs, here or in a pool of workers."""

import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from functools import partial
from itertools import product

from tqdm import tqdm

from ctlib.errors import InputError, describe
from ctlib.models import register, resolver_class
from ctlib.models.pretrained import fetch
from ctlib.models.registry import BUILT_IN
from ctlib.study.planning import Job
from ctlib.study.store import Store


def train_all(
    jobs: Sequence[Job],
    store: Store,
    device: str = "auto",
    precision: str = "auto",
    pool: Executor | None = None,
) -> None:
    """Train the runs whose weights the store lacks. If some fail, the others still finish."""
    failures: dict[str, Exception] = {}
    jobs = sorted(jobs, key=lambda job: -job.run.fraction * job.run.epochs)  # Short ones fill gaps.
    # The first round passes over runs that another sweep holds; the second waits for them.
    for wait in (False, True):
        left = [job for job in jobs if not (job.id in failures or store.has_weights(job.id))]
        if not left:
            break
        train = partial(_train, store=store, device=device, precision=precision, wait=wait)
        for job, result in tqdm(_started(left, train, pool), "training", len(left), unit="run"):
            try:
                result()
            except BrokenExecutor as error:
                raise InputError("a worker was killed; run the sweep again to resume") from error
            except Exception as error:
                if len(jobs) == 1:
                    raise
                failures[job.id] = error
    if failures:
        lines = [f"  {name}: {describe(error) or repr(error)}" for name, error in failures.items()]
        head = f"{len(failures)} of {len(jobs)} runs failed, and the others are stored:"
        raise InputError("\n".join([head, *lines])) from next(iter(failures.values()))


def prefetch(jobs: Sequence[Job]) -> None:
    """Download the corpora and encoders that the runs need, for nodes that are offline."""
    for corpus, split in product({job.corpus for job in jobs}, ("train", "dev", "test")):
        corpus.load(split)
    for run in {tuple(job.run.pretrained().items()): job.run for job in jobs}.values():
        fetch(run)


def _started(
    jobs: Sequence[Job], train: Callable[..., None], pool: Executor | None
) -> Iterator[tuple[Job, Callable[[], None]]]:
    """Each job, with a call that returns when it is done, or raises what stopped it."""
    if pool is None:
        yield from ((job, partial(train, job, progress=True)) for job in jobs)
        return
    futures = {pool.submit(train, job, sent=_pickled(job.run.model)): job for job in jobs}
    try:
        yield from ((futures[future], future.result) for future in as_completed(futures))
    finally:
        for future in futures:
            future.cancel()


def _train(job: Job, sent: bytes | None = None, progress: bool = False, **options: object) -> None:
    from ctlib.study.training import train_job  # Only the process that trains loads torch.

    if sent:
        register(job.run.model)(pickle.loads(sent))
    train_job(job, progress=progress, **options)  # type: ignore[arg-type]


def _pickled(model: str) -> bytes | None:
    """A user's resolver class with its code, as a worker cannot import a notebook."""
    if model in BUILT_IN:
        return None
    import cloudpickle

    resolver = resolver_class(model)
    if not resolver.__module__.startswith("ctlib.") and resolver.__module__ in sys.modules:
        cloudpickle.register_pickle_by_value(sys.modules[resolver.__module__])
    return cloudpickle.dumps(resolver)
