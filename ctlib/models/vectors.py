"""Static word vectors, from a GloVe text file or a spaCy pipeline."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from ctlib.errors import InputError


@lru_cache(maxsize=1)
def static_vectors(name: str, revision: str) -> Callable[[str], np.ndarray]:
    """A look-up, in which unknown words are zero. A new `revision` is read again."""
    if Path(name).is_file():
        table = read_glove(Path(name))
        unknown = np.zeros_like(next(iter(table.values())))
        return lambda word: table.get(word, table.get(word.lower(), unknown))
    import spacy

    if not (spacy.util.is_package(name) or Path(name, "meta.json").is_file()):
        raise InputError(f"{name!r} is neither a GloVe file nor an installed spaCy pipeline")
    vocabulary = spacy.load(name).vocab
    return lambda word: vocabulary.get_vector(word if vocabulary.has_vector(word) else word.lower())


def read_glove(path: Path) -> dict[str, np.ndarray]:
    table: dict[str, np.ndarray] = {}
    size = 0
    for number, cells in _rows(path):
        if not size and len(cells) == 2 and all(map(str.isdecimal, cells)):
            size = int(cells[1])  # word2vec and fastText start with the table's shape.
            continue
        size = size or max(len(cells) - 1, 1)
        if (entry := _entry(cells, size)) is None:
            raise InputError(f"expected a word and {size} numbers", path, number)
        table[entry[0]] = entry[1]
    if not table:
        raise InputError("the file holds no vectors", path)
    return table


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                # Only spaces and tabs part cells: other white space is a word in some files.
                if cells := list(filter(None, line.rstrip("\n").replace("\t", " ").split(" "))):
                    yield number, cells
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; unpack it, or save it as UTF-8 text", path) from None


def _entry(cells: list[str], size: int) -> tuple[str, np.ndarray] | None:
    word, values = cells[:-size], cells[-size:]
    # A few of GloVe's words contain spaces, but none goes on with a number.
    if not word or (len(word) > 1 and word[-1].lstrip("-")[:1].isdecimal()):
        return None
    try:
        vector = np.array(values, dtype=np.float32)
    except ValueError:
        return None
    return (" ".join(word), vector) if np.isfinite(vector).all() else None
