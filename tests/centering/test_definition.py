"""Roles, ranking, centers and transitions, on cases worked by hand."""

from dataclasses import replace

import pytest

from ctlib import InputError, Mention
from ctlib.centering import Settings, centers, metrics, score
from ctlib.document import Argument, as_entities

ALL = Settings(candidates="include-singleton")


def names(utterance):
    return [center.name for center in utterance.cf]


def backward(utterances):
    return [u.cb and u.cb.name for u in utterances]


def test_table_1(table_1):
    found = centers(table_1, settings=ALL)
    assert [names(u) for u in found] == [
        ["John", "trouble", "vacation"],
        ["John", "responsibilities"],
        ["John", "Mike", "plan"],
        ["Mike", "John"],
        ["Mike", "John"],
    ]
    assert backward(found) == [None, "John", "John", "John", "Mike"]
    assert [u.transition for u in found] == [None, "continue", "continue", "retain", "smooth_shift"]
    assert metrics.kp(found) == 13
    counts = score([table_1], settings=ALL).documents[0].counts
    assert counts == dict(zip(metrics.COUNTS, [4, 2, 3, 4, 2, 1, 1, 0], strict=True))


def test_a_rough_shift_and_a_fresh_start_after_no_cb(write):
    found = centers(
        write("A/nsubj/a", "A/nsubj/a B/obj/b", "C/nsubj/c B/obj/b", "A/obj/a", "A/obj/a"),
        settings=ALL,
    )
    assert [u.transition for u in found] == [None, "continue", "rough_shift", None, "continue"]
    assert metrics.coherence(found) == 0


def test_the_five_weights(write):
    (found,) = centers(
        write("his/nmod/a B/iobj/b C/csubj:outer/c him/obj/d she/nsubj:pass/e"), settings=ALL
    )
    assert names(found) == ["she", "him", "C", "B", "his"]
    assert found.weights == (5, 4, 3, 2, 1)


def test_without_xpos_a_pronoun_is_known_by_its_features(write):
    document = write("Anna/nsubj/a ihn/obj/b")
    syntax = replace(document.syntax, xpos=("_", "_"), features=("_", "Case=Acc|PronType=Prs"))
    assert centers(replace(document, syntax=syntax), settings=ALL)[0].weights == (4, 3)


def test_sum_can_overtake_max(write):
    document = write("A/nsubj/a B/obj/b B/obj/b")
    assert names(centers(document, settings=ALL)[0]) == ["A", "B"]
    assert names(centers(document, settings=ALL.replace(aggregate="sum"))[0]) == ["B", "A"]


def test_ties_go_to_the_earlier_then_the_longer_then_the_first_list_of_spans(write):
    entities = as_entities([[(3, 3)], [(1, 1)], [(1, 2), (5, 5)], [(1, 2), (4, 4)]])
    document = replace(write("x/root a b c d e"), entities=entities)
    cf = centers(document, settings=ALL)[0].cf
    assert [center.mentions[-1].end for center in cf] == [4, 5, 1, 3]


def test_a_span_listed_twice_is_one_mention(write):
    assert centers(write("A/nsubj"), [[(0, 0), (0, 0)]])[0].cf == ()


def test_a_mention_belongs_to_the_sentence_of_its_head(write):
    document = replace(write("a/root b", "c/root d"), entities=((Mention(1, 2),),))
    assert [names(u) for u in centers(document, settings=ALL)] == [[], ["b c"]]


@pytest.mark.parametrize(
    ("mention", "weight"),
    [(Mention(0, 2), 1), (Mention(0, 2, gaps=(1,)), 3), (Mention(0, 2, head=2), 2)],
)
def test_heads_skip_gaps_and_may_be_declared(write, mention, weight):
    document = replace(write("a/nsubj b/root c/obj"), entities=((mention,),))
    assert centers(document, settings=ALL)[0].weights == (weight,)


def test_singletons_are_added_only_where_the_source_annotates_none(write):
    document = write("Ann/nsubj/a saw/root tea/compound cups/obj it/expl")
    assert names(centers(document)[0]) == []
    assert names(centers(document, settings=ALL)[0]) == ["Ann"]
    assert names(centers(replace(document, singletons=False), settings=ALL)[0]) == ["Ann", "cups"]
    assert names(centers(document, document.entities, ALL)[0]) == ["Ann", "cups"]


def test_null_utterances_are_skipped_or_kept(write):
    document = write("A/nsubj/a", "Oh", "A/nsubj/a")
    assert backward(centers(document)) == [None, None, "A"]
    assert backward(centers(document, settings=Settings(nulls="keep"))) == [None, None, None]


def test_windows_are_cut_before_nulls_are_dropped(write):
    document = write("A/nsubj/a", "Oh", "A/nsubj/a", "A/nsubj/a")
    assert backward(centers(document, settings=Settings(window=2))) == [None, None, None, "A"]
    (result,) = score([document], settings=Settings(window=2)).documents
    assert (result.utterances, result.blocks, result.short_blocks) == (3, 2, 1)


def test_the_pronoun_rule(write):
    opening = "He/nsubj/john called/root Mike/obj/mike"
    broken = write(opening, "He/nsubj/mike annoyed/root John/obj/john")
    kept = write(opening, "He/nsubj/mike annoyed/root him/obj/john")
    idle = write(opening, "Mike/nsubj/mike annoyed/root John/obj/john")
    rules = [tuple(d.pronoun_rule.values()) for d in score([broken, kept, idle]).documents]
    assert rules == [(1, 0), (1, 1), (0, 0)]


def test_semantic_roles_are_annotated_or_else_approximated(write):
    document = write("Ann/nsubj:pass/a seen/root Bob/obl:agent/b")
    semantic = ALL.replace(weight="semantic")
    assert names(centers(document, settings=ALL)[0]) == ["Ann", "Bob"]
    assert names(centers(document, settings=semantic)[0]) == ["Bob", "Ann"]
    assert score([document], settings=semantic).signature.endswith("|roles:approximated")

    annotated = replace(document, arguments=(Argument(0, 0, "ARG2"), Argument(2, 2, "ARG1")))
    assert centers(annotated, settings=semantic)[0].weights == (2, 1)
    assert score([annotated], settings=semantic).signature.endswith("|roles:annotated")


def test_a_users_weight_needs_no_syntax(table_1):
    bare = replace(table_1, syntax=None)
    last_first = Settings(weight=lambda document, mention: mention.start + 1)
    assert names(centers(bare, settings=last_first)[3]) == ["John", "Mike"]
    assert score([bare], settings=last_first).signature.endswith("|syntax:none")
    with pytest.raises(InputError, match="typed has no syntax, which the grammatical weight"):
        centers(bare)
    with pytest.raises(InputError, match="no syntax, which include-singleton"):
        centers(bare, (), last_first.replace(candidates="include-singleton"))


@pytest.mark.parametrize("weight", [None, "3", 0, float("nan"), float("inf")])
def test_a_users_weight_must_be_positive(table_1, weight):
    with pytest.raises(InputError, match=r"weight must return a positive number.*'John'"):
        centers(table_1, settings=Settings(weight=lambda document, mention: weight))


def test_a_cycle_of_heads_is_refused(write):
    document = write("a b")
    with pytest.raises(InputError, match="cycle of heads"):
        centers(replace(document, syntax=replace(document.syntax, heads=(1, 0))))
