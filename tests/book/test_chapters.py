"""What all chapters share, and "Strong vs weak", executed for real on the bundled sample."""

from pathlib import Path

import nbformat
import papermill
import pytest

from ctlib import InputError, centering, corpora, stats
from ctlib.book import fork
from ctlib.book.parameters import chapter_parameters, notebooks
from ctlib.study import MissingRuns, Study

ROOT = Path(__file__).parents[2]
CHAPTERS = [path.stem for path in notebooks(ROOT)]
NAME = "strong_vs_weak"


def test_the_smoke_run_trains_and_new_settings_only_rescore(execute, tmp_path):
    first = execute(NAME)
    stored = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.safetensors")}
    settings = {"window": 8, "weight": "semantic", "candidates": "include-singleton"}
    second = execute(NAME, metric="cheap", train=False, **settings)

    assert list(first.claims) == ["1", "2a", "2b"]
    assert stored
    assert stored == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.safetensors")}
    settings = centering.Settings(permutations=100, **settings)
    gold = Study("sample", tmp_path / "other").scores({"": "gold"}, settings, measure="paper").cheap
    assert second.claims["2a"]["ours"].startswith(f"Cheap {gold.mean():.1f}")
    assert f"and include-singleton candidates) of {gold.mean():.1f}" in second.finding
    assert "Calibrated, gold has" in second.finding
    assert "under the semantic weight and IS" in second.text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"weak": {"epohcs": 1}}, "epohcs"),
        ({"weak": "waek"}, "'weak': system 'waek': not a file, one of"),
        ({"weak": 5}, "system 'weak'"),
        ({"weak": "{epochs: 1}"}, "-y 'weak: {epochs: 1}'"),
        ({"metric": "KP"}, "metric must be one of not_nocb"),
        ({"weight": "heavy"}, "weight must be"),
        ({"more_systems": {"gold": "string-match"}}, "another label than 'gold'"),
    ],
)
def test_a_bad_parameter_stops_before_any_training(changes, message, execute, tmp_path):
    with pytest.raises(InputError, match=message):
        execute(NAME, **changes)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_every_chapter_takes_the_common_parameters(chapter):
    common = {"train": True}
    if chapter != "centering_in_a_resolver":  # It scores coreference alone.
        common |= {"weight": "grammatical", "candidates": "cluster-only", "metric": "kp"}
    assert common.items() <= chapter_parameters(chapter, None).items()


@pytest.mark.parametrize(
    ("chapter", "missing"),
    {
        "strong_vs_weak": 2,
        "resolvers": 1,
        "calibration": 4 + 2,
        "scaling": 4 + 1,
        "embeddings": 4,
        "recency": 4,
        "choices": 4 + 3,
        "baselines": 1,
        "centering_in_a_resolver": 3 * 2 + 5 + 1,
    }.items(),
)
def test_without_training_a_chapter_lists_all_that_it_lacks(chapter, missing, execute, tmp_path):
    with pytest.raises(MissingRuns, match=f"to train: {missing}, in about"):
        execute(chapter, train=False)
    assert not list(tmp_path.glob("store/runs/*"))


def test_a_fork_adds_a_scorer_and_a_file_of_predictions(manuals_scorer, tmp_path):
    folder = fork(tmp_path)
    documents = corpora.load("sample", "test")
    corpora.write(documents, folder / "out.jsonl")
    notebook = nbformat.read(folder / f"notebooks/{NAME}.ipynb", as_version=4)
    [cell] = [cell for cell in notebook.cells if cell.source == "scorers = []"]
    cell.source = manuals_scorer
    given = {"corpus": "sample", "strong": "gold", "weak": "string-match", "metric": "carried"}
    given["more_systems"] = {"mine": "out.jsonl"}
    executed = papermill.execute_notebook(notebook, None, given, cwd=folder)

    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    assert not any("Warning" in output.get("text", "") for output in outputs)
    text = " ".join(
        " ".join(o.data["text/plain"] for o in outputs if "text/plain" in o.get("data", {})).split()
    )
    namespace = {}
    exec(manuals_scorer, namespace)
    gold = stats.mean([namespace["carried"](d, d.entities) for d in documents])
    assert "mine the predictions in out.jsonl 100.0" in text
    assert f"string match mine carried {gold:.2f} {gold:.2f}" in text
    assert f"A dot plot of carried: gold {gold.value:.2f}" in text
    assert f"and mine {gold.value:.2f}." in text
    assert f"Here: carried {gold:.1f}" in text
    assert list(folder.glob("store/scores/own-*/carried-*.parquet"))
