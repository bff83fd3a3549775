"""Keys and versions of stored things, and writes that a killed process cannot leave half done."""

import hashlib
import json
import os
import re
import tempfile
import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from ctlib.errors import DamagedFileError, InputError

Value = TypeVar("Value")


def digest(*parts: object) -> str:
    """A short key that depends on nothing but the values of its JSON-like parts."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write, which becomes `path` if the block finishes."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(path)
    except Exception as error:
        # A full disk names no file, or else the draft. Safetensors gives only the error's number.
        if isinstance(error, OSError) and str(error.filename or draft) == str(draft):
            cause = os.strerror(error.errno) if error.errno else str(error)
            raise OSError(error.errno, cause, str(path)) from error
        if number := re.search(r"\(os error (\d+)\)", str(error)):
            raise OSError(int(number[1]), os.strerror(int(number[1])), str(path)) from error
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def check_writable(path: Path) -> None:
    """Fail before long work, and not after it."""
    if path.is_dir():
        raise InputError("this is a folder", path)
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def unless_damaged(read: Callable[[Path], Value], path: Path | None) -> Value | None:
    """What `read` gives, or None if the file is absent or damaged and must be computed again."""
    try:
        return read(path) if path and path.exists() else None
    except DamagedFileError as error:
        warnings.warn(f"{error}; computing it again", stacklevel=2)
        return None


def write_json(path: Path, version: int, value: Mapping[str, Any]) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps({"format": version, **value}, indent=1) + "\n", "utf-8")


def read_json(path: Path, version: int) -> dict[str, Any]:
    try:
        value = json.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise DamagedFileError(f"damaged JSON: {error}", path) from error
    check_format(value, version, path)
    return value


def check_format(about: object, version: int, path: Path) -> None:
    found = about.get("format") if isinstance(about, dict) else None
    if not isinstance(found, int):
        raise InputError("not written by ctlib: it has no format version", path)
    if found > version:
        raise InputError(f"format {found} needs a newer ctlib; this one reads {version}", path)
