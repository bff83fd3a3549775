"""The chapters "Scaling" and "Embeddings", executed for real on the bundled sample."""

import re
from pathlib import Path

import papermill
import pytest

from ctlib.book.parameters import chapter_parameters

ROOT = Path(__file__).parents[2]


def execute(chapter, store, **changes):
    """The chapter's outputs, which must hold no warning and no raw NaN."""
    given = chapter_parameters(chapter, ROOT / "params/smoke.yml")
    notebook = ROOT / f"notebooks/{chapter}.ipynb"
    executed = papermill.execute_notebook(notebook, None, given | changes, cwd=store)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    texts = [output.get("text") or output.data["text/plain"] for output in outputs]
    assert not [text for text in texts if re.search(r"Warning|\bnan\b", text)]
    return outputs


def verdicts(outputs):
    claims = (out.metadata.claim for out in outputs if "claim" in out.get("metadata", {}))
    return {claim["number"]: set(claim["verdicts"]) for claim in claims}


def test_a_new_seed_trains_only_the_missing_runs_and_redraws(tmp_path):
    def trained():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("run.json")}

    def figure(outputs):
        return next(out.data["image/png"] for out in outputs if "image/png" in out.get("data", {}))

    control = {"oracle": {"embedding": "one-hot", "gold_mentions": True}}
    first = execute("scaling", tmp_path, fractions=[0.5, 1.0], seeds=[0], resolvers=control)
    before = trained()
    second = execute("scaling", tmp_path, fractions=[0.5, 1.0], seeds=[0, 1], resolvers=control)

    assert (len(before), len(trained())) == (2, 4)
    assert before.items() <= trained().items()
    assert figure(first) != figure(second)
    assert verdicts(second) == {3: {"undecided"}, 4: {"undecided"}}


@pytest.mark.parametrize(("chapter", "claims"), [("scaling", [3, 4]), ("embeddings", [5, 6, 7, 8])])
def test_a_grid_of_one_checkpoint_leaves_every_claim_undecided(chapter, claims, tmp_path):
    alone = {"resolvers": {}} if chapter == "scaling" else {}
    outputs = execute(chapter, tmp_path, fractions=[1.0], seeds=[0], epochs=1, **alone)
    assert verdicts(outputs) == {number: {"undecided"} for number in claims}
