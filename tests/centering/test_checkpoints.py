"""The bulk path against `score`."""

from dataclasses import replace

import numpy as np
import pytest

from ctlib import InputError
from ctlib.centering import Recency, Settings, score, score_checkpoints
from ctlib.centering.calibration import count_blocks
from ctlib.centering.fast import checkpoints

NAMES = ("checkpoint", "document", "entity", "start", "end")


@pytest.fixture
def study(draw):
    """Documents, four checkpoints' predictions (one empty), and their rows in a random order."""
    documents = [draw(seed, sentences) for seed, sentences in enumerate([14, 0, 3, 95])]
    predictions = [
        {d.id: draw(seed, len(d.sentences), entities).entities for d in documents}
        for seed, entities in [(10, 4), (11, 40), (12, 9)]
    ]
    predictions.insert(2, {d.id: () for d in documents})
    # Spans that cross sentences, and entities that share spans or are alike in all of them.
    predictions[3]["random-0"] += (
        [(4, 8), (20, 20)],
        [(4, 8), (19, 19)],
        [(4, 8), (19, 19)],
        [(4, 8)],
    )
    rows = [
        (checkpoint, index, 1000 - 7 * number, *(m if isinstance(m, tuple) else (m.start, m.end)))
        for checkpoint, predicted in enumerate(predictions)
        for index, document in enumerate(documents)
        for number, entity in enumerate(predicted[document.id])
        for m in entity
    ]
    columns = np.random.default_rng(0).permutation(np.array(rows, np.int16)).T
    return documents, predictions, dict(zip(NAMES, columns, strict=True))


@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(window=4, aggregate="sum"),
        Settings(window=10, weight="semantic", candidates="include-singleton", nulls="keep"),
        Settings(aggregate="sum", candidates="include-singleton", recency=Recency(decay=0.6)),
        Settings(weight=lambda document, mention: 1 + mention.end - mention.start),
    ],
)
def test_it_equals_score_exactly(study, settings, monkeypatch):
    documents, predictions, spans = study
    settings = replace(settings, permutations=50)
    monkeypatch.setattr(checkpoints, "WORDS_A_JOB", 1800)  # Three checkpoints, and then one.
    table = score_checkpoints(documents, spans, len(predictions), settings)
    assert table["checkpoint"].tolist() == np.repeat(range(4), 4).tolist()
    assert table["document"].tolist() == [0, 1, 2, 3] * 4
    for checkpoint, predicted in enumerate(predictions):
        frame = score(documents, predicted, settings).to_frame()
        assert ["checkpoint", *frame] == list(table)
        for name in frame.columns.drop("document"):
            assert table[name][table["checkpoint"] == checkpoint].tolist() == frame[name].tolist()
    readings = [list(found.values()) for found in predictions]
    again = checkpoints.score_readings(documents, readings, settings)
    assert all(again[name].tolist() == table[name].tolist() for name in table)
    counted = [[count_blocks(d, found[d.id], settings) for d in documents] for found in predictions]
    bulk = checkpoints.count_checkpoints(documents, spans, len(predictions), settings)
    assert bulk.tolist() == [np.vstack(own).tolist() for own in counted]


def test_blocks_add_up_to_documents(study):
    documents, _, spans = study
    whole = score_checkpoints(documents, spans, 4, Settings(window=5), workers=1)
    blocks = score_checkpoints(documents, spans, 4, Settings(window=5), by_block=True, workers=3)
    assert blocks["block"].tolist() == [0, 1, 2, 0, 0, *range(19)] * 4
    row = 4 * blocks["checkpoint"] + blocks["document"]
    for name in ("utterances", "blocks", "short_blocks"):
        assert np.bincount(row, blocks[name]).tolist() == whole[name].tolist()
    assert np.bincount(row, blocks["kp"]) / whole["blocks"] == pytest.approx(whole["kp"])


def test_checkpoints_that_predict_nothing_score_50(table_1):
    table = score_checkpoints([table_1], {name: [] for name in NAMES}, 2)
    assert (table["kp"].tolist(), table["short_blocks"].tolist()) == ([50, 50], [1, 1])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"checkpoint": [1]}, "checkpoint must be from 0 to 0, not 1"),
        ({"document": [-1]}, "document must be from 0 to 0, not -1"),
        ({"end": [999]}, r"\(0, 999\) is not a span of document typed"),
        ({"start": [1]}, r"\(1, 0\) is not a span"),
        ({"start": [0.0]}, "start must be a flat array of integers"),
        ({"entity": [0, 0]}, "differ in length"),
        ({"entity": None}, "no column entity"),
    ],
)
def test_bad_spans_are_refused(table_1, change, cause):
    spans = {name: [0] for name in NAMES} | change
    with pytest.raises(InputError, match=cause):
        score_checkpoints([table_1], {k: v for k, v in spans.items() if v is not None}, 1)


def test_words_outside_any_sentence_are_refused(table_1):
    documents = [replace(table_1, sentence_starts=())]
    with pytest.raises(InputError, match="no sentence that starts at word 0"):
        score_checkpoints(documents, {name: [0] for name in NAMES}, 1)
    with pytest.raises(InputError, match="no sentence that starts at word 0"):
        score(documents)
