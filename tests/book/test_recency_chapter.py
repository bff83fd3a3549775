"""The chapter "Recency", executed for real on the bundled sample."""

import re
from pathlib import Path

import papermill

from ctlib.book.parameters import chapter_parameters
from ctlib.study.store import read_table

ROOT = Path(__file__).parents[2]


def execute(folder):
    parameters = chapter_parameters("recency", ROOT / "params/smoke.yml")
    notebook = ROOT / "notebooks/recency.ipynb"
    executed = papermill.execute_notebook(notebook, None, parameters, cwd=folder)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    assert not any("Warning" in output.get("text", "") for output in outputs)
    return [output for output in outputs if "data" in output]


def test_the_sample_decides_nothing_and_the_page_needs_only_what_is_published(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("CTLIB_DATA", str(tmp_path / "data"))
    outputs = execute(tmp_path)
    claims = [output.metadata.claim for output in outputs if "claim" in output.metadata]
    text = [output.data["text/plain"] for output in outputs]

    assert {claim["number"]: set(claim["verdicts"]) for claim in claims} == {
        9: {"undecided"},
        10: {"undecided"},
    }
    assert not re.search(r"\bnan\b", " ".join(text))
    assert not (tmp_path / "data").exists()

    for path in tmp_path.glob("store/runs/*/predictions.parquet"):
        path.unlink()
    for path in tmp_path.glob("store/scores/*/centering-*.parquet"):
        if read_table(path)[1]["settings"]["recency"]:
            path.unlink()
    assert [output.data["text/plain"] for output in execute(tmp_path)] == text
