import json
from pathlib import Path

import pytest

from ctlib import corpora, models
from ctlib.cli import main
from ctlib.evaluation import conll_f1, count
from ctlib.study import Study


def test_the_head_is_small_and_loads_without_its_encoder():
    folder = Path(models.__file__).parent / "shipped"
    assert sum(path.stat().st_size for path in folder.iterdir()) < 5e6
    assert "frozen roberta-base" in models.load_resolver().run.describe()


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


def test_an_essay_is_resolved_and_scored(data, tmp_path, capsys):
    essay = tmp_path / "essay.txt"
    essay.write_text("Maria opened a bakery. She sells bread there. Her customers love it.")
    assert main(["predict", str(essay)]) == 0
    assert "Maria | She | Her" in capsys.readouterr().out
    assert main(["score", str(essay), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["documents"][0]["counts"]["continue"] >= 1
