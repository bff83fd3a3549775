"""Find a user's files, and the split that each belongs to."""

import os
import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from ctlib.errors import InputError

Location = str | PathLike[str]
MARKDOWN = (".md", ".markdown")
_SUFFIXES = {
    ".conllu": "conllu",
    ".jsonl": "jsonlines",
    ".jsonlines": "jsonlines",
    ".json": "jsonlines",
    ".brackets": "brackets",
    **dict.fromkeys((".txt", ".text", *MARKDOWN), "text"),
}
# What people write essays in, and ctlib does not read: by suffix, and by how the file starts.
UNREAD = {
    ".rtf": "RTF",
    ".pdf": "a PDF",
    ".doc": "a Word document",
    ".docx": "a Word document",
    ".odt": "an OpenDocument text",
    ".pages": "a Pages document",
    ".htm": "HTML",
    ".html": "HTML",
}
_STARTS = {
    rb"{\rtf": "RTF",
    b"%pdf-": "a PDF",
    b"pk\x03\x04": "a Word document or another ZIP archive",
    b"<!doctype html": "HTML",
    b"<html": "HTML",
}
_NOTES = ("readme", "license", "licence", "changelog", "contributing")
_SPLITS = {"train": "train", "dev": "dev", "development": "dev", "test": "test"}


def named_format(path: Path) -> str | None:
    """The format that a file's suffix stands for."""
    suffix = path.suffix.lower()
    return "conll" if suffix.endswith("conll") else _SUFFIXES.get(suffix)


def files_in(paths: Location | Iterable[Location], *, quiet: bool = False) -> list[Path]:
    """The files to read. Unless `quiet`, a warning names what is passed over in a folder."""
    files = []
    for location in [paths] if isinstance(paths, str | PathLike) else paths:
        path = Path(location).expanduser()
        if not path.exists():
            raise InputError("no such file or folder", path)
        if not path.is_dir():
            _check_kind(path)
            files.append(path)
            continue
        chosen, others = folder_files(path)
        if not quiet:
            pass_over(path, others)
        if not chosen:
            raise InputError("the folder holds no CoNLL-U, CoNLL, jsonlines or text file", path)
        files += files_in(chosen)
    return files


def folder_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files to read in a folder and below it, and whatever else is there and not hidden."""
    found = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not (path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK))
    ]
    files = [
        path
        for path in found
        if named_format(path)
        and path.is_file()
        and not (path.suffix.lower() in MARKDOWN and path.stem.lower() in _NOTES)
    ]
    # Beside annotated files, a .txt is a licence and a .json holds settings.
    files = [p for p in files if named_format(p) != "text" and p.suffix.lower() != ".json"] or files
    # OntoNotes holds three languages, and each document with gold and with automatic parses.
    if gold := [path for path in files if path.name.endswith("gold_conll")]:
        english = [path for path in gold if "english" in path.relative_to(folder).parts]
        files = english or [path for path in gold if ".english." in path.name] or gold
    return files, sorted(set(found) - set(files))


def pass_over(folder: Path, files: list[Path]) -> None:
    """Name the files of a folder that are not read."""
    if files:
        names = ", ".join(str(path.relative_to(folder)) for path in files[:50])
        more = f" and {len(files) - 50} more" if len(files) > 50 else ""
        warnings.warn(f"{folder}: passed over {names}{more}", stacklevel=2)


def _check_kind(path: Path) -> None:
    kind = UNREAD.get(path.suffix.lower())
    if path.is_file():  # A pipe can be read only once.
        with path.open("rb") as file:
            start = file.read(64).removeprefix(BOM_UTF8).lstrip().lower()
        kind = kind or next((k for mark, k in _STARTS.items() if start.startswith(mark)), None)
        if not kind and b"\0" in start.rstrip(b"\0"):
            raise InputError("the text is not UTF-8; save it as UTF-8", path)
    if kind:
        raise InputError(f"this is {kind}; save it as plain text", path)


def split_files(corpus: Path, split: str) -> list[Path]:
    """The files of one split, which a folder's name or else the file's own name gives."""
    files = files_in(corpus, quiet=True)
    root = corpus if corpus.is_dir() else corpus.parent
    chosen = [path for path in files if _split_of(path.relative_to(root)) == split]
    if not chosen:
        raise InputError(
            f"found no {split} split: expected a folder named {split}, "
            f"or files named like corpus-{split}.conllu",
            corpus,
        )
    return chosen


def _split_of(path: Path) -> str | None:
    names = [*path.parts[:-1], *reversed(re.split(r"[-_.]", path.name))]
    return next((_SPLITS[name] for name in map(str.lower, names) if name in _SPLITS), None)
