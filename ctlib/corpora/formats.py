"""Tell a file's format, and hand it to the reader for that format."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ctlib.corpora.alignment import ESCAPES
from ctlib.corpora.brackets import read_brackets
from ctlib.corpora.conll import read_conll
from ctlib.corpora.conllu import read_conllu
from ctlib.corpora.files import Location, files_in, named_format
from ctlib.corpora.jsonlines import read_jsonlines
from ctlib.corpora.parsing import read_plain_text
from ctlib.corpora.source import Hints, Line, quote, read_lines
from ctlib.document import Document, Entities
from ctlib.errors import InputError

_OPENINGS = {
    "conll": re.compile(r"#\s*begin document"),
    "conllu": re.compile(r"# newdoc|# sent_id|[01][-.\d]*+(?:\t[^\t]++){9}$"),
    "jsonlines": re.compile(r'\[?\s*+\{\s*+"'),
}
_INLINE_MARK = re.compile(r"\|(?:\[e\d+\]?|e\d+\])")


def read(
    paths: Location | Iterable[Location],
    *,
    singletons: bool | None = None,
    resolve: Callable[[Sequence[Document]], Sequence[Entities]] | None = None,
    words_only: bool = False,
    ends: str | None = None,
    word_column: int | None = None,
) -> tuple[Document, ...]:
    """The documents of files, or of folders of them, in the order given.

    `singletons` declares whether entities with one mention are annotated. By default they are,
    except in plain text and in files named as OntoNotes names them (`*_conll`). A file that says
    nothing of coreference has no entities unless `resolve`, such as a resolver's `predict`,
    supplies them. With `words_only`, no file has any, and none needs a column for them.

    Where a file does not say, `ends` tells whether spans in jsonlines have their ends "included"
    or "excluded", and `word_column` which column of CoNLL, from 1, holds the words.
    """
    hints = Hints("words" if words_only else "corpus", ends, word_column)
    documents = {}
    for name, (_, document) in read_files(paths, hints).items():
        if singletons is not None:
            document = replace(document, singletons=singletons)
        if words_only:
            document = replace(document, entities=(), annotated=False)
        documents[name] = document
    unresolved = [document for document in documents.values() if not document.annotated]
    if unresolved and resolve:
        for document, entities in zip(unresolved, resolve(unresolved), strict=True):
            documents[document.id] = replace(document, entities=entities, annotated=True)
    return tuple(documents.values())


def read_files(
    paths: Location | Iterable[Location], hints: Hints
) -> dict[str, tuple[Line, Document]]:
    """Each document by its id, with the line where it starts."""
    if hints.ends not in (None, "included", "excluded"):
        raise InputError(f"ends must be included or excluded, not {hints.ends!r}")
    found: dict[str, tuple[Line, Document]] = {}
    for path in files_in(paths):
        kind, lines = opened(path)
        documents = list(_READERS[kind](lines, hints))
        if not documents:
            raise InputError("the file holds no document", path)
        for line, document in documents:
            # A file's name may be no UTF-8, and an id that is made of it must still be written.
            name = document.id.encode(errors="surrogateescape").decode(errors="backslashreplace")
            if name in found:
                raise line.error(f"the document {name!r} is already in {found[name][0].path}")
            words = document.words
            if not ESCAPES.keys().isdisjoint(words):
                words = tuple(ESCAPES.get(word, word) for word in words)
            singletons = kind != "text" and not path.name.endswith("_conll")
            found[name] = line, replace(document, id=name, words=words, singletons=singletons)
    return found


def opened(path: Path) -> tuple[str, Iterator[Line]]:
    """A file's format and lines. Its start comes before its suffix: keys are often `.txt`."""
    lines, seen = read_lines(path), []
    for line in lines:
        seen.append(line)
        start = line.text.strip()
        for kind, opening in _OPENINGS.items():
            if opening.match(start):
                return kind, chain(seen, lines)
        if start and not start.startswith("#"):
            break
    if not any(line.text.strip() for line in seen):
        raise InputError("the file holds no document", path)
    by_suffix = named_format(path)
    if not by_suffix:
        names = ".conllu, .conll, .jsonl, .brackets or .txt"
        raise InputError(f"cannot tell the format; end the file's name in {names}", path)
    return by_suffix, chain(seen, lines)


def _read_text(lines: Iterable[Line], hints: Hints) -> list[tuple[Line, Document]]:
    lines = list(lines)
    for line in lines:
        if mark := _INLINE_MARK.search(line.text):
            cause = f"ctlib does not read entities that are marked in the text, as {quote(mark[0])}"
            raise line.error(f"{cause}; convert the file to CoNLL-U or JSON")
    if hints.role == "response":
        raise InputError("plain text holds no predictions", lines[0].path)
    documents = read_plain_text([line.text for line in lines], lines[0].path)
    return [(lines[0], replace(document, annotated=False)) for document in documents]


_READERS: dict[str, Callable[[Iterable[Line], Hints], Iterable[tuple[Line, Document]]]] = {
    "conllu": read_conllu,
    "conll": read_conll,
    "jsonlines": read_jsonlines,
    "brackets": read_brackets,
    "text": _read_text,
}
