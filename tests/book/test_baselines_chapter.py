"""The chapter "Baselines", on the bundled sample."""

import pytest

from ctlib import centering, corpora
from ctlib.models import string_match


def test_it_sets_centering_beside_its_rivals(execute):
    page = execute("baselines", metric="cheap", resolver="string-match")
    own, documents = page.variables, corpora.load("sample", "test")

    tens = centering.Settings(window=10)
    fair = centering.calibrated(documents, string_match, tens).scores["cheap"]
    assert own["alone"]["Centering, resolver"].mean() == pytest.approx(fair, abs=1e-4)
    assert f"and {fair:.1f} [no interval] with resolver entities" in page.finding
    assert len(own["alone"].columns) == 5

    steps = ["SS", "OS", "SO", "S-", "-S"]
    assert [own["example"]["Real"][step] for step in steps] == [2, 1, 0, 1, 0]
    assert [own["example"]["Swapped"][step] for step in steps] == [0, 1, 1, 2, 2]


def test_without_training_it_answers_for_gold(execute, tmp_path):
    page = execute("baselines", train=False)
    assert len(page.missing) == 1
    assert "With gold entities it" in page.finding
    assert "resolver" not in page.finding
    assert not list(tmp_path.glob("store/runs/*"))


@pytest.mark.browser
def test_the_published_page_gives_the_released_accuracies(built):
    finding = built("baselines").finding
    assert "61.9 [59.8, 64.1] with resolver entities" in finding
    assert "the language model, which has 79.5 [77.7, 81.4]" in finding
