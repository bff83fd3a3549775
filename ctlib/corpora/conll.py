"""Read CoNLL-2012 and its relatives: a word a line, with coreference in the last column."""

import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

from ctlib.corpora import conllu
from ctlib.corpora.columns import BLANK, word_column
from ctlib.corpora.dialects import BRACKETS
from ctlib.corpora.source import Hints, quote
from ctlib.corpora.spans import Opening, OpenSpans, check_entity, labelled_spans
from ctlib.corpora.trees import Leaf, tree_syntax
from ctlib.document import Argument, Document, Entities, Mention, Origin, Syntax
from ctlib.errors import InputError

WORD, TAG, PARSE, LEMMA, SPEAKER, FIRST_PREDICATE = 3, 4, 5, 6, 9, 11
_UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
_SOME_BRACKET = re.compile(r"\((?:[a-z]+-?)?\d|\d(?:-.*)?\)")
_MARK = re.compile(r"#\s*(begin|end) document\s*(.*)")
_NAME = re.compile(r"\((.*)\);?(?:\s*part (\d{1,9}))?")
_TYPED_LABEL = re.compile(r"[a-z]+-(\d+)(?:-.*)?")  # GUM's person-3-Lord_Byron
_HASH_WORD = re.compile(r"#\S*(?:\t\S*)*\s+(?:[-_*]|(?:\(\d|\d+\))[\d()|]*)")  # No comment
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


def read_conll(lines: Iterable[str], path: Path, hints: Hints) -> Iterator[Document]:
    for number, (header, sentences) in enumerate(_documents(lines, path), start=1):
        name = document_id(header) or conllu.unnamed(path, number)
        if not (sentences := [sentence for sentence in sentences if sentence]):
            raise InputError(f"the document {name!r} has no words", path)
        document = _document(name, sentences, path, hints)
        origin = (document.origin or Origin())._replace(header=header)
        yield replace(document, genre=genre_of(name), origin=origin)


def _documents(lines: Iterable[str], path: Path) -> Iterator[tuple[str, list[list[Row]]]]:
    """Each document's header and sentences. In a file with headers, other lines are no words."""
    header, begun, marked = "", None, False
    sentences: list[list[Row]] = [[]]
    for number, raw in enumerate(lines, start=1):
        line = raw.strip()
        if mark := _MARK.match(line):
            if mark[1] == "begin" and begun:
                break
            if mark[1] == "end" and (begun or sentences[0]):
                yield header, sentences
            else:
                _pass_over(sentences, path)
            header, marked = mark[2] if mark[1] == "begin" else "", True
            begun, sentences = number if mark[1] == "begin" else None, [[]]
        elif not line:
            if sentences[-1]:
                sentences.append([])
        elif line[0] != "#" or _HASH_WORD.fullmatch(line):
            cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
            if raw.rstrip("\r\n").endswith("\t") and not _is_coreference(cells[-1]):
                cells.append("_")  # The last cell was empty.
            sentences[-1].append((number, cells))
    if begun:
        raise InputError("this document has no '#end document'; is it cut short?", path, begun)
    if marked:
        _pass_over(sentences, path)
    elif sentences[0]:
        yield header, sentences


def _pass_over(sentences: list[list[Row]], path: Path) -> None:
    if rows := [row for sentence in sentences for row in sentence]:
        cause = "lies outside any '#begin document' and '#end document'"
        if annotated := [line for line, cells in rows if BRACKETS.fullmatch(cells[-1])]:
            raise InputError(f"this mention {cause}", path, annotated[0])
        warnings.warn(f"{path}:{rows[0][0]}: left out text that {cause}", stacklevel=2)


def _is_coreference(cell: str) -> bool:
    return cell in ("-", "_") or bool(_SOME_BRACKET.search(cell))


def _document(name: str, sentences: list[list[Row]], path: Path, hints: Hints) -> Document:
    regular = all([_even_out(sentence, path) for sentence in sentences])  # noqa: C419
    rows = [row for sentence in sentences for row in sentence]
    if hints.role == "text":  # Words that are to be resolved may lack the last column.
        for _, cells in rows if not all(_is_coreference(c[-1]) for _, c in rows) else ():
            cells.append("_")
    column = _word_column(sentences, path, hints)
    like_conllu = regular and column == 1 and all(_is_conllu(cells) for _, cells in rows)
    if like_conllu and any("=" in cells[-1] or "." in cells[0] for _, cells in rows):
        return _from_conllu(name, rows, path)
    if column == 1:
        sentences = [_without_multiwords(sentence, path) for sentence in sentences]
        rows = [row for sentence in sentences for row in sentence]
    document = Document(
        name,
        tuple("_" if column is None else sys.intern(cells[column]) for _, cells in rows),
        tuple(accumulate(map(len, sentences), initial=0))[:-1],
        _entities(rows, path),
    )
    if not document.entities and hints.role != "text":
        _refuse_other_columns(rows, column, path)
    if like_conllu and hints.role == "corpus":
        bare = [(line, [*cells[: conllu.MISC], "_"]) for line, cells in rows]
        parsed = _from_conllu(name, bare, path)
        return replace(document, sentence_starts=parsed.sentence_starts, syntax=parsed.syntax)
    if column != WORD or not regular:
        return document
    speakers = tuple(_speaker(sentence[0][1]) for sentence in sentences)
    return replace(
        document,
        syntax=_syntax(sentences, path),
        arguments=_arguments(sentences, path),
        speakers=speakers if any(speakers) else (),
    )


def _even_out(sentence: list[Row], path: Path) -> bool:
    """Whether the lines are equally long. If not, each must still end in coreference."""
    width = max(len(cells) for _, cells in sentence)
    for _, cells in sentence:
        if len(cells) == width - 1 >= 12 and cells[-1] == "_":  # LitBank's empty last cell
            cells.append("_")
    short = [(line, cells) for line, cells in sentence if len(cells) != width]
    for line, cells in short:
        cause = f"found {len(cells)} columns where the sentence's other lines have {width}"
        if len(cells) < 2 or not _is_coreference(cells[-1]):
            raise InputError(cause, path, line)
    if short:
        warnings.warn(f"{path}:{line}: {cause}; read only words and coreference", stacklevel=2)
    return not short


def _word_column(sentences: list[list[Row]], path: Path, hints: Hints) -> int | None:
    line, cells = min((row for s in sentences for row in s), key=lambda row: len(row[1]))
    if hints.word_column is not None:
        if not 1 <= hints.word_column < len(cells):
            cause = f"the words' column must be from 1 to {len(cells) - 1}, not {hints.word_column}"
            raise InputError(cause, path, line)
        return hints.word_column - 1
    column = word_column([[cells for _, cells in sentence] for sentence in sentences])
    if column is None and len(cells) == 1:
        warnings.warn(f"{path}:{line}: a document has coreference but no words", stacklevel=2)
    elif column is None and hints.role != "response":
        cause = f"cannot tell which column of {quote(' '.join(cells))} holds the words"
        raise InputError(f"{cause}; give its number as --word-column", path, line)
    return column


def _without_multiwords(sentence: list[Row], path: Path) -> list[Row]:
    """A token such as "4-5 au" is no word: its words follow it."""
    words = []
    for (line, cells), (_, following) in pairwise(sentence):
        if not cells[0].startswith(f"{following[0]}-"):
            words.append((line, cells))
        elif cells[-1] not in BLANK:
            cause = "coreference belongs on the words of a multiword token, not on the token"
            raise InputError(cause, path, line)
    return [*words, sentence[-1]]


def _is_conllu(cells: list[str]) -> bool:
    return len(cells) >= 10 and (
        (cells[conllu.UPOS] in _UPOS and cells[conllu.HEAD].isdecimal())
        or (cells[conllu.HEAD] == "_" and not cells[conllu.ID].isdecimal())
    )


def _from_conllu(name: str, rows: list[Row], path: Path) -> Document:
    """CoNLL-U's own columns, with coreference in the last of them or in a later one."""
    cells_at = dict(rows)
    first = min(cells_at)
    lines = ("\t".join(cells_at.get(line, ())) for line in range(first, max(cells_at) + 1))
    return conllu.build(name, list(conllu.sentences(lines, path, first)), [], path)


def _refuse_other_columns(rows: list[Row], words: int | None, path: Path) -> None:
    for line, cells in rows:
        for column, cell in enumerate(cells[:-1]):
            if cell != cells[words or 0] and cell[:1] == "(" and BRACKETS.fullmatch(cell):
                cause = f"coreference belongs in the last column, but is in column {column + 1}"
                raise InputError(cause, path, line)


def _speaker(cells: list[str]) -> str:
    return cells[SPEAKER] if len(cells) > FIRST_PREDICATE and cells[SPEAKER] not in BLANK else ""


def _syntax(sentences: list[list[Row]], path: Path) -> Syntax | None:
    rows = [cells for sentence in sentences for _, cells in sentence]
    if any(len(cells) <= LEMMA for cells in rows) or not any(
        "(" in c[PARSE] and "*" in c[PARSE] for c in rows
    ):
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
            if not any("(" in bit for _, bit in bits):  # Some other tool's column
                continue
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
        for opens, label, closes in spans.loose_brackets(cells[-1], line):
            entity = typed[1] if (typed := _TYPED_LABEL.fullmatch(label)) else label
            if not entity.isalnum():
                raise InputError(f"{quote(label)} is not an entity's number", path, line)
            if opens:
                check_entity(entity, path, line)
                spans.open(entity, Opening(offset, line, label))
                entities.setdefault(entity, [])
            if closes:
                start = spans.close(entity, line).start
                entities[entity].append(Mention(start, offset))
    spans.check_closed()
    # Entities that begin with the same span keep the file's order, which decides who scores it.
    ordered = (tuple(sorted(mentions)) for mentions in entities.values())
    return tuple(sorted(ordered, key=lambda entity: entity[0]))
