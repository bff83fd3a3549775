"""Read CoNLL-2012 and its shorter relatives: two, three or five columns, and LitBank's."""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from ctlib.corpora.source import quote
from ctlib.corpora.spans import Opening, OpenSpans, labelled_spans
from ctlib.corpora.trees import Leaf, tree_syntax
from ctlib.document import Argument, Document, Entities, Mention, Syntax
from ctlib.errors import InputError

WORD, TAG, PARSE, LEMMA, SPEAKER, FIRST_PREDICATE = 3, 4, 5, 6, 9, 11
BLANK = ("-", "_", "*", "")
_MARK = re.compile(r"#\s*(begin|end) document\s*(.*)")
_NAME = re.compile(r"\((.*)\);?(?:\s*part (\d{1,9}))?")
_TYPED_LABEL = re.compile(r"[a-z]+-(\d+)(?:-.*)?")  # GUM's person-3-Lord_Byron
_HASH_WORD = re.compile(r"#\S*\s+(?:[-_*]|\(\d[\d()|]*|\d+\)[\d()|]*)")  # A row of two columns
_GENRE = re.compile(r"(bc|bn|mz|nw|pt|tc|wb)/|GUM_([a-z]+)_")

Row = tuple[int, list[str]]  # A line's number and its cells


def document_id(header: str) -> str:
    """`(name); part 002` is `name_2`, the key that jsonlines files give it."""
    if match := _NAME.fullmatch(header):
        return f"{match[1]}_{int(match[2])}" if match[2] else match[1]
    return header


def genre_of(name: str) -> str:
    """OntoNotes and GUM put the genre in a document's name."""
    match = _GENRE.match(name)
    return match[1] or match[2] if match else ""


def read_conll(lines: Iterable[str], path: Path) -> Iterator[Document]:
    name, begun = path.stem, None
    sentences: list[list[Row]] = [[]]
    for number, line in enumerate(lines, start=1):
        line = line.strip()
        if mark := _MARK.match(line):
            if mark[1] == "begin" and begun:
                break
            if begun or sentences[0]:
                yield _document(name, sentences, path)
            name = document_id(mark[2]) or path.stem
            begun, sentences = number if mark[1] == "begin" else None, [[]]
        elif not line:
            if sentences[-1]:
                sentences.append([])
        elif line[0] != "#" or _HASH_WORD.fullmatch(line):
            cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
            sentences[-1].append((number, cells))
    if begun:
        raise InputError("this document has no '#end document'; is it cut short?", path, begun)
    if sentences[0]:
        yield _document(name, sentences, path)


def _document(name: str, sentences: list[list[Row]], path: Path) -> Document:
    sentences = [sentence for sentence in sentences if sentence]
    if not sentences:
        raise InputError(f"the document {name!r} has no words", path)
    rows: list[Row] = []
    starts = []
    for sentence in sentences:
        _check_columns(sentence, path)
        starts.append(len(rows))
        rows += sentence
    speakers = tuple(_speaker(sentence[0][1]) for sentence in sentences)
    return Document(
        name,
        tuple(sys.intern(cells[WORD if len(cells) > 3 else -2]) for _, cells in rows),
        tuple(starts),
        _entities(rows, path),
        syntax=_syntax(sentences, path),
        arguments=_arguments(sentences, path),
        speakers=speakers if any(speakers) else (),
        genre=genre_of(name),
    )


def _check_columns(sentence: list[Row], path: Path) -> None:
    width = max(len(cells) for _, cells in sentence)
    for line, cells in sentence:
        if len(cells) == width - 1 >= 12 and cells[-1] == "_":  # LitBank's empty last cell
            cells.append("_")
        if len(cells) != width:
            cause = f"found {len(cells)} columns where the sentence's other lines have {width}"
            raise InputError(cause, path, line)
        if width in (1, 4):
            raise InputError(f"expected 2, 3, or 5 or more columns, but found {width}", path, line)


def _speaker(cells: list[str]) -> str:
    return cells[SPEAKER] if len(cells) > FIRST_PREDICATE and cells[SPEAKER] not in BLANK else ""


def _syntax(sentences: list[list[Row]], path: Path) -> Syntax | None:
    rows = [cells for sentence in sentences for _, cells in sentence]
    if any(len(cells) <= LEMMA for cells in rows) or not any("(" in c[PARSE] for c in rows):
        return None
    return tree_syntax(
        (
            [Leaf(cells[WORD], cells[TAG], _lemma(cells)) for _, cells in sentence],
            labelled_spans([(line, cells[PARSE]) for line, cells in sentence], "parse", path),
        )
        for sentence in sentences
    )


def _lemma(cells: list[str]) -> str:
    return cells[LEMMA] if len(cells) > FIRST_PREDICATE and cells[LEMMA] not in BLANK else ""


def _arguments(sentences: list[list[Row]], path: Path) -> tuple[Argument, ...] | None:
    """Each predicate of a sentence has a column, between the names and the coreference."""
    arguments, first = set(), 0
    for sentence in sentences:
        for column in range(FIRST_PREDICATE, len(sentence[0][1]) - 1):
            bits = [(line, cells[column]) for line, cells in sentence]
            for start, end, label in labelled_spans(bits, "argument", path):
                if label != "V":
                    arguments.add(Argument(first + start, first + end, label))
        first += len(sentence)
    return tuple(sorted(arguments)) or None


def _entities(rows: list[Row], path: Path) -> Entities:
    spans = OpenSpans(path)
    entities: dict[str, list[Mention]] = {}
    for offset, (line, cells) in enumerate(rows):
        if cells[-1] in BLANK:
            continue
        # As in the reference scorer, a cell's openings come before its closings.
        brackets = sorted(spans.brackets(cells[-1], line), key=lambda bracket: not bracket[0])
        for opens, label, closes in brackets:
            entity = typed[1] if (typed := _TYPED_LABEL.fullmatch(label)) else label
            if not entity.isalnum():
                raise InputError(f"{quote(label)} is not an entity's number", path, line)
            if opens:
                spans.open(entity, Opening(offset, line, label))
                entities.setdefault(entity, [])
            if closes:
                start = spans.close(entity, line).start
                entities[entity].append(Mention(start, offset))
    spans.check_closed()
    # Entities that begin with the same span keep the file's order, which decides who scores it.
    ordered = (tuple(sorted(mentions)) for mentions in entities.values())
    return tuple(sorted(ordered, key=lambda entity: entity[0]))
