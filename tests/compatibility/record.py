"""Record what a release offers and stores. Run it from a checkout of that release:

PYTHONPATH=. python THIS_FILE FOLDER
"""

import ast
import importlib
import inspect
import json
import pkgutil
import shutil
import sys
from pathlib import Path

import pandas as pd

import ctlib
from ctlib.book.parameters import parameters_cell
from ctlib.centering import Settings
from ctlib.cli import build_parser
from ctlib.study import Run, Study

# One-hot words never read `layers`, so a later release has another name for this run.
RUN = {"embedding": "one-hot", "layers": [2], "hidden": 8, "ffnn": 8, "epochs": 6}
RUN |= {"learning_rate": 0.05}


def arguments(value):
    """Their names in order. `*` marks one that cannot go by position, and `=` an optional one."""
    if not callable(value):
        return None
    try:
        parameters = inspect.signature(value).parameters.values()
    except ValueError:  # Built in
        return None
    marks = {"KEYWORD_ONLY": "*", "VAR_POSITIONAL": "...", "VAR_KEYWORD": "**"}
    return " ".join(
        marks.get(p.kind.name, "") + p.name + "=" * (p.default is not p.empty) for p in parameters
    )


def members(value):
    """The public members that ctlib gives a class or a module."""
    if inspect.ismodule(value):
        body = ast.parse(inspect.getsource(value)).body
        targets = (t for node in body for t in getattr(node, "targets", [node]))
        names = {getattr(t, "name", None) or getattr(t, "id", "_") for t in targets}
    else:
        own = [c for c in getattr(value, "__mro__", ()) if c.__module__.startswith("ctlib")]
        names = {name for c in own for name in (*vars(c), *inspect.get_annotations(c))}
    return sorted(name for name in names if not name.startswith("_"))


def names():
    packages = [f"ctlib.{m.name}" for m in pkgutil.iter_modules(ctlib.__path__) if m.ispkg]
    found = {}
    for package in map(importlib.import_module, ["ctlib", *packages]):
        for name in getattr(package, "__all__", ()):
            value, path = getattr(package, name), f"{package.__name__}:{name}"
            found[path] = arguments(value)
            found |= {f"{path}.{m}": arguments(getattr(value, m, None)) for m in members(value)}
    return found


def commands():
    """For each command, its flags and places, with their choices."""
    [choice] = build_parser()._subparsers._group_actions
    found = {}
    for command, parser in choice.choices.items():
        places = [action for action in parser._actions if not action.option_strings]
        actions = {f"place {n}": action for n, action in enumerate(places)}
        actions |= parser._option_string_actions
        found |= {f"{command} {name}": sorted(a.choices or ()) for name, a in actions.items()}
    return found


def parameters(notebook):
    lines = ast.parse(parameters_cell(notebook)).body
    return {line.target.id: ast.literal_eval(line.value) for line in lines}


def write_store(folder):
    study, run = Study("sample", folder), Run.of(RUN)
    scores = study.scores({"run": run, "gold": "gold"}, Settings(), "all")
    study.table("mine", {"run": run, "n": 2}, lambda: pd.DataFrame({"x": [1.5, 2.5]}))
    shutil.rmtree(folder / "unfinished")
    return {"settings": RUN, "id": scores.run[0], "columns": list(scores), "kp": list(scores.kp)}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    notebooks = sorted(Path().glob("notebooks/*.ipynb"))
    parts = {
        "names": names(),
        "commands": commands(),
        "parameters": {path.stem: parameters(path) for path in notebooks},
        "run": write_store(folder / "results"),
    }
    for part, found in parts.items():
        lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in found.items())
        (folder / f"{part}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
