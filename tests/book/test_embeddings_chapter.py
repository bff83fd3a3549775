"""The chapter "Embeddings": on the bundled sample, on published runs, and on made-up curves."""

import runpy
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from matplotlib.collections import PolyCollection

from ctlib import report, stats

MADE_UP = runpy.run_path(str(Path(__file__).parents[1] / "stats/test_cloud.py"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("embeddings")


@pytest.fixture
def embeddings(execute, folder):
    """The tests share a store, so that each run is trained once."""
    return partial(execute, "embeddings", folder)


@pytest.fixture
def bands(monkeypatch):
    """For each figure shown: whether it has a band, and whether its caption speaks of one."""
    found, show = [], report.figure

    def figure(drawn, caption, alt):
        found.append((bool(drawn.findobj(PolyCollection)), "band" in caption))
        show(drawn, caption, alt)

    monkeypatch.setattr(report, "figure", figure)
    return found


def made_up(lead, names, **options):
    """A cloud whose score in windows is 50 + 5 × `lead`."""
    return stats.Cloud.of(*MADE_UP["tables"](MADE_UP["rising"], lead, names, **options))


def check_each_number_recovers_what_was_put_in(own):
    def lead(rows):
        quick = rows.embedding == "contextual"
        return rows.fraction * np.where(quick, rows.epoch.clip(upper=2), rows.epoch / 5)

    cloud = made_up(lead, ["contextual", "static"], noise=0)
    largest, best = cloud.where(cloud.table.fraction == 1), cloud.where(cloud.table.best)
    static = cloud.table[cloud.table.embedding == "static"]
    share = largest.values(own["early_share"])
    assert share.windows[["contextual", "contextual − static"]].tolist() == pytest.approx([1, 0.9])
    assert share.standardised["static"] == pytest.approx(0.1)
    assert share.windows[["one-hot", "contextual − one-hot"]].isna().all()
    first = largest.values(own["first_epoch"]).windows
    assert first[["contextual", "static"]].tolist() == pytest.approx([55, 51])
    assert best.values(own["growth"]).windows["contextual − static"] == pytest.approx(10 - 20)
    doubling = best.where(best.table.fraction >= 0.5).values(own["growth_per_doubling"])
    assert doubling.windows["static"] == pytest.approx(10)
    r = cloud.values(own["tracking"]).windows["static"]
    assert r == pytest.approx(static.f1.corr(static.windows))
    # The score orders these checkpoints exactly as F1 does, so the MI is the entropy of three bins.
    mi = cloud.values(own["mean_information"]).windows["static"]
    assert mi == pytest.approx(np.log(3), abs=0.01)

    sinking = made_up(lambda rows: -rows.f1 / 100, ["static"], noise=0)
    assert sinking.values(own["early_share"]).windows.isna().all()
    assert best.values(own["mean_information"]).windows.isna().all()  # Three points fill one bin.


def check_the_intervals_cover_repeated_studies(own):
    gap, names = "contextual − static", ["contextual", "static"]
    clouds = [made_up(lambda rows: rows.f1 / 50, names, seed=seed) for seed in range(20)]
    for statistic, replace in ((own["tracking"], True), (own["mean_information"], False)):
        spread = np.std([cloud.values(statistic).windows[gap] for cloud in clouds], ddof=1)
        options = {"measures": ["windows"], "replace": replace, "resamples": 100}
        found = [cloud.estimates(statistic, **options).windows[gap] for cloud in clouds[:3]]
        reach = np.mean([(each.high - each.low) / 2 for each in found]) / spread
        assert 1.6 < reach < 5  # 1.96 is exact. On one split, curved statistics get wide intervals.


def test_the_numbers_are_right_on_the_sample_and_on_made_up_curves(embeddings, bands):
    page = embeddings(metric="cheap")
    own = page.variables
    scores = own["study"].scores(own["runs"], own["settings"], measure="paper")
    means = scores.groupby("fraction").cheap.mean()
    assert own["slope"].paper["one-hot"].value == pytest.approx((means[1] - means[0.5]) / 0.5)
    assert f"{means[1]:.1f} with one-hot" in page.finding
    assert "This needs both contextual and static runs." in page.text
    assert bands == [(True, True), (False, False)] * 2  # Two seeds: the curves have bands.

    check_each_number_recovers_what_was_put_in(own)
    check_the_intervals_cover_repeated_studies(own)


def test_a_readers_scorer_is_followed_even_on_one_checkpoint(embeddings):
    scorers = "scorers = [lambda document, entities: {'found': len(entities)}]"
    page = embeddings(scorers=scorers, metric="found", fractions=[1.0], seeds=[0], epochs=1)
    study, runs, points = map(page.variables.get, ("study", "runs", "points"))
    found = study.predictions(*runs.values()).values()
    assert points.whole.item() == pytest.approx(np.mean([len(each) for each in found]))
    undecided = {"paper": "undecided", "calibrated": "undecided"}
    assert page.verdicts == dict.fromkeys(["5", "6a", "6b", "7", "8"], undecided)
    assert "KP" not in page.text


def test_it_shows_the_stored_seed_and_lists_the_other_on_the_folds(execute, monkeypatch, bands):
    def quickly(*arrays, **options):
        return stats.estimates(*arrays, **options | {"resamples": 10})

    monkeypatch.setattr("ctlib.stats.cloud.estimates", quickly)
    page = execute("embeddings", params=None, train=False, fractions=[1.0], seeds=[0, 1])
    assert len(page.missing) == 3 * 5
    assert "tested in 5 folds" in page.text
    assert page.claims["6b"]["estimates"]["paper"][0][0] == pytest.approx(-1.4, abs=0.05)
    assert "This needs two fractions or more." in page.text
    assert bands == [(False, False)] * 4


def test_with_nothing_trained_it_lists_the_runs(execute):
    page = execute("embeddings", train=False)
    assert page.stopped
    assert len(page.missing) == 4


@pytest.mark.browser
def test_with_one_seed_no_caption_speaks_of_a_band(browser):
    browser.visit("embeddings", 390)
    captions = [caption.text for caption in browser.wait_for("article img + .caption")]
    assert len(captions) == 4
    assert all("After the paper's Figure" in text and "band" not in text for text in captions)
