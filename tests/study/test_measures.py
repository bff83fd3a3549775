"""The scores behind the verdicts, and pooling them over folds."""

import math
import shutil
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from ctlib import InputError, centering, corpora
from ctlib.centering import METRICS, Recency, Settings
from ctlib.folds import Folds
from ctlib.models import Run, string_match
from ctlib.study import MissingRuns, Scorer, Study, grid
from ctlib.study.measures import PAPER_LENGTHS
from ctlib.study.store import Store
from ctlib.study.verifying import verify

RUN = Run(embedding="one-hot", hidden=16, ffnn=16, epochs=8, learning_rate=0.02, copies=2)
TEST = corpora.load("sample", "test")


def close(table, expected):
    """Stored scores have one decimal."""
    return table[list(METRICS)].to_numpy() == pytest.approx(expected[list(METRICS)], abs=0.051)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    Study("sample", folder).prepare([RUN])
    return folder


@pytest.mark.parametrize(
    "choices", [{}, {"weight": "semantic"}, {"recency": Recency(decay=0.5, gate="present")}]
)
def test_a_stored_run_is_calibrated_as_its_resolver_is_without_its_weights(
    choices, trained, tmp_path
):
    settings = Settings(window=10, **choices)
    expected = centering.calibrated(
        TEST, Study("sample", trained).resolver(RUN).predict, settings, 2
    )
    shutil.copytree(trained, tmp_path, ignore=shutil.ignore_patterns("model"), dirs_exist_ok=True)
    study = Study("sample", tmp_path, train=False)
    found = study.scores({"run": RUN}, settings.replace(window=4, seed=7), measure="calibrated")
    assert expected.to_frame().links.sum()
    assert close(found, expected.to_frame())
    if "links" in found:
        assert list(found.links) == list(expected.to_frame().links)
        assert list(found.links_shuffled) == list(expected.to_frame().shuffled_links)
    assert {fault for _, fault in verify(Store(tmp_path), ["sample"])} == {None}


def test_gold_and_a_function_are_calibrated_by_reading_the_copies(tmp_path):
    def blind(documents):
        return [() if "~" in document.id else document.entities for document in documents]

    def perfect(documents):
        return [document.entities for document in documents]

    systems = {"gold": "gold", "words": string_match, "blind": blind, "perfect": perfect}
    found = dict(
        [*Study("sample", tmp_path).scores(systems, measure="calibrated").groupby("system")]
    )
    for name, resolve in {
        "gold": None,
        "words": string_match,
        "blind": blind,
        "perfect": None,
    }.items():
        assert close(
            found[name], centering.calibrated(TEST, resolve, Settings(window=10)).to_frame()
        )
    assert set(found["blind"].kp_shuffled) == {50}


def test_the_papers_lengths_are_a_weighted_mean_of_windows(tmp_path):
    parts = (
        count * centering.score(TEST, None, Settings(window=window)).to_frame()[list(METRICS)]
        for window, count in PAPER_LENGTHS.items()
    )
    found = Study("sample", tmp_path).scores({"gold": "gold"}, measure="paper")
    assert close(found, sum(parts) / 366)


def test_what_cannot_reread_a_text_is_refused_before_any_training(tmp_path):
    corpora.write(TEST, tmp_path / "out.jsonl")
    for system in (tmp_path / "out.jsonl", RUN.replace(copies=0)):
        with pytest.raises(InputError, match=r"'mine'.* a run with `copies`"):
            Study("sample", tmp_path).scores({"mine": system}, measure="calibrated")
    with pytest.raises(InputError, match="measure must be"):
        Study("sample", tmp_path).scores({"gold": "gold"}, measure="fair")
    assert not (tmp_path / "runs").exists()


def test_the_published_folds_test_each_document_once_with_no_corpus(tmp_path, monkeypatch):
    monkeypatch.setenv("CTLIB_DATA", str(tmp_path / "none"))
    study = Folds(store=tmp_path / "store", train=False)
    found = study.scores({"weak": "weak"}, measure="calibrated")
    assert len(found) == found.document.nunique() == study.sizes().documents["test"] == 237
    assert (found.run.nunique(), set(found.seed)) == (5, {0})
    assert list(study.provenance(["weak"]).seed) == [0, 1, 2, 3, 4]
    assert not list(tmp_path.iterdir())


def test_one_estimate_covers_the_missing_runs_of_every_fold(tmp_path, data):
    with pytest.raises(MissingRuns, match=r"(?s)to train: 5, .*seed 5\n.*seed 9\n"):
        Folds(store=tmp_path, train=False).scores({"mine": RUN.replace(seed=1)})


def test_seeds_are_repeats_on_the_folds_and_never_turn_them_off(tmp_path):
    study = Study.of({"store": tmp_path, "folds": True, "seeds": [0, 3], "calibrate": False})
    jobs = study.jobs(grid({"one-hot": {}}, [1.0], seeds=[0, 3]).values())
    assert [job.run.seed for job in jobs] == [0, 1, 2, 3, 4, 15, 16, 17, 18, 19]
    assert [job.corpus.name for job in jobs[:5]] == [f"ontogum-fold{fold}" for fold in range(5)]
    assert {job.run.copies for job in jobs} == {3}


def test_a_fold_alone_takes_the_runs_of_the_whole(tmp_path):
    study = Folds(store=tmp_path, train=False)
    pooled = study.scores({"weak": "weak"}, measure="paper")
    alone = study.folds[3].scores({"weak": "weak"}, measure="paper")
    assert list(alone.kp) == list(pooled.kp[pooled.fold == 3])
    assert set(study.predictions("weak")) == set(pooled.document)
    with pytest.raises(InputError, match=r"ask one of `study\.folds`"):
        study.documents("dev")


def test_a_users_scorer_is_calibrated_by_the_route_that_centering_takes(tmp_path):
    def mine(document, entities):
        sentences = [
            {number for number, e in enumerate(entities) for m in e if m.start in sentence}
            for sentence in document.sentences
        ]
        return sum(bool(a & b) for a, b in pairwise(filter(None, sentences)))

    study, scorers = Study("sample", tmp_path), [Scorer(mine, "mine")]
    found = study.scores({"words": "string-match"}, scorers=scorers, measure="calibrated")
    assert list(found.mine) == pytest.approx(list(found.not_nocb), abs=0.051)
    assert found.mine.nunique() > 1
    leads = study.shuffle_test("string-match", mine).mine
    assert list(leads) == list(study.shuffle_test("string-match", Settings()).not_nocb)
    won = (50 + 50 * np.sign(leads)).groupby(["document", "block"]).mean()
    assert won.groupby("document").mean()[found.document].tolist() == pytest.approx(
        list(found.mine)
    )
    plain = study.scores({"words": "string-match"}, Settings(window=10), scorers=scorers)
    lead = leads.groupby("document").mean()[found.document]
    assert list(found.mine_shuffled) == pytest.approx(list(plain.mine - lead.to_numpy()), abs=1e-5)


def test_a_users_scorer_sees_blocks_in_windows_and_at_the_papers_lengths(tmp_path):
    def sentences(document, entities):
        assert entities == document.entities  # Gold is cut as the document is.
        return len(document.sentences)

    def expected(window):
        sizes = [len(document.sentences) for document in TEST]
        return np.array([size / math.ceil(size / (window or size)) for size in sizes])

    def found(study, **options):
        return study.scores({"gold": "gold"}, scorers=[sentences], **options).sentences.to_numpy()

    study = Study("sample", tmp_path)
    assert found(study) == pytest.approx(expected(None))
    assert found(study, settings=Settings(window=3)) == pytest.approx(expected(3))
    weighted = sum(count * expected(window) for window, count in PAPER_LENGTHS.items()) / 366
    assert found(study, measure="paper") == pytest.approx(weighted)
    whole = Study("sample", tmp_path, lengths="whole")
    assert found(whole, measure="paper") == pytest.approx(expected(None))


def test_answers_to_the_copies_are_calibrated_and_a_missing_one_is_named(tmp_path):
    study, path = Study("sample", tmp_path), tmp_path / "answers.jsonl"
    texts = [t for d in TEST for t in (d, *centering.shuffled_copies(d, Settings(window=10)))]
    answers = [replace(t, entities=e) for t, e in zip(texts, string_match(texts), strict=True)]
    corpora.write(answers, path)
    found = study.scores({"file": path, "direct": "string-match"}, measure="calibrated")
    assert list(found.kp[found.system == "file"]) == list(found.kp[found.system == "direct"])
    corpora.write(answers[:2] + answers[3:], path)
    with pytest.raises(InputError, match=f"{TEST[0].id}~w10s0c2"):
        study.scores({"file": path}, measure="calibrated")


def test_a_study_knows_who_rereads_and_reads_a_file_again_once_it_changes(tmp_path):
    study, file = Study("sample", tmp_path / "store"), tmp_path / "answers.jsonl"
    documents = study.documents()
    corpora.write(documents, file)
    assert not study.rereads(file)
    tens = Settings(window=10)
    copies = [copy for text in documents for copy in centering.shuffled_copies(text, tens)]
    corpora.write([*documents, *copies], file)
    assert study.rereads(file) and study.rereads("string-match")
    assert not study.rereads("weak")
    assert Study("sample", tmp_path / "store", calibrate=True).rereads("weak")
