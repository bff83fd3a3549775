"""A chapter's parameters: the annotated assignments in its cell tagged `parameters`.

Papermill only warns of a name it does not know, and never checks a type. Both are errors here.
"""

import ast
import atexit
import gc
import json
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError

from ctlib.errors import InputError
from ctlib.folders import study_folder, study_root
from ctlib.options import suggestion

Values = dict[str, Any]
PASSED = str | int | float | list | dict | None  # All that papermill can put in a notebook.


def check_parameters(chapter: str, namespace: Values) -> Values:
    """Check what papermill passed to a chapter, and return all its parameters.

    Call `check_parameters("name", globals())` in the cell after the parameters. A params file's
    section for this chapter is applied, and what it has for other chapters is ignored.
    """
    # Libraries that import tqdm.auto ask for ipywidgets, in a warning that shows a local path.
    warnings.filterwarnings("ignore", "IProgress not found")
    gc.set_threshold(100_000)  # A corpus is millions of objects, and none of them is garbage.
    atexit.register(gc.freeze)  # Nor need they be searched as the kernel exits.
    types = namespace.get("__annotations__", {})
    values = {name: namespace[name] for name in types}
    undeclared = {name: namespace[name] for name in _passed(namespace) - types.keys()}
    section = _section(chapter, undeclared.pop(chapter, None))
    if section:
        print(f"The section {chapter!r} has the last word on {', '.join(section)}", file=sys.stderr)
    ignored = undeclared and sorted(undeclared.keys() & _known_names(study_root()))
    if ignored:
        print(f"Ignored, as they are for other chapters: {', '.join(ignored)}", file=sys.stderr)
    values |= {name: value for name, value in undeclared.items() if name not in ignored}
    values = _checked(chapter, types, values | section)
    namespace.update(values)
    return values


def notebooks(root: Path) -> dict[str, Path]:
    """The notebooks of the study in `root`, by name."""
    return {path.stem: path for path in sorted(root.glob("notebooks/*.ipynb"))}


def open_study() -> Path:
    """The study in the working folder, or else the published one."""
    return study_root() if notebooks(study_root()) else study_folder()


def read_parameters(file: Path | None, chapter: str | None = None) -> Values:
    """Check a params file, and return its top-level keys, or the share of one chapter."""
    shares = distribute(file, open_study())
    if chapter is None:
        return _read(file) if file else {}
    return shares.get(chapter, {})


def distribute(file: Path | None, root: Path) -> dict[str, Values]:
    """Each chapter's checked share of a params file: the keys it declares, then its section."""
    if file is None:
        return {chapter: {} for chapter in notebooks(root)}
    given = _read(file)
    known = _known_names(root)
    for name in given.keys() - known:
        raise InputError(f"no chapter has a parameter {name!r}{suggestion(str(name), known)}", file)
    shares = {}
    for chapter, path in notebooks(root).items():
        types = _declared(path)
        values = {name: given[name] for name in types if name in given}
        try:
            if chapter not in types:
                values |= _section(chapter, given.get(chapter))
            shares[chapter] = _checked(chapter, types, values)
        except InputError as error:
            raise InputError(str(error), file) from None
    return shares


def with_values(path: Path, values: Values) -> Any:
    """The notebook at `path`, with these values in place of its parameters' defaults."""
    import nbformat

    notebook, cell, assignments = _parse(path)
    lines = "".join(cell["source"]).encode().splitlines(keepends=True)  # `ast` counts in bytes.
    for name, assignment in reversed(assignments.items()):
        old = assignment.value
        if name in values and repr(values[name]) != ast.unparse(old):
            before = lines[old.lineno - 1][: old.col_offset]
            after = lines[old.end_lineno - 1][old.end_col_offset :]
            lines[old.lineno - 1 : old.end_lineno] = [before + repr(values[name]).encode() + after]
    cell["source"] = b"".join(lines).decode()
    return nbformat.reads(json.dumps(notebook), as_version=4)


def _passed(namespace: Values) -> set[str]:
    """The names that have been given plain values. Only the first call in a kernel can tell."""
    from IPython import get_ipython

    shell = get_ipython()
    if shell is None or "_parameters_checked" in namespace:
        return set()
    namespace["_parameters_checked"] = True
    names = namespace.keys() - shell.user_ns_hidden.keys()
    return {name for name in names if name[0].islower() and isinstance(namespace[name], PASSED)}


def _parse(path: Path) -> tuple[Any, Any, Values]:
    """A notebook, its parameters cell, and that cell's assignments by name."""
    try:
        notebook = json.loads(path.read_bytes())
        tagged = (c for c in notebook["cells"] if "parameters" in c["metadata"].get("tags", []))
        cell = next(tagged, {"source": ""})
        lines: list[Any] = ast.parse("".join(cell["source"])).body
    except (ValueError, SyntaxError, KeyError, TypeError) as error:
        raise InputError(f"cannot read this notebook's parameters: {error}", path) from None
    if not all(isinstance(line, ast.AnnAssign) for line in lines):
        raise InputError("each parameter must be written like `window: int = 10`", path)
    return notebook, cell, {ast.unparse(line.target): line for line in lines}


def _declared(path: Path) -> dict[str, str]:
    _, _, assignments = _parse(path)
    return {name: ast.unparse(line.annotation) for name, line in assignments.items()}


def _known_names(root: Path) -> set[str]:
    """The chapters and all their parameters, in this study and in the published one."""
    paths = {*notebooks(root).values(), *notebooks(study_folder()).values()}
    return {name for path in paths for name in (path.stem, *_declared(path))}


def _read(file: Path) -> Values:
    try:
        with file.open("rb") as stream:
            given = yaml.safe_load(stream)
    except yaml.YAMLError as error:
        raise InputError(f"not valid YAML: {' '.join(str(error).split())}", file) from None
    if not isinstance(given, dict | None):
        raise InputError("expected lines of the form `name: value`", file)
    return given or {}


def _section(chapter: str, section: object) -> Values:
    if not isinstance(section, dict | None):  # None, if all its lines are commented out.
        raise InputError(f"{chapter} must hold that chapter's parameters, not {section!r}")
    return section or {}


def _checked(chapter: str, types: Mapping[str, Any], values: Values) -> Values:
    checked = {}
    for name, value in values.items():
        if name not in types:
            raise InputError(f"{chapter} has no parameter {name!r}{suggestion(str(name), types)}")
        place = f"{chapter}: parameter {name!r}"
        if isinstance(value, str) and value.startswith(("[", "{")):
            raise InputError(f"{place} is text; papermill takes it as -y '{name}: {value}'")
        if types[name] in (bool, "bool") and value in ("true", "false"):
            value = value == "true"
        adapter = TypeAdapter(types[name])
        try:
            if adapter.pydantic_complete:  # Or else only the running notebook knows the type.
                adapter.validate_python(value, strict=True)
        except ValidationError as error:
            rule = error.errors()[0]["msg"].lower()
            raise InputError(f"{place} cannot be {value!r}: {rule}") from None
        checked[name] = value
    return checked
