"""Which class each `model` names: ours, in resolvers/, and those that users add."""

import importlib
import os
import pkgutil
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ctlib.errors import InputError

Class = TypeVar("Class", bound=type)

# Classes are named here and not imported, so that a `Run` needs no torch.
BUILT_IN = {
    "c2f": "ctlib.models.resolvers.c2f:C2F",
    "c2f+vote": "ctlib.models.resolvers.c2f_vote:Vote",
    "s2e": "ctlib.models.resolvers.s2e:S2E",
    "s2e+se": "ctlib.models.resolvers.s2e:S2ESentences",
    "s2e+se_ct": "ctlib.models.resolvers.s2e_se_ct:S2ECentering",
    "incremental": "ctlib.models.resolvers.incremental:Incremental",
    "corefqa": "ctlib.models.resolvers.corefqa:CorefQA",
}
_registered: dict[str, type] = {}
_stored: set[str] = set()


def register(name: str) -> Callable[[Class], Class]:
    """A decorator that makes a subclass of `Resolver` the class of `Run(model=name)`."""
    if not (isinstance(name, str) and re.fullmatch(r"[a-z0-9][a-z0-9_+-]*", name)):
        raise InputError(f"a model's name takes a to z, digits, _, + and -, not {name!r}")
    if name in BUILT_IN:
        raise InputError(f"{name!r} is one of ctlib's own models; choose another name")

    def add(resolver: Class) -> Class:
        if "ctlib.models.base:Resolver" not in _ancestors(resolver):
            raise InputError(f"the model {name!r} must be a subclass of ctlib.models.Resolver")
        _registered[name] = resolver
        return resolver

    return add


def resolver_class(name: str) -> Any:
    """The subclass of `Resolver` that a model's name stands for, to build or to subclass."""
    if name in BUILT_IN:
        return pkgutil.resolve_name(BUILT_IN[name])
    if name not in _registered:
        _import_users_modules()
    if name not in _registered:
        raise InputError(
            f"model must be one of {', '.join([*BUILT_IN, *_registered])}, not {name!r}; if it is "
            "yours, import the module that registers it, or name that module in CTLIB_RESOLVERS"
        )
    return _registered[name]


def extends(name: str, built_in: str) -> bool:
    """Whether a user's model is a subclass of one of ours."""
    return BUILT_IN[built_in] in _ancestors(_registered.get(name))


def check_model(name: str) -> None:
    if name not in BUILT_IN and name not in _stored:
        resolver_class(name)


def admit(name: str) -> None:
    """Let runs name a model that a store holds: scoring its predictions needs no class."""
    _stored.add(name)


def _ancestors(resolver: object) -> list[str]:
    return [f"{kind.__module__}:{kind.__name__}" for kind in getattr(resolver, "__mro__", ())]


def _import_users_modules() -> None:
    for module in os.environ.get("CTLIB_RESOLVERS", "").replace(",", " ").split():
        if str(Path.cwd()) not in sys.path:  # A command does not look beside the notebooks.
            sys.path.append(str(Path.cwd()))
        try:
            importlib.import_module(module)
        except ModuleNotFoundError as error:
            raise InputError(f"cannot import {module!r} of CTLIB_RESOLVERS: {error}") from error
