from pathlib import Path

import nbformat
import papermill
import pytest
from papermill.translators import translate_parameters

from ctlib import InputError
from ctlib.book import check_parameters
from ctlib.book.parameters import distribute, notebooks, parameters_cell, with_values

ROOT = Path(__file__).parents[2]
CELL = """\
window: int = 10  # a comment
rate: float = 0.1
sizes: list[int] = [1]
limit: int | None = None
"""


def check(**given):
    """Run the cells as papermill would."""
    cells = ["", CELL, translate_parameters("python3", "python", given, "Parameters")]
    namespace = {"In": [*cells, "check_parameters('one', globals())"]}
    exec("\n".join(cells), namespace)
    return check_parameters("one", namespace), namespace


def test_defaults_and_overrides_are_returned():
    values, _ = check(rate=1, limit=3)
    assert values == {"window": 10, "rate": 1, "sizes": [1], "limit": 3}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"windwo": 8}, "no parameter 'windwo'; did you mean 'window'"),
        ({"window": "8"}, "'window' must be int"),
        ({"window": True}, "'window' must be int"),
        ({"window": 2.5}, "'window' must be int"),
        ({"rate": "1e-5"}, "'rate' must be float"),
        ({"sizes": "[3,4]"}, r"-y 'sizes: \[3,4\]'"),
        ({"one": {"size": [2]}}, "no parameter 'size'"),
        ({"one": 3}, "must hold that chapter's parameters"),
    ],
)
def test_a_bad_parameter_is_named(given, message):
    with pytest.raises(InputError, match=message):
        check(**given)


def test_plain_papermill_applies_its_own_section_and_then_the_command_line():
    _, namespace = check(one={"window": 5, "rate": 0.5}, strong_vs_weak={"x": 1}, window=8)
    assert (namespace["window"], namespace["rate"]) == (8, 0.5)


def test_plain_papermill_passes_over_other_chapters_parameters_and_says_so(capsys):
    values, _ = check(fractions=[0.5], window=8)
    assert values == {"window": 8, "rate": 0.1, "sizes": [1], "limit": None}
    assert "other chapters: fractions" in capsys.readouterr().err


@pytest.mark.parametrize("first", ["", "from __future__ import annotations\n"])
def test_a_plain_script_has_its_parameters_checked(first):
    def run(more):
        namespace = {}
        exec(f"{first}{CELL}{more}", namespace)
        return check_parameters("one", namespace)

    assert run("one = {'limit': 3}") == {"window": 10, "rate": 0.1, "sizes": [1], "limit": 3}
    with pytest.raises(InputError, match=r"'sizes' must be list\[int\], not \['a'\]"):
        run("sizes = ['a']")


def write_cell(path, source):
    cell = nbformat.v4.new_code_cell(source, metadata={"tags": ["parameters"]})
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), path)


@pytest.fixture
def share(tmp_path):
    for name, source in {"one": CELL, "two": "window: int = 3\nseeds: int = 2"}.items():
        write_cell(tmp_path / f"{name}.ipynb", source)

    def share(text):
        (tmp_path / "mine.yml").write_text(text)
        return distribute(tmp_path / "mine.yml", sorted(tmp_path.glob("*.ipynb")))

    return share


def test_one_file_serves_all_chapters(share):
    assert share("one: {window: 4}\nwindow: 8\nseeds: 5") == {
        "one": {"window": 4},
        "two": {"window": 8, "seeds": 5},
    }
    assert share("") == share("one:\n  # window: 4") == {"one": {}, "two": {}}
    with pytest.warns(UserWarning, match="line 2 sets 'window' again"):
        assert share("window: 8\nwindow: 9")["one"] == {"window": 9}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1", "mine.yml: no chapter has a parameter 'seed'; did you mean 'seeds'"),
        ("one: {seeds: 1}", "mine.yml: one has no parameter 'seeds'"),
        ("seeds: many", "mine.yml: two: parameter 'seeds' must be int"),
        ("window: 8\n  seeds: 1", "mine.yml:2: not valid YAML"),
        ("- window", "mine.yml: expected"),
    ],
)
def test_a_bad_file_is_refused(share, text, message):
    with pytest.raises(InputError, match=message):
        share(text)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("window: int = 3\nmine = 2", r"new\.ipynb: each parameter must be written like"),
        ("window: Size = 3", "new: the type of 'window' must be built in"),
    ],
)
def test_a_new_chapter_whose_parameters_cannot_be_set_is_refused(share, tmp_path, source, message):
    write_cell(tmp_path / "new.ipynb", source)
    with pytest.raises(InputError, match=message):
        share("window: 8")


def test_a_new_chapter_may_use_typing_or_have_no_parameters(share, tmp_path):
    write_cell(tmp_path / "typed.ipynb", "window: Optional[int] = None")
    write_cell(tmp_path / "bare.ipynb", "# None yet.")
    shares = share("window: 8")
    assert (shares["typed"], shares["bare"]) == ({"window": 8}, {})


@pytest.mark.parametrize("name", ["published.yml", "smoke.yml"])
def test_the_shipped_files_suit_every_chapter(name):
    assert distribute(ROOT / "params" / name, notebooks(ROOT))["strong_vs_weak"]


@pytest.mark.parametrize("path", notebooks(ROOT), ids=lambda path: path.stem)
def test_a_chapter_is_committed_bare_with_the_published_defaults(path):
    cells = nbformat.read(path, as_version=4).cells
    assert not any(cell.get("outputs") for cell in cells)
    assert any(f'check_parameters("{path.stem}", globals())' in cell.source for cell in cells)
    assert f"book/{path.stem}" in (ROOT / "_toc.yml").read_text()

    defaults = {}
    exec(f"from typing import *\n{parameters_cell(path)}", defaults)
    assert set(papermill.inspect_notebook(path)) == set(defaults["__annotations__"])
    published = distribute(ROOT / "params/published.yml", notebooks(ROOT))[path.stem]
    assert published == {name: defaults[name] for name in published}


def test_a_builds_values_replace_the_defaults_and_keep_the_comments():
    cell = (
        'a: str = "é"  # one\nb: dict = {  # two\n    "x": 1,\n}\nc: int = 3  # three\nd: int = 4'
    )
    written = with_values(cell, {"a": "it's", "b": {"y": [2]}, "c": 3})
    assert (
        written
        == """a: str = "it's"  # one\nb: dict = {'y': [2]}\nc: int = 3  # three\nd: int = 4"""
    )
