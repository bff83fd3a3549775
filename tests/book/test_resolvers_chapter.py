"""The chapter "Resolvers": on the bundled sample, and on the published runs."""

from itertools import combinations

import pytest

from ctlib import InputError, centering, corpora
from ctlib.evaluation import conll_f1, count
from ctlib.study import labelled_runs

TINY = {"embedding": "one-hot", "hidden": 32, "ffnn": 32, "epochs": 2}


def test_a_new_resolver_is_trained_scored_and_timed(execute, manuals_scorer):
    resolvers = {
        "mine": {"model": "incremental", **TINY},
        "linker": {"gold_mentions": True, **TINY},
    }
    page = execute("resolvers", scorers=manuals_scorer, metric="carried", resolvers=resolvers)
    study, runs, costs = map(page.variables.get, ("study", "runs", "costs"))

    found = study.predictions(runs["mine"])
    counts = sum(count(d.entities, found[d.id]) for d in corpora.load("sample", "test"))
    assert page.variables["f1"]["mine"].value == pytest.approx(100 * conll_f1(counts), abs=1e-3)
    assert "their carried score" in page.finding
    assert "*linker* scores" in page.text
    assert list(costs.index) == ["mine"]
    weights = study.resolver(runs["mine"]).learned().values()
    assert costs.trained_weights["mine"] == sum(weight.numel() for weight in weights)


def test_the_window_and_the_metric_reach_the_finding(execute):
    page = execute("resolvers", metric="cheap", window=3)
    settings = centering.Settings(window=3, permutations=100)
    gold = centering.score(corpora.load("sample", "test"), settings=settings).scores["cheap"]
    assert "In windows of 3 sentences, their Cheap score" in page.finding
    assert page.finding.endswith(f"where gold has {gold:.1f}.")


def test_the_published_runs_are_named_apart_and_a_missing_one_is_left_out(
    execute, tmp_path, monkeypatch
):
    monkeypatch.setenv("CTLIB_DATA", str(tmp_path / "data"))
    published = list(labelled_runs("published"))
    resolvers = {label: label for label in published} | {"mine": TINY}
    page = execute("resolvers", params=None, train=False, resolvers=resolvers)

    assert len(page.missing) == 1
    assert not list(tmp_path.iterdir())
    assert "from 37.9 to 68.0 CoNLL F1, and read from 194 to 1,440 words" in page.finding
    assert "C2F, fine-tuned C2F, second order +5.9 [+4.6, +7.2]" in page.text
    axes, f1, speed = map(page.variables.get, ("speed_axes", "f1", "speed"))
    places = {name.get_text(): name.xy for name in axes.texts}
    assert places == {label: (speed[label], f1[label].value) for label in published}
    axes.figure.draw_without_rendering()
    boxes = [name.get_window_extent() for name in axes.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_with_nothing_trained_it_stops_cleanly(execute):
    page = execute("resolvers", train=False)
    assert page.stopped
    assert len(page.missing) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"metric": "kq"}, "metric must be one of"),
        ({"resolvers": "strong"}, "'published' or a mapping"),
        ({"resolvers": {"a": "gold"}}, "'a' must be training settings"),
    ],
)
def test_a_wrong_setting_is_refused_before_anything_trains(execute, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        execute("resolvers", **change)
    assert not list(tmp_path.glob("store/runs/*"))


@pytest.mark.browser
def test_the_resolvers_figure_gives_names_and_corefqa_is_called_a_miniature(browser):
    browser.visit("resolvers")
    figure = browser.wait_for("article img")[0]
    named = [point.partition(":")[0] for point in figure.get_attribute("alt").split("; ")]
    assert named == list(labelled_runs("published"))
    text = browser.wait_for("article")[0].text
    assert text.count("is a miniature, whose score tells nothing about the real one") == 1
