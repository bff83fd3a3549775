"""The results that the repository publishes."""

import pytest

from ctlib.corpora.named import FOLDS
from ctlib.evaluation import evaluate
from ctlib.folders import study_folder
from ctlib.models import Run
from ctlib.study.corpus import Corpus
from ctlib.study.planning import plan
from ctlib.study.store import Store
from ctlib.study.verifying import verify

RESULTS = study_folder() / "results"


def test_each_run_has_the_id_that_its_settings_give(tmp_path, monkeypatch):
    records = Store(RESULTS).records()
    assert {"c2f", "s2e", "incremental", "corefqa"} <= {r["settings"]["model"] for r in records}
    monkeypatch.setattr(Store, "records", lambda *_: [])  # So that none is found by a search.
    for record in records:
        run = Run.stored(record["settings"])
        assert plan(run, Corpus(record["corpus"]), Store(tmp_path)).id == record["id"]


def test_they_fit_in_60_megabytes():
    assert 0 < sum(path.stat().st_size for path in RESULTS.rglob("*")) < 60e6


def test_best_checkpoints_rescore_to_their_stated_f1(data):
    store = Store(RESULTS)
    for record in sorted(store.records(), key=lambda record: record["corpus"])[::4]:
        documents = Corpus(record["corpus"]).load("test")
        scores = evaluate(documents, store.entities(record["id"], None)).to_dict()
        assert scores["conll"] == pytest.approx(record["test"][record["best_epoch"] - 1])


def test_a_sample_of_the_scores_verifies(data):
    assert [fault for _, fault in verify(Store(RESULTS), ["ontogum", *FOLDS], 20)] == [None] * 20
