"""Real builds of a one-page study."""

import re
import shutil
import subprocess
from pathlib import Path

import nbformat
import papermill
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ctlib import InputError
from ctlib.book import build
from ctlib.cli import main

ROOT = Path(__file__).parents[2]
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}


def write_chapter(study, code="", prose=""):
    cells = [
        new_markdown_cell(f"# One\n\n{prose}"),
        new_code_cell("window: int = 10", metadata={"tags": ["parameters"]}),
        new_code_cell("from ctlib.book import *\n_ = check_parameters('one', globals())"),
        new_code_cell(code),
    ]
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), study / "notebooks/one.ipynb")


@pytest.fixture
def study(tmp_path):
    shutil.copytree(ROOT / "book/assets", tmp_path / "book/assets")
    for name in ("_config.yml", "book/references.bib"):
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "_toc.yml").write_text(
        "{format: jb-book, root: book/index, chapters: [{file: book/one}]}"
    )
    (tmp_path / "book/index.md").write_text("# Front\n\n```{answer}\n```\n\n```{claims}\n```\n")
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "_build/html").mkdir(parents=True)
    (tmp_path / "_build/html/index.html").write_text("the last good book")
    return tmp_path


def test_a_book_is_built_from_its_parameters(study):
    code = """\
import sys
from ctlib import report, stats
print("pro" + "gress", file=sys.stderr)
report.claim(1, [stats.Condition("x", stats.Estimate(2, 1, 3), ">")], f"twice is {2 * window}")
report.answer(2, "Then <b>this</b>.")
report.answer(1, "First that.")
report.glue(tenth="0.10", mark=bytes.fromhex("3c693e").decode())
report.say(report.plain(bytes.fromhex("3c623e2a782a202479242060").decode()))
"""
    write_chapter(
        study, code, "$x^2$, {source}`ctlib.errors.InputError`, {glue:text}`tenth`{glue:text}`mark`"
    )
    (study / "mine.yml").write_text("window: 21")
    html = build(study / "mine.yml", folder=study).parent

    front, page = ((html / f"book/{name}.html").read_text() for name in ("index", "one"))
    assert "twice is 42" in front
    assert front.index("First that.") < front.index("Then &lt;b&gt;this&lt;/b&gt;.")
    assert 'href="one.html#claim-1"' in front
    assert "&lt;b&gt;*x* $y$ `" in page
    assert "_static/tex-svg-full.js" in page
    assert (html / "_static/tex-svg-full.js").is_file()
    assert "../source/ctlib.errors.html#line-6" in page
    assert 'id="line-6"' in (html / "source/ctlib.errors.html").read_text()

    download = (html / "_sources/book/one.ipynb").read_text()
    assert download == (study / "book/one.ipynb").read_text()
    assert "progress" not in download
    assert ">0.10<" in page
    assert ">&lt;i&gt;<" in page
    # An edit to the parameters of a downloaded page must take effect.
    assert "window: int = 21" in download
    assert "injected-parameters" not in download
    assert str(study) not in download + page


@pytest.mark.parametrize(
    ("code", "prose", "message"),
    [
        ("1 / 0", "", r"one\.ipynb: the chapter failed: ZeroDivisionError"),
        ("import warnings; warnings.warn('odd')", "", r"one\.ipynb: .* UserWarning: odd"),
        ("", "{source}`ctlib.absent`", r"book/one\.ipynb.*no source for ctlib\.absent"),
    ],
)
def test_a_failed_chapter_is_named_and_the_last_book_stays(
    study, code, prose, message, monkeypatch
):
    monkeypatch.setenv("CTLIB_STRICT", "1")
    write_chapter(study, code, prose)
    with pytest.raises(InputError, match=message):
        build(folder=study)
    assert (study / "_build/html/index.html").read_text() == "the last good book"
    assert [path.name for path in (study / "_build").iterdir()] == ["html"]


def test_a_chapter_builds_alone_beside_the_book(study, monkeypatch, capfd):
    # Neither a library's warning nor a stray kernel in the user's home may stop a reader's build.
    code = "import warnings; warnings.warn('no deterministic kernel')"
    write_chapter(study, code, "See {doc}`index` and [the front](index.md).")
    stray = study / "home/kernels/python3"
    stray.mkdir(parents=True)
    (stray / "kernel.json").write_text('{"argv": ["false"], "language": "python"}')
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(study / "home"))
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "0")
    monkeypatch.delenv("CTLIB_STRICT", raising=False)
    monkeypatch.chdir(study)
    assert main(["book", "one", "--json"]) == 0
    printed = capfd.readouterr()
    assert printed.out == '{"book": "_build/one/index.html"}\n'
    assert "UserWarning: no deterministic kernel" in printed.err
    assert (study / "_build/one/book/one.html").is_file()
    assert (study / "_build/html/index.html").read_text() == "the last good book"


def test_a_misspelt_parameter_stops_plain_papermill(study):
    write_chapter(study)
    with pytest.raises(papermill.PapermillExecutionError, match="no parameter 'windwo'"):
        papermill.execute_notebook(study / "notebooks/one.ipynb", None, {"windwo": 8})


def test_a_wrong_folder_or_chapter_is_explained(study):
    write_chapter(study)
    with pytest.raises(InputError, match="ctlib new"):
        build(folder=study / "book")
    with pytest.raises(InputError, match="no chapter 'two'; there are: one"):
        build(chapter="two", folder=study)


def test_a_pushed_study_builds_from_its_clone_without_training(study, tmp_path_factory):
    """A bare repository stands in for GitHub, and its clone for the workflow's checkout."""
    code = """\
import os
from ctlib.study import Run, Study
ours = Study("sample", "results", train=not os.path.exists("clone"))
print("KP", ours.scores({"": Run(embedding="one-hot", hidden=16, epochs=1)}).kp.sum(), "in all")
"""
    write_chapter(study, code)
    shutil.copy(ROOT / ".gitignore", study)
    [said] = re.findall(
        r"KP \d.* in all", (build(folder=study).parent / "book/one.html").read_text()
    )

    remote, clone = tmp_path_factory.mktemp("remote"), tmp_path_factory.mktemp("checkout")
    for command in (
        ["init", "--bare", "--initial-branch", "main", remote],
        ["init", "--initial-branch", "main"],
        ["add", "."],
        ["-c", "user.name=reader", "-c", "user.email=reader", "commit", "--message", "My study"],
        ["push", remote, "main"],
        ["clone", remote, clone],
    ):
        subprocess.run(["git", *command], cwd=study, check=True, capture_output=True)
    assert not list(clone.rglob("*.safetensors"))
    (clone / "clone").touch()
    build(folder=clone)
    workflow = yaml.safe_load((ROOT / ".github/workflows/pages.yml").read_text())
    uploaded = workflow["jobs"]["build"]["steps"][-1]["with"]["path"]
    assert said in (clone / uploaded / "book/one.html").read_text()
