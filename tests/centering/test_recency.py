"""Cb with a memory, and fitting the forget function."""

import random

import pytest

from ctlib import InputError
from ctlib.centering import Recency, Settings, centers, fit_recency, score


def backward(document, **recency):
    settings = Settings(candidates="include-singleton", recency=Recency(**recency))
    return "".join(u.cb.name if u.cb else "-" for u in centers(document, settings=settings))


@pytest.mark.parametrize("semiring", ["sum-product", "max-product"])
@pytest.mark.parametrize("gate", ["plain", "present"])
@pytest.mark.parametrize("forgetting", [{"decay": 0}, {"window": 1}], ids=str)
def test_forgetting_everything_is_the_plain_theory(draw, forgetting, gate, semiring):
    documents = [draw(seed, sentences=3 + 4 * seed) for seed in range(6)]
    for plain in (Settings(), Settings(nulls="keep", aggregate="sum", window=8)):
        forgetful = plain.replace(recency=Recency(**forgetting, gate=gate, semiring=semiring))
        assert centers(documents[-1], settings=forgetful) == centers(documents[-1], settings=plain)
        assert (
            score(documents, settings=forgetful).documents
            == score(documents, settings=plain).documents
        )


def test_the_three_gates(write):
    document = write("A/nsubj/a", "B/obl/b", "A/nsubj/a", "C/obl/c")
    assert backward(document, decay=0.5, gate="one") == "-AAA"
    assert backward(document, decay=0.5, gate="present") == "--A-"
    assert backward(document, decay=0.5, gate="plain") == "----"


def test_under_the_literal_gate_there_is_always_a_cb(draw):
    result = score([draw(0, sentences=20)], settings=Settings(recency=Recency(decay=0.5)))
    assert result.documents[0].counts["not_nocb"] == result.documents[0].utterances - 1
    assert result.scores["not_nocb"] == 50


def test_only_a_sum_rewards_repetition(write):
    document = write("A/obj/a", "A/obj/a", "B/nsubj/b", "C/obl/c")
    assert backward(document, decay=0.9, semiring="sum-product") == "-AAA"
    assert backward(document, decay=0.9, semiring="max-product") == "-AAB"


def test_a_window_or_a_negative_bias_forgets_for_good(write):
    document = write("A/nsubj/a", "B/obl/b", "C/obl/c", "A/obl/a")
    assert backward(document, window=3, gate="present") == "---A"
    assert backward(document, window=2, gate="present") == "----"
    assert backward(document, decay=1, bias=-1.4, gate="present") == "---A"
    assert backward(document, decay=1, bias=-1.5, gate="present") == "----"


def test_ties_go_to_the_more_recent_then_the_better_ranked(write):
    assert backward(write("A/obj/a", "B/obl/b C/obl/c", "D/obl/d"), decay=0.5) == "-AB"


def test_fitting_recovers_the_forgetting_that_made_the_text(write):
    def text(seed, decay):
        rng, memory, sentences = random.Random(seed), dict.fromkeys("abcdefgh", 0.0), []
        for _ in range(60):
            odds = {e: 0.08 * (1 + w) ** 1.2 for e, w in memory.items()}
            named = [e for e in memory if rng.random() < odds[e] / (1 + odds[e])]
            memory = {e: decay * w + 3 * (e in named) for e, w in memory.items()}
            sentences.append(" ".join(["so", *(f"{e}/nsubj/{e}" for e in named)]))
        return write(*sentences)

    for decay in (0.2, 0.7):
        documents = [text(seed, decay) for seed in range(16)]
        fitted = fit_recency(documents[:12], documents[12:], Settings(nulls="keep"), gate="present")
        # Decay and bias can stand in for each other, so compare what is left of a subject.
        assert 3 * fitted.decay + fitted.bias == pytest.approx(3 * decay, abs=0.5)
        assert (fitted.semiring, fitted.gate) == ("sum-product", "present")


def test_fitting_needs_something_to_predict(write, table_1):
    with pytest.raises(InputError, match="dev_documents have no entity"):
        fit_recency([table_1], [write("Oh")])
