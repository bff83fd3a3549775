"""`ctlib score` and `ctlib evaluate`."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from ctlib.centering import Settings, score
from ctlib.cli import main
from ctlib.corpora import load, write
from ctlib.corpora.named import SAMPLE
from ctlib.document import as_entities


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def predictions(tmp_path):
    """The sample's test documents, each with only its first entity."""
    path = tmp_path / "predictions.jsonl"
    write([replace(d, entities=d.entities[:1]) for d in load("sample", "test")], path)
    return path


def test_score_passes_every_setting_on(run):
    settings = Settings("semantic", "sum", "include-singleton", "keep", 6, 50, 3)
    flags = (
        "--weight semantic --aggregate sum --candidates include-singleton --nulls keep "
        "--window 6 --permutations 50 --seed 3 --json"
    )
    expected = score(load("sample", "dev"), None, settings).to_dict()
    assert json.loads(run("score", "sample", "--split", "dev", *flags.split()).out) == expected
    by_path = run("score", SAMPLE / "sample-dev.conllu", "--no-singletons", *flags.split())
    assert json.loads(by_path.out) == expected


def test_score_uses_predictions_and_prints_a_table(run, predictions):
    documents = load("sample", "test")
    expected = score(documents, {d.id: d.entities[:1] for d in documents})
    out = run("score", "sample", "--predictions", predictions).out
    assert repr(expected) in out
    assert out.splitlines()[1].split()[:2] == [
        documents[0].id,
        str(expected.documents[0].utterances),
    ]


def test_score_says_when_spacy_supplied_the_syntax(run, predictions):
    pytest.importorskip("en_core_web_sm")
    result = run("score", predictions, "--json")
    assert "3 of 3 documents have no syntax" in result.err
    assert "syntax:en_core_web_sm" in json.loads(result.out)["signature"]


def test_plain_text_goes_to_the_named_model(run, tmp_path, monkeypatch):
    pytest.importorskip("en_core_web_sm")
    resolver = SimpleNamespace(predict=lambda _: [as_entities([[(0, 0), (3, 3)]])])
    monkeypatch.setattr("ctlib.cli.scoring.load_resolver", {"mine": resolver}.get)
    (tmp_path / "essay.txt").write_text("Anna left. She ran.")
    result = run("score", tmp_path / "essay.txt", "--model", "mine", "--json")
    assert json.loads(result.out)["documents"][0]["counts"]["continue"] == 1


def test_evaluate_gives_fractions_in_json_and_percentages_in_a_table(run, predictions):
    scores = json.loads(run("evaluate", "sample", predictions, "--json").out)
    assert set(scores) == {"muc", "bcub", "ceafe", "lea", "conll", "signature"}
    assert scores["muc"]["precision"] == 1 > scores["muc"]["recall"] > 0
    table = run("evaluate", "sample", predictions).out.splitlines()
    assert table[5].split() == ["CoNLL", "-", "-", f"{100 * scores['conll']:.2f}"]


def test_predict_spells_out_control_characters(run, tmp_path, monkeypatch):
    resolver = SimpleNamespace(predict=lambda _: [as_entities([[(0, 0), (1, 1)]])])
    monkeypatch.setattr("ctlib.models.load_resolver", lambda *_: resolver)
    line = {"doc_key": "a\x1b", "sentences": [["b\x1b", "it"]], "clusters": [[None, [0, 0]]]}
    (tmp_path / "in.jsonl").write_text(json.dumps(line))
    result = run("predict", tmp_path / "in.jsonl")
    assert result.out.splitlines() == [r"a\x1b: 1 entities", r"   1  b\x1b | it"]


def test_the_help_of_train_gives_a_default_of_zero_as_zero(capsys):
    with pytest.raises(SystemExit):
        main(["train", "--help"])
    assert "--seed SEED default: 0 " in " ".join(capsys.readouterr().out.split())


def test_warnings_go_to_stderr_as_plain_lines(run, predictions):
    with predictions.open("a") as file:
        file.write('{"doc_key": "stray", "clusters": []}\n')
    result = run("evaluate", "sample", predictions, "--json")
    assert json.loads(result.out)["conll"] > 0
    assert result.err.startswith("ctlib: warning: ")
    assert result.err.endswith("match no document: 'stray'\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score absent.conllu", "absent.conllu: no such file"),
        ("score sample sample", "an earlier file also has"),
        ("score sample --window 1", "window must be"),
        ("score sample --model mine", "no FILE is plain text"),
        ("evaluate sample {} --split dev", "no predictions for 2 of 2 documents"),
    ],
)
def test_bad_input_gives_one_message(run, predictions, arguments, message):
    result = run(*(word.format(predictions) for word in arguments.split()))
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err


@pytest.mark.parametrize("command", ["score", "explain"])
def test_the_layout_of_predictions_can_be_declared(run, tmp_path, predictions, command):
    lines = [json.loads(line) for line in predictions.read_text().splitlines()]
    for line in lines:
        line["clusters"] = [[[start, end + 1] for start, end in c] for c in line["clusters"]]
    (tmp_path / "open.jsonl").write_text("\n".join(map(json.dumps, lines)))
    result = run(command, "sample", "--predictions", tmp_path / "open.jsonl", "--ends", "excluded")
    assert (result.status, result.out) == (
        0,
        run(command, "sample", "--predictions", predictions).out,
    )
