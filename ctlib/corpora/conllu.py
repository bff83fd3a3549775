"""Read CoNLL-U, with coreference in CorefUD's `Entity=` brackets or a dialect."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

from ctlib.corpora.files import unnamed
from ctlib.corpora.layers import read_layers
from ctlib.corpora.mentions import NUMBERED, Mentions
from ctlib.corpora.places import empty_node
from ctlib.corpora.source import Hints, Line, quote
from ctlib.document import TEXT_ORDER, Document, EmptyNode, Mention, Origin, Syntax, as_entities

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
_NOT_A_WORD = re.compile(r"\d+[.-]\d+")
_STANZA = re.compile(r"(unit|start|middle|end)-(?:repr-)?id(\d+)")
_STANZA_BRACKETS = {"unit": "({})", "start": "({}", "middle": "", "end": "{})"}
# An attribute with a name like coreference's, or any value in numbered brackets
_SUSPECT = re.compile(
    r"\|((?:(?:\w*?(?:coref|cluster|mention|chain|anteced)|entit(?:y|ies)(?:_?ids?)?\b)[^|=]*"
    r"|(?!Gloss|Translit|LTranslit|CorrectForm)(?:\w+=)?\([\w-]*\d)[^|]*)",
    re.IGNORECASE,
)


class Sentence(NamedTuple):
    """A sentence's comments, and the rows of its words and empty nodes."""

    comments: dict[str, str]
    rows: list[Line]


def read_conllu(lines: Iterable[Line], hints: Hints) -> list[tuple[Line, Document]]:
    found: list[tuple[Line, Document]] = []
    fields: list[str] = []
    for group in _documents(sentences(lines)):
        for comments, rows in group:
            if "global.Entity" in comments:
                fields = comments["global.Entity"].replace("GRP", "eid").split("-")
                if "eid" not in fields:
                    raise rows[0].error("the global.Entity comment above names neither eid nor GRP")
        line = group[0].rows[0]
        name = group[0].comments.get("newdoc id") or unnamed(line.path, len(found) + 1)
        found.append((line, build(name, group, fields, hints)))
    if fields or any(document.entities for _, document in found):
        return found
    return [(line, replace(document, annotated=False)) for line, document in found]


def sentences(lines: Iterable[Line]) -> Iterator[Sentence]:
    """Word numbers mark where sentences start, so stray blank lines do no harm."""
    sentence = None
    comments: dict[str, str] = {}
    words = 0
    for line in lines:
        text = line.text.strip()
        if not text:
            continue
        if text[0] == "#":
            name, _, value = text[1:].partition("=")
            comments[name.strip()] = value.strip()
            continue
        cells = text.split("\t")
        if len(cells) > 10 and (cells[-1] in ("_", "-") or NUMBERED.fullmatch(cells[-1])):
            cells[MISC:] = [f"{cells[MISC]}|{cells[-1]}"]  # Coreference in a column of its own
        elif len(cells) != 10:
            cells = text.split()
            if len(cells) != 10:
                raise line.error(f"expected 10 columns but found {len(cells)}")
        line.cells = cells
        if sentence is None or (words and cells[ID] in ("1", "0.1")):
            if sentence:
                yield sentence
            sentence, comments, words = Sentence(comments, []), {}, 0
        if cells[ID] == str(words + 1):
            words += 1
        elif not _NOT_A_WORD.fullmatch(cells[ID]):
            raise line.error(f"expected word {words + 1} but found {quote(cells[ID])}")
        elif "-" in cells[ID]:
            if attribute(_as_brackets(cells[MISC]), "Entity"):
                raise line.error("coreference belongs on the words of a multiword token")
            continue
        sentence.rows.append(line)
    if sentence and not words:
        raise line.error("the file ends before its first word")
    if sentence:
        yield sentence


def attribute(misc: str, name: str) -> str:
    """The value of one attribute in the MISC column, or an empty string."""
    return f"|{misc}".partition(f"|{name}=")[2].partition("|")[0]


def _documents(found: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    group: list[Sentence] = []
    for sentence in found:
        comments, rows = sentence
        # Stanza marks no documents, but counts sentences and characters from 0 in each.
        restarts = comments.get("sent_id") == "0" and "start_char=0|" in rows[0].cells[MISC]
        if group and ("newdoc id" in comments or "newdoc" in comments or restarts):
            yield group
            group = []
        group.append(sentence)
    if group:
        yield group


def build(name: str, group: list[Sentence], fields: list[str], hints: Hints) -> Document:
    """One document. `fields` are those that `global.Entity` declares, if the file has one."""
    entities, labels = _entities(group, fields, hints)
    words: list[Line] = []
    starts: list[int] = []
    heads: list[int] = []
    nodes: list[EmptyNode] = []
    for _, rows in group:
        empty = [row.cells for row in rows if "." in row.cells[ID]]
        kept = list(filter(_is_word, rows)) if empty else rows
        offsets = {row.cells[ID]: i for i, row in enumerate(kept, start=len(words))}
        for cells in empty:  # They are attached only in the enhanced graph.
            nodes.append(empty_node(cells[ID], cells[DEPS], offsets))
            head, _, relation = cells[DEPS].partition("|")[0].partition(":")
            cells[HEAD] = head if head in offsets and "." not in head else "0"
            cells[DEPREL] = relation or "dep"
        starts.append(len(words))
        heads += _heads(kept, offsets, len(words))
        words += kept
    empty_heads = _drop_hidden_rows(entities, group, nodes) if nodes else ()
    by_name = tuple(tuple(sorted(entities[name], key=TEXT_ORDER)) for name in sorted(entities))
    # Interning keeps one copy of each word and tag, however large the corpus.
    table = [row.cells for row in words]
    forms, lemmas, upos, xpos, features, relations = (
        tuple(map(sys.intern, map(itemgetter(column), table)))
        for column in (FORM, LEMMA, UPOS, XPOS, FEATS, DEPREL)
    )
    parsed = any(cells[HEAD] != "_" and "." not in cells[ID] for cells in table)
    speakers = tuple(comments.get("speaker", "") for comments, _ in group)
    ids = tuple(comments.get("sent_id", "") for comments, _ in group)
    return Document(
        name,
        forms,
        tuple(starts),
        as_entities(by_name),
        syntax=Syntax(lemmas, upos, xpos, features, tuple(heads), relations) if parsed else None,
        speakers=speakers if any(speakers) else (),
        genre=group[0].comments.get("meta::genre", ""),
        empty_nodes=tuple(node.offset for node in nodes if node.offset is not None),
        origin=Origin("", ids, tuple(nodes), empty_heads, by_name),
        layers=read_layers(words, entities, labels, fields),
    )


def _is_word(row: Line) -> bool:
    """An empty node is a word only if it is annotated."""
    if "." not in row.cells[ID]:
        return True
    return bool(attribute(row.cells[MISC], "Entity")) or "ClusterId" in row.cells[MISC]


def _drop_hidden_rows(
    entities: dict[str, list[Mention]], group: list[Sentence], nodes: list[EmptyNode]
) -> tuple[tuple[Mention, float], ...]:
    """Count words in place of rows, and return the mentions whose head is no word."""
    rows = [row for sentence in group for row in sentence.rows]
    kept = [i for i, row in enumerate(rows) if _is_word(row)]
    empty = [i for i, row in enumerate(rows) if "." in row.cells[ID]]
    offsets: dict[int | None, int] = {row: offset for offset, row in enumerate(kept)}
    hidden = {row: node for row, node in zip(empty, nodes, strict=True) if node.offset is None}
    empty_heads = []
    for entity in entities.values():
        for n, old in enumerate(entity):
            words = [offsets[row] for row in old.words if row in offsets]
            entity[n] = Mention.of(words, offsets.get(old.head))
            if old.head in hidden:
                empty_heads.append((entity[n], hidden[old.head].place))
    return tuple(empty_heads)


def _heads(rows: list[Line], offsets: dict[str, int], first: int) -> list[int]:
    """Each word's head in the sentence that starts at `first`, which must be a tree."""
    targets = offsets | {"0": -1}
    heads = [targets.get(row.cells[HEAD], -2) for row in rows]
    if -2 in heads:
        if all(row.cells[HEAD] == "_" for row in rows if "." not in row.cells[ID]):
            return [-1] * len(rows)
        row = rows[heads.index(-2)]
        raise row.error(f"the head {quote(row.cells[HEAD])} is not a word of this sentence")
    reached_from = {-1: -1}
    for start, word in enumerate(heads):
        while word not in reached_from:
            reached_from[word] = start
            word = heads[word - first]
        if reached_from[word] == start:
            row = rows[word - first]
            raise row.error(f"the heads form a cycle through {quote(row.cells[FORM])}")
    return heads


def _entities(
    group: list[Sentence], fields: list[str], hints: Hints
) -> tuple[dict[str, list[Mention]], dict[str, list[str]]]:
    """The mentions, whose offsets count rows, and their labels, by their entity's name."""
    rows = [row for sentence in group for row in sentence.rows]
    if not any(attribute(row.cells[MISC], "Entity") for row in rows):
        fields = []
        for row in rows:
            row.cells[MISC] = _as_brackets(row.cells[MISC])
    mentions = Mentions(fields)
    for offset, row in enumerate(rows):
        if "Entity=" in row.cells[MISC]:
            mentions.add(attribute(row.cells[MISC], "Entity"), offset, row)
    entities = mentions.entities() or _listed_entities(group)
    if not entities and hints.role != "words":  # What looks like coreference is not none.
        for row in rows:
            if match := _SUSPECT.search("|".join(["", row.cells[FEATS], *row.cells[DEPS:]])):
                advice = "write coreference in the last column as Entity=(e1 and Entity=e1)"
                raise row.error(f"cannot read the annotation {quote(match[1])}; {advice}")
    return entities, mentions.labels


def _as_brackets(misc: str) -> str:
    """Rewrite bare brackets, and Stanza's `coref_chains`, as `Entity=`."""
    found = []
    for item in re.sub(r"\((\w+)\|\1\)", r"(\1)", misc).split("|"):
        name, _, value = item.partition("=")
        if NUMBERED.fullmatch(item):
            found += re.findall(r"\(?\w+\)?", item)
        elif name == "coref_chains" and all(map(_STANZA.fullmatch, value.split(","))):
            found += [_STANZA_BRACKETS[where].format(n) for where, n in _STANZA.findall(value)]
    if not any(found):
        return misc
    found.sort(key=lambda bracket: bracket.startswith("("))  # Or "(1" and "2)" would run together.
    return f"Entity={''.join(found)}"


def _listed_entities(group: list[Sentence]) -> dict[str, list[Mention]]:
    """CorefUD 0.x puts `ClusterId[1]=c4|MentionSpan[1]=1-2,5` on each mention's head."""
    entities: dict[str, list[Mention]] = {}
    first = 0
    for _, rows in group:
        offsets = {row.cells[ID]: i for i, row in enumerate(rows, start=first)}
        for head, row in enumerate(rows, start=first):
            for layer, name in re.findall(r"\bClusterId(\[\d+\])?=([^|]+)", row.cells[MISC]):
                span = attribute(row.cells[MISC], f"MentionSpan{layer}") or row.cells[ID]
                words = {head}
                for ends in (part.split("-") for part in span.split(",")):
                    if not offsets.keys() >= set(ends):
                        raise row.error(f"the MentionSpan {quote(span)} is not in its sentence")
                    words.update(range(offsets[ends[0]], offsets[ends[-1]] + 1))
                entities.setdefault(name, []).append(Mention.of(words, head))
        first += len(rows)
    return entities
