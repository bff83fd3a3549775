"""Run a chapter in a kernel of its own."""

import json
import os
import re
import sys
from os import PathLike
from pathlib import Path
from typing import Any

from ctlib.book.parameters import notebooks, open_study, read_parameters, with_values
from ctlib.errors import InputError
from ctlib.folders import study_root
from ctlib.study import Job, Run
from ctlib.study.corpus import Corpus

PYTHON_WARNING = re.compile(r":\d+: (\w*Warning: .*)")


def execute(notebook: Any, path: Path, root: Path) -> Any:
    """The notebook from `path` with its outputs. Progress goes to the terminal, not to them."""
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
            notebook,
            None,
            progress_bar=False,
            stderr_file=sys.stderr,
            resources={"metadata": {"path": str(root)}},  # Its `cwd` would move every thread.
            extra_arguments=["--log-level=CRITICAL"],
            kernel_manager_class=OwnKernel,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename != "InputError":
            print(*error.traceback, sep="\n", file=sys.stderr)
        raise InputError(f"the chapter failed: {error.ename}: {error.evalue}", path) from None
    except DeadKernelError:
        raise InputError("the chapter failed: its kernel died", path) from None

    del executed.metadata["papermill"]
    for cell in executed.cells:
        for output in list(cell.get("outputs", [])):
            warning = PYTHON_WARNING.search(output.get("text", ""))
            if warning and os.environ.get("CTLIB_STRICT"):
                raise InputError(f"the chapter failed: {warning[1]}", path)
            if output.get("name") == "stderr" or output.output_type == "error":  # A clean stop.
                cell.outputs.remove(output)
    return executed


def records(notebook: Any, kind: str) -> list[Any]:
    """What `ctlib.report` has recorded under this name in an executed notebook's outputs."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.metadata[kind] for output in outputs if kind in output.get("metadata", {})]


def find(chapter: str, root: Path) -> Path:
    """The notebook of a chapter."""
    known = notebooks(root)
    if chapter not in known:
        raise InputError(f"no chapter {chapter!r}; there are: {', '.join(known)}")
    return known[chapter]


def missing_runs(
    chapter: str, params: str | PathLike[str] | None = None, store: str | None = None
) -> list[Job]:
    """The runs that a chapter lacks, under the parameters in the file `params` and a `store`.

    The chapter is run with `train: false`, as far as its last call of `report.available`.
    """
    path = find(chapter, open_study())
    values = read_parameters(Path(params) if params else None, chapter)
    if store:
        values["store"] = store
    notebook = with_values(path, values | {"train": False})
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    asking = [place for place, cell in enumerate(code) if "available(" in cell.source]
    if not asking:
        raise InputError("this chapter names no runs with `report.available`", path)
    notebook.cells = code[: asking[-1] + 1]
    listed = records(execute(notebook, path, study_root()), "missing")
    jobs = map(json.loads, dict.fromkeys(job for some in listed for job in some))
    return [Job(Run.stored(settings), Corpus(location), name) for settings, location, name in jobs]
