"""The chapter "Does centering help a resolver?", executed for real on the bundled sample."""

import json
import re
from pathlib import Path

import papermill
import pytest

from ctlib.book.parameters import chapter_parameters

ROOT = Path(__file__).parents[2]
NAME = "centering_in_a_resolver"


def execute(folder, **changes):
    parameters = chapter_parameters(NAME, ROOT / "params/smoke.yml") | changes
    notebook = ROOT / f"notebooks/{NAME}.ipynb"
    executed = papermill.execute_notebook(notebook, None, parameters, cwd=folder)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    assert not any("Warning" in output.get("text", "") for output in outputs)
    outputs = [output for output in outputs if "data" in output]
    assert not re.search(r"\bnan\b", " ".join(output.data["text/plain"] for output in outputs))
    return {o.metadata.claim.number: o.metadata.claim for o in outputs if "claim" in o.metadata}


def runs(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("store/runs/*/run.json")}


def test_four_verdicts_and_a_new_threshold_trains_only_the_learned_graphs(tmp_path):
    claims = execute(tmp_path)
    assert {n: c.verdicts for n, c in claims.items()} == {n: ["undecided"] for n in range(11, 15)}
    before = runs(tmp_path)
    assert len(before) == 3 * 2 + 5

    execute(tmp_path, threshold=0.5)
    after = runs(tmp_path)
    assert before.items() <= after.items()
    added = [json.loads(path.read_text())["settings"] for path in after.keys() - before.keys()]
    assert sorted(run["graph"] for run in added) == ["learned"] * 4 + ["shuffled"]
    assert {(run["model"], run["threshold"]) for run in added} == {("s2e+se_ct", 0.5)}


def test_two_variants_and_one_seed_are_enough_for_the_page(tmp_path):
    claims = execute(tmp_path, variants=["s2e+se", "s2e"], seeds=[3], transfer="")
    assert len(claims) == 4
    assert len(runs(tmp_path)) == 2


def test_a_corpus_that_does_not_exist_stops_the_page_before_any_training(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match="no such file or folder"):
        execute(tmp_path, transfer="litbnak")
    assert not runs(tmp_path)
