"""What a study does with particular models: the shipped one, the papers', and a user's own."""

import json

import pytest
import yaml

from ctlib import corpora
from ctlib.cli.pools import local_pool
from ctlib.evaluation import conll_f1, count
from ctlib.folders import study_folder
from ctlib.models import Run, load_resolver, register, resolver_class
from ctlib.study import NAMED_RUNS, Study, grid
from ctlib.study.store import Store
from ctlib.study.sweep import train_all


def test_the_shipped_model_is_the_strong_run():
    description = json.loads((study_folder() / "ctlib/models/shipped/model.json").read_text())
    assert Run.stored(description["run"]) == NAMED_RUNS["strong"]


def test_the_shipped_model_predicts_what_its_published_run_did(data, tmp_path):
    documents = corpora.load("ontogum", "test")[:3]
    published = Study(store=tmp_path).predictions("strong")
    found = load_resolver(device="cpu").predict(documents)
    counts = sum(map(count, (published[document.id] for document in documents), found))
    assert conll_f1(counts) > 0.9  # Rounding flips close links, and each processor its own.


def test_the_papers_grid_has_its_6000_checkpoints():
    given = yaml.safe_load((study_folder() / "params/jiang-2022.yml").read_text())
    runs = grid(given["embeddings"], given["fractions"], given["seeds"], given["epochs"])
    assert sum(run.epochs for run in runs.values()) == 6000


def test_a_class_from_a_notebook_trains_in_a_worker(tiny, tmp_path):
    @register("deaf")
    class Deaf(resolver_class("s2e")):
        def links(self, passage):
            return [((2, 2), (0, 0))]

    study, run = Study("sample", tmp_path, train=False), tiny(model="deaf", epochs=1)
    with local_pool(1) as pool:
        train_all(study.missing([run]), Store(tmp_path), pool=pool)
    assert set(study.spans(run).start) == {0, 2}
    assert study.provenance([run]).hardware[0].endswith("float32")


def test_a_corpus_without_coreference_is_no_gold(tmp_path):
    (tmp_path / "test.jsonl").write_text('{"doc_key": "a", "sentences": [["Ana", "left"]]}')
    with pytest.raises(ValueError, match="needs gold coreference, and a has none"):
        Study(tmp_path / "test.jsonl", tmp_path / "store").scores({"gold": "gold"})
