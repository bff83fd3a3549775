"""Execute the chapters and build the book, in a staging folder, so a failure replaces nothing."""

import os
import re
import shutil
import subprocess
import sys
from multiprocessing.pool import ThreadPool
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from ctlib.book import pages
from ctlib.book.executing import execute, find
from ctlib.book.parameters import distribute, notebooks, with_values
from ctlib.errors import InputError
from ctlib.files import scratch

AT_ONCE = 2  # Chapters. Each may take over 1 GB.
COLOUR = re.compile(r"\x1b\[[\d;]*m")
LISTED = re.compile(r"^ *- file: book/([^/\s]+?)(?:\.ipynb)?\n", re.MULTILINE)
# This build holds every TeX package and its own glyphs, so it fetches nothing more.
MATHJAX = Path(sys.prefix, "lib", "mathjax", "es5", "tex-svg-full.js")


def build(
    params: str | PathLike[str] | None = None,
    chapter: str | None = None,
    folder: str | PathLike[str] = ".",
) -> Path:
    """Build the chapters that `_toc.yml` lists into `_build/html`, and return the front page.

    With `chapter`, build that one alone into `_build/<chapter>`, and leave the book as it is.
    """
    import nbformat

    root = Path(folder)
    if not (root / "_toc.yml").is_file():
        raise InputError("no _toc.yml here: run this in a study's folder, or see `ctlib new`")
    values = distribute(Path(params) if params else None, root)
    contents, names, whole = _contents(root, chapter)
    sources = {name: with_values(find(name, root), values[name]) for name in names}

    def run(name: str) -> tuple[str, Any]:
        sys.stderr.write(f"Executing {name}\n")
        return name, execute(nbformat.from_dict(sources[name]), find(name, root), root)

    with ThreadPool(min(AT_ONCE, os.cpu_count() or 1)) as pool:
        finished = dict(pool.imap_unordered(run, names))
    executed = {name: finished[name] for name in names}

    print("Building the pages", file=sys.stderr)
    target = root / "_build" / (chapter or "html")
    with scratch(target.parent.resolve()) as stage:
        _stage(root, stage, contents, executed)
        _render(stage, whole)
        for name in names:
            nbformat.write(sources[name], stage / f"_build/html/_sources/book/{name}.ipynb")
            if chapter is None:
                nbformat.write(executed[name], root / f"book/{name}.ipynb")
        if target.exists():
            target.rename(stage / "previous")
        (stage / "_build/html").rename(target)
    return target / "index.html"


def _contents(root: Path, chapter: str | None) -> tuple[str, list[str], bool]:
    """The text of `_toc.yml` for this build, its chapters, and whether every page is in it."""
    if chapter is not None:
        shared = [{"file": "book/glossary"}, {"file": "book/references"}]
        alone = {"format": "jb-book", "root": f"book/{chapter}", "chapters": shared}
        return yaml.dump(alone), [chapter], False
    listed = yaml.dump(yaml.safe_load((root / "_toc.yml").read_bytes()))
    contents, names = listed, []
    for line in LISTED.finditer(listed):
        if line[1] in notebooks(root):
            names.append(line[1])
        elif not (root / f"book/{line[1].removesuffix('.md')}.md").exists():
            print(f"Left out {line[1]}, which has no notebook", file=sys.stderr)
            contents = contents.replace(line[0], "")
    return contents, names, contents == listed


def _stage(root: Path, stage: Path, contents: str, executed: dict[str, Any]) -> None:
    """Write all that Sphinx reads."""
    import nbformat

    shutil.copytree(root / "book", stage / "book", ignore=shutil.ignore_patterns("*.ipynb"))
    shutil.copy(root / "_config.yml", stage)
    (stage / "_toc.yml").write_text(contents, "utf-8")
    for page in stage.glob("book/**/*.md"):
        if page.relative_to(stage).with_suffix("").as_posix() in contents:
            page.write_text(pages.fill(page.read_text("utf-8-sig"), executed), "utf-8")
    for name, notebook in executed.items():
        copy = nbformat.from_dict(notebook)
        pages.embed_charts(copy)
        nbformat.write(copy, stage / f"book/{name}.ipynb")
    if pages.CHART in str(executed):
        import vl_convert

        # In a function, so that its names do not meet those of Sphinx's scripts.
        bundle = f"(() => {{{vl_convert.javascript_bundle()}\n}})();"
        (stage / "book/assets/vega.js").write_text(bundle, "utf-8")


def _render(stage: Path, whole: bool) -> None:
    config = yaml.safe_load((stage / "_config.yml").read_bytes())
    if not whole:
        config["sphinx"]["config"].setdefault("suppress_warnings", []).append("myst.xref_missing")
    if MATHJAX.is_file():  # Outside the conda environment, pages load MathJax online.
        shutil.copy(MATHJAX, stage / "book/assets")
        config["sphinx"]["config"]["mathjax_path"] = MATHJAX.name
    (stage / "_config.yml").write_text(yaml.dump(config), "utf-8")

    jupyter_book = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    arguments = ["build", str(stage), "--all", "--warningiserror", "--keep-going", "-n", "-q"]
    result = subprocess.run([*jupyter_book, *arguments], capture_output=True, text=True)
    if result.returncode:
        # Sphinx's own messages come before the traceback of Jupyter Book's wrapper.
        messages = result.stderr.split("Traceback (most recent call last)")[0].strip()
        error = InputError("the pages failed to build:")
        error.add_note(COLOUR.sub("", messages or result.stderr).replace(f"{stage}/", ""))
        raise error
