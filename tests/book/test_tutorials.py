"""The two tutorials: their outputs confirm what their prose works out by hand."""

import re
from pathlib import Path

import matplotlib
import nbformat
import pandas as pd
import papermill
import pytest

from ctlib import centering, essays, models
from ctlib.report import text
from ctlib.viewer import explain

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
MORE = ["[He:Theo/subj] wore [them:gloves/obj].", "Oh dear.", "[Mara/subj] smiled."] * 3


@pytest.fixture
def retell(monkeypatch):
    """Run the cells about the story, with its `lines` edited. Returns the variables."""
    cells = nbformat.read(NOTEBOOKS / "centering_by_hand.ipynb", as_version=4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    first = next(i for i, cell in enumerate(code) if cell.startswith("lines = ["))
    last = next(i for i, cell in enumerate(code) if cell.startswith("scores = "))
    source = "\n".join([*code[:2], *code[first : last + 1]])

    def retell(edit):
        said = []
        monkeypatch.setattr(text, "display", lambda data, **_: said.append(data["text/plain"]))
        variables = {"edit": edit, "said": said}
        with matplotlib.rc_context():
            exec(source.replace("\nstory = ", "\nlines = edit(lines)\nstory = "), variables)
        assert not re.search(r"\bnan\b", " ".join(said))
        return variables

    return retell


def steps(variables):
    return [utterance.transition for utterance in variables["utterances"][1:]]


def test_ctlib_confirms_what_the_prose_works_out_by_hand(retell):
    told = retell(list)
    assert steps(told) == ["continue", "retain", "rough_shift", "smooth_shift"]
    assert "not_nocb 4, coherence 1, salience 2, cheap 4, kp 11" in repr(explain(told["story"]))
    assert (told["worse"], told["equal"], len(told["others"])) == (91, 22, 119)
    z = (11 - told["others"].mean()) / told["others"].std(ddof=0)
    assert told["scores"].standardised["kp"] == pytest.approx(z)
    said = " ".join(told["said"])
    assert "**5 of its 5**" in said
    assert re.findall(r"holds at (\d) of the (\d)", said) == [("3", "3"), ("3", "4")]


@pytest.mark.parametrize(("sentences", "orders"), [(1, 0), (2, 1), (5, 119), (6, 1000), (12, 1000)])
def test_a_story_may_have_any_number_of_sentences(retell, sentences, orders):
    told = retell(lambda lines: [*lines, *MORE][:sentences])
    assert len(told["story"].sentences) == sentences
    assert len(told["others"]) == orders
    sampling = 4 if orders == 1000 else 1e-9  # Two samples of orders differ a little.
    assert told["by_hand"] == pytest.approx(told["scores"].scores["kp"], abs=sampling)


@pytest.mark.browser
def test_a_sixth_sentence_shows_in_jupyterlab(browser, in_lab, tmp_path):
    notebook = nbformat.read(NOTEBOOKS / "centering_by_hand.ipynb", as_version=4)
    [cell] = [cell for cell in notebook.cells if cell.source.startswith("lines = [")]
    cell.source = cell.source.replace("\n]\n", f"\n    {MORE[0]!r},\n]\n")
    nbformat.write(notebook, tmp_path / "edited.ipynb")
    executed = papermill.execute_notebook(tmp_path / "edited.ipynb", None, cwd=tmp_path)
    browser.visit(in_lab(executed), 1100)
    rows = browser.wait_for(".centers")[0].find_elements("css selector", ".c-step")
    assert [row.get_property("textContent") for row in rows[4:]] == ["smooth shift", "continue"]
    browser.wait_for(".jp-OutputArea-output img[alt^='A histogram of KP']")


def test_the_answers_to_the_exercises_on_the_story(retell):
    passive = "[She:Mara/subj] had been burnt by [the kiln] twice."
    told = retell(lambda lines: [*lines[:2], passive, *lines[3:]])
    assert (steps(told)[1:3], told["real"]) == (["continue", "rough_shift"], 11)
    told = retell(lambda lines: [*lines, MORE[0]])
    assert (steps(told)[-1], told["real"]) == ("continue", 11 + 4)


def test_the_corpus_follows_the_settings_and_our_roles_beat_the_plain_ones(execute, data):
    page = execute("centering_by_hand", window=2, metric="not_nocb", weight="semantic")
    assert "On ¬NOCB, with the semantic weight" in page.finding
    assert "In windows of 2 sentences it beats 50.0%" in page.finding  # As exercise 3 says.
    assert page.variables["accuracy"].round(1).T.to_dict("list") == {
        ("agent", "ours"): [90.1, 78.9, 84.1],
        ("agent", "plain"): [76.6, 79.4, 78.0],
        ("patient", "ours"): [89.5, 80.4, 84.7],
        ("patient", "plain"): [87.1, 50.8, 64.1],
    }


def test_your_own_data_needs_no_corpus_or_model(execute, tmp_path, monkeypatch):
    pytest.importorskip("en_core_web_sm")
    monkeypatch.setenv("CTLIB_DATA", str(tmp_path / "data"))
    page = execute("your_own_data")
    own = page.variables
    assert [entity[0].text for entity in own["found"].entities] == ["Ines", "vine", "shed"]
    scores = own["table"].join(own["results"]).calibrated_kp
    assert (scores.iloc[::2].to_numpy() > scores.iloc[1::2].to_numpy()).all()  # Than scrambled
    assert "found by string match" in page.text
    assert str(own["folder"]) not in page.text
    assert not list(tmp_path.iterdir())

    # The answers to its exercises.
    last = own["mine"].replace(weight=lambda document, mention: 1 + mention.start)
    changed = centering.score(own["sample"], settings=last).scores
    assert [name for name in changed if changed[name] == own["scores"].scores[name]] == ["not_nocb"]
    for weight, weights in {"grammatical": (5, 1), "semantic": (4, 3)}.items():
        second = centering.centers(own["town"][0], settings=centering.Settings(weight=weight))[1]
        assert (second.cp.name, second.weights) == ("a bridge", weights)


def test_a_folder_of_essays_takes_the_place_of_the_pages_own(execute, tmp_path, monkeypatch):
    pytest.importorskip("en_core_web_sm")
    loaded = []
    monkeypatch.setattr(
        essays.analysis, "_load", lambda at: loaded.append(at) or models.string_match
    )
    (tmp_path / "class").mkdir()
    (tmp_path / "class/$a_$.txt").write_text("Ida met Omar. Omar had a boat. The boat sank.")
    (tmp_path / "class/brief.txt").write_text("Ida left.")
    page = execute("your_own_data", essay_folder="class", essay_copies=5)
    assert set(loaded) == {None}  # The shipped model
    assert "Each of 1 essays against 5 shuffled copies" in page.text
    assert "Left out brief: too short" in page.text.replace("\\", "")
    assert list(pd.read_csv(tmp_path / "essays.csv").document) == ["$a_$", "brief"]
