"""Scoring one's own texts, with string match in place of the shipped model."""

import csv
import io
import json
from types import SimpleNamespace

import numpy as np
import pytest

from ctlib import centering, corpora, essays
from ctlib.cli import main
from ctlib.essays.results import interval
from ctlib.models import string_match
from ctlib.viewer import explain

pytest.importorskip("en_core_web_sm")

CHAIN = "Ida met Omar. Omar then called Lena. Lena paid Karl. Karl thanked Rosa. Rosa helped Emil."
BROKEN = "Ida met Omar. Omar called Ida. It rained. Lena paid Karl. Karl thanked Lena."


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run a command among these files, and keep what the resolver was asked."""
    loaded, read = [], []

    def predict(documents):
        read.extend(documents)
        return string_match(documents)

    def load(folder, **options):
        loaded.append(options)
        return SimpleNamespace(predict=predict)

    def run(command, files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        status = main(command.split())
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, loaded=loaded, read=read)

    monkeypatch.setattr("ctlib.cli.scoring.load_resolver", load)
    monkeypatch.chdir(tmp_path)
    return run


def test_the_json_has_the_calibrated_score_and_keeps_the_plain_one(run):
    result = run("score a.txt --copies 7 --seed 2 --precision int8 --json", {"a.txt": CHAIN})
    found, settings = json.loads(result.out), centering.Settings(seed=2)
    documents = corpora.read("a.txt", resolve=string_match)
    expected = centering.calibrated(documents, string_match, settings, 7)
    assert found["calibrated"]["scores"] == expected.scores
    assert found["calibrated"]["signature"] == expected.signature
    low, high = found["calibrated"]["intervals"]["kp"]
    assert low < expected.scores["kp"] <= high
    assert found["scores"] == centering.score(documents, None, settings).scores
    assert result.loaded == [{"precision": "int8"}]
    assert "reading 168 words, with the copies: about" in result.err


def test_long_work_says_how_long_it_will_take_and_how_far_it_is(tmp_path, monkeypatch):
    clock, lines = [0], []

    def slow(documents):
        clock[0] += 60 * len(documents)
        return string_match(documents)

    monkeypatch.setattr("ctlib.essays.scoring.perf_counter", lambda: clock[0])
    monkeypatch.setattr("ctlib.essays.scoring.BATCH", 1)
    (tmp_path / "a.txt").write_text(CHAIN)
    essays.score(tmp_path, slow, copies=4, progress=lines.append)
    assert lines[:2] == [
        "reading 105 words, with the copies: about 5 minutes",
        "60% read, with about 2 minutes to go",
    ]


def test_the_terminal_leads_with_the_calibrated_score_and_lists_the_breaks(run):
    out = run("score a.txt", {"a.txt": BROKEN}).out
    result = essays.score("a.txt", string_match).to_frame().loc[0]
    headline = "Calibrated score: {calibrated_kp:.1f} (95% interval {calibrated_kp_low:.1f} to"
    assert out.startswith(headline.format_map(result))
    assert "   3  no candidate: It rained.\n   4  no Cb: Lena paid Karl.\n" in out


def test_every_kind_of_break_is_listed_alike_by_score_and_the_viewer():
    document = corpora.from_brackets(
        "[Ida/subj] met [Omar/obj]. [Ida/subj] paid [him:Omar/obj]. [Lena/subj] saw [Omar/obj]. "
        "Rain fell. [Ida/subj] left. [Lena/subj] waved to [Ida]."
    )
    breaks = {"no_cb": [4], "rough_shift": [2], "pronoun_rule": [1], "skipped": [3]}
    assert centering.score(document).to_dict()["documents"][0]["breaks"] == breaks
    view = explain(document)
    assert view.to_dict()["documents"][0]["breaks"] == breaks
    line = "Breaks: no Cb at 5; rough shift at 3; pronoun rule broken at 2; no candidate at 4"
    assert line in view.to_text() and line in view.to_html()
    assert view.to_html().count("c-step c-break") == 4


def test_an_order_that_recurs_is_resolved_once(run):
    read = run("score a.txt --copies 50", {"a.txt": "Ida ran. Ida fell. Ida left."}).read
    assert len(read) == 6


def test_a_text_too_short_is_called_so_and_does_not_move_the_mean(run):
    files = {"in/a.txt": CHAIN, "in/b.txt": "Ida ran. Ida fell.", "in/c.txt": "Go. Run. Stop."}
    result = run("score in", files)
    assert result.status == 0
    assert "b: too short to score, as it has fewer than 3 sentences" in result.out
    assert "c: too short to score, as fewer than two" in result.out
    assert result.out.split("\n")[0] == run("score in/a.txt", {}).out.split("\n")[0]
    alone = json.loads(run("score in/b.txt --json", {}).out)
    assert (alone["calibrated"], alone["documents"][0]["too_short"]) == (None, True)
    assert "50" not in run("score in/b.txt", {}).out


@pytest.mark.parametrize("command", ["score", "explain"])
def test_a_bad_essay_is_named_and_costs_only_itself(run, command):
    bad = {"empty.txt": "", "latin.txt": "Zoë ran.".encode("latin-1"), "word.docx": "PK"}
    files = {"a.txt": CHAIN, "old/a.md": BROKEN, "z.md": CHAIN, "marks.xlsx": "", **bad}
    result = run(f"{command} in --json", {f"in/{name}": text for name, text in files.items()})
    assert [d["id"] for d in json.loads(result.out)["documents"]] == [
        "in/a.txt",
        "in/old/a.md",
        "z",
    ]
    assert all(f"left out in/{name}: " in result.err for name in bad)
    assert "passed over marks.xlsx" in result.err
    assert (result.status, result.err.splitlines()[-1]) == (1, "ctlib: 3 files were left out")


def test_a_file_that_is_no_essay_is_named_but_is_no_failure(run):
    result = run("score in", {"in/a.txt": CHAIN, "in/README.md": "Essays", "in/b.png": ""})
    assert (result.status, result.err.count("passed over README.md, b.png")) == (0, 1)


def test_csv_has_a_row_a_text_in_which_names_stay_text(run, tmp_path):
    files = {"in/=1+1.txt": CHAIN, 'in/a,"b"\x1b.txt': BROKEN, "in/short.txt": "Ida ran."}
    out = run("score --csv in", files).out
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [row["document"] for row in rows] == ["'=1+1", r'a,"b"\x1b', "short"]
    assert [row["breaks_no_cb"] for row in rows] == ["0", "1", "0"]
    assert (rows[2]["too_short"], rows[2]["calibrated_kp"]) == ("True", "")
    found = json.loads(run("score in --csv out.csv --json", {}).out)
    assert float(rows[0]["calibrated_kp"]) == found["calibrated"]["documents"][0]["scores"]["kp"]
    assert (tmp_path / "out.csv").read_text() == out
    assert len(run("score sample --csv", {}).out.splitlines()) == 4


def test_annotated_documents_beside_prose_keep_their_entities(run):
    result = run("score sample a.txt --copies 2 --json", {"a.txt": CHAIN})
    gold = centering.calibrated(corpora.load("sample", "test"), None, copies=2).documents
    found = json.loads(result.out)["calibrated"]["documents"]
    assert [d["scores"] for d in found[:3]] == [d.scores for d in gold]
    assert {d.id[0] for d in result.read} == {"a"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score a.txt --copies 0", "copies must be a whole number of at least 1"),
        ("score a.txt --copies 1000000", "over 10,000,000 words"),
        ("score sample --copies 3", "no FILE is plain text"),
        ("score a.txt absent.txt", "absent.txt: no such file"),
        ("score a.txt --csv absent/out.csv", "absent/out.csv: No such file"),
        ("score b.csv --csv b.csv", "would be written over"),
        ("score a.txt --csv --json", "cannot both print"),
    ],
)
def test_bad_arguments_are_refused_before_any_resolving(run, command, message):
    result = run(command, {"a.txt": CHAIN, "b.csv": "kept"})
    assert (result.status, result.out, result.read) == (1, "", [])
    assert message in result.err


@pytest.mark.parametrize("texts", [1, 5, 30])
def test_the_interval_covers_the_true_mean(texts):
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        shares = rng.beta(4, 2, texts)  # How often each text beats a shuffled copy.
        scores = 100 * rng.binomial(20, shares) / 20
        low, high = interval(
            [SimpleNamespace(scores={"kp": s}, blocks=1) for s in scores], 20, "kp"
        )
        covered.append(low <= 100 * (shares[0] if texts == 1 else 4 / 6) <= high)
    assert 0.92 < np.mean(covered) < 0.99
