"""The chapter "Does centering help a resolver?", executed for real on the bundled sample."""

import json

import pytest

from ctlib import InputError

NAME = "centering_in_a_resolver"


def runs(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("store/runs/*/run.json")}


def test_six_verdicts_and_a_new_threshold_trains_only_the_learned_graphs(execute, tmp_path):
    page = execute(NAME)
    assert page.verdicts == {n: {"undecided"} for n in ("11a", "11b", "12a", "12b", "13", "14")}
    assert "its positive control" in page.finding
    before = runs(tmp_path)
    assert "theory's own centers" in page.finding
    assert len(before) == 3 * 2 + 5 + 1

    execute(NAME, threshold=0.5)
    after = runs(tmp_path)
    assert before.items() <= after.items()
    added = [json.loads(path.read_text())["settings"] for path in after.keys() - before.keys()]
    assert sorted(run["graph"] for run in added) == ["learned"] * 2 + ["shuffled"]
    assert {(run["model"], run["threshold"]) for run in added} == {("s2e+se_ct", 0.5)}


def test_two_variants_and_one_seed_are_enough_for_the_page(execute, tmp_path):
    claims = execute(NAME, variants=["s2e+se", "s2e"], seeds=[3], transfer="").claims
    assert len(claims) == 6
    assert len(runs(tmp_path)) == 2


def test_the_papers_aggregation_takes_controls_for_its_other_sides(execute, tmp_path):
    given = {"mechanism": "aggregation", "controls": ["query", "both"], "second_pass": False}
    page = execute(NAME, seeds=[0], tried=[], transfer="", **given)
    assert "through the paper's aggregation" in page.claims["11b"]["ours"]
    assert "The positive control was not run" in page.finding
    sides = [json.loads(path.read_text())["settings"]["side"] for path in runs(tmp_path)]
    assert sorted(sides) == ["both", "candidate", "candidate", "candidate", "query"]


def test_a_corpus_that_does_not_exist_stops_the_page_before_any_training(execute, tmp_path):
    with pytest.raises(InputError, match="no such file or folder"):
        execute(NAME, transfer="litbnak")
    assert not runs(tmp_path)
