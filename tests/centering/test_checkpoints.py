"""The bulk path against `score`."""

from dataclasses import replace

import numpy as np
import pytest

from ctlib import InputError
from ctlib.centering import METRICS, Recency, Settings, score
from ctlib.centering.definition import blocks
from ctlib.centering.fast.checkpoints import rank_epochs, score_epochs
from ctlib.predictions import Predictions


def bulk(predictions, settings):
    return score_epochs(rank_epochs(predictions, settings), predictions, settings)


@pytest.fixture
def study(draw):
    """Four epochs' predictions (one empty), and the same as rows in a random order."""
    documents = [draw(seed, sentences) for seed, sentences in enumerate([14, 0, 3, 95])]
    epochs = [
        {d.id: draw(seed, len(d.sentences), entities).entities for d in documents}
        for seed, entities in [(10, 4), (11, 40), (12, 9)]
    ]
    epochs.insert(2, {d.id: () for d in documents})
    # Spans that cross sentences, and entities that share spans or are alike in all of them.
    epochs[3]["random-0"] += ([(4, 8), (20, 20)], [(4, 8), (19, 19)], [(4, 8), (19, 19)], [(4, 8)])
    rows = [
        (epoch, place, 1000 - 7 * number, *(m if isinstance(m, tuple) else (m.start, m.end)))
        for epoch, predicted in enumerate(epochs, 1)
        for place, document in enumerate(documents)
        for number, entity in enumerate(predicted[document.id])
        for m in entity
    ]
    spans = np.random.default_rng(0).permutation(np.array(rows, np.int32))
    return epochs, Predictions(documents, 4, spans)


@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(window=4, aggregate="sum"),
        Settings(window=10, weight="semantic", candidates="include-singleton", nulls="keep"),
        Settings(aggregate="sum", candidates="include-singleton", recency=Recency(decay=0.6)),
        Settings(weight=lambda document, mention: 1 + mention.end - mention.start),
        Settings(weight="random", seed=3, candidates="include-singleton"),
        Settings(weight="linear", aggregate="sum"),
    ],
)
def test_it_equals_score(study, settings):
    epochs, predictions = study
    settings, documents = settings.replace(permutations=50), predictions.documents
    tested = bulk(predictions, settings)
    ends = np.cumsum([len(blocks(len(d.sentences), settings.window)) for d in documents])
    for epoch, predicted in enumerate(epochs):
        expected = score(documents, predicted, settings).documents
        for rows, document in zip(np.split(np.arange(ends[-1]), ends[:-1]), expected, strict=True):
            assert list(tested.counts[epoch, rows].sum(axis=0)) == [*document.counts.values()]
            assert tested.utterances[epoch, rows].sum() == document.utterances
            means = dict(zip(METRICS, tested.scores[epoch, rows].mean(axis=0), strict=True))
            assert means == pytest.approx(document.scores, abs=1e-9)


def test_a_table_gives_back_the_entities_that_it_was_made_from(draw):
    documents = [draw(0, 8), draw(1, 0), draw(2, 5)]
    epochs = [[document.entities for document in documents], [(), (), ()]]
    again = Predictions.from_table(documents, Predictions.of(documents, *epochs).to_table(), 2)
    assert [again.entities(1), again.entities(2)] == epochs


def test_epochs_that_predict_nothing_score_50(table_1):
    tested = bulk(Predictions.of([table_1], [()], [()]), Settings())
    assert tested.scores.shape == (2, 1, len(METRICS))
    assert (tested.scores == 50).all()


@pytest.mark.parametrize(("start", "end"), [(0, 999), (1, 0), (-1, 0)])
def test_a_span_outside_its_document_is_refused(table_1, start, end):
    with pytest.raises(InputError, match=rf"\({start}, {end}\) is not a span of document typed"):
        bulk(Predictions([table_1], 1, np.array([[1, 0, 0, start, end]])), Settings())


def test_words_outside_any_sentence_are_refused(table_1):
    documents = [replace(table_1, sentence_starts=())]
    with pytest.raises(InputError, match="no sentence that starts at word 0"):
        bulk(Predictions.of(documents, [table_1.entities]), Settings())
    with pytest.raises(InputError, match="no sentence that starts at word 0"):
        score(documents)
