"""The chapter "Strong vs weak", executed for real on the bundled sample."""

from pathlib import Path

import papermill
import pytest
import yaml

ROOT = Path(__file__).parents[2]


def execute(store, **changes):
    given = yaml.safe_load((ROOT / "params/smoke.yml").read_text())
    parameters = {name: given[name] for name in ("corpus", "permutations", "strong_vs_weak")}
    notebook = ROOT / "notebooks/strong_vs_weak.ipynb"
    executed = papermill.execute_notebook(notebook, None, parameters | changes, cwd=store)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    assert not any("Warning" in output.get("text", "") for output in outputs)
    return [output.metadata.claim for output in outputs if "claim" in output.get("metadata", {})]


def test_the_smoke_run_trains_and_a_new_window_only_rescores(tmp_path):
    first = execute(tmp_path, window=5)
    stored = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.safetensors")}
    second = execute(tmp_path, window=8)

    assert [claim["number"] for claim in first] == [1, 2]
    assert first[1]["ours"] != second[1]["ours"]
    assert stored
    assert stored == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.safetensors")}


def test_a_bad_training_setting_stops_before_any_training(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match="epohcs"):
        execute(tmp_path, weak={"epohcs": 1})
    assert not list(tmp_path.iterdir())
