"""What prediction costs, measured in a new process so that nothing else counts."""

import multiprocessing
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ctlib.document import Document


class Cost(NamedTuple):
    words_per_second: float
    peak_megabytes: float
    trained_weights: int
    hardware: str


def measure(folder: Path | None, documents: Sequence[Document], threads: int = 1) -> Cost:
    """Predict on the CPU with a saved resolver. The time includes encoding, but not loading."""
    # A spawned process would start with its parent's peak memory on its record.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        # It must not import the caller's script, which for a chapter has no guard.
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            result = pool.submit(_measure, folder, documents, threads)
        finally:
            sys.modules["__main__"] = script
        return result.result()


def _measure(folder: Path | None, documents: Sequence[Document], threads: int) -> Cost:
    import resource

    import torch

    from ctlib.models import load_resolver
    from ctlib.models.devices import describe_device

    torch.set_num_threads(threads)
    resolver = load_resolver(folder, "cpu")
    resolver.predict([Document("warm-up", ("She", "saw", "her", "cat"), (0,))])
    start = time.perf_counter()
    resolver.predict(documents)
    speed = sum(len(document.words) for document in documents) / (time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    weights = sum(weight.numel() for weight in resolver.learned().values())
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    precision = getattr(resolver.encoder, "precision", "float32")
    return Cost(speed, megabytes, weights, f"{describe_device(resolver.device)}, {precision}")
