"""The chapter "Baselines", and the shuffle test under it, on the bundled sample."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ctlib import InputError, centering, corpora
from ctlib.experiments.baselines import held_out, log_probability
from ctlib.folds import Folds
from ctlib.study import Run, Scorer

GPT = "distilbert/distilgpt2"


@pytest.fixture
def study(tmp_path):
    return Folds("sample", tmp_path / "store", calibrate=True)


@pytest.mark.parametrize("system", ["gold", "string-match", Run(embedding="one-hot", epochs=3)])
def test_the_accuracy_of_centering_is_its_calibrated_score(study, system):
    leads = study.shuffle_test(system, centering.Settings())
    accuracy = (50 + 50 * np.sign(leads)).groupby("document").mean()
    scores = study.scores({"": system}, measure="calibrated").set_index("document")
    assert np.allclose(accuracy, scores.loc[accuracy.index, list(accuracy)], atol=0.06)


def test_a_scorer_sees_one_block_with_the_entities_of_the_system(study):
    seen = []

    def first_word(document, entities):
        seen.append((len(document.sentences), {document.text(m) for e in entities for m in e}))
        return len(document.words[0])

    def stops(documents):
        return [[[(i, i) for i, word in enumerate(d.words) if word == "."]] for d in documents]

    leads = study.shuffle_test(stops, first_word)
    blocks = sum(-(-len(d.sentences) // 10) for d in corpora.load("sample", "test"))
    assert (len(leads), len(seen)) == (3 * blocks, 4 * blocks)
    assert max(size for size, _ in seen) <= 10
    assert set().union(*(words for _, words in seen)) == {"."}
    assert leads.first_word.any()


def test_a_named_scorer_is_stored_and_one_that_ignores_order_ties(study, monkeypatch):
    scorer = Scorer(lambda document, entities: len(document.words), "words")
    assert not study.shuffle_test("gold", scorer).words.any()
    monkeypatch.setattr("ctlib.folds.leads", lambda *_: pytest.fail("it was stored"))
    assert len(study.shuffle_test("gold", scorer))


def test_a_file_of_predictions_is_refused(study, tmp_path):
    corpora.write(corpora.load("sample", "test"), tmp_path / "out.jsonl")
    with pytest.raises(InputError, match="needs a function, or a run with `copies`"):
        study.shuffle_test(Path(tmp_path, "out.jsonl"), centering.Settings())


def test_weights_come_from_the_other_folds_alone():
    folds = np.repeat([0, 1], 20)
    index = pd.MultiIndex.from_arrays([folds, range(40)], names=["fold", "document"])
    assert (held_out(pd.DataFrame({"a": 1.0, "b": 0.0}, index)) > 0).all()
    assert (held_out(pd.DataFrame({"a": 1.0 - 2 * folds, "b": 0.0}, index)) < 0).all()


def test_the_page_sets_centering_beside_its_rivals(execute):
    page = execute("baselines", metric="cheap")
    assert len(page.variables["alone"].columns) == 5
    assert f"{page.variables['alone']['Centering, gold'].mean():.1f}" in page.finding
    assert "centering (Cheap)" in page.finding


def test_a_language_model_prefers_english_and_reads_past_its_length(data):
    assert log_probability(" She opened the door .", GPT) > log_probability(" door the . She", GPT)
    assert np.isfinite(log_probability(" word" * 1100, GPT))
