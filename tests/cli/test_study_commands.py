"""`ctlib train`, `sweep`, `runs`, `export` and `verify`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ctlib import corpora
from ctlib.centering import Settings
from ctlib.study import Run, Study
from ctlib.study.store import read_table, write_table

GRID = {
    "corpus": "sample",
    "embeddings": {"one-hot": {"hidden": 16}},
    "fractions": [1.0],
    "seeds": [0, 1],
    "epochs": 1,
    "resolvers": {},
}


def params(**changes):
    return {"mine.yml": json.dumps(GRID | changes)}


@pytest.fixture
def stored(run, trained):
    """The trained run's summary, with its store in the working folder."""
    shutil.copytree(trained / "store", "store")
    (own,) = (row for row in json.loads(run("runs --json").out) if row["corpus"] == "sample")
    return own


def test_an_export_rescores_to_the_listed_f1(run, stored):
    assert (stored["model"], stored["checkpoints"], stored["control"]) == ("c2f", 5, None)
    files = {"p.jsonl": run(f"export {stored['id']}").out}
    scores = json.loads(run("evaluate sample p.jsonl --json", files).out)
    assert scores["conll"] == pytest.approx(stored["conll"])
    assert stored["id"] in run("runs").out
    assert "has epochs 1 to 5" in run(f"export {stored['id']} --epoch 0").err
    assert "no run is called" in run("export nothing").err


def test_train_then_predict(run, tiny, stored):
    summary = json.loads(run(f"train {tiny} --epochs 5 --out mine --json").out)
    assert summary == stored | {"folder": "mine"}
    shutil.rmtree("store")
    corpora.write(corpora.load("sample", "train")[:1], "in.conllu")
    line = "predict in.conllu --model mine"
    record = json.loads(run(f"{line} --json --out out.conllu").out)
    (written,) = corpora.read("out.conllu")
    assert record["clusters"] == [[[m.start, m.end] for m in e] for e in written.entities] != []
    assert written.text(written.entities[0][0]) in run(line).out
    assert "device must be" in run(f"{line} --device gpu").err


@pytest.mark.parametrize("kind, column", [("centering", "kp"), ("coreference", -1)])
def test_verify_finds_a_changed_score(run, stored, kind, column):
    Study("sample").scores({"tiny": stored["id"]}, Settings())
    line = "verify --corpus sample --store store"
    assert json.loads(run(f"{line} --json").out) == {"checked": 2, "differences": {}}
    path = next(Path().glob(f"store/scores/c2f*/{kind}*"))
    table, about = read_table(path)
    table.loc[0, column if column in table else table.columns[column]] += 0.25
    write_table(path, table, about)
    result = run(line)
    assert (result.status, path.name in result.out) == (1, True)


def test_the_published_study_lacks_no_run(run):
    result = run("sweep --dry-run --json")
    assert (result.out, result.err) == ("[]\n", "ctlib: 0 of 100 runs are missing\n")


def test_a_sweep_lists_and_trains_what_is_missing(run):
    assert len(json.loads(run("sweep -f mine.yml --dry-run --json", params()).out)) == 2
    assert not Path("store").exists()
    trained = json.loads(run("sweep -f mine.yml --workers 1 --json").out)
    assert [row["seed"] for row in trained] == [0, 1]
    more = params(seeds=[0, 1, 2], resolvers={"s2e": {"model": "s2e", "embedding": "one-hot"}})
    missing = json.loads(run("sweep -f mine.yml --dry-run --json", more).out)
    assert [(row["id"][:3], row["seed"]) for row in missing] == [("c2f", 2), ("s2e", 0)]
    assert "4 of 4 runs" in run("sweep -f mine.yml --dry-run --store other").err
    assert "did you mean" in run("sweep -f mine.yml", params(seedz=[3])).err


def test_a_dry_run_fetches_each_encoder(run, monkeypatch):
    fetched = []
    monkeypatch.setattr("ctlib.study.sweep.fetch", lambda run: fetched.append(run.encoder))
    embeddings = {"static": {"encoder": "glove.840B.300d.txt"}, "contextual": {}}
    assert run("sweep -f mine.yml --dry-run", params(embeddings=embeddings)).status == 0
    assert fetched == ["glove.840B.300d.txt", "FacebookAI/roberta-base"]


def test_a_failed_run_lets_the_others_finish(run):
    embeddings = {"static": {"encoder": "vectors.txt"}, "one-hot": {"hidden": 16}}
    files = params(embeddings=embeddings, seeds=[0]) | {"vectors.txt": "no numbers here\n"}
    result = run("sweep -f mine.yml --workers 1", files)
    head, failure = result.err.splitlines()[-2:]
    assert (result.status, head) == (1, "ctlib: 1 of 2 runs failed, and the others are stored:")
    assert failure.startswith("  c2f-static-")
    assert [path.name[:11] for path in Path("store/runs").iterdir()] == ["c2f-one-hot"]


def test_a_chapter_says_which_runs_it_lacks(run, monkeypatch):
    jobs = Study("sample").jobs([Run(embedding="one-hot", hidden=16, epochs=1)])
    asked = []
    monkeypatch.setattr("ctlib.book.missing_runs", lambda *given: asked.append(given) or jobs)
    result = run("sweep scaling -f mine.yml --store other --json", params())
    assert asked == [("scaling", "mine.yml", "other")]
    assert [row["id"] for row in json.loads(result.out)] == [jobs[0].id]
    assert Path("other/runs", jobs[0].id).is_dir()


def test_a_sweep_needs_no_library_of_the_book(run):
    absent = ["IPython", "jupyter_client", "matplotlib", "nbformat", "papermill", "spacy"]
    code = f"import sys; sys.modules.update(dict.fromkeys({absent}))\n"
    code += "import ctlib.cli; exit(ctlib.cli.main())"
    Path("mine.yml").write_text(json.dumps(GRID))
    command = [sys.executable, "-c", code, "sweep", "-f", "mine.yml", "--dry-run", "--json"]
    assert len(json.loads(subprocess.check_output(command))) == 2
