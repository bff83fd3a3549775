import json
from pathlib import Path

import pandas as pd
import pytest

from ctlib import corpora, models
from ctlib.document import Document, as_entities
from ctlib.evaluation import conll_f1, count
from ctlib.models.leaks import fingerprint

FOLDER = Path(models.__file__).parent / "shipped"
DESCRIPTION = json.loads((FOLDER / "model.json").read_text())
RUNS = Path(__file__).parents[2] / "results" / "runs"


def test_it_takes_at_most_15_megabytes():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) <= 15e6


def test_it_knows_its_training_documents(data):
    assert DESCRIPTION["trained_on"] == sorted(map(fingerprint, corpora.load("ontogum", "train")))


def published_entities(run, document):
    """What the run on the official split found in a document, at its best epoch."""
    [record] = [
        record
        for record in (json.loads(path.read_text()) for path in RUNS.glob("c2f-*/run.json"))
        if record["corpus"] == "ontogum" and models.Run.stored(record["settings"]) == run
    ]
    table = pd.read_parquet(RUNS / record["id"] / "predictions.parquet")
    own = table[(table.epoch == record["best_epoch"]) & (table.document == document.id)]
    return as_entities(zip(e.start, e.end, strict=True) for _, e in own.groupby("entity"))


# This downloads roberta-base, and so runs only where the corpora were fetched too.
# Rounding flips close links, and which ones depends on the processor.
@pytest.mark.parametrize(("precision", "agreement"), [("float32", 0.97), ("auto", 0.88)])
def test_it_predicts_what_its_published_run_did(data, precision, agreement):
    resolver = models.load_resolver(device="cpu", precision=precision)
    document = corpora.load("ontogum", "test")[0]
    short = Document("short", ("Ana", "met", "Ben", ".", "He", "thanked", "her", "."), (0, 4))
    with models.held_out():
        found, few = resolver.predict([document, short])
    assert conll_f1(count(published_entities(resolver.run, document), found)) > agreement
    assert few == as_entities([[(0, 0), (6, 6)], [(2, 2), (4, 4)]])
