import json
from pathlib import Path

import pytest

from ctlib import corpora, models
from ctlib.cli import main
from ctlib.evaluation import conll_f1, count
from ctlib.study import NAMED_RUNS, Run, Study


def test_it_is_the_strong_run_in_15_megabytes():
    folder = Path(models.__file__).parent / "shipped"
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 15e6
    assert Run.of(json.loads((folder / "model.json").read_text())["run"]) == NAMED_RUNS["strong"]


# These download roberta-base, and so run only where the corpora were fetched too.
# Rounding flips close links, and which ones depends on the processor.
@pytest.mark.parametrize(("precision", "agreement"), [("float32", 0.99), ("auto", 0.9)])
def test_it_predicts_what_its_published_run_did(data, tmp_path, precision, agreement):
    resolver = models.load_resolver(device="cpu", precision=precision)
    documents = corpora.load("ontogum", "test")[:4]
    published = Study(store=tmp_path).predictions(resolver.run)
    pairs = zip(documents, resolver.predict(documents), strict=True)
    counts = sum(count(published[document.id], entities) for document, entities in pairs)
    assert conll_f1(counts) > agreement


def test_it_resolves_a_text_of_a_few_words(data, tmp_path, capsys):
    (tmp_path / "short.txt").write_text("Ana met Ben. He thanked her.")
    assert main(["predict", str(tmp_path / "short.txt")]) == 0
    shown = capsys.readouterr().out
    assert "Ana | her" in shown
    assert "Ben | He" in shown


def test_an_essay_is_resolved_and_scored(data, tmp_path, capsys):
    essay = tmp_path / "essay.txt"
    essay.write_text("Maria opened a bakery. She sells bread there. Her customers love it.")
    assert main(["predict", str(essay)]) == 0
    assert "Maria | She | Her" in capsys.readouterr().out
    assert main(["score", str(essay), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["documents"][0]["counts"]["continue"] >= 1
