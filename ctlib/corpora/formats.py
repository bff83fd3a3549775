"""Tell a file's format, and hand it to the reader for that format."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ctlib.corpora.brackets import read_brackets
from ctlib.corpora.conll import read_conll
from ctlib.corpora.conllu import read_conllu
from ctlib.corpora.files import Location, files_in, named_format
from ctlib.corpora.jsonlines import read_jsonlines
from ctlib.corpora.parsing import read_plain_text
from ctlib.corpora.source import Hints, read_lines
from ctlib.document import Document, Entities
from ctlib.errors import InputError

READERS: dict[str, Callable[[Iterable[str], Path, Hints], Iterable[Document]]] = {
    "conllu": read_conllu,
    "conll": read_conll,
    "jsonlines": read_jsonlines,
    "brackets": lambda lines, path, _: read_brackets(lines, path),
    "text": lambda lines, path, _: read_plain_text(lines, path),
}
_OPENINGS = {
    "conll": re.compile(r"#\s*begin document"),
    "conllu": re.compile(r"# newdoc|# sent_id|[01][-.\d]*+(?:\t[^\t]++){9}$"),
    "jsonlines": re.compile(r'\[?\s*+\{\s*+"'),
}


def read(
    paths: Location | Iterable[Location],
    *,
    singletons: bool | None = None,
    resolve: Callable[[Sequence[Document]], Sequence[Entities]] | None = None,
    ends: str | None = None,
    word_column: int | None = None,
) -> tuple[Document, ...]:
    """Read files, or folders of them, in the order given.

    `singletons` declares whether entities with one mention are annotated. By default they are,
    except in plain text and in files named as OntoNotes names them (`*_conll`). Plain text has
    no entities unless `resolve`, such as a resolver's `predict`, supplies them.

    Where a file does not say, `ends` tells whether spans in jsonlines have their ends "included"
    or "excluded", and `word_column` which column of CoNLL, from 1, holds the words.
    """
    return read_hinted(paths, Hints(ends, word_column), singletons, resolve)


def read_hinted(
    paths: Location | Iterable[Location],
    hints: Hints,
    singletons: bool | None = None,
    resolve: Callable[[Sequence[Document]], Sequence[Entities]] | None = None,
) -> tuple[Document, ...]:
    found: dict[str, Document] = {}
    origins: dict[str, Path] = {}
    plain = []
    for path in files_in(paths):
        kind, lines = opened(path)
        usual = kind != "text" and not path.name.endswith("_conll")
        before = len(found)
        for document in READERS[kind](lines, path, hints):
            if document.id in found:
                cause = f"the document {document.id!r} is already in {origins[document.id]}"
                raise InputError(cause, path)
            origins[document.id] = path
            found[document.id] = replace(
                document, singletons=usual if singletons is None else singletons
            )
            if kind == "text":
                plain.append(found[document.id])
        if len(found) == before:
            raise InputError("the file holds no document", path)
    if plain and resolve:
        for document, entities in zip(plain, resolve(plain), strict=True):
            found[document.id] = replace(document, entities=entities)
    return tuple(found.values())


def opened(path: Path) -> tuple[str, Iterator[str]]:
    """A file's format and lines. Its start comes before its suffix: keys are often `.txt`."""
    lines, seen = read_lines(path), []
    for line in lines:
        seen.append(line)
        start = line.strip()
        kind = next((kind for kind, opening in _OPENINGS.items() if opening.match(start)), None)
        if kind or (start and not start.startswith("#")):
            if kind := kind or named_format(path):
                return kind, chain(seen, lines)
            names = ".conllu, .conll, .jsonl, .brackets or .txt"
            raise InputError(f"cannot tell the format; end the file's name in {names}", path)
    if named_format(path) == "text":  # Prose has hashtags and headings, and no comments.
        return "text", iter(seen)
    raise InputError("the file holds no document", path)
