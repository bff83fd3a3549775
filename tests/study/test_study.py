import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from ctlib import InputError, centering, corpora
from ctlib.centering import Settings
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.models import Run, load_resolver
from ctlib.runs.corpus import Corpus
from ctlib.runs.store import Store
from ctlib.study import Study, grid


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_stored_scores_are_those_of_the_stored_predictions(trained, tiny, no_training):
    study, settings = Study("sample", trained), Settings(window=4, permutations=50)
    table = study.scores({"tiny": tiny()}, settings, epochs="all")
    documents = study.documents("test")
    assert len(table) == 4 * len(documents)
    [record] = [r for r in Store(trained).records() if r["corpus"] == "sample"]
    for epoch, rows in table.groupby("epoch"):
        direct = centering.score(documents, study.predictions(tiny(), epoch), settings)
        assert rows.kp.mean() == pytest.approx(direct.scores["kp"], abs=1e-3)
        f1 = conll_f1(rows[list(COUNTS)].sum().to_numpy())
        assert f1 == pytest.approx(record["test"][epoch - 1])
    assert record["dev"][table[table.best].epoch.iloc[0] - 1] == max(record["dev"])


def test_the_saved_model_is_the_epoch_best_on_dev(trained, tiny):
    [folder] = trained.glob("runs/*/model")
    found = load_resolver(folder).predict(corpora.load("sample", "test"))
    assert any(found)
    assert found == list(Study("sample", trained).predictions(tiny()).values())


def test_published_results_need_no_corpus_and_are_never_written(
    trained, tiny, tmp_path, monkeypatch, no_training
):
    monkeypatch.chdir(trained.parent)
    before, study = files(trained), Study("sample", tmp_path)
    rescored = study.scores({"tiny": tiny()}, Settings(window=3, seed=7))
    monkeypatch.setattr(Corpus, "parsed", lambda *_: pytest.fail("it read the corpus"))
    assert study.scores({"tiny": tiny()}, Settings()).kp.mean() != rescored.kp.mean()
    assert files(trained) == before
    assert len(files(tmp_path)) == 1


def test_only_missing_runs_are_trained(trained, tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(trained.parent)
    systems = {"old": tiny(), "new": tiny(seed=1), "again": tiny(seed=1)}
    Study("sample", tmp_path).scores(systems, Settings())
    assert [path.name for path in (tmp_path / "runs").iterdir()] == [
        Corpus("sample").id_of(tiny(seed=1))
    ]
    assert "Missing runs to train: 1" in capsys.readouterr().err


def test_a_weight_function_is_never_cached(trained):
    study = Study("sample", trained)
    scores = [
        study.scores({"gold": "gold"}, Settings(weight=weight)).salience.mean()
        for weight in (lambda _, m: 1 + m.start, lambda _, m: 1 / (1 + m.start))
    ]
    assert scores[0] != scores[1]


def test_a_table_is_computed_once_for_each_key(tmp_path):
    study, calls = Study("sample", tmp_path), []

    def compute():
        calls.append(1)
        return pd.DataFrame({"x": [len(calls)]})

    keys = [{"run": Run(), "settings": Settings()}] * 2 + [{"run": Run(seed=1)}]
    assert [study.table("count", key, compute).x[0] for key in keys] == [1, 1, 2]


def test_an_edited_corpus_gets_new_names(tmp_path):
    folder = shutil.copytree(corpora.named.SAMPLE, tmp_path / "mine")
    before = Corpus(str(folder)).id_of(Run())
    path = next(folder.rglob("*.conllu"))
    path.write_text(path.read_text().replace("\tthe\t", "\ta\t"))
    assert Corpus(str(folder)).id_of(Run()) != before


def test_equal_settings_name_one_run():
    assert Run(fraction=1, encoder="FacebookAI/roberta-base", layers=[1, 8, 10]) == Run()
    assert Run(model="s2e", threshold=0.5) == Run(model="s2e")
    assert Run(model="s2e+se_ct", threshold=0.5) != Run(model="s2e+se_ct")
    runs = grid({"static": {"lstm": 8}, "one-hot": {}}, [0.5, 1], [0, 1, 2], epochs=3)
    assert len({Corpus("sample").id_of(run) for run in runs.values()}) == 12


def test_a_newer_or_damaged_file_is_explained(trained, tiny, tmp_path):
    store = shutil.copytree(trained, tmp_path / "store")
    [record] = store.glob("runs/*/run.json")
    (record.parent / "predictions.parquet").write_text("cut")
    with pytest.raises(InputError, match=r"predictions.parquet: damaged"):
        Study("sample", store).predictions(tiny())
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format": 2}))
    with pytest.raises(InputError, match="needs a newer ctlib"):
        Store(store).records()


def test_reading_results_loads_neither_torch_nor_r():
    code = "import sys, ctlib.study, ctlib.cli; sys.exit(bool({'torch', 'rpy2'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
