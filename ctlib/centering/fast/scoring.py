"""Score documents under their own entities or a resolver's."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ctlib.centering import permutation
from ctlib.centering.definition import discourses, link
from ctlib.centering.fast import batches
from ctlib.centering.metrics import COUNTS, METRICS, Metric
from ctlib.centering.ranking import Utterance, rank
from ctlib.centering.results import DocumentScores, Scores, signature, summarise
from ctlib.centering.settings import DEFAULTS, Settings, whole_number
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
    annotate singletons. `metrics` adds your own: each takes a discourse, as a list of
    `Utterance`, and returns a number that is larger for a more coherent one. They meet the
    same orders as the six, at Python's speed. `workers` threads never change a result.
    """
    documents = [documents] if isinstance(documents, Document) else list(documents)
    metrics = metrics or {}
    _check(documents, predictions, metrics)
    if workers is None:
        workers = batches.default_workers()
    whole_number("workers", workers, 1)

    ranked = [
        rank(d, None if predictions is None else predictions[d.id], settings) for d in documents
    ]
    ranges, seeds = zip(*(permutation.seeded_blocks(d, settings) for d in documents), strict=True)
    offsets = np.cumsum([0, *map(len, ranked[:-1])])
    tested = batches.run_kernel(
        batches.flatten([utterance for sentences in ranked for utterance in sentences]),
        np.concatenate([own + offset for own, offset in zip(ranges, offsets, strict=True)]),
        np.concatenate(seeds),
        settings,
        workers,
    )

    results, first = [], 0
    for document, utterances, own_seeds in zip(documents, ranked, seeds, strict=True):
        own = batches.Tested(*(column[first : first + len(own_seeds)] for column in tested))
        results.append(_summarise(document, utterances, own, own_seeds, metrics, settings))
        first += len(own_seeds)
    return Scores(signature(documents, settings), tuple(results))


def _summarise(
    document: Document,
    utterances: Sequence[Utterance],
    tested: batches.Tested,
    seeds: np.ndarray,
    metrics: Mapping[str, Metric],
    settings: Settings,
) -> DocumentScores:
    blocks = discourses(utterances, settings)
    scores, standardised = tested.scores, tested.standardised
    if metrics:
        own = [
            permutation.run_plain(block, metrics, seed, settings)
            for block, seed in zip(blocks, seeds, strict=True)
        ]
        scores = np.hstack([scores, [row for row, _ in own]])
        standardised = np.hstack([standardised, [row for _, row in own]])
    linked = [link(block, settings.recency) for block in blocks]
    return DocumentScores(
        **summarise(document, linked, (*METRICS, *metrics), scores, standardised),
        counts=dict(zip(COUNTS, tested.counts.sum(axis=0).tolist(), strict=True)),
        short_blocks=int((tested.utterances < 2).sum()),
    )


def _check(
    documents: Sequence[Document],
    predictions: Mapping[str, Entities] | None,
    metrics: Mapping[str, Metric],
) -> None:
    if not documents:
        raise InputError("there are no documents to score")
    if predictions is not None:
        ids = Counter(document.id for document in documents)
        if missing := [name for name in ids if name not in predictions]:
            raise InputError(
                f"no predictions for {len(missing)} of {len(ids)} documents, such as {missing[0]}"
            )
        if repeated := [name for name, times in ids.items() if times > 1]:
            raise InputError(f"predictions cannot tell apart the documents called {repeated[0]}")
    taken = {"document", "utterances", "blocks", "short_blocks", *METRICS}
    taken |= {f"{name}_z" for name in (*METRICS, *metrics)}
    for name, metric in metrics.items():
        if name in taken:
            raise InputError(f"metrics: the name {name} is taken")
        if not callable(metric):
            raise InputError(f"metrics: {name} must be a function, not {metric!r}")
