"""Real builds of a small study."""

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
from ctlib.book import build, missing_runs

ROOT = Path(__file__).parents[2]
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
UNTRAINED = {"corpus": "sample", "resolver": {"embedding": "one-hot", "epochs": 3}}


def write_chapter(study, code="", prose="", name="one"):
    cells = [
        new_markdown_cell(f"# {name}\n\n{prose}"),
        new_code_cell("window: int = 10", metadata={"tags": ["parameters"]}),
        new_code_cell(code),
    ]
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), study / f"notebooks/{name}.ipynb")


@pytest.fixture
def study(tmp_path):
    """Its contents list a chapter that has been deleted."""
    shutil.copytree(ROOT / "book/assets", tmp_path / "book/assets")
    for name in ("_config.yml", "book/index.md", "book/glossary.md", "book/references.bib"):
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "book/references.md").write_text("# References")
    pages = [{"file": f"book/{name}"} for name in ("one", "two", "glossary")]
    contents = {"format": "jb-book", "root": "book/index", "chapters": pages}
    (tmp_path / "_toc.yml").write_text(yaml.dump(contents))
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "_build/html").mkdir(parents=True)
    (tmp_path / "_build/html/index.html").write_text("the last good book")
    return tmp_path


def test_a_book_is_built_from_its_parameters_and_its_chapters_records(study):
    code = """\
import sys
from ctlib import report, stats
print("pro" + "gress", file=sys.stderr)
above = [stats.Condition("x", stats.Estimate(2, 1, 3), ">")]
report.verdicts(report.Claim(15, "A <b>fifteenth", above), report.Claim("2a", "Second", above))
report.finding("Found.", f"Twice is {2 * window}.", {"follow": "They " + "do."})
report.say(report.plain(bytes.fromhex("3c623e2a782a202479242060").decode()))
report.stop("That is all.")
"""
    write_chapter(study, code, "$x^2$ and [Cb](../book/glossary.md#cb)")
    (study / "mine.yml").write_text("window: 21")
    html = build(study / "mine.yml", folder=study).parent

    front, page = ((html / f"book/{name}.html").read_text() for name in ("index", "one"))
    assert "anyway?</strong> They do." in front
    assert "taught it?</strong> No chapter" in front
    assert "Twice is 42." in front
    assert front.index("Second") < front.index('href="one.html#claim-15">A &lt;b&gt;fifteenth')
    assert 'id="claim-15"' in page
    assert 'href="glossary.html#cb"' in page
    assert "&lt;b&gt;*x* $y$ `" in page
    assert "_static/tex-svg-full.js" in page
    assert (html / "_static/tex-svg-full.js").is_file()
    assert "progress" not in (study / "book/one.ipynb").read_text()
    assert "SystemExit" not in page
    assert str(study) not in page

    download = nbformat.read(html / "_sources/book/one.ipynb", as_version=4)
    assert [cell.source for cell in download.cells[1:]] == ["window: int = 21", code]
    assert not download.cells[2].outputs


@pytest.mark.parametrize(
    ("code", "prose", "message"),
    [
        ("1 / 0", "", r"one\.ipynb: the chapter failed: ZeroDivisionError"),
        ("import warnings; warnings.warn('odd')", "", r"one\.ipynb: .* UserWarning: odd"),
        ("", "{absent}`role`", r"book/one\.ipynb.*absent"),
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


def test_a_chapter_builds_alone_beside_the_book(study, monkeypatch):
    # Neither a library's warning nor a stray kernel in the user's home may stop a reader's build.
    code = "import warnings; warnings.warn('no deterministic kernel')"
    write_chapter(study, code, "See [the front](../book/index.md).", "unlisted")
    stray = study / "home/kernels/python3"
    stray.mkdir(parents=True)
    (stray / "kernel.json").write_text('{"argv": ["false"], "language": "python"}')
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(study / "home"))
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "0")
    monkeypatch.delenv("CTLIB_STRICT", raising=False)
    assert build(chapter="unlisted", folder=study) == study / "_build/unlisted/index.html"
    assert (study / "_build/unlisted/book/unlisted.html").is_file()
    assert (study / "_build/html/index.html").read_text() == "the last good book"


def test_a_wrong_folder_or_chapter_is_explained(study):
    write_chapter(study)
    with pytest.raises(InputError, match="ctlib new"):
        build(folder=study / "book")
    with pytest.raises(InputError, match="no chapter 'two'; there are: one"):
        build(chapter="two", folder=study)


def test_the_template_runs_alone_under_papermill_and_lists_what_it_lacks(tmp_path):
    shutil.copy(ROOT / "notebooks/template.ipynb", tmp_path)
    given = UNTRAINED | {"train": "false", "store": "mine", "fractions": [0.5]}
    executed = papermill.execute_notebook(tmp_path / "template.ipynb", None, given, cwd=tmp_path)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    kinds = {kind for output in outputs for kind in output.get("metadata", {})}
    assert {"missing", "finding", "claim"} <= kinds
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine", "template.ipynb"]
    with pytest.raises(papermill.PapermillExecutionError, match="no parameter 'windwo'"):
        papermill.execute_notebook(tmp_path / "template.ipynb", None, {"windwo": 8}, cwd=tmp_path)


def test_the_root_and_the_notebooks_folder_share_a_store(study, execute):
    execute("template", study / "notebooks", corpus="sample", resolver="gold")
    assert (study / "store").is_dir()
    assert not list((study / "notebooks").iterdir())


def test_a_chapter_names_its_missing_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.yml").write_text(yaml.dump({"template": UNTRAINED}))
    [job] = missing_runs("template", "mine.yml")
    assert (job.run.embedding, job.run.epochs, job.corpus.name) == ("one-hot", 3, "sample")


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
