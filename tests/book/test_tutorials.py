"""The two tutorial chapters, executed on the bundled sample."""

import re
from pathlib import Path

import papermill
import pytest

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def shown(chapter, folder):
    """The text of every output, on one line."""
    parameters = {"corpus": "sample", "window": 5, "permutations": 100}
    executed = papermill.execute_notebook(NOTEBOOKS / chapter, None, parameters, cwd=folder)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    texts = [output.get("text") or output.data.get("text/plain", "") for output in outputs]
    glued = {
        o.metadata.scrapbook.name: o.data for o in outputs if "scrapbook" in o.get("metadata", {})
    }
    prose = " ".join(cell.source for cell in executed.cells if cell.cell_type == "markdown")
    prose = re.sub(r"\{glue:text\}`(\w+)`", lambda m: eval(*glued[m[1]].values()), prose)
    return " ".join(" ".join([*texts, prose]).split())


def test_ctlib_confirms_what_the_prose_works_out_by_hand(tmp_path, data):
    text = shown("centering_by_hand.ipynb", tmp_path)
    steps = [part.split()[0] for part in text.split("-> ")[1:6]]
    assert steps == ["start", "continue", "retain", "rough", "smooth"]
    assert "not_nocb 4, coherence 1, salience 2, cheap 4" in text
    assert "the paper's in 5 of its five sentences" in text
    score, z = re.search(r"KP ([\d.]+) ([\d.]+) Transition", text).groups()
    assert f"= {score}, and its standardised score is {z}." in text


def test_your_own_data_needs_no_corpus_and_shows_no_temporary_path(tmp_path, monkeypatch):
    pytest.importorskip("en_core_web_sm")
    monkeypatch.setenv("CTLIB_DATA", str(tmp_path / "empty"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    text = shown("your_own_data.ipynb", tmp_path)
    assert "roles:annotated|syntax:constituents" in text
    assert "harbour, scrambled" in text
    assert "Breaks: " in text
    assert "Unchanged: ¬NOCB." in text
    assert str(tmp_path) not in text
    assert not (tmp_path / "empty").exists()
