"""What names say: which files to read, their format and split, and a document's id and genre."""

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
PAPERS_TEST = "conll-2012-test"  # In OntoNotes' v12 release, beside a `test` that is another set
_SUFFIXES = {
    ".conllu": "conllu",
    ".brackets": "brackets",
    **dict.fromkeys((".jsonl", ".jsonlines", ".json"), "jsonlines"),
    **dict.fromkeys((".txt", ".text", *MARKDOWN), "text"),
}
# What people write essays in, and ctlib does not read: by suffix, and by how the file starts.
UNREAD = {
    ".rtf": "RTF",
    ".pdf": "a PDF",
    ".odt": "an OpenDocument text",
    ".pages": "a Pages document",
    **dict.fromkeys((".doc", ".docx"), "a Word document"),
    **dict.fromkeys((".htm", ".html"), "HTML"),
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
_SPLITS[PAPERS_TEST] = "test"


def named_format(path: Path) -> str | None:
    """The format that a file's suffix stands for."""
    if path.suffix.lower().endswith("conll"):
        return "conll"
    return _SUFFIXES.get(path.suffix.lower())


def files_in(paths: Location | Iterable[Location], *, quiet: bool = False) -> list[Path]:
    """The files to read. Unless `quiet`, a warning names what is passed over in a folder."""
    if not isinstance(paths, str | PathLike):
        return [file for path in paths for file in files_in(path, quiet=quiet)]
    path = Path(paths).expanduser()
    if not path.exists():
        raise InputError("no such file or folder", path)
    if not path.is_dir():
        _check_kind(path)
        return [path]
    chosen, others = folder_files(path)
    if not quiet:
        pass_over(path, others)
    if not chosen:
        raise InputError("the folder holds no CoNLL-U, CoNLL, jsonlines or text file", path)
    return files_in(chosen)


def folder_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files to read in a folder and below it, and whatever else is there and not hidden."""
    found = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not (path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK))
    ]
    files = [path for path in found if named_format(path) and path.is_file()]
    files = [p for p in files if not (p.suffix.lower() in MARKDOWN and p.stem.lower() in _NOTES)]
    # Beside annotated files, a .txt is a licence and a .json holds settings.
    files = [p for p in files if named_format(p) != "text" and p.suffix.lower() != ".json"] or files
    # OntoNotes holds three languages, and each document with gold and with automatic parses.
    gold = {path: path.relative_to(folder).parts for path in files if path.match("*gold_conll")}
    if any(PAPERS_TEST in parts for parts in gold.values()):
        gold = {path: parts for path, parts in gold.items() if "test" not in parts}
    english = [path for path, parts in gold.items() if "english" in parts]
    files = english or [path for path in gold if ".english." in path.name] or list(gold) or files
    return files, sorted(set(found) - set(files))


def pass_over(folder: Path, files: list[Path]) -> None:
    """Name the files of a folder that are not read."""
    names = ", ".join(str(path.relative_to(folder)) for path in files[:50])
    if len(files) > 50:
        names += f" and {len(files) - 50} more"
    if names:
        warnings.warn(f"{folder}: passed over {names}", stacklevel=2)


def _check_kind(path: Path) -> None:
    start = b""
    if path.is_file():  # A pipe can be read only once.
        with path.open("rb") as file:
            start = file.read(64).removeprefix(BOM_UTF8).lstrip().lower()
    kinds = [kind for mark, kind in _STARTS.items() if start.startswith(mark)]
    for kind in filter(None, [UNREAD.get(path.suffix.lower()), *kinds]):
        raise InputError(f"this is {kind}; save it as plain text", path)
    if b"\0" in start.rstrip(b"\0"):
        raise InputError("the text is not UTF-8; save it as UTF-8", path)


def split_of(path: Path) -> str | None:
    """The split that a folder in the path names, or else a word of the file's own name."""
    names = [*path.parts[:-1], *reversed(re.split(r"[-_.]", path.name))]
    return next((_SPLITS[name] for name in map(str.lower, names) if name in _SPLITS), None)


def unnamed(path: Path, number: int) -> str:
    """The id of a file's first, second or later document, if it has no name."""
    return path.stem if number == 1 else f"{path.stem}-{number}"


def document_id(header: str) -> str:
    """CoNLL's `(name); part 002` is `name_2`, the key that jsonlines files give it."""
    match = re.fullmatch(r"\((.*)\);?(?:\s*part (\d{1,9}))?", header)
    if not match:
        return header
    if not match[2]:
        return match[1]
    return f"{match[1]}_{int(match[2])}"


def genre_of(name: str) -> str:
    """OntoNotes and GUM put the genre in a document's name."""
    match = re.match(r"(bc|bn|mz|nw|pt|tc|wb)/|GUM_([a-z]+)_", name)
    if not match:
        return ""
    return match[1] or match[2]
