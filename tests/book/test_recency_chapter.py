"""The chapter "Recency": one run on the bundled sample, and its functions on known cases."""

import re
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from ctlib import InputError, centering, corpora, stats
from ctlib.centering import Recency, Settings

CHANGES = {"metric": "salience", "decay": 0.0, "fractions": [1.0]}
PAGES = []


@pytest.fixture
def page(execute, tmp_path_factory):
    if not PAGES:
        PAGES.append(execute("recency", tmp_path_factory.mktemp("recency"), **CHANGES))
    return PAGES[0]


@pytest.fixture
def chapter(page):
    return SimpleNamespace(**page.variables)


def test_the_gain_on_the_sample_is_that_of_scoring_each_checkpoint_by_itself(page, chapter):
    documents = corpora.load("sample", "test")
    checkpoints = list(product(chapter.runs.values(), range(1, 5)))

    def r(recency):
        settings = Settings(window=5, permutations=100, recency=recency)
        found = (chapter.study.predictions(*checkpoint) for checkpoint in checkpoints)
        scores = [centering.score(documents, own, settings).scores["salience"] for own in found]
        return np.corrcoef(chapter.f1, scores)[0, 1]

    in_r, _ = chapter.gains(chapter.variants["Cache of 3", "one"], "plain")
    assert in_r.value == pytest.approx(r(Recency(window=3)) - r(None), abs=1e-3)
    assert "between Salience and F1" in page.finding
    assert "Only GUM has the relations" in page.text


def test_no_decay_under_gate_present_is_the_plain_theory(chapter):
    plain = chapter.sensitivity["No memory", ""][:2]
    assert chapter.sensitivity["Decay 0", "present"][:2] == plain
    assert chapter.sensitivity["Decay 0", "one"][:2] != plain


def test_without_training_it_lists_the_missing_runs(execute):
    page = execute("recency", train=False)
    assert page.stopped
    assert len(page.missing) == 4


@pytest.mark.parametrize("change", [{"metric": "kq"}, {"decay": 2.0}, {"remembered": 0}])
def test_a_wrong_setting_is_refused_before_anything_trains(execute, tmp_path, change):
    with pytest.raises(InputError):
        execute("recency", **change)
    assert not list(tmp_path.glob("store/runs/*"))


def test_the_worked_example_is_as_the_prose_says(chapter):
    assert chapter.trace.iloc[-1, 0] == "Ana 3.25, a map 2.5, Ben 3.5"
    assert chapter.trace.iloc[-1, 1:].fillna("none").tolist() == ["none", "Ben", "Ana"]


@pytest.mark.parametrize(
    ("recency", "cb", "absent"),
    [(None, 2, 0), (Recency(decay=0.5), 3, 2), (Recency(decay=0.5, gate="present"), 3, 0)],
)
def test_only_gate_one_gives_a_cb_that_the_utterance_lacks(chapter, recency, cb, absent):
    steps = pd.DataFrame(chapter.steps_in(chapter.story, recency))
    assert (len(steps), steps.cb.sum(), steps.absent.sum()) == (3, cb, absent)


def test_a_score_that_follows_f1_gains_on_noise(chapter):
    rows = product(range(6), range(1, 11), range(8))
    table = pd.DataFrame(rows, columns=["seed", "epoch", "document"])
    right = table.epoch + table.seed / 7
    about = {"system": table.seed, "run": table.seed, "embedding": "one-hot", "fraction": 1.0}
    exact = table.assign(salience=right, conll_f1=5 * right, **about)
    noisy = exact.assign(salience=np.random.default_rng(0).normal(size=len(exact)))
    in_r, in_mi = chapter.gains_between(exact, noisy, exact)
    noise = noisy.groupby(["seed", "epoch"]).salience.mean()
    assert in_r.value == pytest.approx(1 - np.corrcoef(right[::8], noise)[0, 1])
    assert in_r.low > 0
    assert in_mi.low > 0


def test_the_positive_control_plants_the_papers_gain(chapter):
    table = chapter.accuracy
    noise = np.random.default_rng(0).normal(size=(2, len(table)))
    before, after = (table.assign(salience=table.conll_f1 + 20 * own) for own in noise)
    in_r, _ = chapter.gains_between(table, before, chapter.tightened(before, after))
    assert in_r.value == pytest.approx(0.029)


def test_williams_test_rejects_one_time_in_twenty_and_sees_what_fishers_misses(chapter):
    rng = np.random.default_rng(0)
    samples = rng.multivariate_normal(np.zeros(3), 0.6 + 0.4 * np.eye(3), (400, 80))
    rejected = [chapter.williams_test(*sample.T) < 0.05 for sample in samples]
    assert np.mean(rejected) == pytest.approx(0.05, abs=0.03)

    shared, noise, more = rng.normal(size=(3, 200))
    a, b = shared + noise, shared + 1.2 * noise + 0.1 * more
    ra, rb = stats.correlation(shared, a), stats.correlation(shared, b)
    assert chapter.williams_test(shared, a, b) < 0.001
    assert stats.fisher_test(ra, 200, rb, 200) > 0.05


def test_the_clustered_test_is_that_of_statsmodels_and_ignores_repeated_epochs(chapter):
    shared, a, b = np.random.default_rng(0).normal(size=(3, 60))
    run = np.arange(60) // 4
    difference = chapter.pulls(shared, a) - chapter.pulls(shared, b)
    fit = sm.OLS(difference, np.ones(60)).fit(cov_type="cluster", cov_kwds={"groups": run}, use_t=1)
    assert fit.params[0] == pytest.approx(np.corrcoef([shared, a, b])[0] @ [0, 1, -1])
    thrice = (np.repeat(column, 3) for column in (shared, a, b, run))
    assert chapter.clustered_test(*thrice) == pytest.approx(fit.pvalues[0])


def test_relations_join_neighbours_in_either_direction_and_along_lists(chapter):
    edges = [
        "causal-cause:1->2:0:_",
        "ROOT:2:0",
        "joint-list_m:3->2:1:_",
        "joint-list_m:4->2:1:_;adversative-contrast:4->3:0:0:_",
        "evaluation-comment:5->2:2:_",
    ]
    text = "".join(f"1\tw\t_\t_\t_\t_\t0\troot\t_\tDiscourse={edge}\n\n" for edge in edges)
    assert chapter.relations_in(text) == [None, "causal-cause", "joint-list", "joint-list", None]


def test_a_relation_never_reaches_across_a_sentence_without_entities(chapter):
    story = corpora.from_brackets("[Ana/subj] left. [She:Ana/subj] ran. It rained. [Ana] slept.")
    pairs = chapter.pairs_in(story, [None, "list", None, "result"])
    assert [(pair["relation"], pair["cb"]) for pair in pairs] == [("list", True), ("result", False)]


@pytest.mark.parametrize(("more", "lead"), [(0, 0), (1, 25)])
def test_a_lead_within_documents_ignores_differences_between_them(chapter, more, lead):
    # Documents that share entities often also have more causal pairs.
    rows = []
    for document, n in product(range(4), range(4)):
        rows += [(document, "causal", n < 3 + more)] * 2 + [(document, "list", n < 3)]
        rows += [(document + 4, "causal", n < 1 + more)] + [(document + 4, "list", n < 1)] * 2
    pairs = pd.DataFrame(rows, columns=["document", "relation", "cb"])
    assert chapter.lead_of(pairs, ["causal"], ["list"]).value == pytest.approx(lead)


def test_an_excerpt_is_credited_keeps_its_weights_and_comes_only_from_wikinews(data, chapter):
    row = chapter.excerpt("GUM_news_nasa", 3, 4)
    assert (row["author"], row["title"][:15]) == ("Wikinews", "NASA celebrates")
    passage = chapter.TypeAdapter(chapter.Document).validate_json(row["passage"])
    [document] = corpora.read(chapter.files_of("ontogum")["GUM_news_nasa"], singletons=False)
    found = centering.centers(passage, settings=chapter.as_marked)
    assert [u.weights for u in found] == [u.weights for u in centering.centers(document)[2:4]]
    with pytest.raises(InputError, match="licence"):
        chapter.excerpt("GUM_whow_mice", 1, 2)


@pytest.mark.browser
def test_a_gain_that_rounds_to_zero_has_no_sign(browser):
    browser.visit("recency")
    assert "r changes by 0.000" in browser.wait_for("blockquote")[0].text
    assert not re.search(r"[−+-]0\.000\b", browser.wait_for("article")[0].text)
