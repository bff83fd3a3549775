"""Static word vectors, from a GloVe text file or a spaCy pipeline."""

import shutil
import zipfile
from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import numpy as np

from ctlib.errors import InputError

File = Path | zipfile.Path
# The files that are downloaded by name, each with its archive in Stanford's repository on the hub.
GLOVE = {f"glove.6B.{size}d.txt": "glove.6B.zip" for size in (50, 100, 200, 300)}
GLOVE |= {f"glove.{size}B.300d.txt": f"glove.{size}B.300d.zip" for size in (42, 840)}
_UNKNOWN = "{!r} is neither a GloVe file nor an installed spaCy pipeline"


@lru_cache(maxsize=1)
def static_vectors(name: str, revision: str) -> Callable[[str], np.ndarray]:
    """A look-up, in which unknown words are zero. A new `revision` is read again."""
    file = glove_file(name)
    if file:
        table = read_glove(file)
        unknown = np.zeros_like(next(iter(table.values())))
        return lambda word: table.get(word, table.get(word.lower(), unknown))
    import spacy

    if not (spacy.util.is_package(name) or Path(name, "meta.json").is_file()):
        raise InputError(_UNKNOWN.format(name))
    vocabulary = spacy.load(name).vocab
    return lambda word: vocabulary.get_vector(word if vocabulary.has_vector(word) else word.lower())


def release(name: str) -> str:
    """The version of vectors that are no local file."""
    if name in GLOVE:
        return name
    try:
        return version(name)
    except PackageNotFoundError:
        raise InputError(_UNKNOWN.format(name)) from None


def glove_file(name: str) -> File | None:
    """The file of this name, downloaded if need be, or None if the name is no file's."""
    if Path(name).is_file():
        return Path(name)
    if name not in GLOVE:
        return None
    from huggingface_hub import hf_hub_download

    try:
        return zipfile.Path(hf_hub_download("stanfordnlp/glove", GLOVE[name]), name)
    except OSError as error:
        raise InputError(f"cannot download {name}; give the path of a copy: {error}") from error


def copy_vectors(name: str, target: Path) -> None:
    file = glove_file(name)
    if file:
        with file.open("rb") as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    else:
        import spacy

        spacy.load(name).to_disk(target)


def read_glove(file: File) -> dict[str, np.ndarray]:
    """Each word's vector. The text formats of word2vec and fastText are read too."""
    table: dict[str, np.ndarray] = {}
    size = 0
    for number, cells in _rows(file):
        if not size and len(cells) == 2 and all(map(str.isdecimal, cells)):
            size = int(cells[1])  # word2vec and fastText start with the table's shape.
            continue
        size = size or max(len(cells) - 1, 1)
        try:
            table[_word(cells[:-size])] = np.asarray_chkfinite(cells[-size:], np.float32)
        except ValueError:
            raise InputError(f"expected a word and {size} numbers", str(file), number) from None
    if not table:
        raise InputError("the file holds no vectors", str(file))
    return table


def _rows(file: File) -> Iterator[tuple[int, list[str]]]:
    try:
        with file.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                # Only spaces and tabs part cells: other white space is a word in some files.
                cells = list(filter(None, line.rstrip("\n").replace("\t", " ").split(" ")))
                if cells:
                    yield number, cells
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; unpack it, or save it as UTF-8 text", str(file)) from None


def _word(cells: list[str]) -> str:
    # A few of GloVe's words contain spaces, but none goes on with a number.
    if not cells or (len(cells) > 1 and cells[-1].lstrip("-")[:1].isdecimal()):
        raise ValueError("not a word")
    return " ".join(cells)
