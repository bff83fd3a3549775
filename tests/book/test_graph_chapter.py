"""The chapter "Does centering help a resolver?", executed for real on the bundled sample."""

import json
import re
import shutil
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch

from ctlib import InputError, corpora
from ctlib.document import Mention
from ctlib.evaluation import COUNTS, GAP_COUNTS, conll_f1, count
from ctlib.models import Run
from ctlib.models.spans import NEVER
from ctlib.stats import Estimate

NAME = "centering_in_a_resolver"
STORY = corpora.from_brackets("""
    [Ana/subj] woke. [Ben/subj] called [Ana/obj]. [He:Ben/subj] thanked [Cy/obj].
    Rain fell. [She:Ana/subj] left.
""")
SHARED = {}


@pytest.fixture
def page(execute, tmp_path):
    """One smoke run for all the tests."""
    if not SHARED:
        SHARED.update(page=execute(NAME, store=str(tmp_path / "store")))
    return SHARED["page"]


@pytest.fixture
def chapter(page):
    """The chapter's functions and variables."""
    return SimpleNamespace(**page.variables)


def counts_of(chapter, variant, seed):
    found = chapter.study.predictions(chapter.runs[variant, seed])
    return [count(text.entities, found[text.id]) for text in corpora.load("sample", "test")]


def missing(page):
    return [json.loads(job)[0] for job in page.missing]


def test_a_gain_is_the_mean_difference_of_the_runs_own_test_scores(page, chapter):
    def f1(variant):
        runs = [chapter.runs[variant, seed] for seed in (0, 1)]
        return chapter.study.provenance(runs)["test F1"].mean()

    contrasts = {"11a": chapter.SENTENCES, "11b": chapter.GRAPH, "11c": chapter.THEIRS}
    for claim, (new, old) in contrasts.items():
        [[value, _, _]] = page.claims[claim]["estimates"][""]
        assert value == pytest.approx(f1(new) - f1(old), abs=0.02)
    assert (len(chapter.runs), len(chapter.trials)) == (4 * 2 + 5, 1)
    theirs = chapter.runs["their model", 0]
    assert (theirs.mechanism, theirs.threshold, theirs.own_centers) == ("aggregation", 0.8, True)
    pronouns = chapter.gains.loc["Clusters with a pronoun", "s2e+se_ct − s2e+se"]
    assert page.claims["12a"]["estimates"][""][0][0] == pronouns.value


def test_the_front_page_is_told_whose_mechanism_it_is(page):
    [headline], [answers] = page.all("headline"), page.all("answers")
    assert "our substitute" in headline and "our substitute" in page.finding
    assert "own model" in headline and headline.count("fails its positive control") == 2
    assert [verdicts[""] for verdicts in page.verdicts.values()] == ["undecided"] * 7
    assert "cannot tell" in answers["teach"]


def test_only_a_gain_or_a_null_with_a_passed_control_answers_the_question(chapter):
    null, gain = Estimate(0, -1, 1), Estimate(2, 1, 3)
    assert chapter.answer({"this": (null, True), "that": (gain, False)}).endswith("from that.")
    assert chapter.answer({"this": (null, True), "that": (null, False)}).endswith("from this.")
    assert chapter.answer({"this": (null, True)}).startswith("Not that we can detect")
    assert "cannot tell" in chapter.answer({"this": (null, False)})


def test_a_new_threshold_lacks_only_the_learned_graphs_and_shows_the_rest(page, execute):
    store = page.variables["store"]
    other = execute(NAME, store=store, threshold=0.5, train=False, transfer="", second_pass=False)
    assert sorted(run["graph"] for run in missing(other)) == ["learned", "learned", "shuffled"]
    assert other.claims["11a"] == page.claims["11a"]
    assert "transitions was not tested" in other.finding
    assert not other.stopped and not other.all("headline")


def test_with_no_runs_it_lists_them_and_stops(execute):
    given = {"mechanism": "aggregation", "controls": ["query", "both"], "tried": []}
    page = execute(NAME, train=False, seeds=[3], **given)
    assert page.stopped
    assert sorted(run["side"] for run in missing(page)) == ["both", *["candidate"] * 3, "query"]


def test_without_weights_it_leaves_out_only_the_parts_that_need_them(page, execute, tmp_path):
    no_weights = shutil.ignore_patterns("model", "tables")
    store = shutil.copytree(page.variables["store"], tmp_path / "copy", ignore=no_weights)
    other = execute(NAME, store=str(store), train=False)
    assert other.claims == page.claims
    assert other.text.count("that needs weights") == 4


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"transfer": "litbnak"}, "no such file or folder"),
        ({"variants": ["s2e", "c2f"]}, "'c2f' is not"),
        ({"variants": ["s2e"]}, "at least two"),
        ({"seeds": [1, 1]}, "different numbers"),
        ({"training": {"threshold": 0.5}}, "cannot set threshold"),
        ({"informal": ["news"]}, "both formal and informal"),
    ],
)
def test_a_wrong_parameter_stops_the_page_before_any_training(execute, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        execute(NAME, **changes)
    assert not list(tmp_path.glob("store/runs/*"))


def test_pronoun_clusters_are_kept_whole_and_spread_ignores_singletons(chapter):
    text = corpora.from_brackets("[Ana] met [Ben]. [Ben] sang. [Rain] fell. [She:Ana] left.")
    [ana] = chapter.with_pronoun(text, text.entities)
    assert [text.text(mention) for mention in ana] == ["Ana", "She"]
    assert chapter.spread(text) == (3 + 1) / 2
    assert np.isnan(chapter.spread(corpora.from_brackets("[Rain] fell.")))


def results(chapter, folds=1, **right):
    """Each variant's right answers out of 100, as [seeds, 20 documents]. Rows are in no order."""
    rows = [
        (variant, seed, f"d{n:02}", n % folds, n, "vlog" if n < 10 else "news", value, 100)
        for variant, table in right.items()
        for seed, values in enumerate(table)
        for n, value in enumerate(values)
    ]
    columns = ["variant", "seed", "document", "fold", "spread", "genre", "right", "all"]
    frame = pd.DataFrame(rows, columns=columns).sample(frac=1, random_state=0)
    return chapter.Results(frame, ("right", "all"), chapter.share)


OLD = np.random.default_rng(0).normal(50, 10, (5, 20))
PAIR = ("new", "old")


def test_variants_are_paired_by_document_on_the_seeds_that_they_share(chapter):
    gain = chapter.gain(results(chapter, old=OLD, new=OLD[:3] + 2), PAIR)
    assert (gain.low, gain.value, gain.high) == pytest.approx((2, 2, 2))


def test_luck_with_seeds_passes_the_paired_test_but_not_the_interval(chapter):
    lucky = results(chapter, old=OLD, new=OLD + np.array([[3], [-2], [2], [-1], [1]]))
    assert chapter.paired_tests(lucky, [PAIR]).p.item() < 0.001
    assert chapter.gain(lucky, PAIR).low < 0


def test_with_one_seed_the_interval_covers_the_luck_of_each_folds_run(chapter):
    new = OLD[:1] + np.tile([6, -2, 4, -1, 3], 4)
    alone, crossed = (results(chapter, folds, old=OLD[:1], new=new) for folds in (1, 5))
    assert chapter.gain(crossed, PAIR).low < 0 < chapter.gain(alone, PAIR).low


def test_a_gain_that_differs_between_documents_is_found(chapter):
    rising = results(chapter, old=OLD, new=OLD + 0.5 * np.arange(20))
    assert chapter.spread_slope(rising, PAIR).low == pytest.approx(0.5)
    lead = chapter.formal_lead(rising, PAIR)
    assert 0 < lead.low < lead.value == pytest.approx(5)
    no_informal = rising._replace(rows=rising.rows[rising.rows.genre == "news"])
    assert np.isnan(chapter.formal_lead(no_informal, PAIR).value)


def test_the_threshold_is_the_most_even_live_graph_among_the_best(chapter):
    rows = [(56, 25, 25, 25, 25), (57, 20, 50, 15, 15), (57.3, 15, 75, 8, 2), (59, 10, 90, 0, 0)]
    trial = pd.DataFrame(rows, [0.2, 0.4, 0.6, 0.8], ["dev F1", *chapter.EDGES])
    trial["graph"] = trial[chapter.EDGES].apply(chapter.health, axis=1)
    assert chapter.choose(trial) == 0.4
    assert chapter.choose(trial.drop(0.4)) == 0.6
    assert chapter.choose(trial.loc[[0.8]]) == "none"


def test_a_model_that_picks_the_first_mention_agrees_with_the_subjects(chapter):
    # In the worked example, Cb: none, Ana, Ana, Ben, none. Cp: Ana, Ana, Ben, Ben, none.
    run = chapter.runs["s2e+se_ct", 0].replace(gold_mentions=True, centers=1, epochs=1)
    resolver = chapter.study.resolver(run)
    resolver.salience = lambda _, present: torch.where(present, -torch.arange(2.0), NEVER)
    counts = chapter.tally(resolver, chapter.story)
    parts = ("cases", "agrees", "chance")
    assert [counts[f"cp {part}"] for part in parts] == [4, 4, 3.5]
    assert [counts[f"cb {part}"] for part in parts] == [3, 3, 2.5]
    assert [counts[f"gold adjacent {edge}"] for edge in chapter.EDGES] == [1, 2, 1, 0]
    assert sum(counts[f"learned all {edge}"] for edge in chapter.EDGES) == 20

    resolver.salience = lambda _, present: torch.where(present, torch.arange(2.0), NEVER)
    counts = chapter.tally(resolver, chapter.story)
    assert (counts["cp agrees"], counts["cb agrees"]) == (3, 2)


def test_the_other_corpus_is_counted_as_the_test_split_is(chapter):
    table = chapter.count_transfer(chapter.study, chapter.runs["s2e", 0])
    assert table[list(COUNTS)].to_numpy() == pytest.approx(np.array(counts_of(chapter, "s2e", 0)))


def test_gap_is_counted_from_the_resolvers_answers(page, chapter, monkeypatch):
    text = corpora.from_brackets("[Ana] met [Bea]. [She:Ana] left.")
    ana, bea, she = (Mention(n, n) for n in map(text.words.index, ("Ana", "Bea", "She")))
    examples = [
        corpora.GapExample(replace(text, id=name), she, (ana, bea), labels, "feminine")
        for name, labels in (("right", (True, False)), ("wrong", (False, True)))
    ]
    monkeypatch.setitem(page.variables, "load_gap", lambda split: examples)
    oracle = SimpleNamespace(predict=lambda texts: [text.entities for text in texts])
    table = chapter.count_gap(SimpleNamespace(resolver=lambda run: oracle), None)
    assert table.document.tolist() == ["right", "wrong"]
    assert chapter.gap_f1(table[list(GAP_COUNTS)]).tolist() == [1, 0]
    assert len(chapter.count_gap(chapter.study, chapter.runs["s2e", 0])) == 2


def features(chapter, span, *candidates, entities=STORY.entities):
    """Each is named by its word, and by which of its occurrences it is if not the first."""

    def mention(word, occurrence=0):
        place = [i for i, own in enumerate(STORY.words) if own == word][occurrence]
        return Mention(place, place)

    named = [mention(*c) if isinstance(c, tuple) else mention(c) for c in candidates]
    return list(chapter.Discourse(STORY, entities).features(mention(span), named))


def test_a_candidate_has_its_place_in_the_last_sentence_and_the_transition_it_makes(chapter):
    ben, ana, first_ana = features(chapter, "He", "Ben", ("Ana", 1), "Ana")
    near = {"last sentence": 1, "in the last sentence": 1}
    assert ben == near | {"same entity": 1, "Cp": 1, "smooth_shift": 1}
    assert ana == near | {"Cb": 1, "second in Cf": 1, "continue": 1}
    assert first_ana.keys() ^ ana.keys() == {"last sentence", "two back"}
    # Were Cy Ana, the Cb would still be Ben, who ranks higher.
    assert not features(chapter, "Cy", ("Ana", 1))[0].keys() & set(chapter.STEPS)
    assert features(chapter, "She", ("Ana", 1)) == [{"three or four back": 1, "same entity": 1}]


def test_the_features_follow_the_entities_that_are_given(chapter):
    ben, ana = features(chapter, "He", "Ben", ("Ana", 1), entities=())
    assert "same entity" not in ben and "Cb" not in ana


@pytest.fixture
def read(chapter):
    run = Run(model="s2e", embedding="one-hot", hidden=16, learning_rate=0.02, epochs=6)
    return partial(chapter.read, chapter.study.resolver(run))


def test_with_no_feature_the_second_pass_is_the_first(chapter):
    rows = chapter.linked.rows.query("variant == 'first pass' and seed == 1")
    assert rows[list(COUNTS)].to_numpy() == pytest.approx(np.array(counts_of(chapter, "s2e", 1)))
    assert 0 < rows.right.sum() < rows.pronouns.sum()


def test_a_pronoun_is_right_if_it_is_linked_into_its_entity_or_rightly_left_alone(chapter):
    text = corpora.from_brackets("[Ana] met [Ben]. [She:Ana] left. [It] rained.")
    ana, ben, she, it = ((n, n) for n in map(text.words.index, ("Ana", "Ben", "She", "It")))
    assert chapter.count_pronouns(text, {she: ana}) == (2, 2)
    assert chapter.count_pronouns(text, {}) == (1, 2)
    assert chapter.count_pronouns(text, {she: ben, it: ana}) == (0, 2)


def test_a_feature_that_leaks_the_answer_is_found_and_only_by_a_pass_that_has_it(chapter, read):
    def leaking(*splits):
        readings = [read(text) for split in splits for text in corpora.load("sample", split)]
        for reading in readings:
            reading.features[..., chapter.FEATURES.index("Cb")] = 2 * reading.correct - 1
        return readings

    table = chapter.count_passes(leaking("train", "dev"), leaking("test"))
    sums = table.groupby("variant").sum(numeric_only=True)
    f1 = dict(zip(sums.index, conll_f1(sums[list(COUNTS)]), strict=True))
    assert f1["centering"] > max(f1["overlap"], f1["gold centering"]) + 0.05
    assert sums.right["centering"] > sums.right["overlap"]


def test_only_the_gold_features_read_the_annotation(chapter, read):
    text = corpora.load("sample", "test")[0]
    whole, blind = (read(own).features for own in (text, replace(text, entities=())))
    differ = np.array(chapter.FEATURES)[(whole != blind).flatten(0, 1).any(dim=0).numpy()]
    assert len(differ) and all(name.startswith("gold ") for name in differ)


def test_a_second_pass_takes_the_bonus_with_the_best_f1(page, chapter, read, monkeypatch):
    monkeypatch.setitem(page.variables, "BONUSES", (-50, 0.25, 50))
    readings = [read(text) for text in corpora.load("sample", "dev")]
    assert chapter.fit(readings, chapter.PLAIN)[1] == 0.25


def test_a_folds_second_pass_is_fitted_on_the_other_folds_alone(page, chapter, monkeypatch):
    def fold(*texts):
        return SimpleNamespace(resolver=lambda run: None, documents=lambda split: texts)

    def count_passes(fitting, test):
        return pd.DataFrame([["".join(fitting), "".join(test)]])

    study = SimpleNamespace(folds=[fold("a", "b"), fold("c"), fold("d")])
    monkeypatch.setitem(page.variables, "study", study)
    monkeypatch.setitem(page.variables, "read", lambda resolver, text: text)
    monkeypatch.setitem(page.variables, "count_passes", count_passes)
    found = chapter.second_passes(None).to_numpy().tolist()
    assert found == [["cd", "ab"], ["abd", "c"], ["abc", "d"]]


@pytest.mark.browser
def test_the_finding_on_the_page_gives_every_verdict(browser, built):
    browser.visit(NAME, 390)
    [finding] = [quote for quote in browser.wait_for("blockquote") if "Finding." in quote.text]
    bold = [word.text for word in finding.find_elements("css selector", "strong")]
    verdicts = built(NAME).verdicts
    expected = [verdicts[claim][""] for claim in ("12a", "12b", "13", "14")]
    assert [word.removeprefix("is ") for word in bold[1:]] == expected
    [answers] = built(NAME).all("answers")
    assert not re.search(r"\d", answers["teach"])
