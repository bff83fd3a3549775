"""Coreference resolvers. Importing this does not load torch; loading a resolver does."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctlib.models.leaks import held_out
from ctlib.models.registry import register, resolver_class
from ctlib.models.run import Run
from ctlib.models.string_match import string_match

if TYPE_CHECKING:
    from ctlib.models.base import Resolver

__all__ = [
    "Resolver",
    "Run",
    "held_out",
    "load_resolver",
    "register",
    "resolver_class",
    "string_match",
]

SHIPPED = Path(__file__).parent / "shipped"


def __getattr__(name: str) -> Any:
    if name != "Resolver":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ctlib.models.base import Resolver  # It needs torch.

    return Resolver


def load_resolver(
    folder: str | PathLike[str] | None = None, device: str = "auto", precision: str | None = None
) -> "Resolver":
    """The resolver saved in a folder, or the shipped one. Call its `predict(documents)`.

    `precision` is the encoder's: "auto", "float32", "bfloat16" or "int8". Left unset it is
    "auto", the fastest here, except that a folder saved in format 1 predicts as it always did.
    """
    from ctlib.models.saving import load

    return load(Path(folder or SHIPPED).expanduser(), device, precision=precision)
