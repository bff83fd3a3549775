"""The chapter "Calibrating the score", on the bundled sample."""

import re
from itertools import pairwise

import pytest

from ctlib import centering, corpora

TENS = centering.Settings(window=10)
ONE_RUN = {"fractions": [1.0], "seeds": [0]}


def sentence_numbers(document, entities):
    def number(mention):
        return next(n for n, words in enumerate(document.sentences) if mention.start in words)

    return sorted(sorted(map(number, entity)) for entity in entities)


def test_it_measures_the_bias_and_answers_the_front_page(execute):
    brief = {"embedding": "one-hot", "hidden": 32, "ffnn": 32, "epochs": 1}
    page = execute("calibration", metric="cheap", strong=brief, nearsighted=brief, **ONE_RUN)
    own, documents = page.variables, corpora.load("sample", "test")

    copies = [copy for text in documents for copy in centering.shuffled_copies(text, TENS)]
    shuffled = centering.score(copies, None, TENS.replace(permutations=100)).scores["cheap"]
    assert own["bias"]["gold"].value == pytest.approx(shuffled - 50, abs=0.06)
    fair = centering.calibrated(documents, None, TENS).scores["cheap"]
    assert f"and gold {fair:.1f}" in page.finding
    assert own["read"]["gold"].f1[0] == 100
    assert own["read"]["gold"].long[0] > own["read"]["gold, long links cut"].long[0] == 0
    assert len(own["read"]["strong"]) == len(documents)

    gold, flattered, corrected = own["example"].KP
    assert gold == pytest.approx(50) and flattered > 80 and corrected == pytest.approx(50, abs=3)

    [answers], [headline] = page.all("answers"), page.all("headline")
    assert answers["follow"].startswith("We cannot tell")  # Three documents give no interval.
    assert not re.search(r"\d", answers["follow"])
    assert f"{own['bias'][own['resolver']]:+.1f} points from chance" in headline
    assert len(page.all("front")) == 1

    for text, copy in zip(documents, copies[::3], strict=True):
        found = own["transplant"](text, copy)
        assert sentence_numbers(copy, found) == sentence_numbers(text, text.entities)
        assert found != copy.entities
        links = {link for entity in text.entities for link in pairwise(entity)}
        kept = {link for entity in own["long_links_cut"](text) for link in pairwise(entity)}
        assert kept == {(a, b) for a, b in links if b.start - a.start <= own["reach"]}


def test_without_training_it_lists_all_that_it_lacks(execute, tmp_path):
    page = execute("calibration", train=False)
    assert page.stopped
    assert len(page.missing) == 4 + 2
    assert not list(tmp_path.glob("store/runs/*"))


@pytest.mark.browser
def test_the_published_page_gives_the_released_bias_and_control(built):
    page = built("calibration")
    assert "(strong) has a bias of +14.2 [+13.1, +15.3]" in page.finding
    assert "That nonsense scores 74.3" in page.text
    assert page.all("answers")[0]["follow"].startswith("To a degree")
