import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from ctlib.cli import main
from ctlib.corpora import load, read, write
from ctlib.document import as_entities

ROW = "\t_" * 4 + "\t0\troot\t_\t"
CONLLU = f"# newdoc id = a\n# sent_id = p7-s1\n1\tAnn{ROW}Coref=1\n\n# sent_id = p8\n1\tShe{ROW}_\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder, with a resolver that links the first two words."""
    calls = []
    resolver = SimpleNamespace(predict=lambda ds: [as_entities([[(0, 0), (1, 1)]]) for _ in ds])
    monkeypatch.setattr("ctlib.models.load_resolver", lambda *a: calls.append(a) or resolver)
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = main(line.split())
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, calls=calls)

    return run


@pytest.mark.parametrize("source", ["in/a.conllu", "in"])
@pytest.mark.parametrize("out", ["in/a.conllu", "in/../in/a.conllu", "soft.conllu", "hard.conllu"])
def test_predict_never_writes_over_an_input(run, tmp_path, source, out):
    (tmp_path / "in").mkdir()
    (gold := tmp_path / "in/a.conllu").write_text(CONLLU)
    (tmp_path / "soft.conllu").symlink_to(gold)
    (tmp_path / "hard.conllu").hardlink_to(gold)
    result = run(f"predict {source} --out {out}")
    assert (result.status, result.calls, gold.read_text()) == (1, [], CONLLU)
    assert "would replace the input" in result.err


def test_predict_keeps_sentence_ids_and_headers(run, tmp_path):
    (tmp_path / "a.conllu").write_text(CONLLU)
    (tmp_path / "a.conll").write_text(
        "#begin document (a); part 0\n0 Ann -\n1 she -\n#end document"
    )
    assert run("predict a.conllu --out b.conllu --precision int8").calls == [(None, "auto", "int8")]
    run("predict a.conll --out b.conll")
    lines = (tmp_path / "b.conllu").read_text().splitlines()
    assert [line[12:] for line in lines if line.startswith("# sent_id")] == ["p7-s1", "p8"]
    assert (tmp_path / "b.conll").read_text().startswith("#begin document (a); part 0\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"sentences": [["Ann", "herself"]]}'),
        ("a.jsonl", '{"text": "Ann herself"}'),
        ("a.conll", "1\tAnn\n2\therself\n"),
    ],
)
def test_predict_needs_no_clusters(run, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    found = json.loads(run(f"predict {name} --json").out)
    assert (found["sentences"], found["clusters"]) == ([["Ann", "herself"]], [[[0, 0], [1, 1]]])


def test_two_responses_get_a_paired_difference_and_their_errors(run):
    key = load("sample", "train")
    write(key, "key.conllu")
    write([replace(d, entities=d.entities[1:]) for d in key], "worse.jsonl")
    both = json.loads(run("evaluate key.conllu worse.jsonl key.conllu --errors --json").out)
    gain = both["difference"]["conll"]
    assert gain["value"] == pytest.approx(both["second"]["conll"] - both["conll"])
    assert 0 < gain["low"] < gain["value"] < gain["high"]
    assert {row["recall"] for row in both["second"]["errors"]["kind"]} == {1}
    assert both["errors"]["worst"][0]["conll"] < both["conll"]
    table = run("evaluate key.conllu worse.jsonl worse.jsonl --match head --no-singletons").out
    assert "match:head|zeros:dependency|singletons:left-out" in table
    assert table.splitlines()[-1].split() == ["CoNLL", "0.00", "0.00", "0.00"]


def test_few_documents_give_a_difference_without_an_interval(run):
    write(load("sample", "dev"), "key.conllu")
    result = run("evaluate key.conllu key.conllu key.conllu --json")
    assert json.loads(result.out)["difference"]["muc"] == {"value": 0, "low": None, "high": None}
    assert f"needs 6 documents, and the key has {len(read('key.conllu'))}" in result.err
