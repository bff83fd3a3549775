import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask
import filelock
import pytest
from distributed import LocalCluster

from ctlib import InputError
from ctlib.study.corpus import Corpus
from ctlib.study.store import Store
from ctlib.study.sweep import dask_pool, local_pool, train_all

SAMPLE = Corpus("sample")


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
        sweep = background.submit(train_all, runs, SAMPLE, store, "cpu", pool)
        [state] = wait_for(lambda: list(store.glob("unfinished/*/state.safetensors")))
        os.kill(worker, signal.SIGKILL)
        assert not (store / "runs" / state.parent.name).exists()
        sweep.result()
        pool.submit(train_all, runs, SAMPLE, tmp_path / "calm", "cpu").result()

    names = sorted(map(SAMPLE.id_of, runs))
    assert sorted(path.name for path in (store / "runs").iterdir()) == names
    for name in names:
        assert Store(store).predictions(name).equals(Store(tmp_path / "calm").predictions(name))


def test_a_second_sweep_passes_over_a_held_run_and_then_finishes_it(tiny, tmp_path):
    held, free = tiny(epochs=2), tiny(epochs=1)
    (tmp_path / "unfinished").mkdir()
    with ThreadPoolExecutor() as background:
        with filelock.FileLock(tmp_path / "unfinished" / f"{SAMPLE.id_of(held)}.lock"):
            sweep = background.submit(train_all, [held, free], SAMPLE, tmp_path, "cpu")
            wait_for(lambda: Store(tmp_path).has(SAMPLE.id_of(free)))
            assert not Store(tmp_path).has(SAMPLE.id_of(held))
        sweep.result()
    assert Store(tmp_path).has(SAMPLE.id_of(held))


def test_slurm_jobs_start_workers_of_one_thread(tmp_path, monkeypatch):
    for name, body in (("sbatch", f'cp "$1" {tmp_path}/job; echo 7'), ("scancel", "")):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with dask.config.set({"jobqueue.slurm.scheduler-options": local}):
        with pytest.raises(InputError, match="configuration is incomplete"), dask_pool(None, 1):
            pass
        resources = {"jobqueue.slurm.cores": 4, "jobqueue.slurm.memory": "8GB"}
        with dask.config.set(resources), dask_pool(None, 1):
            script = wait_for(lambda: (job := Path(tmp_path / "job")).exists() and job.read_text())
    assert "--cpus-per-task=4" in script
    assert script.split("--nthreads")[-1].split()[0] == "1"


def test_local_workers_share_only_the_cores_that_the_job_was_given(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(24)), raising=False)
    monkeypatch.setattr(
        "ctlib.study.sweep.ProcessPoolExecutor", lambda *_, initargs, **__: initargs
    )
    assert local_pool(2) == (12,)
