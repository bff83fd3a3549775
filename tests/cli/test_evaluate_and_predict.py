import json
from dataclasses import replace
from pathlib import Path

import pytest

from ctlib.corpora import load, write

ROW = "\t_" * 4 + "\t0\troot\t_\t"
CONLLU = f"# newdoc id = a\n# sent_id = p7-s1\n1\tAnn{ROW}Coref=1\n\n# sent_id = p8\n1\tShe{ROW}_\n"


def test_predict_keeps_sentence_ids_and_headers(run, model):
    run("predict a.conllu --out b.conllu --precision int8 --device cpu", {"a.conllu": CONLLU})
    assert model.loaded == [(None, "cpu", "int8")]
    lines = Path("b.conllu").read_text().splitlines()
    assert [line[12:] for line in lines if line.startswith("# sent_id")] == ["p7-s1", "p8"]
    header = "#begin document (a); part 0\n"
    run("predict a.conll --out b.conll", {"a.conll": f"{header}0 Ann -\n1 she -\n#end document"})
    assert Path("b.conll").read_text().startswith(header)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"sentences": [["Ann", "saw", "Ann"]]}'),
        ("a.jsonl", '{"text": "Ann saw Ann"}'),
        ("a.conll", "1\tAnn\n2\tsaw\n3\tAnn\n"),
    ],
)
def test_predict_needs_no_clusters(run, model, name, text):
    found = json.loads(run(f"predict {name} --json", {name: text}).out)
    assert (found["sentences"], found["clusters"]) == ([["Ann", "saw", "Ann"]], [[[0, 0], [2, 2]]])


def test_predict_gives_the_characters_of_plain_text(run, model):
    text = "We saw Zoë at the café 🙂.\r\n\r\nThen  we thanked Zoë."
    found = json.loads(run("predict a.txt --json", {"a.txt": text}).out)
    first, last = text.index("Zoë"), text.rindex("Zoë")
    assert [[first, first + 3], [last, last + 3]] in found["char_clusters"]


def test_evaluate_gives_fractions_in_json_and_percentages_in_a_table(run):
    write([replace(d, entities=d.entities[:1]) for d in load("sample", "test")], "found.jsonl")
    with Path("found.jsonl").open("a") as file:
        file.write('{"doc_key": "stray", "clusters": []}\n')
    result = run("evaluate sample found.jsonl --json")
    assert result.err.startswith("ctlib: warning: ")
    assert result.err.endswith("match no document: 'stray'\n")
    scores = json.loads(result.out)
    assert set(scores) == {"muc", "bcub", "ceafe", "lea", "conll", "signature"}
    assert scores["muc"]["precision"] == 1 > scores["muc"]["recall"] > 0
    table = run("evaluate sample found.jsonl").out.splitlines()
    assert table[5].split() == ["CoNLL", "-", "-", f"{100 * scores['conll']:.2f}"]
    assert "no predictions for 2 of 2" in run("evaluate sample found.jsonl --split dev").err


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
    assert table.splitlines()[-1].split()[:4] == ["CoNLL", "0.00", "0.00", "0.00"]


def test_few_documents_give_a_difference_without_an_interval(run):
    write(load("sample", "dev"), "key.conllu")
    result = run("evaluate key.conllu key.conllu key.conllu --json")
    assert json.loads(result.out)["difference"]["muc"] == {"value": 0, "low": None, "high": None}
    assert "needs 6 documents, and the key has 2" in result.err
