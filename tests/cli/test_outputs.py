"""Every flag that names an output keeps the user's files."""

import shutil
from pathlib import Path

import pytest

from ctlib import corpora

WRITERS = {
    "a.conllu": "predict --out a.conllu b.conllu",
    "a.conll": "predict b.conllu --out a.conll",
    "a.jsonl": "copies sample --out a.jsonl",
    "index.html": "explain sample --html index.html",
    "marks.csv": "score sample --csv marks.csv",
}


@pytest.fixture(autouse=True)
def corpus(run, model):
    corpora.write(corpora.load("sample", "test")[:1], "b.conllu")


@pytest.mark.parametrize(("name", "line"), WRITERS.items())
def test_only_what_ctlib_wrote_is_replaced_without_force(run, model, name, line):
    refused = run(line, {name: "mine"})
    assert (refused.status, Path(name).read_text(), model.loaded) == (1, "mine", [])
    assert refused.err.startswith(f"ctlib: {name}: ctlib did not write this")
    assert run(f"{line} --force").status == 0
    written = Path(name).read_text()
    assert (run(line).status, Path(name).read_text()) == (0, written)
    edited = written + "\n"
    assert (run(line, {name: edited}).status, Path(name).read_text()) == (1, edited)
    assert sorted(path.name for path in Path().iterdir()) == sorted([name, "b.conllu"])


@pytest.mark.parametrize("source", ["in/a.conllu", "in"])
@pytest.mark.parametrize("out", ["in/a.conllu", "in/../in/a.conllu", "soft.conllu", "hard.conllu"])
def test_an_input_is_the_users_even_if_ctlib_wrote_it(run, source, out):
    Path("in").mkdir()
    assert run("predict b.conllu --out in/a.conllu").status == 0
    Path("soft.conllu").symlink_to("in/a.conllu")
    Path("hard.conllu").hardlink_to("in/a.conllu")
    result = run(f"predict {source} --out {out}")
    assert result.status == 1
    assert "also an input" in result.err


def test_a_file_that_is_saved_during_the_work_is_kept(run, monkeypatch):
    def slow_read(*arguments, read=corpora.read, **options):
        Path("a.conllu").write_text("mine")
        return read(*arguments, **options)

    monkeypatch.setattr(corpora, "read", slow_read)
    assert run("predict b.conllu --out a.conllu").status == 1
    assert Path("a.conllu").read_text() == "mine"


def test_the_draft_of_a_killed_command_is_removed_by_the_next(run):
    left = {".ctlib-draft-1/new.html": "half", ".ctlib-draft-1.lock": ""}
    assert run("explain sample --html a.html", left).status == 0
    assert sorted(path.name for path in Path().iterdir()) == ["a.html", "b.conllu"]


def test_train_replaces_its_own_model_and_never_another_folder(run, tiny, trained):
    shutil.copytree(trained / "store", "store")
    line = f"train {tiny} --epochs 5 --out"
    assert [run(f"{line} mine").status for _ in range(2)] == [0, 0]
    assert run(f"{line} mine", {"mine/notes.txt": "kept"}).status == 1
    assert Path("mine/notes.txt").read_text() == "kept"
    assert run(f"{line} mine --force").status == 0
    refused = run(f"{line} thesis --force", {"thesis/one.tex": "kept"})
    assert (refused.status, Path("thesis/one.tex").read_text()) == (1, "kept")
    assert "holds no model" in refused.err
