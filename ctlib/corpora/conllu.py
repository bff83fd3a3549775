"""Read CoNLL-U, with coreference in CorefUD's `Entity=` brackets or a dialect."""

import re
import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ctlib.corpora.dialects import BRACKETS, as_brackets, listed_mentions, refuse_unknown
from ctlib.corpora.source import Hints, quote
from ctlib.corpora.spans import Opening, OpenSpans, check_entity
from ctlib.document import Document, Mention, Origin, Syntax
from ctlib.errors import InputError

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
_PART = re.compile(r"(.+)\[(\d{1,9})/(\d{1,9})\]")  # e5[1/2] is the first of two parts.
_WORD = sys.maxsize
_NUMBER = re.compile(r"[ce]?\d+(?:\[.*)?")
_NOT_A_WORD = re.compile(r"\d+[.-]\d+")


class Sentence(NamedTuple):
    """A sentence's comments, and the cells and line numbers of its words and empty nodes."""

    comments: dict[str, str]
    rows: list[list[str]]
    lines: list[int]


def read_conllu(lines: Iterable[str], path: Path, hints: Hints) -> Iterator[Document]:
    fields: list[str] = []
    for number, group in enumerate(_documents(sentences(lines, path)), start=1):
        for sentence in group:
            if "global.Entity" in sentence.comments:
                fields = sentence.comments["global.Entity"].replace("GRP", "eid").split("-")
                if "eid" not in fields:
                    cause = "the global.Entity comment above names neither eid nor GRP"
                    raise InputError(cause, path, sentence.lines[0])
        name = group[0].comments.get("newdoc id") or unnamed(path, number)
        document = build(name, group, fields, path)
        if not document.entities and hints.role != "text":
            for sentence in group:
                for row, line in zip(sentence.rows, sentence.lines, strict=True):
                    refuse_unknown(row[FEATS], row[DEPS], row[MISC], path=path, line=line)
        yield document


def unnamed(path: Path, number: int) -> str:
    """The id of a file's first, second or later document, if it has no name."""
    return path.stem if number == 1 else f"{path.stem}-{number}"


def _documents(found: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    group: list[Sentence] = []
    for sentence in found:
        comments = sentence.comments
        # Stanza marks no documents, but counts sentences and characters from 0 in each.
        restarts = comments.get("sent_id") == "0" and "start_char=0|" in sentence.rows[0][MISC]
        if group and ("newdoc id" in comments or "newdoc" in comments or restarts):
            yield group
            group = []
        group.append(sentence)
    if group:
        yield group


def build(name: str, group: list[Sentence], fields: list[str], path: Path) -> Document:
    """One document. `fields` are those that `global.Entity` declares, if the file has one."""
    rows = [row for sentence in group for row in sentence.rows]
    if not any("|Entity=" in f"|{row[MISC]}" for row in rows):
        fields = []
        for row in rows:
            row[MISC] = as_brackets(row[MISC])
    builder = _Builder(path, name, group[0].comments.get("meta::genre", ""))
    for sentence in group:
        builder.add(sentence, fields)
    return builder.document()


def sentences(lines: Iterable[str], path: Path, first_line: int = 1) -> Iterator[Sentence]:
    """Word numbers mark where sentences start, so stray blank lines do no harm."""
    sentence = None
    comments: dict[str, str] = {}
    words = 0
    for number, line in enumerate(lines, start=first_line):
        line = line.strip()
        if not line:
            continue
        if line[0] == "#":
            name, _, value = line[1:].partition("=")
            comments[name.strip()] = value.strip()
            continue
        row = line.split("\t")
        if len(row) > 10 and (row[-1] in ("_", "-") or BRACKETS.fullmatch(row[-1])):
            row[MISC:] = [f"{row[MISC]}|{row[-1]}"]  # Coreference in a column of its own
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
            if attribute(as_brackets(row[MISC]), "Entity") is not None:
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
    """Gathers one document. An empty node becomes a word only if it is annotated."""

    def __init__(self, path: Path, name: str, genre: str) -> None:
        self.path, self.name, self.genre = path, name, genre
        self.rows: list[list[str]] = []
        self.heads: list[int] = []
        self.starts: list[int] = []
        self.speakers: list[str] = []
        self.empty_nodes: list[int] = []
        self.dropped: list[tuple[int, int]] = []  # Each other one: the next word, and its own row
        self.empty_heads: list[tuple[Mention, int]] = []
        self.empty_rows: list[tuple[int, str, str, bool]] = []
        self.ids: list[str] = []
        self.types: dict[str, str] = {}
        self.parsed = False
        self.spans = OpenSpans(path)
        self.entities: dict[str, list[Mention]] = {}
        self.unfinished: dict[str, list[list[tuple[Opening, int]]]] = {}

    def add(self, sentence: Sentence, fields: list[str]) -> None:
        first = len(self.rows)
        self.starts.append(first)
        self.speakers.append(sentence.comments.get("speaker", ""))
        self.ids.append(sentence.comments.get("sent_id", ""))
        offsets, lines, listed = {"0": -1}, [], []
        for row, line in zip(sentence.rows, sentence.lines, strict=True):
            cell = attribute(row[MISC], "Entity") if "Entity=" in row[MISC] else None
            if lists := cell is None and not fields and "ClusterId" in row[MISC]:
                listed.append((row, line))
            if "." in row[ID]:
                kept = lists or cell is not None
                self.empty_rows.append((len(self.starts) - 1, row[ID], row[DEPS], kept))
                if not kept:
                    self.dropped.append((len(self.rows), len(self.empty_rows) - 1))
                    continue
                self.empty_nodes.append(len(self.rows))
            offsets[row[ID]] = len(self.rows)
            if cell is not None:
                self._add_brackets(cell, line, fields)
            self.rows.append(row)
            lines.append(line)
        self._add_heads(first, offsets, lines)
        for row, line in listed:
            for entity, mention in listed_mentions(row[ID], row[MISC], offsets, self.path, line):
                self.entities.setdefault(entity, []).append(mention)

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
        offset, position = len(self.rows), fields.index("eid") if fields else 0
        for opens, label, closes in self.spans.brackets(cell, line):
            values = label.split("-")
            entity = values[position if position < len(values) else 0]
            if not fields and len(values) > 1:
                entity = self._undeclared_entity(values, line)
            if opens:
                if entity not in self.entities:
                    check_entity(entity, self.path, line)
                self.spans.open(entity, Opening(offset, line, label))
            if closes:
                self._add_part(entity, self.spans.close(entity, line), offset, fields)

    def _undeclared_entity(self, values: list[str], line: int) -> str:
        """Without `global.Entity`, the number comes first (e1-person) or second (person-1)."""
        if _NUMBER.fullmatch(values[0]) or not _NUMBER.fullmatch(values[1]):
            return values[0]
        kind, number = values[:2]
        if (other := self.types.setdefault(number, kind)) != kind:
            raise InputError(
                f"are {quote(f'{other}-{number}')} and {quote(f'{kind}-{number}')} one entity? "
                "Name the fields in a first line such as '# global.Entity = etype-eid'",
                self.path,
                line,
            )
        return number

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
        mention = Mention(parts[0][0].start, end, tuple(gaps))
        head = self._declared_head(parts, fields) if "head" in fields else None
        if head is not None and head[1] != _WORD:
            self.empty_heads.append((mention, head[1]))
        elif head is not None:
            mention = Mention(mention.start, end, mention.gaps, head[0])
        self.entities.setdefault(entity, []).append(mention)

    def _declared_head(
        self, parts: list[tuple[Opening, int]], fields: list[str]
    ) -> tuple[int, int] | None:
        """The `head` field counts a mention's nodes from 1, dropped empty nodes included.

        A node is an offset and, if it is dropped, its row. The word at that offset sorts after it.
        """
        last = parts[-1][0]
        value = dict(zip(fields, last.label.split("-"), strict=False)).get("head")
        if not value:
            return None
        nodes: list[tuple[int, int]] = []
        for opening, end in parts:
            inside = slice(*(bisect_right(self.dropped, (i, _WORD)) for i in (opening.start, end)))
            nodes += [*((i, _WORD) for i in range(opening.start, end + 1)), *self.dropped[inside]]
        if not (value.isdecimal() and len(value) < 10 and 1 <= int(value) <= len(nodes)):
            cause = f"the head {quote(value)} is outside its mention of {len(nodes)} words"
            raise InputError(cause, self.path, last.line)
        return sorted(nodes)[int(value) - 1]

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
        by_name = tuple(tuple(sorted(self.entities[name])) for name in sorted(self.entities))
        return Document(
            self.name,
            words,
            tuple(self.starts),
            tuple(sorted(by_name)),
            syntax=syntax if self.parsed else None,
            speakers=tuple(self.speakers) if any(self.speakers) else (),
            genre=self.genre,
            empty_nodes=tuple(self.empty_nodes),
            origin=Origin(
                "", tuple(self.ids), tuple(self.empty_rows), tuple(self.empty_heads), by_name
            ),
        )
