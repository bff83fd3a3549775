import pandas as pd
import pytest

from ctlib.centering import Recency, Settings, centers
from ctlib.centering.recency import memories
from ctlib.corpora import from_brackets
from ctlib.errors import InputError
from ctlib.experiments.recency.continuity import (
    cb_by_relation,
    cb_counts,
    lead_within_documents,
    share,
)

STORY = from_brackets("""
    [Ana/subj] bought [a map/obj].
    [She:Ana/subj] showed [it:a map/obj] to [Ben].
    [Ben/subj] laughed.
    [Ana/subj] folded [the map:a map/obj].
""")


def test_the_memory_of_the_books_worked_example():
    found = memories(centers(STORY), Recency(decay=0.5))
    assert [{center.name: weight for center, weight in m.items()} for m in found] == [
        {"Ana": 3, "a map": 2},
        {"Ana": 6.5, "a map": 5, "Ben": 1},
        {"Ana": 3.25, "a map": 2.5, "Ben": 3.5},
    ]


@pytest.mark.parametrize(
    ("settings", "steps", "cb", "absent"),
    [
        (Settings(), 3, 2, 0),
        (Settings(window=2), 2, 1, 0),
        (Settings(recency=Recency(decay=0.5)), 3, 3, 2),
        (Settings(recency=Recency(decay=0.5, gate="present")), 3, 3, 0),
    ],
)
def test_only_gate_one_gives_a_cb_that_the_utterance_lacks(settings, steps, cb, absent):
    assert cb_counts([STORY], settings) == {"steps": steps, "cb": cb, "absent": absent}


def test_pairs_are_counted_under_their_relation():
    table = cb_by_relation([STORY], {"text": (None, "list", "result", "list")})
    assert table.to_numpy().tolist() == [["text", "list", 2, 1, 19], ["text", "result", 1, 1, 9]]


def test_a_relation_never_reaches_across_a_null_utterance():
    story = from_brackets("[Ana/subj] left. It rained. [She:Ana/subj] came back.")
    table = cb_by_relation([story], {"text": (None, None, "result")})
    assert table[["pairs", "cb"]].to_numpy().tolist() == [[1, 0]]


def test_relations_must_match_the_sentences():
    with pytest.raises(InputError, match="4 sentences, but relations for 2"):
        cb_by_relation([STORY], {"text": (None, "list")})


def test_a_lead_within_documents_ignores_differences_between_them():
    # Documents that share entities often also have more causal pairs, but relations do not differ.
    rows = [(d, "causal", 8, 6) for d in range(4)] + [(d, "list", 4, 3) for d in range(4)]
    rows += [(d, "causal", 4, 1) for d in range(4, 8)] + [(d, "list", 8, 2) for d in range(4, 8)]
    pairs = pd.DataFrame(rows, columns=["document", "relation", "pairs", "cb"]).assign(words=0)
    assert share(pairs, ["causal"]).value > share(pairs, ["list"]).value + 10
    assert lead_within_documents(pairs, ["causal"], ["list"]).value == pytest.approx(0)
    pairs.loc[pairs.relation == "causal", "cb"] += pairs.pairs // 4
    assert lead_within_documents(pairs, ["causal"], ["list"]).value == pytest.approx(25)
