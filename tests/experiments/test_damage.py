from itertools import pairwise

import pytest

from ctlib import InputError, corpora
from ctlib.document import as_entities
from ctlib.evaluation import conll_f1, count
from ctlib.experiments.choices.damage import KINDS, damage, link_lengths


def at(*entities):
    return as_entities([(word, word) for word in entity] for entity in entities)


def mentions(entities):
    return sorted(mention for entity in entities for mention in entity)


GOLD = at([0, 2, 50, 53], [5, 6, 16, 20], [99])


@pytest.mark.parametrize("kind", KINDS)
def test_damage_starts_at_gold_and_each_step_adds_errors(kind):
    gold = corpora.load("sample", "train")[0].entities
    steps = [damage(gold, kind, share, 0) for share in (0, 0.3, 0.6, 0.9)]
    f1 = [conll_f1(count(gold, step)) for step in steps]

    assert steps[0] == gold
    assert all(before > after for before, after in pairwise(f1))
    for before, after in pairwise(steps):
        small, large = (before, after) if kind == "entities merged" else (after, before)
        assert all(any(set(part) <= set(whole) for whole in large) for part in small)


@pytest.mark.parametrize("kind", KINDS[:4])
def test_the_seed_decides_the_errors(kind):
    gold = corpora.load("sample", "train")[0].entities
    assert damage(gold, kind, 0.5, 1) == damage(gold, kind, 0.5, 1) != damage(gold, kind, 0.5, 2)


def test_links_are_cut_by_length_and_only_annotated_singletons_remain():
    assert link_lengths(GOLD).tolist() == [2, 48, 3, 1, 10, 4]
    assert damage(GOLD, "longest links cut", 2 / 6, 0) == at(
        [0, 2], [50, 53], [5, 6], [16, 20], [99]
    )
    assert damage(GOLD, "shortest links cut", 2 / 6, 0) == at([2, 50, 53], [6, 16, 20], [99])


def test_a_split_has_the_pieces_of_a_cut_but_interleaves_them():
    gold = at(range(40))
    cut, split = (damage(gold, kind, 0.1, 0) for kind in ("random links cut", "entities split"))
    assert sorted(map(len, cut)) == sorted(map(len, split))
    assert link_lengths(cut).max() == 1 < link_lengths(split).max()


def test_merging_keeps_every_mention_and_dropping_removes_its_share():
    assert damage(GOLD, "entities merged", 1, 0) == as_entities([mentions(GOLD)])
    assert len(mentions(damage(at(range(40)), "mentions dropped", 0.25, 0))) == 30


@pytest.mark.parametrize("kind", KINDS)
def test_a_document_may_have_no_entities(kind):
    assert damage((), kind, 0.5, 0) == ()


@pytest.mark.parametrize(("kind", "share"), [("burnt", 0.5), ("entities split", 1.5)])
def test_an_unknown_kind_or_share_is_refused(kind, share):
    with pytest.raises(InputError, match="must be"):
        damage(GOLD, kind, share, 0)
