"""Centering Theory and neural coreference resolution."""

from ctlib.document import Document, Mention
from ctlib.errors import InputError

__all__ = ["Document", "InputError", "Mention"]
