"""Keys and versions of stored things, and writes that a killed process cannot leave half done."""

import hashlib
import json
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ctlib.errors import InputError


def digest(*parts: object) -> str:
    """A short key that depends on nothing but the values of its JSON-like parts."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write, which becomes `path` if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, version: int, value: Mapping[str, Any]) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps({"format": version, **value}, indent=1) + "\n", "utf-8")


def read_json(path: Path, version: int) -> dict[str, Any]:
    try:
        value = json.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"damaged JSON: {error}", path) from error
    check_format(value, version, path)
    return value


def check_format(about: object, version: int, path: Path) -> None:
    found = about.get("format") if isinstance(about, dict) else None
    if not isinstance(found, int):
        raise InputError("not written by ctlib: it has no format version", path)
    if found > version:
        raise InputError(f"format {found} needs a newer ctlib; this one reads {version}", path)
