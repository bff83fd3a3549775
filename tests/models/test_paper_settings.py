"""The papers' own settings, each trained with a tiny random encoder of the same architecture."""

from dataclasses import asdict

import pytest
import transformers

from ctlib.book.parameters import chapter_parameters
from ctlib.folders import study_folder
from ctlib.models import Run
from ctlib.study import grid

JIANG, CHAI = (
    chapter_parameters("scaling", study_folder() / "params" / f"{name}.yml")
    for name in ("jiang-2022", "chai-strube-2022")
)
RUNS = grid(JIANG["embeddings"], [1.0], [0], 1) | {
    label: Run.of(settings) for label, settings in (JIANG["resolvers"] | CHAI["resolvers"]).items()
}


def test_the_grid_has_the_papers_6000_checkpoints():
    runs = grid(JIANG["embeddings"], JIANG["fractions"], JIANG["seeds"], JIANG["epochs"])
    assert sum(run.epochs for run in runs.values()) == 6000


@pytest.mark.parametrize("label", RUNS)
def test_it_trains_and_predicts(label, tiny, fit, texts, tmp_path):
    run = RUNS[label]
    (glove := tmp_path / "glove.txt").write_text("the 1 0\nshe 0 1\n")
    encoder = tiny("longformer" if "longformer" in run.encoder else "bert")
    shrunk = {
        "encoder": str(glove) if run.embedding == "static" else encoder,
        "reader": tiny("bert", transformers.AutoModelForQuestionAnswering),
        "pretraining": min(run.pretraining, 1),
    }
    shrunk |= {"layers": [2], "window": 128, "overlap": 0, "hidden": 16, "ffnn": 16, "epochs": 1}
    resolver = fit(Run.of(asdict(run) | shrunk), texts[:2])
    assert all(weight.isfinite().all() for weight in resolver.learned().values())
    assert len(resolver.predict(texts[:2])) == 2
