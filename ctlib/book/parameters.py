"""A chapter's parameters: the annotated assignments in its cell tagged `parameters`.

Papermill only warns of a name it does not know, and never checks a type. Both are errors here.
"""

import ast
import inspect
import json
import re
import sys
import typing
import warnings
from collections.abc import Iterable, Mapping, MutableMapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from ctlib.errors import InputError
from ctlib.folders import study_folder

Types = Mapping[str, str]


def check_parameters(chapter: str, namespace: MutableMapping[str, Any]) -> dict[str, Any]:
    """Check what papermill passed to a chapter, and return all its parameters.

    Call `check_parameters("name", globals())` in the cell after the parameters. A section of a
    params file that is named after this chapter is applied. Other chapters' sections and
    parameters are ignored, so that `papermill -f` takes the files that `ctlib book -f` does.
    In a plain script, the parameters are the annotated names so far.
    """
    # Libraries that import tqdm.auto ask for ipywidgets, in a warning that shows a local path.
    warnings.filterwarnings("ignore", "IProgress not found")

    if "In" in namespace:  # IPython's record of the cells that have run.
        types, injected = _from_cells(namespace["In"])
    else:
        types = _from_script(namespace)
        injected = [chapter] if isinstance(namespace.get(chapter), dict) else []

    values = {name: namespace[name] for name in types}
    others = _study_names() - types.keys() if injected else set()
    ignored = []
    for name in injected:
        if name == chapter and name not in types:
            values |= _section(name, namespace[name])
        elif name in others:
            ignored.append(name)
        else:
            values[name] = namespace[name]
    _check(chapter, types, values)
    if ignored:
        print(f"Ignored, as they are for other chapters: {', '.join(ignored)}", file=sys.stderr)
    namespace.update(values)
    return values


def notebooks(folder: Path) -> list[Path]:
    """The chapters of the study in `folder`."""
    return sorted(folder.glob("notebooks/*.ipynb"))


def distribute(file: Path | None, chapters: Iterable[Path]) -> dict[str, dict[str, Any]]:
    """Read a params file, and give each chapter its checked share.

    A top-level key goes to every chapter that declares it. A key that is a chapter's name holds
    that chapter's own, which win, unless the chapter has a parameter of that name.
    """
    given = _read(file) if file else {}
    types = {}
    for path in chapters:
        cell = parameters_cell(path)
        types[path.stem] = _declared(cell)
        # Such a chapter would silently keep its defaults.
        if given and not types[path.stem] and re.search(r"^\w", cell, re.MULTILINE):
            raise InputError("each parameter must be written like `window: int = 10`", path)
    known = {*types, *(name for names in types.values() for name in names)}
    shares = {}
    try:
        for name in given:
            if name not in known:
                raise InputError(f"no chapter has a parameter {name!r}{_hint(name, known)}")
        for chapter, names in types.items():
            shared = {name: value for name, value in given.items() if name in names}
            own = {} if chapter in names else given.get(chapter, {})
            shares[chapter] = shared | _section(chapter, own)
            _check(chapter, names, shares[chapter])
    except InputError as error:
        raise InputError(str(error), file) from None
    return shares


def chapter_parameters(chapter: str, file: Path | None) -> dict[str, Any]:
    """The values that a chapter would run with: its defaults, under those of a params file."""
    chapters = notebooks(Path()) or notebooks(study_folder())
    notebook = next((path for path in chapters if path.stem == chapter), None)
    if notebook is None:
        raise InputError(f"this study has no notebooks/{chapter}.ipynb")
    lines = _lines(parameters_cell(notebook), ast.AnnAssign)
    defaults = {ast.unparse(line.target): ast.literal_eval(line.value) for line in lines}
    return defaults | distribute(file, chapters)[chapter]


def parameters_cell(notebook: Path) -> str:
    """The source of a notebook's parameters cell, or "" if it has none."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
    except (ValueError, KeyError, TypeError):
        raise InputError("this is not a Jupyter notebook", notebook) from None
    tagged = (cell for cell in cells if "parameters" in cell["metadata"].get("tags", []))
    return "".join(next(tagged, {"source": ""})["source"])


def with_values(cell: str, values: Mapping[str, Any]) -> str:
    """The source of a parameters cell, with these values in place of its defaults."""
    lines = cell.encode().splitlines(keepends=True)  # The parser counts columns in bytes.
    for line in reversed(_lines(cell, ast.AnnAssign)):
        name, old = ast.unparse(line.target), line.value
        if name in values and ast.dump(old) != ast.dump(
            ast.parse(repr(values[name]), mode="eval").body
        ):
            before, after = lines[old.lineno - 1], lines[old.end_lineno - 1]
            new = (
                before[: old.col_offset] + repr(values[name]).encode() + after[old.end_col_offset :]
            )
            lines[old.lineno - 1 : old.end_lineno] = [new]
    return b"".join(lines).decode()


def _from_cells(sources: Iterable[str]) -> tuple[Types, list[str]]:
    """The types in the last parameters cell, and the names that papermill set after it."""
    types: Types = {}
    injected: list[str] = []
    for source in sources:
        if source.startswith("# Parameters\n") and not _declared(source):
            injected = [ast.unparse(line.targets[0]) for line in _lines(source, ast.Assign)]
        elif found := _declared(source):
            types, injected = found, []
    return types, injected


def _from_script(namespace: Mapping[str, Any]) -> Types:
    lazy = namespace.get("__annotate__")  # From Python 3.14.
    kinds = lazy(1) if lazy else namespace.get("__annotations__", {})
    return {
        name: kind if isinstance(kind, str) else inspect.formatannotation(kind)
        for name, kind in kinds.items()
        if name in namespace
    }


def _study_names() -> set[str]:
    """The chapters and all their parameters, in the study here and in the published one."""
    paths = [*notebooks(Path()), *notebooks(study_folder())]
    return {name for path in paths for name in (path.stem, *_declared(parameters_cell(path)))}


def _declared(source: str) -> Types:
    """Each name's type, as source text, if the cell holds annotated assignments only."""
    lines = _lines(source, ast.AnnAssign)
    return {ast.unparse(line.target): ast.unparse(line.annotation) for line in lines}


def _lines(source: str, kind: type) -> list[Any]:
    try:
        lines = ast.parse(source).body
    except SyntaxError:
        return []
    return lines if all(isinstance(line, kind) for line in lines) else []


class _Loader(yaml.SafeLoader):
    """Warns of a repeated key, which PyYAML takes in silence."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        names = [key.value for key, _ in node.value]
        for place, (key, _) in enumerate(node.value):
            if key.value in names[:place]:
                line = key.start_mark.line + 1
                warnings.warn(f"line {line} sets {key.value!r} again, and wins", stacklevel=1)
        return node


def _read(file: Path) -> dict[str, Any]:
    try:
        given = yaml.load(file.read_bytes(), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InputError(f"not valid YAML: {error.problem}", file, line) from None
    except yaml.YAMLError:
        raise InputError("not a text file", file) from None
    if not isinstance(given, dict | None):
        raise InputError("expected lines of the form `name: value`", file)
    return given or {}


def _section(chapter: str, section: object) -> dict[str, Any]:
    if not isinstance(section, dict | None):  # None, if all its lines are commented out.
        raise InputError(f"{chapter} must hold that chapter's parameters, not {section!r}")
    return section or {}


def _check(chapter: str, types: Types, values: Mapping[str, Any]) -> None:
    from pydantic import TypeAdapter, ValidationError  # `ctlib new` works without it.

    for name, value in values.items():
        if name not in types:
            raise InputError(f"{chapter} has no parameter {name!r}{_hint(name, types)}")
        # The annotation is the notebook's own code, which is about to run in any case.
        try:
            kind = eval(types[name], dict(vars(typing)))
        except NameError:
            cause = f"the type of {name!r} must be built in or from `typing`, not {types[name]}"
            raise InputError(f"{chapter}: {cause}") from None
        cause = f"{chapter}: parameter {name!r} must be {types[name]}, not {value!r}"
        if isinstance(value, str) and value.startswith(("[", "{")):
            advice = f"papermill takes lists and mappings as -y '{name}: {value}'"
            if kind is object:  # A name or a mapping: papermill cannot read `str | dict`.
                raise InputError(f"{chapter}: parameter {name!r} is text; {advice}")
            cause += f"; {advice}"
        try:
            TypeAdapter(kind).validate_python(value, strict=True)
        except ValidationError:
            raise InputError(cause) from None


def _hint(name: object, known: Iterable[str]) -> str:
    close = get_close_matches(str(name), list(known), n=1)
    return f"; did you mean {close[0]!r}?" if close else ""
