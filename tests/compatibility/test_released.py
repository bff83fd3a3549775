"""What earlier releases stored still opens. `record.py` shows how a release's folder is made."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from ctlib import corpora
from ctlib.centering import Settings
from ctlib.evaluation import conll_f1, count
from ctlib.models import Run, load_resolver
from ctlib.study import Study
from ctlib.study.store import Store
from ctlib.study.verifying import verify

HERE = Path(__file__).parent
each_release = pytest.mark.parametrize("release", ["0.1", "0.2"])


@pytest.fixture
def store(release, tmp_path):
    return shutil.copytree(HERE / release / "results", tmp_path / "store")


@pytest.fixture
def old(release):
    return json.loads((HERE / release / "run.json").read_text())


@each_release
@pytest.mark.parametrize("layers", [[2], [3], [1, 8, 10]])  # One-hot words never read them.
def test_a_stored_run_is_found_with_its_scores(layers, store, old):
    before = sorted(store.rglob("*"))
    systems = {"run": Run.of(old["settings"] | {"layers": layers}), "gold": "gold"}
    scores = Study("sample", store, train=False).scores(systems, Settings(), "all")
    assert (scores.run[0], list(scores.kp)) == (old["id"], old["kp"])
    assert list(scores) == [*old["columns"], "fold"]
    assert sorted(store.rglob("*")) == before


@each_release
def test_the_stored_scores_are_those_that_are_computed_today(store):
    faults = [fault for _, fault in verify(Store(store), ["sample"])]
    assert faults == [None] * len(list(store.glob("scores/*/*")))


@each_release
def test_the_saved_model_predicts_what_it_did(store, old):
    study = Study("sample", store, train=False)
    for resolver in load_resolver(store / "runs" / old["id"] / "model"), study.resolver(old["id"]):
        found = resolver.predict(corpora.load("sample", "test"))
        # Spans of the same words tie, and processors break a tie differently.
        assert conll_f1(sum(map(count, study.predictions(old["id"]).values(), found))) > 0.9


@pytest.mark.parametrize("release", ["0.2"])
def test_a_run_keeps_its_meaning_when_a_default_changes(store, old):
    study = Study("sample", store, train=False)
    settings = {k: v for k, v in old["settings"].items() if k not in ("own_centers", "threshold")}
    assert study.missing([settings])
    assert not study.resolver(old["id"]).run.own_centers


@pytest.mark.parametrize(("release", "version"), [("0.1", None), ("0.2", 1)])
def test_a_stored_table_opens_until_its_code_or_version_changes(store, old, version):
    study, key = Study("sample", store), {"run": Run.of(old["settings"]), "n": 2}
    for _ in range(2):
        found = study.table("mine", key, lambda: pytest.fail("it computed"), version)
        assert list(found.x) == [1.5, 2.5]
    changed = study.table("mine", key, lambda: pd.DataFrame({"x": [3]}), version and version + 1)
    assert list(changed.x) == [3]
