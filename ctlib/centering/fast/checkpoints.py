"""Score thousands of stored checkpoints, without making a Python object for any mention."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np

from ctlib.centering import permutation, roles
from ctlib.centering.fast import batches
from ctlib.centering.metrics import COUNTS, METRICS
from ctlib.centering.ranking import check_sentences, rank, span_error
from ctlib.centering.results import mean_over_blocks
from ctlib.centering.settings import DEFAULTS, Settings, whole_number
from ctlib.document import Document, Entities, Mention, as_entities
from ctlib.errors import InputError

Columns = dict[str, np.ndarray]

WORDS_A_JOB = 200_000  # Bounds a thread's memory, however many checkpoints there are.


def score_checkpoints(
    documents: Sequence[Document],
    spans: Mapping[str, np.ndarray],
    checkpoints: int,
    settings: Settings = DEFAULTS,
    *,
    by_block: bool = False,
    workers: int | None = None,
) -> Columns:
    """What `score` gives for each checkpoint's predictions, as the columns of one table.

    `spans` has a row for each predicted mention, in any order, in five integer arrays:
    "checkpoint" (from 0), "document" (an index into `documents`), "entity", "start" and "end".
    The result has a row for every checkpoint and document, in that order, even where nothing was
    predicted. With `by_block` it has a row for each of their blocks, and a "block" column.
    A weight function of your own works too, at Python's speed.
    """

    def test(index: int, ranked: batches.Ranked, run: range) -> Columns:
        return _test(documents[index], index, ranked, run, settings, by_block)

    return _joined(_each_job(test, documents, spans, checkpoints, settings, workers))


def score_readings(
    documents: Sequence[Document],
    readings: Sequence[Sequence[Entities | None]],
    settings: Settings = DEFAULTS,
    *,
    by_block: bool = False,
) -> Columns:
    """The same from entities as [checkpoint][document], whose gaps and declared heads count."""
    parts = []
    for index, document in enumerate(documents):
        ranked = batches.flatten(
            [u for own in readings for u in rank(document, own[index], settings)]
        )
        parts.append(_test(document, index, ranked, range(len(readings)), settings, by_block))
    return _joined(parts)


def _joined(parts: Sequence[Columns]) -> Columns:
    table = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    order = np.argsort(table["checkpoint"], kind="stable")
    return {name: column[order] for name, column in table.items()}


def count_checkpoints(
    documents: Sequence[Document],
    spans: Mapping[str, np.ndarray],
    checkpoints: int,
    settings: Settings = DEFAULTS,
    *,
    workers: int | None = None,
) -> np.ndarray:
    """What `calibration.count_blocks` gives, as [checkpoint, block, count].

    The arguments are those of `score_checkpoints`. The documents' blocks follow one another.
    """

    def count(index: int, ranked: batches.Ranked, run: range) -> tuple[int, np.ndarray]:
        tested = batches.run_kernel(
            ranked, *_blocks(documents[index], run, settings), settings, shuffle=False
        )
        return index, tested.counts.reshape(len(run), -1, len(COUNTS))

    parts = groupby(
        _each_job(count, documents, spans, checkpoints, settings, workers), itemgetter(0)
    )
    return np.hstack([np.vstack([counts for _, counts in own]) for _, own in parts])


def _each_job(
    use: Callable[[int, batches.Ranked, range], batches.Result],
    documents: Sequence[Document],
    spans: Mapping[str, np.ndarray],
    checkpoints: int,
    settings: Settings,
    workers: int | None,
) -> list[batches.Result]:
    """Rank each document in turn under each run of checkpoints, and `use` the result."""
    checkpoints = whole_number("checkpoints", checkpoints, 1)
    if workers is None:
        workers = batches.default_workers()
    whole_number("workers", workers, 1)
    columns = _checked(documents, spans, checkpoints)

    # A job is one document under a run of checkpoints.
    step = max(1, WORDS_A_JOB // max(1, *(len(document.words) for document in documents)))
    runs = [range(c, min(c + step, checkpoints)) for c in range(0, checkpoints, step)]
    job_of_row = (
        columns["document"].astype(np.int64) * len(runs)
        + columns["checkpoint"].astype(np.int64) // step
    )
    rows = np.argsort(job_of_row, kind="stable")
    edges = np.cumsum([0, *np.bincount(job_of_row, minlength=len(documents) * len(runs))])
    words = [_word_table(d, settings) if settings.cacheable else None for d in documents]

    def work(job: int) -> batches.Result:
        index, run = job // len(runs), runs[job % len(runs)]
        own = _sorted_spans(columns, rows[edges[job] : edges[job + 1]], run.start)
        return use(index, _rank(documents[index], words[index], own, len(run), settings), run)

    return batches.in_threads(work, range(len(edges) - 1), workers)


def _checked(
    documents: Sequence[Document], spans: Mapping[str, np.ndarray], checkpoints: int
) -> Columns:
    """Compiled code checks no index, so every one is checked here."""
    if not documents:
        raise InputError("there are no documents to score")
    for document in documents:
        check_sentences(document)
    columns = {}
    for name in ("checkpoint", "document", "entity", "start", "end"):
        if name not in spans:
            raise InputError(f"spans has no column {name}")
        column = np.asarray(spans[name])
        if column.ndim != 1 or (column.size and column.dtype.kind not in "iu"):
            raise InputError(f"spans: {name} must be a flat array of integers")
        columns[name] = column if column.size else column.astype(np.int64)
    if len({len(column) for column in columns.values()}) > 1:
        raise InputError("spans: the columns differ in length")
    for name, limit in (("checkpoint", checkpoints), ("document", len(documents))):
        if len(bad := columns[name][(columns[name] < 0) | (columns[name] >= limit)]):
            raise InputError(f"spans: {name} must be from 0 to {limit - 1}, not {bad[0]}")

    index, start, end = columns["document"], columns["start"], columns["end"]
    lengths = np.array([len(document.words) for document in documents])
    if len(bad := np.flatnonzero((start < 0) | (start > end) | (end >= lengths[index]))):
        raise span_error(documents[index[bad[0]]], start[bad[0]], end[bad[0]])
    return columns


def _sorted_spans(columns: Columns, rows: np.ndarray, first_checkpoint: int) -> np.ndarray:
    """These rows, sorted and without repeats, with checkpoints counted from the first."""
    names = ("checkpoint", "entity", "start", "end")
    spans = np.stack([columns[name][rows].astype(np.int64) for name in names], axis=1)
    spans[:, 0] -= first_checkpoint
    spans = spans[np.lexsort(spans.T[::-1])]
    new = np.ones(len(spans), bool)
    new[1:] = (spans[1:] != spans[:-1]).any(axis=1)
    return spans[new]


def _word_table(document: Document, settings: Settings) -> np.ndarray:
    """What a mention takes from its head word, in the columns that `bulk_ranking` names."""
    role = roles.word_roles(document, str(settings.weight))
    offsets = np.arange(len(role))
    pronoun = [roles.is_pronoun(document, Mention(i, i)) for i in range(len(role))]
    columns = (
        np.searchsorted(document.sentence_starts, offsets, side="right") - 1,
        roles.depths(document),
        role,
        list(map(roles.role_weight, role, pronoun)),
        np.isin(offsets, roles.nominals(document)),
    )
    return np.stack(columns, axis=1).astype(np.int64)


def _rank(
    document: Document,
    words: np.ndarray | None,
    spans: np.ndarray,
    checkpoints: int,
    settings: Settings,
) -> batches.Ranked:
    if words is None:  # The user's own weight function needs real mentions.
        utterances = []
        for first, stop in pairwise(np.searchsorted(spans[:, 0], range(checkpoints + 1))):
            clusters: dict[int, list[tuple[int, int]]] = {}
            for _, entity, start, end in spans[first:stop].tolist():
                clusters.setdefault(entity, []).append((start, end))
            utterances += rank(document, as_entities(clusters.values()), settings)
        return batches.flatten(utterances)

    from ctlib.centering.fast.bulk_ranking import rank_spans

    sentences = len(document.sentence_starts)
    add, singletons = settings.aggregate == "sum", settings.candidates == "include-singleton"
    return batches.Ranked(
        *batches.call(rank_spans, spans, checkpoints, words, sentences, add, singletons)
    )


def _blocks(document: Document, run: range, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """The document's blocks and their seeds, once for each checkpoint."""
    ranges, seeds = permutation.seeded_blocks(document, settings)
    offsets = np.arange(len(run))[:, None, None] * len(document.sentence_starts)
    return (ranges + offsets).reshape(-1, 2), np.tile(seeds, len(run))


def _test(
    document: Document,
    index: int,
    ranked: batches.Ranked,
    run: range,
    settings: Settings,
    by_block: bool,
) -> Columns:
    """One document's rows of the result, for a run of checkpoints."""
    tested = batches.run_kernel(ranked, *_blocks(document, run, settings), settings)
    blocks = len(tested.counts) // len(run)
    group = 1 if by_block else blocks  # How many blocks make a row.
    utterances = tested.utterances.reshape(-1, group)
    values = np.hstack([tested.scores, tested.standardised])
    means = mean_over_blocks(values.reshape(len(utterances), group, -1).swapaxes(0, 1))
    return {
        "checkpoint": np.repeat(run, blocks // group),
        "document": np.full(len(utterances), index),
        **({"block": np.tile(np.arange(blocks), len(run))} if by_block else {}),
        "utterances": utterances.sum(axis=1),
        "blocks": np.full(len(utterances), group),
        "short_blocks": (utterances < 2).sum(axis=1),
        **dict(zip([*METRICS, *(f"{name}_z" for name in METRICS)], means.T, strict=True)),
    }
