"""Execute the chapters and build the book, in a staging folder, so a failure replaces nothing."""

import os
import re
import shutil
import subprocess
import sys
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from ctlib.book.parameters import distribute, notebooks, with_values
from ctlib.errors import InputError

COLOUR = re.compile(r"\x1b\[[\d;]*m")
PYTHON_WARNING = re.compile(r":\d+: (\w*Warning: .*)")


def build(
    params: str | PathLike[str] | None = None,
    chapter: str | None = None,
    folder: str | PathLike[str] = ".",
) -> Path:
    """Build the study in `folder` into `_build/html`, and return its front page.

    With `chapter`, build that one alone into `_build/<chapter>`, and leave the book as it is.
    """
    root = Path(folder)
    if not (root / "_toc.yml").is_file():
        raise InputError("no _toc.yml here: run this in a study's folder, or see `ctlib new`")
    chapters = {path.stem: path for path in notebooks(root)}
    if chapter is not None and chapter not in chapters:
        raise InputError(f"no chapter {chapter!r}; there are: {', '.join(chapters)}")
    parameters = distribute(Path(params) if params else None, chapters.values())
    names = [chapter] if chapter else list(chapters)

    target = root / "_build" / (chapter or "html")
    target.parent.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix="staging-", dir=target.parent) as temporary:
        stage = Path(temporary).resolve()
        _stage(root, stage, chapter)
        for number, name in enumerate(names, 1):
            print(f"Executing {name} ({number} of {len(names)})", file=sys.stderr)
            _execute(chapters[name], parameters[name], root, stage / "book" / f"{name}.ipynb")
        print("Building the pages", file=sys.stderr)
        _render(stage)

        if target.exists():
            target.rename(stage / "previous")
        (stage / "_build" / "html").rename(target)
        if chapter is None:
            for name in names:
                shutil.copy(stage / "book" / f"{name}.ipynb", root / "book")
    return target / "index.html"


def _stage(root: Path, stage: Path, chapter: str | None) -> None:
    """Copy the book's sources. For one chapter, shorten the contents to it."""
    shutil.copytree(root / "book", stage / "book", ignore=shutil.ignore_patterns("*.ipynb"))
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(root / name, stage)
    if chapter is None:
        return
    pages = [{"file": "book/references"}] if (root / "book/references.md").exists() else []
    contents = {"format": "jb-book", "root": f"book/{chapter}"}
    (stage / "_toc.yml").write_text(
        yaml.dump(contents | {"chapters": pages} if pages else contents)
    )
    config = yaml.safe_load((root / "_config.yml").read_bytes())
    absent_pages = ["myst.xref_missing", "ref.doc", "ref.ref", "ref.term", "ref.eq"]
    config["sphinx"]["config"]["suppress_warnings"] = absent_pages
    (stage / "_config.yml").write_text(yaml.dump(config))


def _execute(notebook: Path, parameters: dict[str, Any], root: Path, output: Path) -> None:
    """Run one chapter. Its progress goes to the terminal, and stays off the page."""
    import nbformat
    import papermill
    from jupyter_client import AsyncKernelManager
    from jupyter_client.kernelspec import KernelSpecManager
    from nbclient.exceptions import DeadKernelError

    class OwnKernel(AsyncKernelManager):
        """This very Python. A kernel called python3 in the user's home would win over it."""

        def __init__(self, **options: Any) -> None:
            options["kernel_spec_manager"] = KernelSpecManager(kernel_dirs=[])
            super().__init__(**options | {"kernel_name": "python3"})

    try:
        executed = papermill.execute_notebook(
            nbformat.read(notebook, as_version=4),
            None,
            parameters,
            cwd=root,
            progress_bar=False,
            stderr_file=sys.stderr,
            extra_arguments=["--log-level=CRITICAL"],
            kernel_manager_class=OwnKernel,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == "InputError":
            raise InputError(f"the chapter failed: {error.evalue}", notebook) from None
        print(*error.traceback, sep="\n", file=sys.stderr)
        raise InputError(f"the chapter failed: {error.ename}: {error.evalue}", notebook) from None
    except DeadKernelError:
        raise InputError("the chapter failed: its kernel died", notebook) from None

    # In a downloaded page, papermill's own cell would silently override the reader's edits.
    tagged = {tag: cell for cell in executed.cells for tag in cell.metadata.get("tags", [])}
    if "injected-parameters" in tagged and "parameters" in tagged:
        executed.cells.remove(tagged["injected-parameters"])
        tagged["parameters"].source = with_values(tagged["parameters"].source, parameters)
    for cell in executed.cells:
        for stream in [out for out in cell.get("outputs", []) if out.get("name") == "stderr"]:
            # The terminal has shown it. A library may warn of much that does not harm a result.
            if os.environ.get("CTLIB_STRICT") and (warning := PYTHON_WARNING.search(stream.text)):
                raise InputError(f"the chapter failed: {warning[1]}", notebook)
            cell.outputs.remove(stream)
    executed.metadata.papermill.update(input_path=f"notebooks/{notebook.name}")
    nbformat.write(executed, output)


def _render(stage: Path) -> None:
    jupyter_book = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    arguments = ["build", str(stage), "--all", "--warningiserror", "--keep-going", "-n", "-q"]
    result = subprocess.run([*jupyter_book, *arguments], capture_output=True, text=True)
    if result.returncode:
        # Sphinx's own messages come before the traceback of Jupyter Book's wrapper.
        messages = result.stderr.split("Traceback (most recent call last)")[0].strip()
        messages = COLOUR.sub("", messages or result.stderr).replace(f"{stage}/", "")
        error = InputError("the pages failed to build:")
        for line in messages.splitlines():
            error.add_note(line)
        raise error
