"""The plain score: where a discourse's real order ranks among shuffled ones, under fixed links."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby
from math import isfinite
from numbers import Real

import numpy as np

from ctlib.centering.definition import discourses, is_short, link
from ctlib.centering.fast import batches
from ctlib.centering.metrics import METRICS, Discourse, Metric
from ctlib.centering.ranking import rank
from ctlib.centering.results import DocumentScores, Scores, signature, summarise
from ctlib.centering.settings import DEFAULTS, Settings
from ctlib.document import Document, Entities
from ctlib.errors import InputError


def score(
    documents: Iterable[Document],
    predictions: Mapping[str, Entities] | None = None,
    settings: Settings = DEFAULTS,
    *,
    metrics: Mapping[str, Metric] | None = None,
    workers: int | None = None,
) -> Scores:
    """Compare each document's real order with shuffled ones, on the six centering metrics.

    `predictions` maps each document's id to a resolver's entities, which are taken not to
    annotate singletons. This score flatters a resolver; `calibrated` does not.

    `metrics` adds your own: each takes a discourse, as a list of `Utterance`, and returns a number
    that is larger for a more coherent one. They meet the same orders as the six, at Python's
    speed. `workers` threads never change a result.
    """
    documents = as_documents(documents)
    metrics = metrics or {}
    _check_metrics(metrics)
    found = _entities(documents, predictions)
    ranked = [rank(d, entities, settings) for d, entities in zip(documents, found, strict=True)]
    ranges, seeds = batches.seeded_blocks(documents, settings)
    flat = batches.flatten(ranked)
    tested = batches.run_kernel(flat, ranges, seeds, settings, workers)

    results, first = [], 0
    for document, utterances in zip(documents, ranked, strict=True):
        blocks = [link(block, settings.recency) for block in discourses(utterances, settings)]
        rows = slice(first, first + len(blocks))
        first = rows.stop
        values = np.stack([tested.scores[rows], tested.standardised[rows]], axis=1)
        if metrics:
            pairs = zip(blocks, seeds[rows], strict=True)
            own = [run_plain(block, metrics, seed, settings) for block, seed in pairs]
            values = np.dstack([values, own])
        names = *METRICS, *metrics
        fields = summarise(document, settings, blocks, names, values[:, 0], values[:, 1])
        results.append(DocumentScores(**fields, short_blocks=int(tested.short[rows].sum())))
    return Scores(signature(documents, settings), tuple(results))


def run_plain(
    discourse: Discourse, metrics: Mapping[str, Metric], seed: int, settings: Settings
) -> tuple[list[float], list[float]]:
    """One discourse's centering score and standardised score on any metrics, from the definition.

    Too short a discourse scores 50. A standardised score is 0 if the orders do not vary, and
    that of a tuple is that of its first item.
    """
    from ctlib.centering.fast.kernel import shuffled_orders

    if is_short(discourse):
        return [50.0] * len(metrics), [0.0] * len(metrics)
    sentences = [list(own) for _, own in groupby(discourse, lambda u: u.sentence)]

    def measure(order: Iterable[int]) -> list[tuple[float, ...]]:
        linked = link([u for i in order for u in sentences[i]], settings.recency)
        return [_numbers(name, metric(linked)) for name, metric in metrics.items()]

    orders = shuffled_orders(len(sentences), settings.permutations, seed)
    measured = [measure(range(len(sentences))), *map(measure, orders)]
    scores, standardised = [], []
    for real, *shuffled in zip(*measured, strict=True):
        worse, equal = sum(v < real for v in shuffled), sum(v == real for v in shuffled)
        scores.append(100 * (worse + equal / 2) / len(shuffled))
        values = np.array([value[0] for value in shuffled], float)
        varies = values.min() < values.max()
        standardised.append(float((real[0] - values.mean()) / values.std()) if varies else 0.0)
    return scores, standardised


def as_documents(given: Document | Iterable[Document]) -> list[Document]:
    """One or more documents, as a list."""
    documents = [given] if isinstance(given, Document) else list(given)
    if not documents:
        raise InputError("there are no documents to score")
    return documents


def _entities(
    documents: list[Document], predictions: Mapping[str, Entities] | None
) -> list[Entities | None]:
    if predictions is None:
        return [None] * len(documents)
    ids = Counter(document.id for document in documents)
    for name, times in ids.items():
        if times > 1:
            raise InputError(f"predictions cannot tell apart the documents called {name}")
        if name not in predictions:
            raise InputError(f"there are no predictions for document {name}")
    return [predictions[name] for name in ids]


def _check_metrics(metrics: Mapping[str, Metric]) -> None:
    taken = {"document", "utterances", "blocks", "short_blocks", *METRICS}
    taken |= {f"{name}_z" for name in (*METRICS, *metrics)}
    for name, metric in metrics.items():
        if name in taken:
            raise InputError(f"metrics: the name {name} is taken")
        if not callable(metric):
            raise InputError(f"metrics: {name} must be a function, not {metric!r}")


def _numbers(name: str, value: float | tuple[float, ...]) -> tuple[float, ...]:
    numbers = value if isinstance(value, tuple) else (value,)
    if not numbers or not all(isinstance(n, Real | np.bool_) and isfinite(n) for n in numbers):
        raise InputError(f"metric {name} must return a number or a tuple of them, not {value!r}")
    return numbers
