"""`ctlib explain`."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from ctlib.centering import Settings
from ctlib.corpora import from_brackets, load, write
from ctlib.viewer import explain

TYPED = "[Ana/subj] met [Ben/obj]. [She:Ana/subj] waved."


def test_several_arguments_are_one_discourse_under_the_given_settings(run):
    long = TYPED * 20  # Too long for a file's name.
    result = run(f"explain '{long}' '[Ben] left.' --nulls keep --window 3 --json --html a.html")
    document = from_brackets(f"{long}\n[Ben] left.")
    expected = explain(document, settings=Settings(nulls="keep", window=3))
    assert json.loads(result.out) == expected.to_dict()
    assert run(f"explain '{long}' --html a.html").out == "Wrote a.html\n"


def test_a_page_for_one_document_with_predictions(run):
    documents = [replace(d, entities=d.entities[:1]) for d in load("sample", "test")]
    write(documents, "system[1].jsonl")
    name = documents[1].id
    run(f"explain sample --predictions system[1].jsonl --document {name} --html page.html")
    expected = explain(load("sample", "test")[1], {name: documents[1].entities})
    assert Path("page.html").read_text("utf-8") == expected.to_html()


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_declines(run, monkeypatch, no_color, coloured):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    assert ("\x1b[" in run(f"explain '{TYPED}'").out) == coloured


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'[Ana/subj met Ben.'", "a [ is never closed"),
        ("'draft [2].conllu'", "draft [2].conllu: no such file"),
        ("sample --document x", "no document is called 'x'"),
        ("sample --html corpus.conllu", "must end in .html"),
        ("sample --html absent/page.html", "No such file"),
    ],
)
def test_bad_input_gives_one_message(run, arguments, message):
    result = run(f"explain {arguments}")
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err
