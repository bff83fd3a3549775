"""Where tensors live, and how work there is made repeatable."""

import os
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ctlib.errors import InputError

CPU = torch.device("cpu")
_TURN = threading.RLock()  # Torch has one random state for all the threads of a process.

os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # What cuBLAS needs to be repeatable.
torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]


def choose_device(name: str) -> torch.device:
    """The device called "cpu", "cuda" or "cuda:N"; "auto" takes a GPU if there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, number = name.partition(":")
    if name != "cpu" and (kind != "cuda" or not (number or "0").isdigit()):
        raise InputError(f"device must be auto, cpu, cuda or cuda:N, not {name!r}")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise InputError(f"device is {name!r}, but torch sees no such GPU")
    return torch.device(name)


def describe_device(device: torch.device) -> str:
    """The name of the GPU, or of the processor with the number of threads in use."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    processor = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    threads = torch.get_num_threads()
    return f"{processor}, {threads} thread{'s' * (threads > 1)}"


@contextmanager
def repeatable(seed: int, device: torch.device = CPU) -> Iterator[None]:
    """Run a block on random numbers of its own and deterministic kernels, one thread at a time."""
    gpus = [device] * (device.type == "cuda")
    with _TURN, torch.random.fork_rng(gpus):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            with torch.cuda.device(gpu):
                torch.cuda.manual_seed(seed)
        before = torch.get_deterministic_debug_mode()
        # In the mode that only warns, CUDA's fused attention keeps its unrepeatable gradient.
        torch.set_deterministic_debug_mode("error")
        try:
            yield
        finally:
            torch.set_deterministic_debug_mode(before)
