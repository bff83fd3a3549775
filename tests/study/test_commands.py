import json
import shutil

import pytest
from ctlib.runs.store import read_table, write_table

from ctlib import corpora
from ctlib.cli import main


@pytest.fixture
def ctlib(capsys):
    def run(*arguments, fails=False):
        assert main([*map(str, arguments)]) == fails
        output = capsys.readouterr()
        return output.err if fails else output.out

    return run


def test_an_export_rescores_to_the_listed_f1(ctlib, trained, tmp_path):
    runs = json.loads(ctlib("runs", "--store", trained, "--json"))
    [run] = [run for run in runs if run["corpus"] == "sample"]
    assert (run["model"], run["checkpoints"], run["control"]) == ("c2f", 4, None)
    (tmp_path / "p.jsonl").write_text(ctlib("export", run["id"], "--store", trained))
    scores = json.loads(ctlib("evaluate", "sample", tmp_path / "p.jsonl", "--json"))
    assert scores["conll"] == pytest.approx(run["conll"])
    assert run["id"] in ctlib("runs", "--store", trained)
    message = ctlib("export", run["id"], "--store", trained, "--epoch", 0, fails=True)
    assert "has epochs 1 to 4" in message
    assert "no run is called" in ctlib("export", "nothing", fails=True)


def test_train_then_predict(ctlib, tmp_path):
    settings = ["--embedding", "one-hot", "--hidden", 16, "--learning-rate", 0.02, "--epochs", 5]
    places = ["--corpus", "sample", "--store", tmp_path / "store", "--out", tmp_path / "model"]
    assert json.loads(ctlib("train", *settings, *places, "--json"))["checkpoints"] == 5
    assert "not empty" in ctlib("train", *settings, *places, fails=True)
    text = tmp_path / "in.conllu"
    corpora.write(corpora.load("sample", "train")[:1], text)
    predict = ["predict", text, "--model", tmp_path / "model"]
    record = json.loads(ctlib(*predict, "--json", "--out", tmp_path / "out.conllu"))
    [written] = corpora.read(tmp_path / "out.conllu")
    assert record["clusters"] == [[[m.start, m.end] for m in e] for e in written.entities] != []
    assert written.text(written.entities[0][0]) in ctlib(*predict)
    assert "device must be" in ctlib(*predict, "--device", "gpu", fails=True)


@pytest.mark.parametrize("kind, column", [("centering", "kp"), ("coreference", -1)])
def test_verify_finds_a_changed_score(kind, column, ctlib, trained, tmp_path):
    store = shutil.copytree(trained, tmp_path / "store")
    verify = ["verify", "--corpus", "sample", "--store", store]
    assert json.loads(ctlib(*verify, "--json", "--sample", 3)) == {"checked": 3, "differences": {}}
    path = next(store.glob(f"scores/c2f*/{kind}*"))
    table, about = read_table(path)
    table.loc[0, column if column in table else table.columns[column]] += 0.25
    write_table(path, table, about)
    assert "differ" in ctlib(*verify, fails=True)


def test_a_sweep_lists_and_trains_what_is_missing(ctlib, tmp_path):
    params = {
        "corpus": "sample",
        "store": str(tmp_path / "store"),
        "embeddings": {"one-hot": {"hidden": 16}},
        "fractions": [1.0],
        "seeds": [0, 1],
        "epochs": 2,
        "resolvers": {},
    }
    file = tmp_path / "params.yml"
    file.write_text(json.dumps(params))
    assert len(json.loads(ctlib("sweep", "-f", file, "--dry-run", "--json"))) == 2
    assert not (tmp_path / "store").exists()
    assert [run["seed"] for run in json.loads(ctlib("sweep", "-f", file, "--json"))] == [0, 1]
    file.write_text(json.dumps(params | {"seeds": [0, 1, 2]}))
    [missing] = json.loads(ctlib("sweep", "-f", file, "--dry-run", "--json"))
    assert missing["seed"] == 2
    variants = {"training": {"embedding": "one-hot"}, "controls": ["shuffled"], "control_seeds": 1}
    file.write_text(json.dumps(params | variants | {"tried": [0.4, 0.8]}))
    listed = ctlib("sweep", "centering_in_a_resolver", "-f", file, "--dry-run", "--json")
    assert len(json.loads(listed)) == 3 * 2 + 1 + 1  # One other threshold is tried.
    file.write_text(json.dumps(params | {"seedz": [3]}))
    assert "did you mean" in ctlib("sweep", "-f", file, fails=True)
