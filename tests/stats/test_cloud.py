"""Statistics on a cloud of checkpoints, on made-up scores whose true curves are known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from ctlib.errors import InputError
from ctlib.evaluation import COUNTS
from ctlib.stats import Cloud, binned_mi, correlation, segmented
from ctlib.study import Study

DOCUMENTS, EPOCHS = 30, 20


def association(points):
    return {"r": correlation(points.f1, points.score)}


def information(points):
    return {"mi": binned_mi(points.f1, points.score)}


def bend(points):
    fit = segmented(points.f1, points.score, 50)
    return {"below": fit.below, "above": fit.above, "change": fit.above - fit.below}


def tables(f1, lead, embeddings=("contextual", "static", "one-hot"), noise=1.0, seed=0):
    """`Study.scores` for three seeds, given F1 and the standardised score of each checkpoint."""
    rng = np.random.default_rng(seed)
    design = product(embeddings, (0.1, 0.5, 1.0), range(3), range(1, EPOCHS + 1))
    rows = pd.DataFrame(design, columns=["embedding", "fraction", "seed", "epoch"])
    rows["system"] = rows.embedding + rows.fraction.astype(str) + "-" + rows.seed.astype(str)
    run = pd.factorize(rows.system)[0]
    rows["f1"] = f1(rows) + noise * rng.normal(size=run.max() + 1)[run]
    rows["lead"] = lead(rows) + noise * rng.normal(0, 0.05, run.max() + 1)[run]
    fixed = {"system": ["string match", "gold"], "epoch": 1, "f1": [25, 100], "lead": [1, 6]}
    rows = pd.concat([rows, pd.DataFrame(fixed)])
    rows = rows.assign(run=rows.system, best=rows.epoch == EPOCHS, fold=0)

    rows = rows.merge(pd.DataFrame({"document": range(DOCUMENTS)}), how="cross")
    of_document = rng.normal(0, 0.2, DOCUMENTS)[rows.document]
    rows["kp_z"] = rows.lead + noise * (of_document + rng.normal(0, 0.6, len(rows)))
    right = rows.f1 + noise * rng.normal(0, 5, len(rows))
    rows = rows.assign(**{name: right if "numerator" in name else 100 for name in COUNTS})
    rows = rows.drop(columns=["f1", "lead"])
    return rows.assign(kp=50 + 5 * rows.kp_z), rows.assign(kp=100 * ndtr(rows.kp_z))


def rising(rows):
    return 10 + 20 * rows.fraction + 2 * rows.epoch


def test_a_cloud_has_a_point_a_checkpoint_and_keeps_the_baselines_apart():
    windows, whole = tables(rising, lambda rows: rows.f1 / 10, noise=0)
    cloud = Cloud.of(windows, whole, others=["static0.1-0"])
    points = cloud.table

    assert len(points) == 27 * EPOCHS
    assert np.allclose(points.f1, rising(points))
    assert np.allclose(points.windows, 50 + points.f1 / 2)
    assert np.allclose(points.whole, 100 * ndtr(points.standardised))
    assert set(points.system[points.group == "named runs"]) == {"static0.1-0"}
    assert cloud.baselines.standardised.to_dict() == {"gold": 6, "string match": 1}
    assert list(cloud.baselines.index) == ["gold", "string match"]


def test_a_cloud_follows_a_column_that_has_no_standardised_form():
    windows, whole = (t.assign(mine=-t.kp) for t in tables(rising, lambda r: r.f1 / 10, noise=0))
    cloud = Cloud.of(windows, whole, metric="mine")

    assert np.allclose(cloud.table.windows, -50 - cloud.table.f1 / 2)
    assert cloud.values(association).windows["r"] == pytest.approx(-1)
    assert list(cloud.chance) == ["windows", "whole"]
    assert cloud.values(lambda points: {"chance": points.chance}).isna().all(axis=None)
    assert Cloud.of(windows, whole, metric="mine", calibrated=windows).chance["calibrated"] == 50
    with pytest.raises(InputError, match="column 'yours'"):
        Cloud.of(windows, whole, metric="yours")


def test_a_cloud_needs_runs_and_baselines():
    windows, whole = tables(rising, lambda rows: rows.f1 / 10, ["static"])
    for kept, cause in ((windows.embedding.isna(), "no runs"), (windows.system != "gold", "gold")):
        with pytest.raises(InputError, match=cause):
            Cloud.of(windows[kept], whole[kept])


def test_the_knee_and_the_slopes_are_recovered():
    def lead(rows):
        return np.minimum(rows.f1 / 10, 5 + (rows.f1 - 50) / 100)

    cloud = Cloud.of(*tables(rising, lead, noise=0))
    slopes = cloud.values(bend).standardised
    assert slopes[["below", "above"]].tolist() == pytest.approx([0.1, 0.01])


def test_a_cloud_takes_further_measures_and_each_fold_alone():
    windows, whole = tables(rising, lambda rows: rows.f1 / 10, ["static"], noise=0)
    windows["fold"] = windows.document % 2
    calibrated = windows.assign(kp=60 + windows.fold, kp_shuffled=55)
    cloud = Cloud.of(windows, whole, calibrated=calibrated)

    def level(points):
        return {"mean": points.score.mean()}

    assert np.allclose(cloud.table.net, cloud.table.windows - 55)
    assert [cloud.values(level, fold).calibrated["mean"] for fold in (0, 1, None)] == [60, 61, 60.5]
    with pytest.raises(InputError, match="not paper"):
        cloud.estimates(level, measures=["paper"])


def test_estimates_are_stored_under_their_data_and_seed(tmp_path):
    keep = Study("sample", tmp_path).table
    first, second = (Cloud.of(*tables(rising, lambda r: r.f1 / 15, seed=s)) for s in (0, 1))

    def stored(cloud, seed=0):
        found = cloud.estimates(association, keep, measures=["windows"], resamples=20, seed=seed)
        return found.windows["r"]

    fresh = first.estimates(association, measures=["windows"], resamples=20).windows["r"]
    assert stored(first) == stored(first) == fresh
    assert len(list(tmp_path.rglob("*.parquet"))) == 1
    assert stored(second).value != fresh.value
    assert stored(first, seed=1).low != fresh.low


@pytest.mark.parametrize(
    ("statistic", "name", "replace"),
    [(association, "r", True), (bend, "change", True), (information, "mi", False)],
)
def test_intervals_are_wide_enough_to_cover_repeated_studies(statistic, name, replace):
    def study(seed):
        embeddings = ["contextual", "static"]
        return Cloud.of(*tables(rising, lambda rows: rows.f1 / 50, embeddings, seed=seed))

    clouds = [study(seed) for seed in range(20)]
    spread = np.std([cloud.values(statistic).windows[name] for cloud in clouds], ddof=1)
    options = {"measures": ["windows"], "replace": replace, "resamples": 100}
    found = [cloud.estimates(statistic, **options).windows[name] for cloud in clouds[:3]]
    reach = np.mean([(each.high - each.low) / 2 for each in found]) / spread
    assert 1.6 < reach < 5  # 1.96 is exact. On one split, curved statistics get wide intervals.


def test_a_statistic_written_in_a_notebook_is_stored_under_its_own_source(tmp_path):
    def written(extreme):
        def lowest(points):
            return {"x": points.score.min()}

        def highest(points):
            return {"x": points.score.max()}

        statistic = {"min": lowest, "max": highest}[extreme]
        statistic.__name__ = "mine"
        return statistic

    cloud = Cloud.of(*tables(rising, lambda rows: rows.f1 / 10, ["static"]))
    for extreme in ("min", "max"):
        keep = Study("sample", tmp_path).table
        found = cloud.estimates(written(extreme), keep, measures=["windows"], resamples=8)
        assert found.windows["x"].value == pytest.approx(cloud.table.windows.agg(extreme))
