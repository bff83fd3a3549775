from dataclasses import replace

import pytest
import torch

from ctlib import corpora
from ctlib.document import Mention
from ctlib.evaluation import COUNTS, conll_f1, count
from ctlib.experiments.centering_in_a_resolver import second_pass
from ctlib.experiments.centering_in_a_resolver.pairs import STEPS, Discourse
from ctlib.models import Run
from ctlib.study import Study

STORY = corpora.from_brackets("""
    [Ana/subj] woke. [Ben/subj] called [Ana/obj]. [He:Ben/subj] thanked [Cy/obj].
    Rain fell. [She:Ana/subj] left.
""")


def features(span, *candidates, entities=STORY.entities):
    """Each is named by its word, and by which of its occurrences it is if not the first."""

    def mention(word, occurrence=0):
        place = [i for i, own in enumerate(STORY.words) if own == word][occurrence]
        return Mention(place, place)

    named = [mention(*c) if isinstance(c, tuple) else mention(c) for c in candidates]
    return Discourse(STORY, entities).features(mention(span), named)


def steps(row):
    return {name: value for name, value in row.items() if name in STEPS}


def test_a_candidate_is_described_by_its_entitys_place_in_the_last_sentence():
    ben, ana, first_ana = features("He", "Ben", ("Ana", 1), "Ana")
    assert {"last sentence", "same entity", "in the last sentence", "Cp"} == ben.keys() - {*STEPS}
    assert {"last sentence", "in the last sentence", "Cb", "second in Cf"} == ana.keys() - {*STEPS}
    assert first_ana.keys() ^ ana.keys() == {"last sentence", "two back"}


def test_a_link_is_credited_with_the_transition_that_it_makes_and_undoes():
    ben, ana = features("He", "Ben", ("Ana", 1))
    assert (steps(ben), steps(ana)) == ({"smooth_shift": 1}, {"continue": 1})
    # Were Cy Ana, the Cb would still be Ben, who ranks higher.
    [ana] = features("Cy", ("Ana", 1))
    assert not steps(ana)


def test_a_sentence_without_entities_leaves_no_center():
    assert features("She", ("Ana", 1)) == [{"three or four back": 1, "same entity": 1}]


def test_the_features_follow_the_entities_that_are_given():
    [ben] = features("He", "Ben", entities=())
    assert "same entity" not in ben
    assert "Cb" not in features("He", ("Ana", 1), entities=())[0]


@pytest.fixture(scope="module")
def resolver(tmp_path_factory):
    run = Run(model="s2e", embedding="one-hot", hidden=16, learning_rate=0.02, epochs=6)
    return Study("sample", tmp_path_factory.mktemp("store")).resolver(run)


def read(resolver, split):
    return [second_pass.read(resolver, text) for text in corpora.load("sample", split)]


def test_with_no_feature_the_second_pass_is_the_first(resolver):
    texts = corpora.load("sample", "test")
    table = second_pass.tested(read(resolver, "dev"), read(resolver, "test"))
    first = table[table.variant == "first pass"]
    expected = [count(t.entities, f) for t, f in zip(texts, resolver.predict(texts), strict=True)]
    assert first[list(COUNTS)].to_numpy().tolist() == [list(row) for row in expected]
    assert 0 < first.right.sum() < first.pronouns.sum()


def test_a_feature_that_leaks_the_answer_is_found_and_only_by_a_pass_that_has_it(resolver):
    def leaking(readings):
        for reading in readings:
            reading.features[..., second_pass.FEATURES.index("Cb")] = 2 * reading.correct - 1
        return readings

    training = leaking(read(resolver, "train") + read(resolver, "dev"))
    table = second_pass.tested(training, leaking(read(resolver, "test")))
    sums = table.groupby("variant").sum(numeric_only=True)
    f1 = dict(zip(sums.index, conll_f1(sums[list(COUNTS)]), strict=True))
    assert f1["centering"] > max(f1["overlap"], f1["gold centering"]) + 0.05
    assert sums.right["centering"] > sums.right["overlap"]


def test_only_the_gold_features_read_the_annotation(resolver):
    [text, *_] = corpora.load("sample", "test")
    blind = replace(text, entities=())
    whole, without = (second_pass.read(resolver, own).features for own in (text, blind))
    gold = len(second_pass.GOLD)
    assert torch.equal(whole[..., :-gold], without[..., :-gold])
    assert not torch.equal(whole, without)


def test_a_second_pass_takes_the_bonus_with_the_best_f1_in_training(resolver, monkeypatch):
    readings = read(resolver, "dev")

    def f1(*bonuses):
        monkeypatch.setattr(second_pass, "BONUSES", bonuses)
        table = second_pass.tested(readings, readings)
        return conll_f1(table[table.variant == "overlap"][list(COUNTS)].sum())

    assert f1(-50, 0, 50) == f1(0) > max(f1(-50), f1(50))
