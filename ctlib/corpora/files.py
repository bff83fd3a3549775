"""Find a user's files, and the split that each belongs to."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from ctlib.errors import InputError

Location = str | PathLike[str]
_SUFFIXES = {
    ".conllu": "conllu",
    ".jsonl": "jsonlines",
    ".jsonlines": "jsonlines",
    ".json": "jsonlines",
    ".brackets": "brackets",
    ".txt": "text",
}
_SPLITS = {"train": "train", "dev": "dev", "development": "dev", "test": "test"}


def named_format(path: Path) -> str | None:
    """The format that a file's suffix stands for."""
    suffix = path.suffix.lower()
    return "conll" if suffix.endswith("conll") else _SUFFIXES.get(suffix)


def files_in(paths: Location | Iterable[Location]) -> list[Path]:
    files = []
    for location in [paths] if isinstance(paths, str | PathLike) else paths:
        path = Path(location).expanduser()
        if not path.exists():
            raise InputError("no such file or folder", path)
        files += _corpus_files(path) if path.is_dir() else [path]
    return files


def _corpus_files(folder: Path) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if named_format(path)
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    # Beside annotated files, a .txt is a licence and a .json holds settings.
    files = [path for path in files if path.suffix.lower() not in (".txt", ".json")] or files
    # OntoNotes holds three languages, and each document with gold and with automatic parses.
    if gold := [path for path in files if path.name.endswith("gold_conll")]:
        english = [path for path in gold if "english" in path.relative_to(folder).parts]
        files = english or [path for path in gold if ".english." in path.name] or gold
    if not files:
        raise InputError("the folder holds no CoNLL-U, CoNLL, jsonlines or text file", folder)
    return files


def split_files(corpus: Path, split: str) -> list[Path]:
    """The files of one split, which a folder's name or else the file's own name gives."""
    files = files_in(corpus)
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
