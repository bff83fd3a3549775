"""Rank and test the predictions of many epochs, without making a Python object for any mention."""

from functools import lru_cache

import numpy as np

from ctlib.centering import roles
from ctlib.centering.fast import batches
from ctlib.centering.ranking import check_sentences, rank
from ctlib.centering.settings import Settings
from ctlib.centering.weights import BY_HEAD, word_weights
from ctlib.document import Document
from ctlib.predictions import Predictions, span_error


def rank_epochs(predictions: Predictions, settings: Settings) -> batches.Ranked:
    """What `rank` gives, for each epoch's documents in turn."""
    simple = (settings.unit, settings.realisation) == ("sentence", "direct")
    if not (simple and settings.weight in BY_HEAD and predictions.spans_suffice):
        ranked = []
        for epoch in range(1, predictions.epochs + 1):
            found = predictions.entities(epoch)
            for document, entities in zip(predictions.documents, found, strict=True):
                ranked.append(rank(document, entities, settings))
        return batches.flatten(ranked)

    from ctlib.centering.fast.bulk_ranking import rank_spans

    # The documents are ranked as one long one, whose entities never cross from one to the next.
    documents = predictions.documents
    sentences = np.cumsum([0, *(len(document.sentence_starts) for document in documents)])
    words = np.vstack([_word_table(d, settings.weight, settings.seed) for d in documents])
    words[:, 0] += np.repeat(sentences[:-1], [len(document.words) for document in documents])
    add, singletons = settings.aggregate == "sum", settings.candidates == "include-singleton"
    arguments = _joined_spans(predictions), predictions.epochs, words, int(sentences[-1])
    firsts = np.arange(predictions.epochs * sentences[-1] + 1)
    return batches.Ranked(firsts, *batches.call(rank_spans, *arguments, add, singletons))


def score_epochs(
    ranked: batches.Ranked, predictions: Predictions, settings: Settings, *, shuffle: bool = True
) -> batches.Tested:
    """What the kernel finds in the result of `rank_epochs`, as arrays of [epoch, block, ...]."""
    ranges, seeds = batches.seeded_blocks(predictions.documents, settings)
    epochs, sentences = predictions.epochs, ranges[-1, 1]
    every = ranges + sentences * np.arange(epochs)[:, None, None]
    tested = batches.run_kernel(
        ranked, every.reshape(-1, 2), np.tile(seeds, epochs), settings, shuffle=shuffle
    )
    return batches.Tested(*(part.reshape(epochs, -1, *part.shape[1:]) for part in tested))


def _joined_spans(predictions: Predictions) -> np.ndarray:
    """The sorted, distinct rows that `rank_spans` takes, in offsets over all the documents."""
    epoch, place, entity, start, end = predictions.spans.T
    lengths = np.array([len(document.words) for document in predictions.documents])
    for row in np.flatnonzero((start < 0) | (start > end) | (end >= lengths[place])):
        # Compiled code checks no index.
        raise span_error(predictions.documents[place[row]], start[row], end[row])

    # As one number each, the rows sort many times faster.
    columns = epoch - 1, place, entity, start, end - start
    shape = [int(column.max(initial=0)) + 1 for column in columns]
    numbers = np.sort(np.ravel_multi_index(columns, shape))
    distinct = numbers[np.diff(numbers, prepend=-1) > 0]
    epoch, place, entity, start, width = np.unravel_index(distinct, shape)
    start = start + (lengths.cumsum() - lengths)[place]
    return np.stack([epoch, place * shape[2] + entity, start, start + width], axis=1)


@lru_cache(maxsize=4096)
def _word_table(document: Document, weight: str, seed: int) -> np.ndarray:
    """What a mention takes from its head word, in the columns that `bulk_ranking` names."""
    check_sentences(document)
    words = np.arange(len(document.words))
    nominal = np.isin(words, roles.nominals(document))
    sentence = np.searchsorted(document.sentence_starts, words, side="right") - 1
    columns = sentence, roles.depths(document), *word_weights(document, weight, seed), nominal
    return np.stack(columns, axis=1).astype(np.int32)
