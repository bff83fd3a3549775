"""Read CoNLL-U, with coreference in CorefUD's `Entity=` brackets."""

import re
import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ctlib.corpora.source import quote
from ctlib.corpora.spans import Opening, OpenSpans
from ctlib.document import Document, Mention, Syntax, as_entities
from ctlib.errors import InputError

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
_PART = re.compile(r"(.+)\[(\d{1,9})/(\d{1,9})\]")  # e5[1/2] is the first of two parts.
_NOT_A_WORD = re.compile(r"\d+[.-]\d+")


class Sentence(NamedTuple):
    """A sentence's comments, and the cells and line numbers of its words and empty nodes."""

    comments: dict[str, str]
    rows: list[list[str]]
    lines: list[int]


def read_conllu(lines: Iterable[str], path: Path) -> Iterator[Document]:
    builder, number = None, 0
    fields = ["eid"]
    for sentence in sentences(lines, path):
        comments = sentence.comments
        if "global.Entity" in comments:
            fields = comments["global.Entity"].replace("GRP", "eid").split("-")
            if "eid" not in fields:
                cause = "the global.Entity comment above names neither eid nor GRP"
                raise InputError(cause, path, sentence.lines[0])
        if builder is None or "newdoc id" in comments or "newdoc" in comments:
            if builder:
                yield builder.document()
            number += 1
            unnamed = path.stem if number == 1 else f"{path.stem}-{number}"
            name = comments.get("newdoc id") or unnamed
            builder = _Builder(path, name, comments.get("meta::genre", ""))
        builder.add(sentence, fields)
    if builder:
        yield builder.document()


def sentences(lines: Iterable[str], path: Path) -> Iterator[Sentence]:
    """Word numbers mark where sentences start, so stray blank lines do no harm."""
    sentence = None
    comments: dict[str, str] = {}
    words = 0
    for number, line in enumerate(lines, start=1):
        line = line.strip()
        if not line:
            continue
        if line[0] == "#":
            name, _, value = line[1:].partition("=")
            comments[name.strip()] = value.strip()
            continue
        row = line.split("\t")
        if len(row) != 10 and len(row := line.split()) != 10:
            raise InputError(f"expected 10 columns but found {len(row)}", path, number)
        if sentence is None or (words and row[ID] in ("1", "0.1")):
            if sentence:
                yield sentence
            sentence, comments, words = Sentence(comments, [], []), {}, 0
        if row[ID] == str(words + 1):
            words += 1
        elif not _NOT_A_WORD.fullmatch(row[ID]):
            raise InputError(f"expected word {words + 1} but found {quote(row[ID])}", path, number)
        elif "-" in row[ID]:  # A multiword token: its words follow.
            if attribute(row[MISC], "Entity") is not None:
                cause = "Entity= belongs on the words of a multiword token, not on the token"
                raise InputError(cause, path, number)
            continue
        sentence.rows.append(row)
        sentence.lines.append(number)
    if sentence and not words:
        raise InputError("the file ends before its first word", path, number)
    if sentence:
        yield sentence


def attribute(misc: str, name: str) -> str | None:
    """The value of one attribute in the MISC column."""
    _, found, rest = f"|{misc}".partition(f"|{name}=")
    return rest.partition("|")[0] if found else None


class _Builder:
    """Gathers one document. An empty node becomes a word only if it carries `Entity=`."""

    def __init__(self, path: Path, name: str, genre: str) -> None:
        self.path, self.name, self.genre = path, name, genre
        self.rows: list[list[str]] = []
        self.heads: list[int] = []
        self.starts: list[int] = []
        self.speakers: list[str] = []
        self.empty_nodes: list[int] = []
        self.dropped: list[int] = []  # For each other empty node, the offset of the next word.
        self.parsed = False
        self.spans = OpenSpans(path)
        self.entities: dict[str, list[Mention]] = {}
        self.unfinished: dict[str, list[list[tuple[Opening, int]]]] = {}

    def add(self, sentence: Sentence, fields: list[str]) -> None:
        first = len(self.rows)
        self.starts.append(first)
        self.speakers.append(sentence.comments.get("speaker", ""))
        offsets, lines = {"0": -1}, []
        for row, line in zip(sentence.rows, sentence.lines, strict=True):
            cell = attribute(row[MISC], "Entity") if "Entity=" in row[MISC] else None
            if "." in row[ID]:
                if cell is None:
                    self.dropped.append(len(self.rows))
                    continue
                self.empty_nodes.append(len(self.rows))
            offsets[row[ID]] = len(self.rows)
            if cell is not None:
                self._add_brackets(cell, line, fields)
            self.rows.append(row)
            lines.append(line)
        self._add_heads(first, offsets, lines)

    def _add_heads(self, first: int, offsets: dict[str, int], lines: list[int]) -> None:
        rows = self.rows[first:]
        if all(row[HEAD] == "_" for row in rows):
            self.heads += [-1] * len(rows)
            return
        self.parsed = True
        for row, line in zip(rows, lines, strict=True):
            if "." in row[ID]:  # Empty nodes are attached only in the enhanced graph.
                head, _, relation = row[DEPS].partition("|")[0].partition(":")
                row[HEAD] = head if head in offsets and "." not in head else "0"
                row[DEPREL] = relation or "dep"
            if row[HEAD] not in offsets:
                cause = f"the head {quote(row[HEAD])} is not a word of this sentence"
                raise InputError(cause, self.path, line)
            self.heads.append(offsets[row[HEAD]])
        reached_from: dict[int, int] = {}
        for start in range(first, len(self.rows)):
            word = start
            while word != -1 and word not in reached_from:
                reached_from[word] = start
                word = self.heads[word]
            if reached_from.get(word) == start:
                cause = f"the heads form a cycle through {quote(self.rows[word][FORM])}"
                raise InputError(cause, self.path, lines[word - first])

    def _add_brackets(self, cell: str, line: int, fields: list[str]) -> None:
        offset, position = len(self.rows), fields.index("eid")
        for opens, label, closes in self.spans.brackets(cell, line):
            values = label.split("-")
            entity = values[position if position < len(values) else 0]
            if opens:
                self.spans.open(entity, Opening(offset, line, label))
            if closes:
                self._add_part(entity, self.spans.close(entity, line), offset, fields)

    def _add_part(self, entity: str, opening: Opening, end: int, fields: list[str]) -> None:
        parts = [(opening, end)]
        if entity.endswith("]") and (match := _PART.fullmatch(entity)):
            entity, part, total = match[1], int(match[2]), int(match[3])
            if part > 1:
                waiting = self.unfinished.get(f"{entity}[{part}/{total}]")
                if not waiting:
                    cause = f"part {part} of a mention of {quote(entity)} lacks part {part - 1}"
                    raise InputError(cause, self.path, opening.line)
                parts = waiting.pop() + parts
            if part < total:
                self.unfinished.setdefault(f"{entity}[{part + 1}/{total}]", []).append(parts)
                return
        gaps: list[int] = []
        for (_, before), (after, _) in pairwise(parts):
            gaps += range(before + 1, after.start)
        head = self._declared_head(parts, fields) if "head" in fields else None
        mention = Mention(parts[0][0].start, end, tuple(gaps), head)
        self.entities.setdefault(entity, []).append(mention)

    def _declared_head(self, parts: list[tuple[Opening, int]], fields: list[str]) -> int | None:
        """The `head` field counts a mention's nodes from 1, dropped empty nodes included."""
        last = parts[-1][0]
        value = dict(zip(fields, last.label.split("-"), strict=False)).get("head")
        if not value:
            return None
        nodes: list[float] = []
        for opening, end in parts:
            inside = slice(*(bisect_right(self.dropped, i) for i in (opening.start, end)))
            nodes += [*range(opening.start, end + 1), *(i - 0.5 for i in self.dropped[inside])]
        if not (value.isdecimal() and len(value) < 10 and 1 <= int(value) <= len(nodes)):
            cause = f"the head {quote(value)} is outside its mention of {len(nodes)} words"
            raise InputError(cause, self.path, last.line)
        head = sorted(nodes)[int(value) - 1]
        return head if isinstance(head, int) else None

    def document(self) -> Document:
        self.spans.check_closed()
        for part, waiting in self.unfinished.items():
            if waiting:
                cause = f"a discontinuous mention lacks its part {quote(part)}"
                raise InputError(cause, self.path, waiting[0][0][0].line)
        # Interning keeps one copy of each word and tag, however large the corpus.
        words, lemmas, upos, xpos, features, relations = (
            tuple([sys.intern(row[column]) for row in self.rows])
            for column in (FORM, LEMMA, UPOS, XPOS, FEATS, DEPREL)
        )
        syntax = Syntax(lemmas, upos, xpos, features, tuple(self.heads), relations)
        return Document(
            self.name,
            words,
            tuple(self.starts),
            as_entities(self.entities.values()),
            syntax=syntax if self.parsed else None,
            speakers=tuple(self.speakers) if any(self.speakers) else (),
            genre=self.genre,
            empty_nodes=tuple(self.empty_nodes),
        )
