"""`ctlib explain`, and what the console script does that a call from Python does not."""

import gc
import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from ctlib import centering
from ctlib.cli import main
from ctlib.corpora import from_brackets, load, write
from ctlib.viewer import explain

TYPED = "[Ana/subj] met [Ben/obj]. [She:Ana/subj] waved."


def test_typed_sentences_need_no_model_parser_or_plotting():
    heavy = {"IPython", "matplotlib", "numba", "pandas", "spacy", "torch"}
    code = f"import sys, ctlib.cli; ctlib.cli.main(); print({heavy} & set(sys.modules))"
    out = subprocess.check_output([sys.executable, "-c", code, "explain", TYPED], text=True)
    assert "[She]1 waved." in out
    assert "\x1b" not in out
    assert out.endswith("set()\n")


def test_several_arguments_are_one_discourse_under_the_given_settings(capsys):
    long = TYPED * 20  # Too long for a file's name.
    assert main(["explain", long, "[Ben] left.", "--nulls", "keep", "--window", "3", "--json"]) == 0
    settings = centering.Settings(nulls="keep", window=3)
    expected = explain(from_brackets(f"{long}\n[Ben] left."), settings=settings)
    assert json.loads(capsys.readouterr().out) == expected.to_dict()


def test_a_page_for_one_document_with_predictions(tmp_path):
    documents = [replace(d, entities=d.entities[:1]) for d in load("sample", "test")]
    write(documents, tmp_path / "system[1].jsonl")
    page, name = tmp_path / "page.html", documents[1].id
    flags = ["--predictions", tmp_path / "system[1].jsonl", "--document", name, "--html", page]
    assert main(["explain", "sample", *map(str, flags)]) == 0
    expected = explain(load("sample", "test")[1], {name: documents[1].entities})
    assert page.read_text("utf-8") == expected.to_html()


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_declines(capsys, monkeypatch, no_color, coloured):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    main(["explain", TYPED])
    assert ("\x1b[" in capsys.readouterr().out) == coloured


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["[Ana/subj met Ben."], "line 1: a [ is never closed"),
        (["draft [2].conllu"], "no such file"),
        (["a\x1b.conllu"], r"a\x1b.conllu: no such file"),
        (["sample", "--document", "x"], "no document is called 'x'"),
        ([TYPED, "--html", "corpus.conllu"], "must end in .html"),
        ([TYPED, "--html", "absent/page.html"], "No such file"),
    ],
)
def test_bad_input_gives_one_message(capsys, monkeypatch, tmp_path, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(["explain", *arguments]) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


@pytest.mark.parametrize("arguments", [["explain", TYPED], ["explain", TYPED * 200, "--json"]])
def test_a_reader_that_leaves_early_is_no_error(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-c", "import ctlib.cli; exit(ctlib.cli.main())", *arguments]
    with os.fdopen(writing, "w") as pipe:
        result = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_only_the_console_script_pauses_the_collector(monkeypatch):
    calls = []
    for name in ("disable", "freeze"):
        monkeypatch.setattr(gc, name, lambda name=name: calls.append(name))
    main(["score", TYPED])
    assert calls == []
    monkeypatch.setattr(sys, "argv", ["ctlib", "score", TYPED])
    main()
    assert calls == ["disable", "freeze"]


def test_score_says_once_that_it_compiles(capsys, monkeypatch):
    from numba import njit

    def compiling(*arguments, score=centering.score):
        njit(lambda: 1)(), njit(lambda: 2)()
        return score(*arguments)

    main(["score", TYPED])
    capsys.readouterr()
    main(["score", TYPED])
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(centering, "score", compiling)
    main(["score", TYPED])
    assert capsys.readouterr().err.count("compiling") == 1
