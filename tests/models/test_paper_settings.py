"""The papers' own settings, each trained with a tiny random encoder of the same architecture."""

import pytest
import transformers
import yaml

from ctlib.folders import study_folder
from ctlib.models import Run

JIANG, CHAI = (
    yaml.safe_load((study_folder() / "params" / f"{name}.yml").read_text())
    for name in ("jiang-2022", "chai-strube-2022")
)
RUNS = {name: {"embedding": name, **own} for name, own in JIANG["embeddings"].items()}
RUNS |= JIANG["resolvers"] | CHAI["resolvers"]


@pytest.mark.parametrize("label", RUNS)
def test_it_trains_and_predicts(label, tiny, fit, short, tmp_path):
    run = Run.of(RUNS[label])
    (glove := tmp_path / "glove.txt").write_text("the 1 0\nshe 0 1\n")
    encoder = tiny("longformer" if "longformer" in run.encoder else "bert")
    shrunk = {
        "encoder": str(glove) if run.embedding == "static" else encoder,
        "reader": tiny("bert", transformers.AutoModelForQuestionAnswering),
        "pretraining": min(run.pretraining, 1),
    }
    shrunk |= {"layers": [2], "window": 128, "overlap": 0, "hidden": 16, "ffnn": 16, "epochs": 1}
    resolver = fit(run.replace(**shrunk), [short])
    assert all(weight.isfinite().all() for weight in resolver.learned().values())
    assert len(resolver.predict([short])) == 1
