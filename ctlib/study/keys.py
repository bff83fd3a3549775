"""What a stored result was computed from, as JSON: its inputs, and the source of a user's code."""

import ast
import inspect
import symtable
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ctlib.centering import Settings
from ctlib.centering.settings import VERSION as CENTERING_VERSION
from ctlib.errors import InputError
from ctlib.files import digest
from ctlib.models import Run
from ctlib.models.pretrained import local_checksum
from ctlib.options import Options

_LIBRARIES = [Path(__file__).parents[1], *map(Path, sysconfig.get_paths().values())]


class NoSourceError(Exception):
    """A function was typed at a prompt, so an edit to it could not be seen."""


def check_name(kind: str, name: object) -> None:
    """Refuse what cannot be part of a file's name."""
    if not isinstance(name, str) or not name.replace("-", "_").isidentifier():
        raise InputError(f"a {kind}'s name takes letters, digits, - and _, not {name!r}")


def code_key(function: Callable[..., Any]) -> str | None:
    """A key to a function's source and all that it reads, or None if it has no source."""
    try:
        return digest(Inputs().of(function), CENTERING_VERSION)
    except NoSourceError:
        return None


class Inputs:
    """Turns values into JSON. `name` says what stands for a Run, or for text that may name one."""

    def __init__(self, name: Callable[[Run | str], Any] = str) -> None:
        self._name, self._seen = name, dict[int, Any]()

    def of(self, value: Any) -> Any:
        match value:
            case Run() | str():
                return self._name(value)
            case None | int() | float():
                return value
            case Path():
                return local_checksum(str(value))
            case Settings() if value.cacheable:
                return value.signature
            case Options() | Mapping():
                return {str(name): self.of(item) for name, item in dict(value).items()}
            case list() | tuple() | range():
                return [self.of(item) for item in value]
            case set() | frozenset():
                return sorted((self.of(item) for item in value), key=repr)
            case pd.DataFrame() | pd.Series() | pd.Index():
                return digest(pd.DataFrame(value).to_csv())
            case np.ndarray() if value.dtype.kind != "O":
                return [value.shape, sha256(value.tobytes()).hexdigest()]
            case np.ndarray() | np.generic():
                return self.of(value.tolist())
            case partial():
                return self.of([value.func, value.args, value.keywords])
        if id(value) in self._seen:
            return "seen"
        self._seen[id(value)] = value
        return self._code(value)

    def _code(self, value: Any) -> Any:
        """A user's code counts by its source. A library's counts by its name."""
        if inspect.ismethod(value):
            return self.of([value.__func__, value.__self__])
        if inspect.isfunction(value) and _is_users(value.__code__.co_filename):
            source = _source(value)
            cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
            known = value.__globals__ | {name: cell.cell_contents for name, cell in cells}
            read = {name: known[name] for name in sorted(_names(source)) if name in known}
            return [source, self.of([read, value.__defaults__, value.__kwdefaults__])]
        if inspect.ismodule(value) and _is_users(getattr(value, "__file__", None)):
            return inspect.getsource(value)
        if hasattr(value, "__wrapped__") or isinstance(value, property):
            return self.of(getattr(value, "fget", None) or value.__wrapped__)
        if inspect.isclass(value):
            members = [member for kind in value.__mro__ for member in vars(kind).values()]
            methods = [m for m in members if inspect.isfunction(m) or isinstance(m, property)]
            return self.of(methods) if _has_users_code(value) else value.__name__
        if is_dataclass(value):
            return self.of({field.name: getattr(value, field.name) for field in fields(value)})
        if _has_users_code(type(value)):
            return self.of([type(value), getattr(value, "__dict__", {})])
        name = getattr(value, "__name__", None) or getattr(value, "pattern", None)
        is_data = type(value).__eq__ is not object.__eq__  # Such as a date, but not a model.
        return name or (repr(value) if is_data else type(value).__name__)


def _is_users(file: str | None) -> bool:
    if not file or file.startswith("<frozen") or "site-packages" in file:
        return False
    return not any(Path(file).is_relative_to(folder) for folder in _LIBRARIES)


def _has_users_code(kind: type) -> bool:
    module = inspect.getmodule(kind)
    return kind.__module__ == "__main__" or _is_users(getattr(module, "__file__", None))


def _source(function: Any) -> str:
    """The function's code, without its comments, docstring or layout."""
    try:
        lines, _ = inspect.findsource(function.__code__)
    except OSError:
        raise NoSourceError from None
    found = []
    for node in ast.walk(ast.parse("".join(lines))):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = [*getattr(node, "decorator_list", ()), node][0]
            if isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
                node.body = node.body[1:] or [ast.Pass()]
            if first.lineno == function.__code__.co_firstlineno:
                found.append(node)
    return "\n".join(map(ast.unparse, found))


def _names(source: str) -> set[str]:
    """The names that the code reads, and does not make itself."""

    def read(scope: symtable.SymbolTable) -> Iterator[str]:
        for inner in scope.get_children():
            yield from (symbol.get_name() for symbol in inner.get_symbols() if symbol.is_global())
            yield from read(inner)

    return set(read(symtable.symtable(source.replace("nonlocal ", "global "), "key", "exec")))
