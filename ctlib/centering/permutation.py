"""The centering score: where a discourse's real order ranks among shuffled ones."""

from collections.abc import Iterable, Mapping
from hashlib import blake2b
from math import isfinite
from numbers import Real

import numpy as np

from ctlib.centering.definition import blocks, link
from ctlib.centering.metrics import Discourse, Metric
from ctlib.centering.settings import Settings
from ctlib.document import Document
from ctlib.errors import InputError


def seeded_blocks(document: Document, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """Each block's range of sentences, and a seed that no other document can affect."""
    ranges = blocks(len(document.sentence_starts), settings.window)
    names = (f"{settings.seed}|{b.start}|{document.id}".encode(errors="replace") for b in ranges)
    seeds = [int.from_bytes(blake2b(name, digest_size=8).digest()) for name in names]
    return np.array([(b.start, b.stop) for b in ranges], np.int64), np.array(seeds, np.uint64)


def run_plain(
    discourse: Discourse, metrics: Mapping[str, Metric], seed: int, settings: Settings
) -> tuple[list[float], list[float]]:
    """One discourse's centering score and standardised score on any metrics, from the definition.

    Too short a discourse scores 50. A standardised score is 0 if the orders do not vary, and
    that of a tuple is that of its first item.
    """
    from ctlib.centering.fast.kernel import shuffled_orders

    if sum(bool(u.cf) for u in discourse) < 2:
        return [50.0] * len(metrics), [0.0] * len(metrics)

    def measure(order: Iterable[int]) -> list[tuple[float, ...]]:
        linked = link([discourse[i] for i in order], settings.recency)
        return [_numbers(name, metric(linked)) for name, metric in metrics.items()]

    orders = shuffled_orders(len(discourse), settings.permutations, seed)
    measured = [measure(range(len(discourse))), *map(measure, orders)]
    scores, standardised = [], []
    for real, *shuffled in zip(*measured, strict=True):
        worse, equal = sum(v < real for v in shuffled), sum(v == real for v in shuffled)
        scores.append(100 * (worse + equal / 2) / len(shuffled))
        values = np.array([value[0] for value in shuffled], float)
        varies = values.min() < values.max()
        standardised.append(float((real[0] - values.mean()) / values.std()) if varies else 0.0)
    return scores, standardised


def _numbers(name: str, value: float | tuple[float, ...]) -> tuple[float, ...]:
    numbers = value if isinstance(value, tuple) else (value,)
    if not numbers or not all(isinstance(n, Real | np.bool_) and isfinite(n) for n in numbers):
        raise InputError(f"metric {name} must return a number or a tuple of them, not {value!r}")
    return numbers
