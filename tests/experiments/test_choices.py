"""The tables of the chapter "How much do the choices matter?", on the bundled sample."""

from dataclasses import replace
from operator import ne

import numpy as np
import pandas as pd
import pytest

from ctlib import InputError, centering, corpora, stats
from ctlib.document import as_entities
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.experiments.choices import probes, specifications
from ctlib.experiments.choices.readings import Readings
from ctlib.study import Study, grid

PRIMARY = centering.Settings(window=5, permutations=50)
EVERY = specifications.settings(PRIMARY, [5])
OTHER = replace(PRIMARY, weight="semantic", candidates="include-singleton", window=None)
RUNS = grid({"one-hot": {"hidden": 16, "ffnn": 16, "learning_rate": 0.02}}, [1.0], [0, 1], 4)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("store")


@pytest.fixture(scope="module")
def study(store):
    return Study("sample", store)


def test_every_combination_occurs_once_and_a_neighbour_differs_in_one_choice(study):
    assert len(set(EVERY)) == len(EVERY) == 32
    assert {PRIMARY, OTHER} <= set(EVERY)
    index = specifications.scores(study, {"gold": "gold"}, EVERY)["gold"].index
    centre = specifications.specification(PRIMARY)
    near = specifications.neighbours(index, centre)
    assert set(near.values()) == {row for row in index if sum(map(ne, row, centre)) == 1}


def test_the_curve_agrees_with_stored_scores_and_stores_none_of_its_own(study, store):
    found = specifications.correlations(study, RUNS, PRIMARY, EVERY)
    assert len({path.name for path in store.glob("scores/*/centering-*")}) == 1

    def r(settings, metric):
        _, counts, scores = stats.stack(study.scores(RUNS, settings, "all"), COUNTS, metric)
        return stats.correlation(conll_f1(counts.sum(axis=1)), scores.mean(axis=1))

    row = found.loc[specifications.specification(OTHER, "cheap")]
    assert row.r.value == pytest.approx(r(OTHER, "cheap"), abs=1e-3)
    assert row.change.value == pytest.approx(r(OTHER, "cheap") - r(PRIMARY, "kp"), abs=1e-3)

    from_cheap = specifications.correlations(study, RUNS, PRIMARY, [OTHER], "cheap").change
    expected = r(OTHER, "cheap") - r(PRIMARY, "cheap")
    assert from_cheap[row.name].value == pytest.approx(expected, abs=1e-3)


def test_each_systems_scores_are_those_of_the_study(study):
    systems = {"run": next(iter(RUNS.values())), "gold": "gold"}
    found = specifications.scores(study, systems, [PRIMARY, OTHER])
    _, expected = stats.stack(study.scores(systems, OTHER), "salience")
    row = specifications.specification(OTHER, "salience")
    assert np.allclose([found[name].loc[row] for name in systems], expected, atol=2e-3)


def test_a_reading_keeps_the_heads_that_its_mentions_declare():
    def moved(entities):
        return as_entities([replace(m, start=0, head=m.end) for m in entity] for entity in entities)

    documents = corpora.load("sample", "test")
    found = {document.id: moved(document.entities) for document in documents}
    expected, plain = (centering.score(documents, f, PRIMARY).to_frame().kp for f in (found, None))
    assert not expected.equals(plain)
    [ours] = Readings.of(documents, [list(found.values())]).score(PRIMARY, "kp")
    assert ours == pytest.approx(expected)


def test_an_empty_grid_is_refused(study):
    with pytest.raises(InputError, match="no runs"):
        specifications.correlations(study, {}, PRIMARY, EVERY)


def test_variance_goes_to_the_choices_that_make_it():
    index = pd.MultiIndex.from_product([[0, 1]] * 6, names=specifications.CHOICES)
    rows = index.to_frame()
    shares = specifications.explained(rows.weight + 3 * rows.window)
    assert shares.to_numpy() == pytest.approx([0.1, 0, 0, 0, 0.9, 0])
    assert specifications.explained(0 * rows.weight).isna().all()


def gold_scores(study, settings, metric):
    [scores] = stats.stack(study.scores({"gold": "gold"}, settings), metric)[1]
    return pytest.approx(scores, abs=2e-3)


@pytest.mark.parametrize("metric", ["kp", "cheap"])
def test_every_probe_starts_from_golds_own_scores(study, metric):
    gold, whole = (gold_scores(study, s, metric) for s in (PRIMARY, replace(PRIMARY, window=None)))
    assert probes.reread(study, "gold", PRIMARY, 12, metric).real.to_numpy() == gold
    for _, steps in probes.damaged(study, PRIMARY, metric).groupby("kind"):
        assert probes.at_f1(steps, metric, 100) == gold
        assert probes.at_f1(steps, "whole", 100) == whole
        assert steps.groupby("share").f1.first().is_monotonic_decreasing


def test_a_score_is_interpolated_between_steps_and_never_beyond():
    steps = pd.DataFrame({"document": "d", "share": [0, 0.5], "f1": [100, 60], "kp": [80, 60]})
    assert probes.at_f1(steps, "kp", 90).tolist() == [75]
    assert np.isnan(probes.at_f1(steps, "kp", 50)).all()


def test_shuffled_text_is_at_chance_unless_its_links_follow_the_order(study):
    means = probes.shuffled(study, PRIMARY).groupby("span").kp.mean()
    assert means.to_numpy() == pytest.approx(50, abs=10)

    whole = replace(PRIMARY, window=None)
    gold, cut = (probes.reread(study, s, whole, 12) for s in ("gold", "longest links cut"))
    assert gold.long[0] > 0 == cut.long[0]
    assert cut.f1[0] < gold.f1[0] == 100
    assert cut.shuffled.mean() > max(gold.shuffled.mean(), 75)


def test_a_new_seed_does_not_run_the_resolver_again(study, monkeypatch):
    run = next(iter(RUNS.values()))
    first = probes.reread(study, run, PRIMARY, 40)
    monkeypatch.setattr(Study, "resolver", lambda *_: pytest.fail("it needed the weights"))
    assert probes.reread(study, run, replace(PRIMARY, seed=1), 40).f1.equals(first.f1)


def test_every_length_of_block_has_the_same_texts(study):
    documents = probes.by_block_length(study, PRIMARY).groupby("length").document.agg(tuple)
    assert len(documents) > 1
    assert documents.nunique() == 1
    lengths = probes.by_document_length(study, PRIMARY)
    assert lengths.sentences.sum() == study.sizes().sentences.sum()
