"""The results that the repository publishes."""

import json

import pytest

from ctlib.cli import main
from ctlib.evaluation import evaluate
from ctlib.folders import study_folder
from ctlib.models import Run
from ctlib.runs.corpus import Corpus
from ctlib.runs.store import Store

RESULTS = study_folder() / "results"


def test_each_run_is_found_under_its_settings():
    records = Store(RESULTS).records()
    assert {"c2f", "s2e", "incremental", "corefqa"} <= {r["settings"]["model"] for r in records}
    for record in records:
        assert Corpus(record["corpus"]).id_of(Run.of(record["settings"])) == record["id"]


def test_they_fit_in_50_megabytes():
    assert 0 < sum(path.stat().st_size for path in RESULTS.rglob("*")) < 50e6


def test_each_best_checkpoint_rescores_to_its_stated_f1(data):
    store = Store(RESULTS)
    for record in sorted(store.records(), key=lambda record: record["corpus"]):
        documents = Corpus(record["corpus"]).load("test")
        scores = evaluate(documents, store.entities(record["id"], None)).to_dict()
        assert scores["conll"] == pytest.approx(record["test"][record["best_epoch"] - 1])


def test_a_sample_of_the_scores_verifies(data, capsys):
    assert main(["verify", "--sample", "20", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"checked": 20, "differences": {}}
