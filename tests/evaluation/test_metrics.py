import random
import subprocess
import sys
from itertools import combinations, permutations

import numpy as np
import pytest

from ctlib import Document, InputError, Mention
from ctlib.document import as_entities
from ctlib.evaluation import COUNTS, conll_f1, count, evaluate, f1_scores


def entities(*clusters):
    """Each letter is a one-word mention."""
    return as_entities([(ord(letter), ord(letter)) for letter in cluster] for cluster in clusters)


def plain_recalls(key, response):
    """The four definitions, on sets. Swapping the arguments gives precision."""
    key, response = [set(e) for e in key], [set(e) for e in response]
    found, mentions = set().union(*response), sum(map(len, key))

    def links(entity):
        return set(combinations(sorted(entity), 2)) or {(*entity, *entity)}

    pieces = [sum(bool(k & r) for r in response) + len(k - found) for k in key]
    muc = (mentions - sum(pieces)) / max(mentions - len(key), 1)
    bcub = sum(len(k & r) ** 2 / len(k) for k in key for r in response) / mentions
    padded = response + [set()] * (len(key) - len(response))
    ceafe = max(
        sum(2 * len(k & r) / (len(k) + len(r)) for k, r in zip(key, order, strict=True))
        for order in permutations(padded, len(key))
    )
    lea = sum(len(k) * len(links(k) & links(r)) / len(links(k)) for k in key for r in response)
    return {"muc": muc, "bcub": bcub, "ceafe": ceafe / len(key), "lea": lea / mentions}


def test_counts_equal_the_plain_definitions():
    generator = random.Random(0)

    def partition():
        clusters = [[] for _ in range(4)]
        for letter in generator.sample("abcdefghij", generator.randint(1, 10)):
            generator.choice(clusters).append(letter)
        return entities(*clusters)

    for _ in range(200):
        key, response = partition(), partition()
        scores = f1_scores(count(key, response))
        for side, pair in (("recall", (key, response)), ("precision", (response, key))):
            expected = plain_recalls(*pair)
            assert {name: scores[name][side] for name in expected} == pytest.approx(expected)


def test_a_case_worked_by_hand():
    scores = f1_scores(count(entities("abc", "defg"), entities("ab", "cd", "fghi")))
    assert scores["muc"] == pytest.approx({"recall": 2 / 5, "precision": 2 / 5, "f1": 2 / 5})
    assert (scores["bcub"]["recall"], scores["bcub"]["precision"]) == pytest.approx((5 / 12, 1 / 2))
    assert scores["ceafe"]["recall"] == pytest.approx((4 / 5 + 1 / 2) / 2)
    assert scores["conll"] == pytest.approx((2 / 5 + 5 / 11 + 0.52) / 3)


def test_a_span_in_two_key_entities_stays_in_the_denominators():
    key = entities("ab", "bc")
    assert count(key, key)[:4].tolist() == [0, 2, 0, 1]


def test_gaps_must_match_but_heads_need_not():
    key = as_entities([[Mention(0, 2, (1,), head=0)]])
    assert f1_scores(count(key, as_entities([[Mention(0, 2, (1,))]])))["bcub"]["f1"] == 1
    assert f1_scores(count(key, as_entities([[Mention(0, 2)]])))["bcub"]["f1"] == 0


def test_scores_are_vectorised_and_nothing_scores_zero():
    key = entities("abc", "de")
    rows = np.array([count(key, key), count(key, entities("ab", "cde")), count((), ())])
    assert conll_f1(np.stack([rows, rows])).tolist() == [[1, conll_f1(rows[1]), 0]] * 2


def test_a_corpus_adds_counts_before_dividing():
    documents = [Document("a", (), (), entities("abcd")), Document("b", (), (), entities("ab"))]
    evaluation = evaluate(documents, {"b": (), "a": entities("abcd")})
    assert evaluation.to_dict()["muc"]["recall"] == 3 / 4
    frame = evaluation.to_frame()
    assert list(frame.columns) == ["document", *COUNTS, "conll"]
    assert frame.conll.tolist() == [1, 0]
    with pytest.raises(InputError, match="no predictions for the document 'b'"):
        evaluate(documents, {"a": ()})


def test_importing_loads_nothing_heavy():
    code = "import sys, ctlib.corpora, ctlib.evaluation; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "rpy2", "pandas", "pooch", "scipy", "spacy"} & set(loaded)
