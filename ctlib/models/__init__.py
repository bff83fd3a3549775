"""Coreference resolvers. Importing this does not load torch; loading a resolver does."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ctlib.models.run import Run
from ctlib.models.string_match import string_match

if TYPE_CHECKING:
    from ctlib.models.base import Resolver

__all__ = ["Run", "load_resolver", "string_match"]


def load_resolver(
    folder: str | PathLike[str] | None = None, device: str = "auto", precision: str | None = None
) -> "Resolver":
    """The resolver saved in a folder, or the shipped one. Call its `predict(documents)`.

    `precision` is the encoder's: "auto", "float32", "bfloat16" or "int8". Left unset it is
    "auto", the fastest here, except that a model saved in format 1 predicts as it always did.
    """
    from ctlib.models.saving import load

    path = Path(folder or Path(__file__).parent / "shipped").expanduser()
    return load(path, device, precision=precision)
