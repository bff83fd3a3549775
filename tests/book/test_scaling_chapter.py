"""The chapter "Scaling": on the bundled sample, on the published folds, and on made-up curves."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from matplotlib.text import Annotation
from selenium.webdriver.support.ui import Select

from ctlib import corpora, stats
from ctlib.centering import Settings, shuffled_copies
from ctlib.errors import InputError
from ctlib.models import string_match

SMALL = {"fractions": [1.0], "seeds": [0], "resolvers": {}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("scaling")


@pytest.fixture
def scaling(execute, folder):
    """The tests share a store, so that each run is trained once."""
    return partial(execute, "scaling", folder)


def made_up(f1, score):
    return stats.Points(f1, score, embedding=None, fraction=None, epoch=None, chance=50)


def test_the_claims_follow_the_checkpoints_and_the_statistics_recover_a_curve(scaling):
    page = scaling(metric="cheap", weight="semantic")
    own = page.variables
    study, points = own["study"], own["points"]
    assert points.group.value_counts().to_dict() == {"one-hot": 16, "named runs": 2}
    settings = Settings(weight="semantic", permutations=100)
    for measure in ("paper", "calibrated"):
        scores = study.scores(own["runs"], settings, "all", measure=measure)
        means = scores.groupby(["system", "epoch"], sort=False).cheap.mean()
        r = page.claims["3"]["estimates"][measure][0][0]
        assert r == pytest.approx(np.corrcoef(points.f1, means)[0, 1])
    assert "Cheap (semantic weight" in page.finding
    assert "The test needs points that reach 65 F1, and two configurations" in page.text
    [headline] = page.all("headline")
    assert "no clear link" in headline  # The sample is too small for an interval.
    assert f"end at {points.f1.max():.0f} F1" in headline

    f1 = np.arange(10.0, 71)
    bent = made_up(f1, np.minimum(f1 / 2, 25 + (f1 - 50) / 10))
    slopes = {"below": 0.5, "above": 0.1, "alone": 0.1, "change": -0.4, "excess": 0.1 - 0.5 / 4}
    assert own["flattening"](bent) == pytest.approx(slopes)
    assert own["flattening"](made_up(f1, f1))["excess"] == pytest.approx(0.75)
    assert own["best_knee"](bent) == pytest.approx({"knee": 50, "bend": -0.4, "gain": 1})
    assert own["association"](made_up(f1, -f1))["r"] == pytest.approx(-1)
    assert own["information"](made_up(f1[:60], f1[:60]))["mi"] == pytest.approx(np.log(3))


def test_the_ladder_climbs_from_the_best_run_to_gold_and_repairs_every_order_alike(scaling):
    own = scaling(**SMALL).variables
    ladder, study = own["ladder"], own["study"]
    for share, system in {0: own["runs"][own["best"]], 1: "gold"}.items():
        for measure in study.measures:
            scores = own["scores_of"](study, "end", system, measure)
            assert ladder[measure][share].mean() == pytest.approx(scores.kp.mean(), abs=0.1)
    assert ladder.conll_f1.mean().is_monotonic_increasing
    assert ladder.conll_f1[1].mean() == pytest.approx(100)

    text = study.documents()[0]
    texts = [text, *shuffled_copies(text, Settings())]
    mended = own["repaired"]({one.id: () for one in texts}, 0.5, texts)
    real, *shuffled = (
        sorted(sorted(one.words[m.start : m.end + 1] for m in entity) for entity in entities)
        for one, entities in zip(texts, mended, strict=True)
    )
    assert 0 < len(real) < len(text.entities)
    assert shuffled == [real] * 3


def test_further_systems_are_named_points_that_enter_no_verdict(scaling, folder):
    documents = corpora.load("sample", "test")
    copies = [copy for one in documents for copy in shuffled_copies(one, Settings(window=10))]
    for name, texts in {"answers": [*documents, *copies], "plain": list(documents)}.items():
        answers = zip(texts, string_match(texts), strict=True)
        resolved = [replace(text, entities=entities) for text, entities in answers]
        corpora.write(resolved, folder / f"{name}.jsonl")

    page = scaling(**SMALL, more_systems={"$_$": "answers.jsonl", "gold": "plain.jsonl"})
    expected = page.variables["cloud"].baselines.loc["string match"]
    paper, calibrated = (
        {text.get_text(): text.xy for text in axes.texts if isinstance(text, Annotation)}
        for axes in page.variables["drawn"].axes
    )
    assert paper == dict.fromkeys(["$_$", "gold"], pytest.approx((expected.f1, expected.paper)))
    assert calibrated == {"$_$": pytest.approx((expected.f1, expected.calibrated))}
    assert "Only the paper's score is shown for system 'gold'" in page.text
    assert page.claims == scaling(**SMALL).claims


def test_a_readers_scorer_gets_both_verdicts(scaling):
    scorers = "scorers = [lambda document, entities: {'found': len(entities)}]"
    page = scaling(**SMALL, scorers=scorers, metric="found")
    study, runs, points = map(page.variables.get, ("study", "runs", "points"))
    last = study.predictions(*runs.values(), epoch=4).values()
    assert points.whole.iloc[-1] == pytest.approx(np.mean([len(found) for found in last]))
    assert [list(claim) for claim in page.verdicts.values()] == [["paper", "calibrated"]] * 3
    r = page.claims["3"]["estimates"]["paper"][0][0]
    assert r == pytest.approx(points.f1.corr(points.paper))
    assert page.variables["chance"].to_dict() == {"calibrated": 50, "net": 0}
    assert "KP" not in page.finding


def test_a_wrong_metric_or_file_shows_before_anything_trains(execute, tmp_path):
    with pytest.raises(InputError, match="'mine' is neither"):
        execute("scaling", metric="mine")
    with pytest.raises(InputError, match=r"absent\.jsonl"):
        execute("scaling", more_systems={"mine": "absent.jsonl"})
    assert not list(tmp_path.rglob("run.json"))


def test_with_nothing_trained_it_lists_the_runs_but_no_control(execute):
    resolvers = {"oracle": {"embedding": "one-hot", "gold_mentions": True}}
    page = execute("scaling", train=False, resolvers=resolvers)
    assert page.stopped
    assert len(page.missing) == 4


def test_another_seed_is_a_repeat_on_each_fold(execute, monkeypatch):
    def quickly(*arrays, **options):
        return stats.estimates(*arrays, **options | {"resamples": 10})

    monkeypatch.setattr("ctlib.stats.cloud.estimates", quickly)
    page = execute("scaling", params=None, train=False, fractions=[1.0], seeds=[0, 1], resolvers={})
    missing = {(run["seed"], corpus) for run, corpus, _ in map(json.loads, page.missing)}
    assert missing == {(5 + fold, f"ontogum-fold{fold}") for fold in range(5)}
    assert len(page.missing) == 15
    assert "74 checkpoints on 237 test documents" in page.finding
    assert "repeats" not in page.variables["parameters"]


@pytest.mark.browser
def test_the_headline_gives_its_interval_and_where_the_points_end(built):
    page = built("scaling")
    [headline] = page.all("headline")
    _, low, high = page.claims["3"]["estimates"]["calibrated"][0]
    assert f"[{low:.2f}, {high:.2f}]" in headline
    assert "end at 72 F1" in headline and "A real step" in headline
    assert page.claims["4b"]["text"].endswith("end at 72")


@pytest.mark.browser
def test_the_chart_has_a_legend_and_a_tap_names_a_run_in_the_chosen_measure(browser):
    browser.visit("scaling", 390)
    labels = {label.text for label in browser.wait_for(".chart.live .role-legend-label text")}
    assert labels >= {"contextual", "static", "one-hot", "named runs", "gold", "chance"}
    # Selenium scrolls to the menu, and a page that is still gliding would slip under the tap.
    browser.execute_script("document.documentElement.style.scrollBehavior = 'auto'")
    Select(*browser.wait_for(".chart select")).select_by_visible_text("Calibrated")
    browser.tap(browser.wait_for(".chart .role-mark.mark-symbol path")[-1])
    [tooltip] = browser.wait_for("#vg-tooltip-element.visible")
    told = dict(line.split(maxsplit=1) for line in tooltip.text.splitlines())
    assert told["system"] == "weak"
    assert 50 < float(told["score"]) < 60  # The paper's score is above 60 there.
