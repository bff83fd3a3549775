import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import filelock
import pytest
from distributed import LocalCluster

from ctlib.cli.pools import dask_pool
from ctlib.runs.corpus import Corpus
from ctlib.runs.planning import Job
from ctlib.runs.store import Store
from ctlib.runs.sweep import train_all

SAMPLE = Corpus("sample")


def jobs(runs):
    return [Job(run, SAMPLE) for run in runs]


def wait_for(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.02)
    pytest.fail("it never happened")


def test_a_killed_dask_worker_loses_and_repeats_no_run(tiny, tmp_path):
    runs = [tiny(seed=seed, epochs=30) for seed in (0, 1)]
    store = tmp_path / "store"
    options = {"dashboard_address": None, "host": "127.0.0.1", "local_directory": tmp_path}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster,
        dask_pool(cluster.scheduler_address) as pool,
        ThreadPoolExecutor() as background,
    ):
        worker = pool.submit(os.getpid).result()
        sweep = background.submit(train_all, jobs(runs), store, "cpu", pool)
        [state] = wait_for(lambda: list(store.glob("unfinished/*/state.safetensors")))
        os.kill(worker, signal.SIGKILL)
        assert not (store / "runs" / state.parent.name).exists()
        sweep.result()
        pool.submit(train_all, jobs(runs), tmp_path / "calm", "cpu").result()

    names = sorted(map(SAMPLE.id_of, runs))
    assert sorted(path.name for path in (store / "runs").iterdir()) == names
    for name in names:
        assert Store(store).predictions(name).equals(Store(tmp_path / "calm").predictions(name))


def test_a_second_sweep_passes_over_a_held_run_and_then_finishes_it(tiny, tmp_path):
    held, free = tiny(epochs=2), tiny(epochs=1)
    (tmp_path / "unfinished").mkdir()
    with ThreadPoolExecutor() as background:
        with filelock.FileLock(tmp_path / "unfinished" / f"{SAMPLE.id_of(held)}.lock"):
            sweep = background.submit(train_all, jobs([held, free]), tmp_path, "cpu")
            wait_for(lambda: Store(tmp_path).has(SAMPLE.id_of(free)))
            assert not Store(tmp_path).has(SAMPLE.id_of(held))
        sweep.result()
    assert Store(tmp_path).has(SAMPLE.id_of(held))
