"""The scores behind the verdicts, and pooling them over folds."""

import shutil
from dataclasses import replace

import pytest

from ctlib import InputError, centering, corpora
from ctlib.centering import METRICS, Recency, Settings
from ctlib.cli import main
from ctlib.folds import Folds
from ctlib.models import Run, string_match
from ctlib.study import MissingRuns, Study
from ctlib.study.measures import PAPER_LENGTHS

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
    found = study.scores({"run": RUN}, replace(settings, window=4, seed=7), measure="calibrated")
    assert expected.to_frame().links.sum()
    assert close(found, expected.to_frame())
    if "links" in found:
        assert list(found.links) == list(expected.to_frame().links)
        assert list(found.links_shuffled) == list(expected.to_frame().shuffled_links)
    assert main(["verify", "--corpus", "sample", "--store", str(tmp_path)]) == 0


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
    for system in (tmp_path / "out.jsonl", replace(RUN, copies=0)):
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
        Folds(store=tmp_path, train=False).scores({"mine": replace(RUN, seed=1)})


def test_seeds_of_ones_own_ask_for_the_official_split():
    assert Folds.of({"folds": True, "seeds": [0, 1, 2]}).crossed
    assert not Folds.of({"folds": True, "seeds": [0, 1, 2, 3]}).crossed
