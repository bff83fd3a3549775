"""The chapter "How much do the choices matter?", executed for real on the bundled sample."""

import re
from itertools import pairwise
from operator import ne
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from ctlib import InputError, centering, corpora, stats
from ctlib.document import as_entities
from ctlib.evaluation import COUNTS, conll_f1, count

SMALL = {"fractions": [1.0], "seeds": [0], "weight": "semantic", "metric": "salience"}
PRIMARY = centering.Settings(weight="semantic", window=5, permutations=100)
OTHER = centering.Settings(candidates="include-singleton", nulls="keep", permutations=100)
OTHER_ROW = ("grammatical weight", "max aggregation", "include-singleton", "keep nulls")
KINDS = ["mentions dropped", "entities merged", "entities split", "random links cut"]
KINDS += ["longest links cut", "shortest links cut"]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return SimpleNamespace(folder=tmp_path_factory.mktemp("choices"), page=None)


@pytest.fixture
def page(shared, execute):
    shared.page = shared.page or execute("choices", folder=shared.folder, **SMALL)
    return shared.page


@pytest.fixture
def chapter(page):
    return SimpleNamespace(**page.variables)


def at(*entities):
    return as_entities([(word, word) for word in entity] for entity in entities)


def damage(chapter, entities, kind, share, seed=0):
    return chapter.DAMAGE[kind](entities, share, np.random.default_rng(seed))


def by_document(study, system, settings, metric, **options):
    return stats.stack(study.scores({"": system}, settings, **options), metric)[1][0]


def test_the_page_names_its_settings_and_shows_nothing_clearly_on_the_sample(page):
    assert "clearly above 0 in 0 of 192 specifications" in page.finding
    assert "Strong's calibrated lead over weak" in page.finding
    assert "Salience on windows of 5 (semantic weight" in page.finding
    assert "KP" not in page.finding
    assert "No single change clearly raises" in page.text
    [setting] = page.all("setting")
    assert "of sample" in setting and "one-hot words" in setting and "1 seed" in setting
    assert "frozen" not in page.text.lower()


def test_every_combination_occurs_once_and_a_neighbour_differs_in_one_choice(chapter):
    index = chapter.scores["gold"].index
    assert len(set(index)) == len(index) == 2**4 * 2 * 6
    near = {row for row in index if sum(map(ne, row, chapter.primary_row)) == 1}
    assert set(chapter.neighbours.values()) == near


def test_the_correlations_are_those_of_the_studys_own_scores(chapter):
    def r(settings, metric):
        table = chapter.study.scores(chapter.runs, settings, "all")
        _, counts, scores = stats.stack(table, COUNTS, metric)
        return np.corrcoef(conll_f1(counts.sum(axis=1)), scores.mean(axis=1))[0, 1]

    found = chapter.correlation.loc[*OTHER_ROW, "whole documents", "Cheap"]
    assert found["r"].value == pytest.approx(r(OTHER, "cheap"), abs=1e-3)
    change = r(OTHER, "cheap") - r(PRIMARY, "salience")
    assert found["change"].value == pytest.approx(change, abs=1e-3)


@pytest.mark.parametrize(
    ("title", "span", "measure"),
    [
        ("Strong's lead over weak", "whole documents", "plain"),
        ("Strong's calibrated lead over weak", "windows of 10", "calibrated"),
    ],
)
def test_a_lead_is_the_difference_of_two_resolvers_scores(chapter, title, span, measure):
    strong, weak = (
        by_document(chapter.study, chapter.named[name], OTHER, "kp", measure=measure)
        for name in ("strong", "weak")
    )
    lead = chapter.curves[title][*OTHER_ROW, span, "KP"]
    assert lead.value == pytest.approx((strong - weak).mean(), abs=2e-3)
    assert lead.value != 0


def test_variance_goes_to_the_choices_that_make_it(chapter):
    rows = pd.MultiIndex.from_product([[0, 1]] * 6, names=chapter.CHOICES).to_frame()
    shares = chapter.shares(rows.weight + 3 * rows.window)
    assert shares.to_numpy() == pytest.approx([0.1, 0, 0, 0, 0.9, 0])


@pytest.mark.parametrize("kind", KINDS)
def test_damage_starts_at_gold_and_each_step_adds_errors(chapter, kind):
    gold = corpora.load("sample", "train")[0].entities
    steps = [damage(chapter, gold, kind, share) for share in (0, 0.3, 0.6, 0.9)]
    f1 = [conll_f1(count(gold, step)) for step in steps]

    assert steps[0] == gold
    assert all(before > after for before, after in pairwise(f1))
    for before, after in pairwise(steps):
        small, large = (before, after) if kind == "entities merged" else (after, before)
        assert all(any(set(part) <= set(whole) for whole in large) for part in small)
    assert damage(chapter, (), kind, 0.5) == ()


def test_links_are_cut_by_length_and_only_annotated_singletons_remain(chapter):
    gold = at([0, 2, 50, 53], [5, 6, 16, 20], [99])
    assert chapter.link_lengths(gold).tolist() == [2, 48, 3, 1, 10, 4]
    longest, shortest = (damage(chapter, gold, kind, 2 / 6) for kind in KINDS[4:])
    assert longest == at([0, 2], [50, 53], [5, 6], [16, 20], [99])
    assert shortest == at([2, 50, 53], [6, 16, 20], [99])


def test_a_split_has_the_pieces_of_a_cut_but_interleaves_them(chapter):
    split, cut = (damage(chapter, at(range(40)), kind, 0.1) for kind in KINDS[2:4])
    assert sorted(map(len, cut)) == sorted(map(len, split))
    assert chapter.link_lengths(cut).max() == 1 < chapter.link_lengths(split).max()


def test_merging_keeps_every_mention_and_dropping_removes_its_share(chapter):
    assert damage(chapter, at([0, 2], [1, 5], [9]), "entities merged", 1) == at([0, 1, 2, 5, 9])
    [left] = damage(chapter, at(range(40)), "mentions dropped", 0.25)
    assert len(left) == 30


def test_a_wrong_cut_raises_the_storys_score_and_not_its_count(chapter):
    gold, cut = chapter.example.values()
    assert gold["KP count of the real order"] == cut["KP count of the real order"] == 9
    assert cut["Score"] > gold["Score"] + 20


def test_an_effect_is_read_between_two_steps_and_never_beyond(chapter):
    own = chapter.damaged[chapter.damaged.kind == "mentions dropped"]
    gold, first = (own[own.share == share] for share in chapter.SHARES[:2])
    expected = by_document(chapter.study, "gold", PRIMARY, "salience")
    assert gold.windows.to_numpy() == pytest.approx(expected, abs=2e-3)
    halfway = chapter.effect("mentions dropped", (100 + first.f1.iloc[0]) / 2)
    assert halfway == pytest.approx((first.windows.to_numpy() - expected) / 2, abs=2e-3)
    assert np.isnan(chapter.effect("entities merged", 0)).all()


def test_shuffled_text_is_at_chance_unless_its_links_follow_the_order(chapter):
    assert [estimate.value for estimate in chapter.chance] == pytest.approx([50, 50], abs=8)
    texts = [chapter.shuffle(text) for text in chapter.held_out()]
    found = chapter.within_reach(texts)
    by_id = {text.id: entities for text, entities in zip(texts, found, strict=True)}
    shown = chapter.biased["gold, without links of over 12 words"].value
    expected = centering.score(texts, by_id, PRIMARY).scores["salience"]
    assert shown == pytest.approx(expected, abs=2e-3)
    cut, gold = (centering.score(texts, entities).scores["kp"] for entities in (by_id, None))
    assert cut > max(gold, 75)
    assert max(chapter.link_lengths(entities).max() for entities in found) <= 12


def test_a_resolver_reads_shuffled_text_once(chapter, monkeypatch):
    run = chapter.named["strong"]
    texts = [chapter.shuffle(text) for text in chapter.held_out()]
    expected = chapter.study.resolver(run).predict(texts)
    monkeypatch.setattr(type(chapter.study), "resolver", lambda *_: pytest.fail("it read again"))
    assert chapter.resolved(run, texts) == expected


def test_every_length_of_block_has_the_same_texts(chapter):
    assert len(chapter.blocks) > 1
    assert chapter.blocks.documents.nunique() == 1
    assert chapter.lengths.sentences.sum() == chapter.study.sizes().sentences.sum()


def test_without_training_it_lists_all_that_it_lacks(execute, tmp_path):
    page = execute("choices", train=False)
    assert len(page.missing) == 4 + 3
    assert page.stopped
    assert not list(tmp_path.glob("store/runs/*"))


def test_without_training_it_shows_what_it_has(page, shared, execute):
    untrained = {"embedding": "one-hot", "epochs": 3}
    changes = SMALL | {"strong": untrained, "train": False}
    partial = execute("choices", folder=shared.folder, **changes)
    assert len(partial.missing) == 1
    assert partial.finding.split(". ")[0] == page.finding.split(". ")[0]
    assert "lead" not in partial.finding
    assert "The strong resolver is left out" in partial.text
    assert len(partial.figures) == len(page.figures) == 3


def test_an_unknown_metric_is_refused_before_anything_trains(execute, tmp_path):
    with pytest.raises(InputError, match="metric must be one of"):
        execute("choices", metric="pk")
    assert not list(tmp_path.glob("store/runs/*"))


@pytest.mark.browser
def test_the_curve_has_a_legend_a_calibrated_view_and_tooltips_on_a_tap(browser):
    from selenium.webdriver.support.ui import Select, WebDriverWait

    def dots():
        return browser.wait_for(".chart.live .role-mark.mark-symbol path")

    browser.visit("choices", 390)
    labels = browser.wait_for(".chart.live .role-legend-label text")
    assert [label.text for label in labels] == ["estimate", "95% interval", "primary"]
    assert len(dots()) == 384 + 1

    [menu] = browser.wait_for(".chart select")
    # Or else the page is still gliding to the menu when the finger lands.
    browser.execute_script("document.documentElement.style.scrollBehavior = 'auto'")
    Select(menu).select_by_visible_text("Strong's calibrated lead over weak")
    WebDriverWait(browser, 60).until(lambda _: len(dots()) == 96 + 1)
    assert "calibrated" in browser.wait_for(".chart .role-title-text text")[0].text

    browser.tap(dots()[40])
    [tooltip] = browser.wait_for("#vg-tooltip-element.visible")
    assert re.search(r"estimate\s+\d\.\d \[.*weight.*windows of 10", tooltip.text, re.DOTALL)
    box = browser.execute_script("return arguments[0].getBoundingClientRect()", tooltip)
    assert 0 <= box["left"] < box["right"] <= 390
    assert browser.get_log("browser") == []


@pytest.mark.browser
def test_the_page_says_once_what_gave_its_numbers(browser, built):
    [setting] = built("choices").all("setting")
    assert "ontogum" in setting and "3 seeds" in setting
    assert "Strong is second-order C2F on fine-tuned roberta-base" in setting
    assert "Only the calibrated view pools 5 folds" in setting
    browser.visit("choices")
    [article] = browser.wait_for("article")
    assert article.text.count(setting) == 1
    assert "other resolvers" not in article.text.lower()
