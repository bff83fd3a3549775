"""Keys and versions of stored things, and writes that a killed process cannot leave half done."""

import hashlib
import json
import os
import shutil
import tempfile
import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from ctlib.errors import DamagedFileError, InputError

Value = TypeVar("Value")
SCRATCH = ".ctlib-draft-"


def digest(*parts: object) -> str:
    """A short key that depends on nothing but the values of its JSON-like parts."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a place to write a file or folder, which replaces `path` if the block finishes."""
    try:
        with scratch(path.parent) as folder:
            draft = folder / f"new{path.suffix}"
            yield draft
            if draft.is_dir() and path.is_dir():
                path.rename(folder / "old")
            draft.replace(path)
    except OSError as error:
        # A full disk names no file, or else a draft that the user has never heard of.
        if error.errno and (error.filename is None or SCRATCH in str(error.filename)):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """Yield a temporary folder in `parent`, and remove any that a killed process left there."""
    parent.mkdir(parents=True, exist_ok=True)
    for lock in parent.glob(f"{SCRATCH}*.lock"):
        with suppress(OSError), FileLock(lock, blocking=False):  # Its owner has died.
            _remove(lock)
    lock = parent / f"{SCRATCH}{uuid.uuid4().hex}.lock"
    with FileLock(lock):
        try:
            lock.with_suffix("").mkdir()
            yield lock.with_suffix("")
        finally:
            _remove(lock)


def _remove(lock: Path) -> None:
    shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
    with suppress(OSError):
        lock.unlink()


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
