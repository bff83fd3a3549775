"""`ctlib score`."""

import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import pytest

from ctlib import centering, corpora
from ctlib.centering import Recency, Settings
from ctlib.corpora.named import SAMPLE

CHAIN = "Ida met Omar. Omar then called Lena. Lena paid Karl. Karl thanked Rosa. Rosa helped Emil."
BROKEN = "Ida met Omar. Omar called Ida. It rained. Lena paid Karl. Karl thanked Lena."


@pytest.fixture
def documents(run):
    """The sample's test documents. The file `found.jsonl` has only the first entity of each."""
    documents = corpora.load("sample", "test")
    corpora.write([replace(d, entities=d.entities[:1]) for d in documents], "found.jsonl")
    return documents


def test_every_setting_is_passed_on(run):
    given = {"weight": "semantic", "aggregate": "sum", "candidates": "include-singleton"}
    given |= {"nulls": "keep", "window": 6, "permutations": 50, "seed": 3}
    flags = " ".join(f"--{name} {value}" for name, value in given.items())
    flags += " --recency.decay 0.5 --recency.gate present --json"
    settings = Settings(**given, recency=Recency(decay=0.5, gate="present"))
    scores = centering.score(corpora.load("sample", "dev"), None, settings)
    for source in ("sample --split dev", f"{SAMPLE / 'sample-dev.conllu'} --no-singletons"):
        found = json.loads(run(f"score {source} {flags}").out)
        assert found == {"measure": "plain"} | scores.to_dict()


def test_predictions_without_copies_get_the_plain_score_by_that_name(run, documents):
    expected = centering.score(documents, {d.id: d.entities[:1] for d in documents})
    line = "score sample --predictions found.jsonl"
    result, first = run(line), expected.documents[0]
    assert result.out.splitlines()[1].split()[:2] == [first.id, str(first.utterances)]
    assert "\nPlain score" in result.out and repr(expected) in result.out
    assert "`ctlib copies`" in result.err
    assert "chance" not in (result.out + result.err + run("score --help").out).lower()
    assert json.loads(run(f"{line} --json").out)["measure"] == "plain"
    rows = csv.DictReader(io.StringIO(run(f"{line} --csv").out))
    assert [row["measure"] for row in rows] == 3 * ["plain"]


def test_the_headline_of_plain_text_is_calibrated(run, model):
    line = "score a.txt --copies 7 --seed 2 --model mine --precision int8"
    found = json.loads(run(f"{line} --json", {"a.txt": CHAIN}).out)
    expected = centering.calibrated(corpora.read("a.txt"), model.predict, Settings(seed=2), 7)
    assert (found["measure"], found["scores"]) == ("calibrated", expected.scores)
    assert model.loaded == [("mine", "auto", "int8")]
    assert run(line).out.startswith(f"Calibrated score: {expected.scores['kp']:.1f}")


def test_it_says_when_spacy_supplied_the_syntax(run, documents):
    result = run("score found.jsonl --json")
    assert "3 of 3 documents have no syntax" in result.err
    assert "syntax:en_core_web_sm" in json.loads(result.out)["signature"]


@pytest.mark.parametrize("command", ["score", "explain"])
def test_a_bad_essay_is_named_and_costs_only_itself(run, model, command):
    bad = {"in/empty.txt": "", "in/latin.txt": "Zoë ran.".encode("latin-1")}
    result = run(f"{command} in --json", {"in/a.txt": CHAIN, "in/z.md": BROKEN, **bad})
    assert [document["id"] for document in json.loads(result.out)["documents"]] == ["a", "z"]
    assert all(f"left out {name}: " in result.err for name in bad)
    assert result.status == 1


def test_csv_has_a_row_a_text_in_which_names_stay_text(run, model):
    out = run("score --csv in", {"in/=1+1.txt": CHAIN, 'in/a,"b"\x1b.txt': BROKEN}).out
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [row["document"] for row in rows] == ["'=1+1", r'a,"b"\x1b']
    found = json.loads(run("score --csv out.csv in --json").out)
    assert float(rows[0]["calibrated_kp"]) == found["documents"][0]["scores"]["kp"]
    assert Path("out.csv").read_text() == out


def test_a_table_keeps_its_columns_and_its_empty_row(run, model):
    table = f"\ufeffname;essay;mark\nAna;{CHAIN};7\nBen;;5\n"
    line = "score essays.csv --text-column essay --id-column name --copies 4 --csv out.csv"
    result = run(line, {"essays.csv": table, "a.txt": CHAIN})
    assert (result.status, "left out Ben" in result.err) == (1, True)
    ana, ben = csv.DictReader(io.StringIO(Path("out.csv").read_text()))
    alone = json.loads(run("score a.txt --copies 4 --json").out)["scores"]["kp"]
    assert (ana["name"], ana["mark"], float(ana["calibrated_kp"])) == ("Ana", "7", alone)
    assert (ben["mark"], ben["calibrated_kp"]) == ("5", "")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score", "name a FILE"),
        ("score a.txt absent.txt", "absent.txt: no such file"),
        ("score sample sample", "an earlier file also has"),
        ("score sample --window 1", "window must be"),
        ("score sample --weight lexical", "weight must be"),
        ("score sample --recency.bias 1", "either decay or window"),
        ("score sample --model mine", "for plain text"),
        ("score sample --predictions found.jsonl --copies 3", "--copies is for"),
        ("score a.txt --csv absent/out.csv", "absent/out.csv: No such file"),
        ("score a.txt --csv --json", "cannot both print"),
        ("score b.csv", "--text-column"),
        ("score b.csv --text-column text", "the columns are 'id', 'essay'"),
        ("score b.csv --text-column essay --csv b.csv", "also an input"),
    ],
)
def test_bad_input_is_refused_before_any_resolving(run, model, documents, line, message):
    result = run(line, {"a.txt": CHAIN, "b.csv": f"id,essay\n1,{CHAIN}\n"})
    assert (result.status, result.out, model.read) == (1, "", [])
    assert message in result.err.splitlines()[-1]


@pytest.mark.parametrize("command", ["score", "explain"])
def test_the_layout_of_predictions_can_be_declared(run, documents, command):
    lines = [json.loads(line) for line in Path("found.jsonl").read_text().splitlines()]
    for line in lines:
        line["clusters"] = [[[start, end + 1] for start, end in c] for c in line["clusters"]]
    files = {"open.jsonl": "\n".join(map(json.dumps, lines))}
    result = run(f"{command} sample --predictions open.jsonl --ends excluded", files)
    assert (result.status, result.out) == (
        0,
        run(f"{command} sample --predictions found.jsonl").out,
    )
