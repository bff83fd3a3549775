"""Read CoNLL-2012 and its relatives: a word a line, with coreference in the last column."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from ctlib.corpora import conllu
from ctlib.corpora.files import document_id, genre_of, unnamed
from ctlib.corpora.mentions import NUMBERED, Mentions
from ctlib.corpora.source import Hints, Line, quote
from ctlib.corpora.trees import UPOS, Leaf, labelled_spans, tree_syntax
from ctlib.document import TEXT_ORDER, Argument, Document, Entities, Syntax

WORD, TAG, PARSE, LEMMA, SPEAKER, FIRST_PREDICATE = 3, 4, 5, 6, 9, 11
_BLANK = {"-", "_", "*", ""}
_MARK = re.compile(r"#\s*(begin|end) document\s*(.*)")
_HASH_WORD = re.compile(r"#\S*(?:\t\S*)*\s+(?:[-_*]|(?:\(\d|\d+\))[\d()|]*)")  # No comment
_COREFERENCE = re.compile(r"^[-_]$|\((?:[a-z]+-?)?\d|\d(?:[a-z]|-.*)?\)")
# A column is n (numbers), _ (blank), c (constant: a name, or masked words) or w (anything else).
# The first layout that fits a document's columns wins, and its group is the words.
_LAYOUTS = (
    r"[cn][cn_]n([wc]).*",  # CoNLL-2012 and LitBank: document, part, index, word
    r"[cn][cn_]n(_)(?:[^w]*|.{3,})",  # The same, masked
    r"[cn]*(w).*",  # SemEval-2010, CoNLL-U, GUM and others: any numbers, then the word
    r"n(c)[^w]*",  # From here on nothing looks like words, so there is none to miss.
    r"[^w]{3}([^w])[^w]*",
    r"[^w]{0,2}([^w])",
)

Sentences = list[list[Line]]


def read_conll(lines: Iterable[Line], hints: Hints) -> Iterator[tuple[Line, Document]]:
    for number, (line, header, sentences) in enumerate(_documents(lines), start=1):
        name = document_id(header) or unnamed(line.path, number)
        if not sentences[0]:
            raise line.error(f"the document {name!r} has no words")
        document = _document(name, list(filter(None, sentences)), hints)
        origin = document.origin._replace(header=header)
        yield line, replace(document, genre=genre_of(name), origin=origin)


def _documents(lines: Iterable[Line]) -> Iterator[tuple[Line, str, Sentences]]:
    """Each document's first line, header and sentences."""
    header, begun, marked = "", None, False
    sentences: Sentences = [[]]
    for line in lines:
        text = line.text.strip()
        mark = text.startswith("#") and _MARK.match(text)
        if mark and mark[1] == "end":
            if begun or sentences[0]:
                yield begun or line, header, sentences
            header, begun, marked, sentences = "", None, True, [[]]
        elif mark and begun:
            break
        elif mark:
            _pass_over(sentences)
            header, begun, sentences = mark[2], line, [[]]
        elif not text:
            if sentences[-1]:
                sentences.append([])
        elif text[0] != "#" or _HASH_WORD.fullmatch(text):
            line.cells = text.split("\t" if "\t" in text else None)
            if " " in text:
                line.cells = [cell.strip() for cell in line.cells]
            if line.text.rstrip("\r\n").endswith("\t") and not _COREFERENCE.search(line.cells[-1]):
                line.cells.append("_")  # The last cell was empty.
            sentences[-1].append(line)
    if begun:
        raise begun.error("this document has no '#end document'; is it cut short?")
    if marked:
        _pass_over(sentences)
    elif sentences[0]:
        yield sentences[0][0], header, sentences


def _pass_over(sentences: Sentences) -> None:
    """In a file with headers, other lines are no words."""
    cause = "lies outside any '#begin document' and '#end document'"
    for row in _rows(sentences):
        if NUMBERED.fullmatch(row.cells[-1]):
            raise row.error(f"this mention {cause}")
    if sentences[0]:
        sentences[0][0].warn(f"left out text that {cause}")


def _rows(sentences: Sentences) -> list[Line]:
    return [row for sentence in sentences for row in sentence]


def _document(name: str, sentences: Sentences, hints: Hints) -> Document:
    regular = all(list(map(_even_out, sentences)))
    rows = _rows(sentences)
    if hints.role == "words" and not all(_COREFERENCE.search(row.cells[-1]) for row in rows):
        for row in rows:  # Words that are to be resolved may lack the last column.
            row.cells.append("_")
    column = _word_column(sentences, hints)
    if column == conllu.FORM and regular and all(_is_conllu(row.cells) for row in rows):
        lines = [Line(row.path, row.number, "\t".join(row.cells)) for row in rows]
        return conllu.build(name, list(conllu.sentences(lines)), [], hints)
    if column == conllu.FORM:
        sentences = list(map(_without_multiwords, sentences))
        rows = _rows(sentences)
    document = Document(
        name,
        tuple("_" if column is None else sys.intern(row.cells[column]) for row in rows),
        tuple(accumulate(map(len, sentences), initial=0))[:-1],
        _entities(rows),
    )
    if not document.entities and hints.role != "words":
        _refuse_other_columns(rows, column)
    if column != WORD or not regular:
        return document
    speakers = tuple(_optional(sentence[0].cells, SPEAKER) for sentence in sentences)
    return replace(
        document,
        syntax=_syntax(sentences),
        arguments=_arguments(sentences),
        speakers=speakers if any(speakers) else (),
    )


def _even_out(sentence: list[Line]) -> bool:
    """Whether the lines are equally long. If not, each must still end in coreference."""
    width = max([len(row.cells) for row in sentence])
    short = [row for row in sentence if len(row.cells) != width]
    for row in short:
        if width > 12 and row.cells[width - 2 :] == ["_"]:  # LitBank's empty last cell
            row.cells.append("_")
    short = [row for row in short if len(row.cells) != width]
    for row in short:
        cause = f"found {len(row.cells)} columns where the sentence's other lines have {width}"
        if len(row.cells) < 2 or not _COREFERENCE.search(row.cells[-1]):
            raise row.error(cause)
    if short:
        row.warn(f"{cause}; read only words and coreference")
    return not short


def _word_column(sentences: Sentences, hints: Hints) -> int | None:
    """The words' column, from 0, or None if the file does without words."""
    shortest = min(_rows(sentences), key=lambda row: len(row.cells))
    width = len(shortest.cells) - 1
    if hints.word_column is not None:
        if not 1 <= hints.word_column <= width:
            cause = f"the words' column must be from 1 to {width}, not {hints.word_column}"
            raise shortest.error(cause)
        return hints.word_column - 1
    # Turn each sentence's rows into columns, and gather each column over the sentences.
    turned = (zip(*[row.cells for row in sentence], strict=False) for sentence in sentences)
    kinds = "".join(map(_kind, zip(*turned, strict=False)))[:width]
    match = next(filter(None, (re.fullmatch(layout, kinds) for layout in _LAYOUTS)), None)
    if match and (match[1], hints.role) != ("n", "response"):  # Numbers there stand for no words.
        return match.start(1)
    if not width:
        shortest.warn("a document has coreference but no words")
    elif hints.role != "response":
        cause = f"cannot tell which column of {quote(' '.join(shortest.cells))} holds the words"
        raise shortest.error(f"{cause}; give its number as --word-column")
    return None


def _kind(cells: Sequence[Sequence[str]]) -> str:
    values = set().union(*cells)
    if values <= _BLANK:
        return "_"
    if all(value[-1:].isdecimal() for value in values):  # Such as 4, 4-5 or s2_t4
        return "n"
    changes = [a != b for sentence in cells for a, b in pairwise(sentence)]
    if len(values) == 1 or sum(changes) < len(changes) / 4:
        return "c"
    return "w"


def _without_multiwords(sentence: list[Line]) -> list[Line]:
    """A token such as "4-5 au" is no word: its words follow it."""
    words = []
    for row, following in pairwise(sentence):
        if not row.cells[0].startswith(f"{following.cells[0]}-"):
            words.append(row)
        elif row.cells[-1] not in _BLANK:
            raise row.error("coreference belongs on the words of a multiword token")
    return [*words, sentence[-1]]


def _is_conllu(cells: list[str]) -> bool:
    if len(cells) < 10:
        return False
    if cells[conllu.ID].isdecimal():
        return cells[conllu.UPOS] in UPOS and cells[conllu.HEAD].isdecimal()
    return cells[conllu.HEAD] == "_"


def _entities(rows: list[Line]) -> Entities:
    """Read each cell as the reference scorer does."""
    mentions = Mentions([])
    for word, row in enumerate(rows):
        cell = row.cells[-1]
        if cell in _BLANK:
            continue
        if re.fullmatch(r"[\d()|_,;+ -]+", cell):
            cell, split = re.subn(r"\(\d+(?:\+\d+)+\)", "", cell)
            if split:
                row.warn("left out a split antecedent")
            # Numbers may have any separator, and the bare number of an open mention adds nothing.
            pieces = re.findall(r"\(*\d+\)*|[()]", cell)
            cell = "|".join(piece for piece in pieces if not mentions.open.get(piece))
        mentions.add(cell, word, row, openings_first=True)
    # Entities that begin with the same span keep the file's order, which decides who scores it.
    entities = (tuple(sorted(entity, key=TEXT_ORDER)) for entity in mentions.entities().values())
    return tuple(sorted(entities, key=lambda entity: TEXT_ORDER(entity[0])))


def _refuse_other_columns(rows: list[Line], words: int | None) -> None:
    for row in rows:
        for n, cell in enumerate(row.cells[:-1], start=1):
            if cell != row.cells[words or 0] and cell[:1] == "(" and NUMBERED.fullmatch(cell):
                raise row.error(f"coreference belongs in the last column, but is in column {n}")


def _optional(cells: list[str], column: int) -> str:
    """A cell that only CoNLL-2012's full layout has, or an empty string."""
    if len(cells) <= FIRST_PREDICATE or cells[column] in _BLANK:
        return ""
    return cells[column]


def _syntax(sentences: Sentences) -> Syntax | None:
    table = [row.cells for row in _rows(sentences)]
    if min(map(len, table)) <= LEMMA or not any("(" in c[PARSE] and "*" in c[PARSE] for c in table):
        return None
    trees = []
    for rows in sentences:
        leaves = [Leaf(r.cells[WORD], r.cells[TAG], _optional(r.cells, LEMMA)) for r in rows]
        trees.append((leaves, labelled_spans([(r, r.cells[PARSE]) for r in rows], "parse")))
    return tree_syntax(trees)


def _arguments(sentences: Sentences) -> tuple[Argument, ...] | None:
    """Each predicate of a sentence has a column, between the names and the coreference."""
    arguments, first = set(), 0
    for rows in sentences:
        for column in range(FIRST_PREDICATE, len(rows[0].cells) - 1):
            bits = [(row, row.cells[column]) for row in rows]
            if not any("(" in bit for _, bit in bits):  # Some other tool's column
                continue
            for start, end, label in labelled_spans(bits, "argument"):
                if label != "V":
                    arguments.add(Argument(first + start, first + end, label))
        first += len(rows)
    return tuple(sorted(arguments)) or None
