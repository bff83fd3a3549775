import subprocess
import sys
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from papermill.translators import translate_parameters

from ctlib import InputError
from ctlib.book import check_parameters
from ctlib.book.parameters import distribute, with_values

CELL = """\
window: int = 10  # a comment
rate: float = 0.1
sizes: list[int] = [1]
train: bool = True
"""
DEFAULTS = {"window": 10, "rate": 0.1, "sizes": [1], "train": True}


@pytest.fixture
def inject(monkeypatch):
    """The namespace of a kernel in which papermill has passed these values."""
    shell = SimpleNamespace(user_ns_hidden={"In": []})
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)

    def inject(**given):
        namespace = {"In": []}
        exec(f"{CELL}import os\n{translate_parameters('python3', 'python', given)}", namespace)
        return namespace

    return inject


def test_overrides_are_returned_and_false_is_false(inject):
    namespace = inject(rate=1, train="false")
    assert check_parameters("one", namespace) == DEFAULTS | {"rate": 1, "train": False}
    assert namespace["train"] is False


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"windwo": 8}, "no parameter 'windwo'; did you mean 'window'"),
        ({"window": "8"}, "'window' cannot be '8': input should be a valid integer"),
        ({"window": True}, "'window' cannot be True"),
        ({"rate": "1e-5"}, "'rate' cannot be '1e-5'"),
        ({"train": "nope"}, "'train' cannot be 'nope'"),
        ({"sizes": "[3,4]"}, r"-y 'sizes: \[3,4\]'"),
        ({"one": {"size": [2]}}, "no parameter 'size'"),
        ({"one": 3}, "must hold that chapter's parameters"),
    ],
)
def test_a_bad_parameter_is_named(inject, given, message):
    with pytest.raises(InputError, match=message):
        check_parameters("one", inject(**given))


def test_papermill_takes_a_file_for_the_whole_book(inject, capsys):
    namespace = inject(one={"window": 5}, window=8, rate=0.5, template={"x": 1}, corpus="sample")
    assert check_parameters("one", namespace) == DEFAULTS | {"window": 5, "rate": 0.5}
    said = capsys.readouterr().err
    assert "has the last word on window" in said
    assert "other chapters: corpus, template" in said


def test_a_reader_may_run_the_cell_again_after_the_rest(inject):
    namespace = inject()
    namespace["parameters"] = check_parameters("one", namespace)
    namespace |= {"scores": [1, 2], "window": 4}
    assert check_parameters("one", namespace) == DEFAULTS | {"window": 4}


def write_cell(root, name, source):
    cell = new_code_cell(source, metadata={"tags": ["parameters"]})
    (root / "notebooks").mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=[cell]), root / f"notebooks/{name}.ipynb")
    return root / f"notebooks/{name}.ipynb"


@pytest.fixture
def share(tmp_path):
    write_cell(tmp_path, "one", CELL)
    write_cell(tmp_path, "two", "window: int = 3\nlimit: Optional[int] = 2")

    def share(text):
        (tmp_path / "mine.yml").write_text(text)
        return distribute(tmp_path / "mine.yml", tmp_path)

    return share


def test_one_file_serves_all_chapters(share):
    assert share("one: {window: 4}\nwindow: 8\nlimit: 5") == {
        "one": {"window": 4},
        "two": {"window": 8, "limit": 5},
    }
    assert share("") == share("one:\n  # window: 4") == {"one": {}, "two": {}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("limti: 1", "mine.yml: no chapter has a parameter 'limti'; did you mean 'limit'"),
        ("one: {limit: 1}", "mine.yml: one has no parameter 'limit'"),
        ("sizes: [many]", r"mine.yml: one: parameter 'sizes' cannot be \['many'\]"),
        ("window: 8\n  seeds: 1", "mine.yml: not valid YAML.*line 2"),
        ("- window", "mine.yml: expected"),
    ],
)
def test_a_bad_file_is_refused(share, text, message):
    with pytest.raises(InputError, match=message):
        share(text)


def test_a_parameter_without_a_type_is_refused(share, tmp_path):
    write_cell(tmp_path, "new", "window: int = 3\nmine = 2")
    with pytest.raises(InputError, match=r"new\.ipynb: each parameter must be written like"):
        share("window: 8")


def test_a_builds_values_replace_the_defaults_and_keep_the_comments(tmp_path):
    cell = 'a: str = "é"  # one\nb: dict = {  # two\n    "x": 1,\n}\nc: str = "3"  # three'
    notebook = with_values(write_cell(tmp_path, "one", cell), {"a": "it's", "b": {}, "c": "3"})
    assert (
        notebook.cells[0].source == 'a: str = "it\'s"  # one\nb: dict = {}\nc: str = "3"  # three'
    )


def test_a_file_is_read_without_jupyter(tmp_path):
    (tmp_path / "mine.yml").write_text("store: mine\ntemplate: {window: 4}")
    code = f"""\
import sys, pathlib
sys.modules.update(dict.fromkeys(["IPython", "nbformat", "jupyter_client", "matplotlib"]))
from ctlib.book.parameters import read_parameters
file = pathlib.Path({str(tmp_path / "mine.yml")!r})
assert read_parameters(file, "template") == dict(store="mine", window=4)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
