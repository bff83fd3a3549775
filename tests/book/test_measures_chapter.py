"""The chapter "What does the score measure?", on the bundled sample."""

import pytest

from ctlib import InputError, centering, corpora
from ctlib.models import string_match


def test_the_theory_is_the_calibrated_score_and_each_control_lacks_what_it_says(execute):
    own = execute("what_it_measures", metric="not_nocb").variables
    documents, scores = corpora.load("sample", "test"), own["scores"]
    for label, resolve in {"gold": None, "string match": string_match}.items():
        found = centering.calibrated(documents, resolve, centering.Settings(window=10))
        assert scores.loc[label].theory.mean() == pytest.approx(found.scores["not_nocb"])
        assert scores.loc[label].mentions.eq(50).all()
        links = own["links"].loc[label]
        assert links.links.sum() == links.copy_links.sum() == found.to_dict()["links"]
    assert scores.theory.equals(scores.random)  # No ranking changes whether there is a Cb.
    assert scores.loc["gold"].shared.mean() > 50

    real, swapped = own["example"].values()
    assert [name for name in real if real[name] != swapped[name]] == ["KP count"]


def test_a_planted_ranking_moves_only_the_metrics_that_read_a_ranking(execute):
    def planted(metric):
        own = execute("what_it_measures", metric=metric).variables
        return own["planted"].sub(own["scores"].random["gold"], axis="index")

    assert planted("not_nocb").eq(0).all(axis=None)
    assert planted("cheap")["Planted in 100% of sentences"].mean() > 0


def test_without_a_resolver_it_stops_and_a_wrong_metric_trains_nothing(execute, tmp_path):
    assert execute("what_it_measures", train=False).stopped
    with pytest.raises(InputError, match="metric must be one of"):
        execute("what_it_measures", metric="kq")
    assert not list(tmp_path.rglob("run.json"))
