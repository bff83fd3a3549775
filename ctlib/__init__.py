"""Centering Theory and neural coreference resolution."""

from typing import Any

from ctlib.document import Document, Mention
from ctlib.errors import InputError

__all__ = ["Document", "InputError", "Mention", "analyse"]


def __getattr__(name: str) -> Any:
    # `analyse` needs most of the package, and `import ctlib` must stay quick.
    if name != "analyse":
        raise AttributeError(f"module 'ctlib' has no attribute {name!r}")
    from ctlib.essays import analyse

    return analyse
