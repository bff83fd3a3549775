"""The chapter "How much do the choices matter?", executed for real on the bundled sample."""

import re
import shutil
from pathlib import Path

import papermill

from ctlib.book.parameters import chapter_parameters

ROOT = Path(__file__).parents[2]


def execute(folder):
    parameters = chapter_parameters("choices", ROOT / "params/smoke.yml")
    parameters |= {"fractions": [1.0], "seeds": [0]}
    notebook = ROOT / "notebooks/choices.ipynb"
    executed = papermill.execute_notebook(notebook, None, parameters, cwd=folder)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    assert not any("Warning" in output.get("text", "") for output in outputs)
    return [output.data["text/plain"] for output in outputs if "data" in output]


def test_the_sample_shows_nothing_clearly_and_the_page_needs_only_its_tables(tmp_path):
    texts = execute(tmp_path)
    page = " ".join(" ".join(texts).split())
    assert not re.search(r"\bnan\b", page)
    assert "clearly above 0 in 0 of the 192" in page
    assert "That is the primary specification" in page

    store = tmp_path / "store"
    for folder in [store / "scores", *store.glob("runs/*/model")]:
        shutil.rmtree(folder)
    for path in store.glob("runs/*/predictions.parquet"):
        path.unlink()
    assert execute(tmp_path) == texts
