import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from ctlib import InputError, centering, corpora
from ctlib.centering import Settings
from ctlib.errors import DamagedFileError
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.models import Run, load_resolver
from ctlib.study import Study, grid
from ctlib.study.corpus import Corpus
from ctlib.study.store import Store, read_table, write_table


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
        Study("sample", tmp_path).id_of(tiny(seed=1))
    ]
    assert "Missing runs to train: 1" in capsys.readouterr().err


def test_a_weight_function_is_never_cached(trained):
    study = Study("sample", trained)
    scores = [
        study.scores({"gold": "gold"}, Settings(weight=weight)).salience.mean()
        for weight in (lambda _, m: 1 + m.start, lambda _, m: 1 / (1 + m.start))
    ]
    assert scores[0] != scores[1]


def test_an_edited_corpus_gets_new_names(tmp_path):
    folder = shutil.copytree(corpora.named.SAMPLE, tmp_path / "mine")
    before = Study(folder, tmp_path).id_of(Run())
    path = next(folder.rglob("*.conllu"))
    path.write_text(path.read_text().replace("\tthe\t", "\ta\t"))
    assert Study(folder, tmp_path).id_of(Run()) != before


def test_equal_settings_name_one_run(tmp_path):
    assert Run(fraction=1, encoder="FacebookAI/roberta-base", layers=[1, 8, 10]) == Run()
    assert Run(model="s2e", threshold=0.5) == Run(model="s2e")
    assert Run(model="s2e+se_ct", threshold=0.5) != Run(model="s2e+se_ct")
    runs = grid({"static": {"lstm": 8}, "one-hot": {}}, [0.5, 1], [0, 1, 2], epochs=3)
    assert len({Study("sample", tmp_path).id_of(run) for run in runs.values()}) == 12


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
    code = "import sys, ctlib.study; sys.exit(bool({'torch', 'rpy2'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_flipped_bit_is_never_read_as_other_numbers(tmp_path):
    frame = pd.DataFrame({"document": list("abcde" * 8), "kp": np.arange(40) / 7, "n": range(40)})
    path = tmp_path / "table.parquet"
    write_table(path, frame, {"corpus": "sample"})
    whole, caught = path.read_bytes(), 0
    for place in range(len(whole)):
        path.write_bytes(
            whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        )
        try:
            assert read_table(path)[0].equals(frame)
        except DamagedFileError:
            caught += 1
    assert caught > 0.98 * len(whole)


def test_the_root_and_its_notebooks_share_one_store(tmp_path, monkeypatch):
    (tmp_path / "_toc.yml").touch()
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    Study("sample").scores({"gold": "gold"})
    assert (tmp_path / "store" / "scores").is_dir()
    assert not list((tmp_path / "notebooks").iterdir())


def test_publishing_into_results_records_no_path_and_keeps_the_predictions(
    tiny, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "vectors.txt").write_text("the 1 2\nshe 2 0\n")
    run = tiny(embedding="static", encoder=str(tmp_path / "vectors.txt"), epochs=1)
    study = Study("sample", "results")
    study.prepare([run])
    [home] = tmp_path.glob("results/runs/*")
    shutil.rmtree(home / "model")  # As in a clone, since weights are not committed.
    before = files(home)
    assert str(tmp_path) not in (home / "run.json").read_text()
    assert len(study.resolver(run).predict(corpora.load("sample", "test"))) == 3
    assert before.items() < files(home).items()

    moved = (tmp_path / "vectors.txt").rename(tmp_path / "moved.txt")
    assert study.id_of(run.replace(encoder=str(moved))) == home.name


def test_a_model_is_not_tested_on_its_training_documents(trained, tmp_path):
    [folder] = trained.glob("runs/*/model")
    predict = load_resolver(folder).predict
    (tmp_path / "swapped").mkdir()
    corpora.write(corpora.load("sample", "train"), tmp_path / "swapped" / "test.conllu")
    with pytest.raises(InputError, match=r"'mine'.*was trained on"):
        Study(tmp_path / "swapped", tmp_path).scores({"mine": predict})
    assert len(Study("sample", tmp_path).scores({"mine": predict})) == 3


def test_the_shipped_model_is_not_tested_on_the_folds(data, tmp_path):
    with pytest.raises(InputError, match="was trained on"):
        Study(store=tmp_path, folds=True).scores({"shipped": load_resolver().predict})


def test_a_large_encoder_is_estimated_to_cost_more_than_a_base_one(tmp_path):
    def minutes(size, layers):
        run = Run(encoder=f"SpanBERT/spanbert-{size}-cased", layers=[layers], trained_layers=layers)
        study = Study(store=tmp_path)
        number, unit = re.search(
            r"about ([\d.]+) (\w+)", study.announce(study.jobs([run]))
        ).groups()
        return float(number) * {"min": 1, "h": 60}[unit]

    assert minutes("large", 24) > 2 * minutes("base", 12)
