import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import filelock
import pytest
from distributed import Client, LocalCluster

from ctlib import InputError
from ctlib.study import Study
from ctlib.study.store import Store
from ctlib.study.sweep import train_all


def jobs(runs):
    return Study("sample").jobs(runs)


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
        Client(cluster) as client,
        ThreadPoolExecutor() as background,
    ):
        pool = client.get_executor(pure=False)
        worker = pool.submit(os.getpid).result()
        sweep = background.submit(train_all, jobs(runs), Store(store), "cpu", pool=pool)
        [state] = wait_for(lambda: list(store.glob("unfinished/*/state.safetensors")))
        os.kill(worker, signal.SIGKILL)
        assert not (store / "runs" / state.parent.name).exists()
        sweep.result()
        pool.submit(train_all, jobs(runs), Store(tmp_path / "calm"), "cpu").result()

    names = sorted(job.id for job in jobs(runs))
    assert sorted(path.name for path in (store / "runs").iterdir()) == names
    for name in names:
        assert Store(store).spans(name).equals(Store(tmp_path / "calm").spans(name))


def test_a_second_sweep_passes_over_a_held_run_and_then_finishes_it(tiny, tmp_path):
    held, free = jobs([tiny(epochs=2), tiny(epochs=1)])
    (tmp_path / "unfinished").mkdir()
    with ThreadPoolExecutor() as background:
        with filelock.FileLock(tmp_path / "unfinished" / f"{held.id}.lock"):
            sweep = background.submit(train_all, [held, free], Store(tmp_path), "cpu")
            wait_for(lambda: Store(tmp_path).has(free.id))
            assert not Store(tmp_path).has(held.id)
        sweep.result()
    assert Store(tmp_path).has(held.id)


@pytest.mark.parametrize("pooled", [False, True])
def test_a_failed_run_lets_the_others_finish_and_is_listed(pooled, tiny, tmp_path):
    broken = tiny(embedding="static", encoder="no_such_vectors", epochs=9)
    bad, *good = jobs([broken, tiny(epochs=1), tiny(epochs=1, seed=1)])
    listed = f"1 of 3 runs failed.*\n  {bad.id}: .*no_such_vectors"
    with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match=listed):
        train_all([bad, *good], Store(tmp_path), "cpu", pool=pool if pooled else None)
    assert [Store(tmp_path).has(job.id) for job in (bad, *good)] == [False, True, True]
