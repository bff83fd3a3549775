"""Scoring one's own texts, with string match in place of the shipped model."""

import csv
import json
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from ctlib import InputError, centering, corpora, essays
from ctlib.essays.results import interval
from ctlib.models import string_match

pytest.importorskip("en_core_web_sm")

CHAIN = "Ida met Omar. Omar then called Lena. Lena paid Karl. Karl thanked Rosa. Rosa helped Emil."
BROKEN = "Ida met Omar. Omar called Ida. It rained. Lena paid Karl. Karl thanked Lena."
TABLE = f'id,essay,mark\n007,"{CHAIN}",-3\nNA,"{BROKEN}",=1+1\n'


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CTLIB_DATA", str(tmp_path / "data"))


def save(name, text):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


class Listener:
    """String match that keeps the texts it was asked about, and can be interrupted at one."""

    def __init__(self, stop_at=None):
        self.read, self.stop_at = [], stop_at

    def __call__(self, documents):
        if documents[0].id == self.stop_at:
            raise KeyboardInterrupt
        self.read += [document.id for document in documents]
        return string_match(documents)


def test_text_that_nobody_has_resolved_is_refused_with_the_remedy():
    documents = corpora.read(save("a.txt", CHAIN))
    assert not documents[0].annotated
    with pytest.raises(InputError, match=r"Resolve it.*load_resolver"):
        centering.score(documents)


def test_an_essay_has_one_score_under_any_name():
    text = f"{BROKEN} {CHAIN}"
    names = [save(name, text) for name in ("a.txt", "other.md", os.fsdecode(b"caf\xe9.txt"))]
    scored = essays.score(names, string_match)
    frame = pd.concat([scored.to_frame(), essays.score({1: text}, string_match).to_frame()])
    assert frame.filter(regex="^(calibrated|plain|shuffled)_").nunique().eq(1).all()
    plain = [centering.score(corpora.read(name, resolve=string_match)) for name in names]
    assert plain[0].standardised == plain[1].standardised
    assert plain[0].scores["kp"] == frame.plain_kp.iloc[0]
    assert "caf" in str(scored) and json.dumps(scored.to_dict(), ensure_ascii=False).encode()


def test_the_scores_in_the_json_are_the_calibrated_ones():
    settings = centering.Settings(seed=2)
    found = essays.score(save("a.txt", BROKEN), string_match, settings, 7).to_dict()
    documents = corpora.read("a.txt", resolve=string_match)
    expected = centering.calibrated(documents, string_match, settings, 7)
    (entry,) = found["documents"]
    assert found["scores"] == found["calibrated"]["scores"] == entry["scores"] == expected.scores
    assert found["signature"] == expected.signature
    assert entry["plain_scores"] == centering.score(documents, None, settings).scores
    assert entry["plain_scores"] != entry["scores"]
    low, high = found["calibrated"]["intervals"]["kp"]
    assert low < expected.scores["kp"] <= high
    assert (entry["file"], entry["sentences"][2]) == ("a.txt", "It rained.")


def test_long_work_says_how_long_it_will_take_and_how_far_it_is(monkeypatch):
    clock, lines = [0], []

    def slow(documents):
        clock[0] += 60 * len(documents)
        return string_match(documents)

    monkeypatch.setattr("ctlib.essays.scoring.perf_counter", lambda: clock[0])
    monkeypatch.setattr("ctlib.essays.scoring.BATCH", 1)
    essays.score(save("a.txt", CHAIN), slow, copies=4, progress=lines.append)
    assert lines[:2] == [
        "reading 105 words, with the copies: about 5 minutes",
        "60% read, with about 2 minutes to go",
    ]


def test_the_terminal_leads_with_the_calibrated_score_and_lists_the_departures():
    scored = essays.score(save("a.txt", BROKEN), string_match)
    headline = "Calibrated score: {calibrated_kp:.1f} (95% interval {calibrated_kp_low:.1f} to"
    assert str(scored).startswith(headline.format_map(scored.to_frame().loc[0]))
    assert "   3  no candidate: It rained.\n   4  no Cb: Lena paid Karl.\n" in str(scored)


def test_an_order_that_recurs_is_resolved_once():
    listener = Listener()
    essays.score({"a": "Ida ran. Ida fell. Ida left."}, listener, copies=50)
    assert len(listener.read) == 6


def test_a_text_too_short_is_called_so_and_does_not_move_the_mean():
    texts = {"a": CHAIN, "b": "Ida ran. Ida fell.", "c": "Go. Run. Stop."}
    scored = essays.score(texts, string_match)
    assert "b: too short to score, as it has fewer than 3 sentences" in str(scored)
    assert "c: too short to score, as fewer than two" in str(scored)
    assert scored.to_dict()["scores"] == essays.score({"a": CHAIN}, string_match).calibrated.scores
    alone = essays.score({"b": texts["b"]}, string_match)
    found = alone.to_dict()
    assert (found["scores"], found["calibrated"], found["documents"][0]["scores"]) == (None,) * 3
    assert "50" not in str(alone)


def test_a_bad_essay_is_named_and_costs_only_itself():
    bad = {"empty.txt": "", "latin.txt": "Zoë ran.".encode("latin-1"), "word.docx": "PK"}
    for name, text in {"a.txt": CHAIN, "old/a.md": BROKEN, "z.md": CHAIN, "m.xlsx": ""}.items():
        save(f"in/{name}", text)
    names = [save(f"in/{name}", text) for name, text in bad.items()]
    with pytest.warns(UserWarning, match="left out in/|passed over m.xlsx") as warned:
        scored = essays.score("in", string_match)
    assert list(scored.to_frame().document) == ["in/a.txt", "in/old/a.md", "z"]
    assert (list(scored.failed), len(warned)) == (names, 4)


def test_annotated_documents_beside_prose_keep_their_entities():
    collection, listener, sample = essays.Collection(), Listener(), corpora.load("sample", "test")
    collection.add(sample, "sample")
    collection.read([save("a.txt", CHAIN)])
    found = essays.score(collection, listener, copies=2).calibrated.documents
    assert found[:3] == centering.calibrated(sample, None, copies=2).documents
    assert {name[0] for name in listener.read} == {"a"}


def test_too_many_copies_are_refused_before_any_resolving():
    with pytest.warns(match="over 10,000,000 words"), pytest.raises(InputError, match="none of"):
        essays.score({"a": CHAIN}, Listener("a"), copies=10**6)


@pytest.mark.parametrize("labels", [[7, 3, 5], ["a", "b", "a"], [(1, "x"), (1, "y"), (2, "x")]])
def test_a_series_keeps_its_labels_and_a_row_for_a_missing_text(labels):
    texts = pd.Series([CHAIN, None, BROKEN], pd.Index(labels))
    with pytest.warns(UserWarning, match="left out"):
        frame = essays.score(texts, string_match).to_frame()
    assert list(frame.index) == list(frame.document) == labels
    assert frame.breaks_no_cb.tolist() == [0, pd.NA, 1]


def written(scored):
    scored.to_csv("out.csv")
    with Path("out.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_names_stay_text_in_a_spreadsheet():
    texts = {"=1+1": CHAIN, 'a,"b"\x1b': BROKEN, "-3": "Ida ran."}
    rows = written(essays.score(texts, string_match))
    assert [row["document"] for row in rows] == ["'=1+1", r'a,"b"\x1b', "-3"]
    assert (rows[2]["too_short"], rows[2]["calibrated_kp"]) == ("True", "")


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "\ufeff" + TABLE.replace(",", ";").replace("\n", "\r\n"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", ", "),
        "Marks for May,,\n\n" + TABLE.replace("\nNA", "\n,,\n\nNA") + ",,\n",
        "sep=;\n" + TABLE.replace(",", ";").replace(". ", ".\n"),
    ],
    ids=["plain", "Excel", "tabs", "spaces", "title and empty rows", "line breaks"],
)
def test_a_table_as_spreadsheets_save_it_keeps_its_other_columns(table):
    rows = written(essays.score_table(save("a.csv", table), "essay", string_match, copies=5))
    expected = essays.score({1: CHAIN, 2: BROKEN}, string_match, copies=5).to_frame()
    assert [(row["id"], row["mark"]) for row in rows] == [("007", "-3"), ("NA", "'=1+1")]
    assert [float(row["calibrated_kp"]) for row in rows] == list(expected.calibrated_kp)
    assert list(rows[0])[:3] == ["id", "mark", "sentences"]


def test_a_single_column_may_hold_commas_and_a_name_of_ours_stays_the_users():
    scored = essays.score_table(save("a.csv", f"essay\nWell, {CHAIN}\n"), "essay", string_match)
    assert scored.to_frame().words.tolist() == [23]
    scored = essays.score_table(save("a.csv", f"words,essay\nx,{CHAIN}\n"), "essay", string_match)
    assert scored.to_frame().loc[2, ["words", "ctlib_words"]].tolist() == ["x", 21]


def test_an_empty_cell_is_reported_and_the_rest_are_scored():
    with pytest.warns(UserWarning, match="left out row 5: the text has no words"):
        scored = essays.score_table(save("a.csv", TABLE + "\nc, ,4\n"), "essay", string_match)
    assert [(row["id"], row["words"]) for row in written(scored)][1:] == [("NA", "19"), ("c", "")]
    assert list(scored.failed) == ["row 5"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.replace("essay", "text").replace(",", ";"), "columns are 'id', 'text', 'mark'"),
        (TABLE.replace("id", "name"), "one column 'id'; the columns are 'name', 'essay'"),
        (TABLE + "c,Well, she ran.,4\n", "line 4.*quotation marks"),
        ("id,essay\nc,Well, she ran.\n", "line 2.*quotation marks"),
        (TABLE.encode("utf-16"), "not UTF-8"),
        ("", "the columns are none"),
    ],
)
def test_a_bad_table_is_refused_before_any_resolving(table, message):
    listener = Listener()
    with pytest.raises(InputError, match=f"a.csv: .*{message}"):
        essays.score_table(save("a.csv", table), "essay", listener, id_column="id")
    assert listener.read == []


@pytest.mark.parametrize(
    ("change", "read_again"),
    [({}, False), ({"copies": 4}, True), ({"resolver_name": "other"}, True)],
)
def test_an_interrupted_table_resumes_if_nothing_has_changed(change, read_again):
    def run(listener, **options):
        return essays.score_table("a.csv", "essay", listener, id_column="id", **options)

    save("a.csv", TABLE)
    whole = run(string_match, **change)
    assert not list(Path("data/unfinished").iterdir())
    with pytest.raises(KeyboardInterrupt):
        run(Listener(stop_at="NA"))
    (journal,) = Path("data/unfinished").iterdir()
    journal.write_text(journal.read_text() + '\n["cut short')
    listener = Listener()
    assert run(listener, **change).to_dict() == whole.to_dict()
    assert ("007" in listener.read, "NA" in listener.read) == (read_again, True)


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
