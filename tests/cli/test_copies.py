"""The calibrated score of a resolver that runs elsewhere."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from ctlib import centering, corpora
from ctlib.centering import Settings
from ctlib.models import load_resolver
from ctlib.study import Study

WINDOWS = Settings(window=10)


def lines(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def test_the_answers_score_as_the_model_does_when_called_directly(run, trained):
    run("copies sample --out jobs.jsonl")
    assert run(f"predict jobs.jsonl --model {trained / 'model'} --out answers.jsonl").status == 0
    assert any(line["clusters"] for line in lines("answers.jsonl"))
    predict = load_resolver(trained / "model").predict
    direct = centering.calibrated(corpora.load("sample", "test"), predict, WINDOWS, 3)
    result = run("score sample --predictions answers.jsonl --json")
    assert (json.loads(result.out), result.err) == (
        {"measure": "calibrated"} | direct.to_dict(),
        "",
    )

    systems = {"mine": Path("answers.jsonl"), "direct": predict}
    table = Study("sample").scores(systems, WINDOWS, measure="calibrated")
    assert list(table.kp) == pytest.approx(2 * list(direct.to_frame().kp), abs=0.06)


def test_the_jobs_hold_what_a_model_reads_and_no_annotation(run):
    (document, *_) = corpora.load("sample", "test")
    speakers = tuple(("Ana", "", "Ben")[i % 3] for i in range(len(document.sentences)))
    corpora.write([replace(document, id="nw/a b_0", speakers=speakers, genre="nw")], "own.jsonl")
    result = run("copies own.jsonl --copies 2 --window 4 --out jobs.jsonl")
    assert f"3 documents, with the copies, and {3 * len(document.words):,} words" in result.out
    assert {tuple(job) for job in lines("jobs.jsonl")} == {
        ("doc_key", "sentences", "speakers", "genre")
    }
    (own,) = corpora.read("own.jsonl")
    texts = [own, *centering.shuffled_copies(own, Settings(window=4), 2)]
    jobs = corpora.read("jobs.jsonl", words_only=True)
    assert list(jobs) == [replace(text, entities=()) for text in texts]


@pytest.mark.parametrize("source", ["sample", "essay.txt"])
def test_the_answers_bring_their_window_and_copies(run, model, source):
    essay = "Ida met Omar. Omar then called Lena. Lena paid Karl. Karl thanked Rosa. Rosa left."
    run(f"copies {source} --copies 5 --window 0 --out jobs.jsonl", {"essay.txt": essay})
    run("predict jobs.jsonl --out answers.jsonl")
    documents = corpora.load(source, "test") if source == "sample" else corpora.read(source)
    expected = centering.calibrated(documents, model.predict, Settings(weight="semantic"), 5)
    out = run(f"score {source} --predictions answers.jsonl --weight semantic").out
    assert out.endswith(f"Chance is 50\n{expected}\n")


def test_answers_that_lack_a_copy_are_refused_with_its_name(run, model):
    run("copies sample --out jobs.jsonl")
    run("predict jobs.jsonl --out answers.jsonl")
    line = "score sample --predictions answers.jsonl"
    assert "are for window 10 with seed 0" in run(f"{line} --window 5").err
    assert "~w10s0c4" in run(f"{line} --copies 4").err
    answers = lines("answers.jsonl")
    lost = answers.pop(6)["doc_key"]
    result = run(line, {"answers.jsonl": "\n".join(map(json.dumps, answers))})
    assert (result.status, result.out) == (1, "")
    assert lost in result.err


def test_the_folds_have_every_document_once(run, data, monkeypatch):
    monkeypatch.setattr("ctlib.corpora.download.data_folder", lambda: data)
    result = json.loads(run("copies ontogum --folds --copies 1 --out jobs.jsonl --json").out)
    jobs = {job.id: job for job in corpora.read("jobs.jsonl", words_only=True)}
    assert result["documents"] == len(jobs) == 2 * 237
    for document in corpora.load("ontogum", "test"):
        for field in ("words", "sentence_starts", "speakers", "genre"):
            assert getattr(jobs[document.id], field) == getattr(document, field)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--out jobs.conllu", "must end in .jsonl"),
        ("--out jobs.jsonl --folds", "for ontogum alone"),
        ("--out jobs.jsonl --copies 0", "copies must be"),
    ],
)
def test_bad_input_writes_nothing(run, flags, message):
    result = run(f"copies sample {flags}")
    assert (result.status, list(Path().iterdir())) == (1, [])
    assert message in result.err
