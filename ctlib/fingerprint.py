"""A key to what a function computes: its code, and the code and constants that it reaches.

Comments, docstrings, annotations and layout take no part, nor do file names or Python's version.
Data takes no part either, unless it is immutable or goes by an UPPER_CASE name.
"""

import ast
import dis
import linecache
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from ctlib.files import digest

_NOT_CODE = {"annotation", "returns", "type_comment", "type_params", "kind", "ctx"}
_FOR_SHOW = {"__repr__", "__str__", "__format__"}


def fingerprint(function: Callable[..., Any], stop: Sequence[str] = ()) -> str:
    """The walk does not enter installed libraries, or the modules and packages in `stop`."""
    walk = _Walk(stop)
    walk.visit("", function)
    # Which attributes of an object count is known only once all the code has been seen.
    done: set[tuple[int, str]] = set()
    while left := [
        (owner, name)
        for owner in walk.owners
        for name in vars(owner)
        if walk.reaches(owner, name) and (id(owner), name) not in done
    ]:
        for owner, name in left:
            done.add((id(owner), name))
            walk.visit(name, vars(owner)[name])
    return digest(sorted(walk.parts))


class _Walk:
    def __init__(self, stop: Sequence[str]) -> None:
        self.stop = tuple(f"{name}." for name in stop)
        self.parts: set[str] = set()
        self.attributes: set[str] = set()
        self.owners: list[Any] = []  # Classes and their instances.
        self.seen: dict[int, Any] = {}  # It keeps them alive, so that no id is used twice.

    def enters(self, module: str | None) -> bool:
        return not f"{module}.".startswith(self.stop) and not _library(str(module).split(".")[0])

    def reaches(self, owner: Any, name: str) -> bool:
        if not name.startswith("__"):
            return name in self.attributes
        # Python calls these unasked. It writes some itself, and differently in each version.
        method = vars(owner)[name]
        return name not in _FOR_SHOW and self.wrote(method) and bool(_source(method.__code__))

    def first_time(self, value: Any) -> bool:
        new = id(value) not in self.seen
        self.seen[id(value)] = value
        return new

    def visit(self, name: str, value: Any, constant: bool = False) -> None:
        constant = constant or name.isupper()
        if value is None or isinstance(value, str | bytes | int | float):
            plain = float(value) if isinstance(value, float) else value  # NumPy's is a subclass.
            self.parts.add(f"{name}={plain!r}")
        elif isinstance(value, tuple | list | Mapping | set | frozenset):
            if name.count("[") < 6:  # A container may hold itself.
                self.visit_items(name, value, constant)
        elif isinstance(value, partial):
            self.visit(name, (value.func, value.args, *value.keywords.items()))
        elif isinstance(value, MethodType):
            self.visit(name, (value.__func__, value.__self__))
        elif isinstance(value, property | cached_property):
            self.visit(name, value.fget if isinstance(value, property) else value.func)
        elif isinstance(value, ModuleType):
            return
        elif callable(value) and hasattr(value, "__wrapped__") and not self.wrote(value):
            self.visit(name, value.__wrapped__)  # A library's decorator, such as a cache.
        elif isinstance(value, classmethod):
            self.visit(name, value.__func__)
        elif isinstance(value, FunctionType) and self.wrote(value):
            self.parts.add(f"{name}:{_source(value.__code__) or _bytecode(value.__code__)}")
            if self.first_time(value):
                self.visit_names(value)
        elif self.enters((value if isinstance(value, type) else type(value)).__module__):
            if self.first_time(value):
                kinds = value.__mro__ if isinstance(value, type) else (value, *type(value).__mro__)
                own = (k for k in kinds if hasattr(k, "__dict__") and self.enters(k.__module__))
                self.owners += own
        elif callable(value):
            self.parts.add(f"{name}:{getattr(value, '__name__', '')}")
        elif type(value).__module__.startswith("ctlib.") and hasattr(value, "signature"):
            self.visit(name, value.signature)
        elif constant and hasattr(value, "tolist"):
            self.visit(name, value.tolist(), constant)
        elif constant and hasattr(value, "pattern"):
            self.visit(name, value.pattern)

    def wrote(self, function: Any) -> bool:
        module = getattr(function, "__globals__", {}).get("__name__", "__main__")
        return isinstance(function, FunctionType) and self.enters(module)

    def visit_items(self, name: str, items: Any, constant: bool) -> None:
        data = not (constant or isinstance(items, tuple | frozenset))
        if isinstance(items, set | frozenset):
            items = sorted(items, key=repr)
        for key, item in items.items() if isinstance(items, Mapping) else enumerate(items):
            if not data or callable(item):
                place = key if isinstance(key, str | int | float | tuple) else ""
                self.visit(f"{name}[{place}]", item, constant)

    def visit_names(self, function: FunctionType) -> None:
        """Visit what the function's defaults, globals, enclosing variables and imports hold."""
        code, own = function.__code__, function.__name__
        self.visit(own, (function.__defaults__, *(function.__kwdefaults__ or {}).items()))
        enclosing = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            try:
                enclosing[name] = cell.cell_contents
            except ValueError:  # It is assigned later.
                continue
        steps = [step for part in _nested(code) for step in dis.get_instructions(part)]
        steps = [step for step in steps if step.opname != "EXTENDED_ARG"]
        # A variable that the function assigns, such as a counter, is its state and not its input.
        state = {s.argval for s in steps if s.opname in ("STORE_GLOBAL", "STORE_DEREF")}
        value: Any = None
        for place, step in enumerate(steps):
            name = step.argval
            scope = {"LOAD_GLOBAL": function.__globals__, "LOAD_DEREF": enclosing}.get(step.opname)
            if step.opname in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR"):
                self.attributes.add(name)
                if not isinstance(value, ModuleType) or _library(value.__name__.split(".")[0]):
                    value = None
                    continue
                value = getattr(value, name, None)
            elif step.opname == "IMPORT_NAME":
                level, names = (earlier.argval for earlier in steps[place - 2 : place])
                module = resolve_name("." * level + name, function.__globals__.get("__package__"))
                if self.enters(module):
                    self.owners.append(import_module(module))
                    self.attributes |= set(names or ())
                continue
            elif scope and name in scope and name not in state:
                value = scope[name]
            else:
                value = None
                continue
            self.visit(name, value)


@lru_cache
def _library(package: str) -> bool:
    """Whether a package is Python's or an installed one. A user's own files are neither."""
    if package in ("ctlib", "__main__"):
        return False
    if package in sys.stdlib_module_names:
        return True
    module = sys.modules.get(package)
    spec = getattr(module, "__spec__", None) if module else find_spec(package)
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return any({"site-packages", "dist-packages"} & {*Path(p).parts} for p in places if p)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _bytecode(code: CodeType) -> str:
    """For code whose source is gone. Unlike source, it differs between versions of Python."""

    def shown(value: Any) -> Any:
        if isinstance(value, CodeType):
            return _bytecode(value)
        return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)

    return digest([(step.opname, shown(step.argval)) for step in dis.get_instructions(code)])


def _source(code: CodeType) -> str | None:
    """The syntax tree of a function, if the source that it was compiled from can be found."""
    file, lines = code.co_filename, {code.co_firstlineno}
    linecache.checkcache(file)
    try:
        tree, compiled = _parsed("".join(linecache.getlines(file)))
    except SyntaxError:
        return None
    if Path(file).is_file():  # Unlike a notebook's cell, a file may be edited after it has run.
        twins = (part for part in _nested(compiled) if part.co_qualname == code.co_qualname)
        lines = {twin.co_firstlineno for twin in twins if _bytecode(twin) == _bytecode(code)}
        lines = lines & {code.co_firstlineno} or lines
    found = [
        _dump(node)
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and [*getattr(node, "decorator_list", ()), node][0].lineno in lines
    ]
    return digest(found) if found else None


@lru_cache(maxsize=64)
def _parsed(text: str) -> tuple[ast.Module, CodeType]:
    tree = ast.parse(text)
    return tree, compile(tree, "", "exec", dont_inherit=True)


def _dump(node: Any) -> Any:
    """Like `ast.dump`, which differs between versions of Python in what is empty."""
    if isinstance(node, list):
        return [_dump(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.JoinedStr):
        return ["f", *(part for part in _dump(node.values) if part != "''")]
    if not isinstance(node, ast.AST):
        return node
    fields = {name: _dump(value) for name, value in ast.iter_fields(node) if name not in _NOT_CODE}
    return [
        type(node).__name__,
        {n: value for n, value in fields.items() if value not in (None, [])},
    ]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
