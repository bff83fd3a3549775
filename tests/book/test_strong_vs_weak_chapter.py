"""The chapter "Strong vs weak", on the bundled sample."""

import re

import pytest

from ctlib import InputError, centering, corpora, stats
from ctlib.study import Study

NAME = "strong_vs_weak"
UNTRAINED = {"strong": "gold", "weak": "string-match"}


def test_it_trains_and_then_the_window_alone_changes_the_finding_and_the_figure(execute, tmp_path):
    first = execute(NAME, weight="semantic", metric="cheap")
    second = execute(NAME, weight="semantic", metric="cheap", window=3, train=False)

    documents = corpora.load("sample", "test")
    for page, window in (first, 5), (second, 3):
        settings = centering.Settings(weight="semantic", window=window, permutations=100)
        gold = centering.score(documents, None, settings).scores["cheap"]
        assert f"In windows of {window} sentences it is {gold:.1f} for gold" in page.finding
        assert "Cheap (semantic weight" in page.finding
    assert first.figures[0] != second.figures[0]
    assert list(first.claims) == ["1", "2a", "2b"]
    assert first.claims == second.claims
    assert len(list(tmp_path.glob("store/runs/*"))) == 2

    settings = centering.Settings(weight="semantic", window=10)
    fair = centering.calibrated(documents, None, settings).scores["cheap"]
    [shown] = re.findall(r"calibrated, it is (\S+) for gold", first.finding)
    assert float(shown) == pytest.approx(fair, abs=0.1)  # Each document is stored to one decimal.


def test_a_scorer_and_files_of_ones_own_take_the_route_of_kp(execute, manuals_scorer, tmp_path):
    documents = [*corpora.load("sample", "train")[:4], *corpora.load("sample", "test")]
    (tmp_path / "own").mkdir()
    corpora.write(documents, tmp_path / "own/own-test.conllu")
    tens = centering.Settings(window=10)
    copies = [copy for text in documents for copy in centering.shuffled_copies(text, tens)]
    corpora.write(documents, tmp_path / "plain.jsonl")
    corpora.write([*documents, *copies], tmp_path / "answers.jsonl")
    files = {"answers": "answers.jsonl", r"$\plain$": "plain.jsonl"}
    changes = {"corpus": "own", "lengths": "whole", "metric": "carried", "more_systems": files}
    page = execute(NAME, scorers=manuals_scorer, **changes, **UNTRAINED)

    def carried(text):
        return page.variables["carried"](text, text.entities)

    gold = stats.mean([carried(text) for text in documents])
    assert f"By the paper's score, carried is {gold.value:.1f} for gold" in page.finding
    assert f"carried {gold:.1f} {gold:.1f}" in page.text
    for claim in "2a", "2b":
        estimates = page.claims[claim]["estimates"]
        assert list(estimates) == ["paper", "calibrated"]
        assert all(None not in numbers for [numbers] in estimates.values())
    assert page.verdicts["2a"] == {"paper": "holds", "calibrated": "holds"}

    calibrated = page.variables["calibrated"]
    assert sorted(calibrated) == ["answers", "gold", "string match", "strong", "weak"]
    assert list(calibrated.answers) == list(calibrated.gold)
    assert [text.get_text() for text in page.variables["rows"][-1].texts] == [
        " none: it read no shuffled copies"
    ]


def test_a_run_without_copies_gets_only_the_papers_verdict(execute):
    page = execute(NAME, calibrate=False, strong="string-match")
    assert list(page.verdicts["2a"]) == ["paper", "calibrated"]
    assert list(page.verdicts["2b"]) == ["paper"]
    assert "weak" not in page.variables["calibrated"]


def test_without_training_it_shows_gold_and_lists_the_rest(execute, tmp_path):
    page = execute(NAME, train=False)
    assert (len(page.missing), list(page.claims), len(page.figures)) == (2, ["1"], 1)
    assert not list(tmp_path.glob("store/runs/*"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"weak": {"epohcs": 1}}, "epohcs"),
        ({"weak": "waek"}, "not a file, one of"),
        ({"metric": "KP"}, "metric must be one of not_nocb"),
        ({"weight": "heavy"}, "weight must be"),
        ({"more_systems": {"gold": "string-match"}}, "another label than 'gold'"),
    ],
)
def test_a_bad_parameter_stops_before_any_training(changes, message, execute, tmp_path):
    with pytest.raises(InputError, match=message):
        execute(NAME, **changes)
    assert not list(tmp_path.glob("store/runs/*"))


@pytest.mark.browser
def test_the_shipped_resolvers_settings_decide_the_second_claim(built):
    page = built(NAME)
    assert Study().describe("strong") in page.text
    assert "for strong" in page.finding
    assert "tested in 5 folds" in page.all("setting")[0]
