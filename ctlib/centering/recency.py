"""Cb with a memory: equations 8 to 10 of Jiang et al., written to be read."""

from collections.abc import Iterator, Sequence

from ctlib.centering.ranking import Center, Utterance
from ctlib.centering.settings import Recency

Memory = dict[Center, float]


def forget(memory: Memory, recency: Recency) -> Memory:
    """What is left after one utterance. An entity whose weight reaches zero is gone."""
    if recency.decay is None:
        return dict(memory)
    faded = {center: recency.decay * weight + recency.bias for center, weight in memory.items()}
    return {center: weight for center, weight in faded.items() if weight > 0}


def update(memory: Memory, previous: Utterance, current: Utterance, recency: Recency) -> Memory:
    """W(n) = forget(W(n-1)) ⊕ gate ⊗ weight(n-1)."""
    memory = forget(memory, recency)
    for center, weight in zip(previous.cf, previous.weights, strict=True):
        if recency.gate != "plain" or center in current.cf:
            old = memory.get(center, 0)
            memory[center] = old + weight if recency.semiring == "sum-product" else max(old, weight)
    return memory


def memories(utterances: Sequence[Utterance], recency: Recency) -> Iterator[Memory]:
    """W(n), for each utterance after the first."""
    memory: Memory = {}
    for n in range(1, len(utterances)):
        first = n
        if recency.window:  # Start afresh, and read only the last few utterances.
            memory, first = {}, max(1, n - recency.window + 1)
        for i in range(first, n + 1):
            memory = update(memory, utterances[i - 1], utterances[i], recency)
        yield memory


def remembered_centers(utterances: Sequence[Utterance], recency: Recency) -> list[Center | None]:
    """The Cb of each utterance after the first."""
    backward = []
    last_seen: dict[Center, tuple[int, int]] = {}
    for n, memory in enumerate(memories(utterances, recency), 1):
        # Ties go to the entity mentioned more recently, then to the better ranked there.
        last_seen |= {center: (n, -place) for place, center in enumerate(utterances[n - 1].cf)}
        eligible = [c for c in memory if recency.gate != "present" or c in utterances[n].cf]
        backward.append(max(eligible, key=lambda c: (memory[c], last_seen[c]), default=None))
    return backward
