"""Coreference resolvers. Importing this does not load torch; loading a resolver does."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ctlib.models.run import Run
from ctlib.models.string_match import string_match

if TYPE_CHECKING:
    from ctlib.models.base import Resolver

__all__ = ["Run", "load_resolver", "string_match"]


def load_resolver(folder: str | PathLike[str] | None = None, device: str = "auto") -> "Resolver":
    """The resolver saved in a folder, or the shipped one. Call its `predict(documents)`."""
    from ctlib.models.saving import load

    return load(Path(folder or Path(__file__).parent / "shipped").expanduser(), device)
