"""SLURM is played by shell scripts, whose jobs are processes on this machine."""

import json
import multiprocessing
import os
import re
import socket
import ssl
import stat
import time
from contextlib import suppress
from pathlib import Path

import dask
import distributed
import psutil
import pytest
import torch

from ctlib import InputError
from ctlib.cli import pools
from ctlib.cli.clusters import slurm_pool


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    """Call it with the body of each command."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("ctlib.cli.clusters.POLL_SECONDS", 0.1)

    def install(**commands):
        for name, body in ({"scancel": ""} | commands).items():
            (tmp_path / name).write_text(f"#!/bin/sh\ncd {tmp_path}\n{body}\n")
            (tmp_path / name).chmod(0o755)

    local = {"host": "127.0.0.1"}
    settings = {"scheduler-options": local, "cores": 2, "processes": 1, "memory": "8GB"}
    settings["worker-extra-args"] = ["--host", "127.0.0.1"]
    with dask.config.set({f"jobqueue.slurm.{name}": value for name, value in settings.items()}):
        yield install


def test_a_job_keeps_the_users_arguments_and_has_one_thread(slurm, tmp_path):
    slurm(sbatch='cp "$1" job; echo 7', squeue="echo 7")
    own = {"jobqueue.slurm.worker-extra-args": ["--lifetime", "1h"]}
    with dask.config.set(own), slurm_pool(1, tmp_path):
        script = (tmp_path / "job").read_text()
    assert "--cpus-per-task=2" in script
    assert "--lifetime 1h" in script
    assert script.split("--nthreads")[-1].split()[0] == "1"


def test_an_incomplete_configuration_is_named(slurm, tmp_path):
    with (
        dask.config.set({"jobqueue.slurm.cores": None}),
        pytest.raises(InputError, match="configuration is incomplete"),
        slurm_pool(1, tmp_path),
    ):
        pass


def test_a_refusal_is_repeated(slurm, tmp_path):
    slurm(sbatch="echo 'invalid partition specified: gpu' >&2; exit 1")
    with pytest.raises(InputError, match="2 of 2 jobs: invalid partition"), slurm_pool(2, tmp_path):
        pass


def test_a_job_that_ends_before_its_worker_starts_stops_the_sweep(slurm, tmp_path):
    slurm(sbatch="echo 7", squeue="echo 6")
    with pytest.raises(InputError, match=r"jobs \(7\) have ended"), slurm_pool(1, tmp_path) as pool:
        pool.submit(os.getpid).result(timeout=60)


def listening(pid):
    """The ports on which one of this test's processes listens."""
    sockets = psutil.Process(pid).net_connections()
    return {own.laddr.port for own in sockets if own.status == psutil.CONN_LISTEN}


def greeting(port, *certificate_and_key):
    """The first byte that this test's scheduler sends to a client."""
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if certificate_and_key:
        context.load_cert_chain(*certificate_and_key)
    with suppress(ssl.SSLError, ConnectionError):
        connection = socket.create_connection(("127.0.0.1", port), timeout=60)
        with context.wrap_socket(connection) as secure:
            return secure.recv(1)
    return b""


def test_a_job_needs_the_private_key_and_its_walltime_stops_the_sweep(slurm, tmp_path):
    start = 'cp "$1" job; setsid bash job >log 2>&1 & echo $! >pid; echo 7'
    slurm(sbatch=start, squeue="exit 1", scancel="kill -9 -$(cat pid); true")
    store, before = tmp_path / "my store", listening(os.getpid())
    with pytest.raises(InputError, match=r"walltime.*resume"), slurm_pool(1, store) as pool:
        worker = pool.submit(os.getpid).result(timeout=120)
        address = re.search(r"tls://127.0.0.1:(\d+)", (tmp_path / "job").read_text())
        assert listening(os.getpid()) - before == {int(address[1])}
        assert len(listening(worker)) == 1
        assert pool.submit(lambda: distributed.get_worker().address).result().startswith("tls://")

        (key,) = store.glob("*/*.key.*")
        assert [stat.S_IMODE(path.stat().st_mode) for path in (key, key.parent)] == [0o600, 0o700]
        assert "PRIVATE KEY" not in (tmp_path / "job").read_text()
        assert greeting(int(address[1])) == b""
        assert greeting(int(address[1]), *store.glob("*/*.cert.*"), key) != b""
        assert pool.submit(os.getpid).result(timeout=60) == worker  # Their leaving broke nothing.

        work = pool.submit(time.sleep, 600)
        os.killpg(int(Path(tmp_path, "pid").read_text()), 9)
        work.result(timeout=60)
    assert list(store.iterdir()) == []


def test_a_dashboard_is_served_if_it_is_asked_for(slurm, tmp_path):
    slurm(sbatch="echo 7", squeue="echo 7")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    before = listening(os.getpid())
    with dask.config.set({"jobqueue.slurm.scheduler-options": options}), slurm_pool(1, tmp_path):
        assert len(listening(os.getpid()) - before) == 2


def test_local_workers_share_the_jobs_cores_and_stop_with_the_sweep(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(3)), raising=False)
    with pytest.raises(KeyboardInterrupt), pools.local_pool(1) as pool:
        assert pool.submit(torch.get_num_threads).result() == 3
        worker = pool.submit(os.getpid).result()
        pool.submit(time.sleep, 3600)
        raise KeyboardInterrupt
    assert worker not in [child.pid for child in multiprocessing.active_children()]


def test_a_sweep_trains_in_a_job(run, slurm, tmp_path):
    start = 'cp "$1" job; setsid bash job >log 2>&1 & echo $! >pid; echo 7'
    slurm(sbatch=start, squeue="echo 7", scancel="kill -9 -$(cat pid); true")
    grid = {"embeddings": {"one-hot": {"hidden": 16}}, "fractions": [0.5, 1.0], "epochs": 1}
    files = {"mine.yml": json.dumps({"corpus": "sample", "resolvers": {}, **grid})}
    result = run("sweep -f mine.yml --slurm 1 --json", files)
    assert [row["fraction"] for row in json.loads(result.out)] == [0.5, 1.0]
