"""Which class each `model` names: ours, a file each in resolvers/, and those that users add."""

import importlib
import os
import pkgutil
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ctlib.errors import InputError

if TYPE_CHECKING:
    from ctlib.models.base import Resolver

Class = TypeVar("Class", bound=type)

# A file has "_" in its name where the model has "+".
BUILT_IN = {
    module.name.replace("_", "+", 1): f"ctlib.models.resolvers.{module.name}"
    for module in pkgutil.iter_modules([str(Path(__file__).parent / "resolvers")])
}
HINT = "import the module that registers it, or name that module in CTLIB_RESOLVERS"
_classes: dict[str, type] = {}
_stored: set[str] = set()


def register(name: str) -> Callable[[Class], Class]:
    """A decorator that makes a subclass of `Resolver` the class of `Run(model=name)`."""
    if not (isinstance(name, str) and re.fullmatch(r"[a-z0-9][a-z0-9_+-]*", name)):
        raise InputError(f"a model's name takes a to z, digits, _, + and -, not {name!r}")

    def add(resolver: Class) -> Class:
        from ctlib.models.base import Resolver

        if not (isinstance(resolver, type) and issubclass(resolver, Resolver)):
            raise InputError(f"the model {name!r} must be a subclass of ctlib.models.Resolver")
        if BUILT_IN.get(name, resolver.__module__) != resolver.__module__:
            raise InputError(f"{name!r} is one of ctlib's own models; choose another name")
        _classes[name] = resolver
        return resolver

    return add


def resolver_class(name: str) -> "type[Resolver]":
    """The class of a model, to build or to subclass."""
    if name in BUILT_IN:
        importlib.import_module(BUILT_IN[name])
    if name not in _classes:
        _import_users_modules()
    if name not in _classes:
        raise InputError(f"no resolver is registered as {name!r}; {HINT}")
    return _classes[name]


def extends(name: str, other: str) -> bool:
    """Whether the class of one model is a subclass of another's."""
    return name in _classes and _classes.get(other) in _classes[name].__mro__


def check_model(name: str) -> None:
    if name not in {*BUILT_IN, *_classes, *_stored}:
        _import_users_modules()
        if name not in _classes:
            known = ", ".join({**BUILT_IN, **_classes})
            raise InputError(f"model must be one of {known}, not {name!r}; if it is yours, {HINT}")


def admit(name: str) -> None:
    """Let runs name a model that a store holds: scoring its predictions needs no class."""
    _stored.add(name)


def _import_users_modules() -> None:
    for module in os.environ.get("CTLIB_RESOLVERS", "").replace(",", " ").split():
        if str(Path.cwd()) not in sys.path:  # A command does not look beside the notebooks.
            sys.path.append(str(Path.cwd()))
        try:
            importlib.import_module(module)
        except ModuleNotFoundError as error:
            raise InputError(f"cannot import {module!r} of CTLIB_RESOLVERS: {error}") from error
