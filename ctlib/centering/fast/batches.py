"""Hand many discourses to the kernel at once, in threads."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b
from pickle import UnpicklingError
from typing import Any, NamedTuple

import numpy as np

from ctlib.centering.definition import blocks, seed_name
from ctlib.centering.metrics import COUNTS, METRICS
from ctlib.centering.ranking import Utterance
from ctlib.centering.settings import Settings
from ctlib.document import Document
from ctlib.options import whole_number

MOST_THREADS = 8  # By default, leave the rest of a shared server alone.


class Ranked(NamedTuple):
    """Many utterances' Cf in flat arrays.

    Sentence s has the utterances from firsts[s] to firsts[s + 1], and utterance u the slots from
    bounds[u] to bounds[u + 1].
    """

    firsts: np.ndarray
    bounds: np.ndarray
    entities: np.ndarray
    weights: np.ndarray


class Tested(NamedTuple):
    """One row a block. `utterances` counts the non-null ones, and a `short` block has no test."""

    utterances: np.ndarray
    short: np.ndarray
    counts: np.ndarray
    scores: np.ndarray
    standardised: np.ndarray


def flatten(documents: Sequence[Sequence[Utterance]]) -> Ranked:
    """Put each document's ranked utterances in the kernel's form."""
    sizes = [n for own in documents for n in np.bincount([u.sentence for u in own]).tolist()]
    utterances = [utterance for own in documents for utterance in own]
    return Ranked(
        np.cumsum([0, *sizes], dtype=np.int64),
        np.cumsum([0, *(len(u.cf) for u in utterances)], dtype=np.int64),
        np.array([center.number for u in utterances for center in u.cf], np.int64),
        np.array([weight for u in utterances for weight in u.weights], np.float64),
    )


def seeded_blocks(
    documents: Sequence[Document], settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """Each block's range among all the sentences, and a seed that no other document can affect."""
    ranges, seeds, offset = [], [], 0
    for document in documents:
        name = seed_name(document)
        for block in blocks(len(document.sentence_starts), settings.window):
            text = f"{settings.seed}|{block.start}|{name}".encode(errors="replace")
            seeds.append(int.from_bytes(blake2b(text, digest_size=8).digest()))
            ranges.append((offset + block.start, offset + block.stop))
        offset += len(document.sentence_starts)
    return np.array(ranges, np.int64), np.array(seeds, np.uint64)


def usable_cores() -> int:
    """The cores that this process may run on. A cluster's job gets fewer than its machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_workers() -> int:
    """The number of threads to use when none is given."""
    return min(usable_cores(), MOST_THREADS)


def in_threads(work: Callable[[Any], Any], jobs: Iterable[Any], workers: int) -> list[Any]:
    """Map over threads. The kernels release the GIL, and so need no OpenMP beside torch's."""
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, jobs))


def call(compiled: Any, *arguments: object) -> Any:
    """Call a compiled function, and compile its module again if numba's cache is truncated."""
    try:
        return compiled(*arguments)
    except (EOFError, UnpicklingError):
        for function in compiled.py_func.__globals__.values():
            if isinstance(function, type(compiled)):
                function.recompile()
        return compiled(*arguments)


def run_kernel(
    ranked: Ranked,
    ranges: np.ndarray,
    seeds: np.ndarray,
    settings: Settings,
    workers: int | None = None,
    *,
    shuffle: bool = True,
) -> Tested:
    """Score blocks of sentences on the six metrics, or without `shuffle` only count."""
    from ctlib.centering.fast import kernel

    workers = default_workers() if workers is None else whole_number("workers", workers, 1)
    keep = settings.nulls == "keep"
    utterances = _non_empty(ranked.bounds, ranked.firsts[ranges])
    sentences = _non_empty(ranked.bounds[ranked.firsts], ranges)
    lengths = ranges[:, 1] - ranges[:, 0] if keep else sentences
    by_length = [
        kernel.orders_tried(n, settings.permutations) for n in range(kernel.EXHAUSTIVE + 2)
    ]
    tried = np.array(by_length, np.int64).take(lengths, mode="clip") * (sentences > 1) * shuffle

    memory = (kernel.NO_MEMORY, False, 0, 0.0, 0.0)
    if r := settings.recency:
        gate = kernel.GATES.index(r.gate)
        memory = (gate, r.semiring == "sum-product", r.window or 0, r.decay or 0.0, r.bias)

    counts = np.zeros((len(ranges), len(COUNTS)), np.int64)
    tallies = np.zeros((len(ranges), len(METRICS), 3), np.int64)

    def work(chosen: np.ndarray) -> None:
        call(kernel.run, *ranked, ranges, seeds, tried, keep, memory, chosen, counts, tallies)

    # Dealing the blocks out by length gives each thread about the same work.
    by_size = np.argsort(lengths, kind="stable")
    in_threads(work, (by_size[w::workers].copy() for w in range(workers)), workers)

    signs, lead, squares = np.moveaxis(tallies, 2, 0) / np.maximum(tried, 1)[:, None]
    spread = np.sqrt(np.maximum(squares - lead**2, 0))
    standardised = np.divide(lead, spread, out=np.zeros_like(lead), where=spread > 0)
    # (worse + equal / 2) / tried = (1 + (worse - better) / tried) / 2
    return Tested(utterances, sentences < 2, counts, 50 + 50 * signs, standardised)


def _non_empty(bounds: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """How many items of each range have a slot."""
    before = np.concatenate([[0], np.cumsum(np.diff(bounds) > 0)])
    return before[ranges[:, 1]] - before[ranges[:, 0]]
