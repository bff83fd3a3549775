"""Write CoNLL-2012, CorefUD and jsonlines. What a format cannot hold is refused, not lost."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from ctlib.corpora.files import Location, document_id, named_format
from ctlib.corpora.places import node_ids
from ctlib.document import Document, Mention
from ctlib.errors import InputError
from ctlib.files import atomic

_PART = re.compile(r"(.+)_(0|[1-9]\d{0,2})")


def write(documents: Iterable[Document], path: Location) -> None:
    """Write one file, whose suffix picks the format: `.conll`, `.conllu` or `.jsonl`."""
    path = Path(path).expanduser()
    writers = {"conll": _conll, "conllu": _conllu, "jsonlines": _jsonlines}
    text = "".join(f"{line}\n" for line in writers[written_format(path)](documents))
    with atomic(path.resolve()) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def written_format(path: Path) -> str:
    """The format that `write` would give a file."""
    kind = named_format(path)
    if kind not in ("conll", "conllu", "jsonlines"):
        raise InputError("the name must end in .conll, .conllu or .jsonl", path)
    return str(kind)


def json_record(document: Document) -> dict[str, Any]:
    """A document's line of jsonlines. It has clusters only if someone has resolved the text."""
    sentences = [document.words[s.start : s.stop] for s in document.sentences]
    record: dict[str, Any] = {"doc_key": document.id, "sentences": sentences}
    resolved = document.annotated or document.entities
    if resolved or document.speakers:  # e2e-coref needs the field beside its clusters.
        speakers = zip_longest(document.speakers, sentences)
        record["speakers"] = [[speaker or "-"] * len(words) for speaker, words in speakers]
    if resolved:
        record["clusters"] = [[(m.start, m.end) for m in entity] for entity in document.entities]
    if resolved and document.offsets:
        record["char_clusters"] = [
            [(document.offsets[m.start][0], document.offsets[m.end][1]) for m in entity]
            for entity in document.entities
        ]
    gaps = [
        (i, j, *mention.gaps)
        for i, entity in enumerate(document.entities)
        for j, mention in enumerate(entity)
        if mention.gaps
    ]
    extras = {"genre": document.genre, "gaps": gaps, "empty_nodes": document.empty_nodes}
    return record | {field: value for field, value in extras.items() if value}


def _jsonlines(documents: Iterable[Document]) -> Iterator[str]:
    return (json.dumps(json_record(document), ensure_ascii=False) for document in documents)


class _Span(NamedTuple):
    start: int
    end: int
    entity: str
    details: str = ""


def _brackets(document: Document, spans: list[_Span], conllu: bool) -> dict[int, list[str]]:
    """Each word's brackets, in the order that the format's readers expect."""
    opening: dict[int, list[str]] = defaultdict(list)
    single: dict[int, list[str]] = defaultdict(list)
    closing: dict[int, list[str]] = defaultdict(list)
    open_ends: dict[str, list[int]] = defaultdict(list)
    for start, end, entity, details in sorted(spans, key=lambda span: (span.start, -span.end)):
        if start == end:
            single[start].append(f"({entity}{details})")
            continue
        # A bracket closes its entity's latest mention. Only CorefUD closes before it opens.
        ends = open_ends[entity]
        while ends and ends[-1] < start + conllu:
            ends.pop()
        if ends and ends[-1] < end:
            fault = "crosses a mention of its entity"
            raise _refusal(document, Mention(start, end), fault, "jsonl")
        ends.append(end)
        opening[start].append(f"({entity}{details}")
        closing[end].insert(0, f"{entity})")
    cells = {}
    for i in {*opening, *single, *closing}:
        cells[i] = opening[i] + single[i] + closing[i]
        if conllu and opening[i]:
            cells[i] = closing[i] + opening[i] + single[i]
    return cells


def _refusal(document: Document, mention: Mention, fault: str, suffix: str) -> InputError:
    return InputError(
        f"{document.id}: the mention {document.text(mention)!r} {fault}, "
        f"which this format cannot hold; write .{suffix} instead"
    )


def _cell(text: str) -> str:
    return " ".join(text.split()) or "_"


def _id(document: Document) -> str:
    """The id, which must come back from a header as it is."""
    if document.id.strip().splitlines() != [document.id]:
        raise InputError(f"this format cannot hold the id {document.id!r}; write .jsonl instead")
    return document.id


def _conll(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        spans = []
        for number, entity in enumerate(document.entities):
            for mention in entity:
                if mention.gaps:
                    raise _refusal(document, mention, "is discontinuous", "conllu")
                spans.append(_Span(mention.start, mention.end, str(number)))
        brackets = _brackets(document, spans, conllu=False)
        name, part, header = _id(document), "0", f"({document.id});"
        match = _PART.fullmatch(name)
        if match:
            name, part = match.groups()
            header = f"({name}); part {part:0>3}"
        if document_id(document.origin.header) == document.id:  # The reference scorer compares it.
            header = document.origin.header
        yield f"#begin document {header}"
        for sentence, speaker in zip_longest(document.sentences, document.speakers):
            for i in sentence:
                tag = document.syntax.xpos[i] if document.syntax else "-"
                cells = [name.lstrip("#"), part, str(i - sentence.start), document.words[i]]
                cells += [tag, *"----", speaker or "-", "*", "|".join(brackets.get(i, "-"))]
                yield "\t".join(map(_cell, cells))
            yield ""
        yield "#end document"


def _conllu(documents: Iterable[Document]) -> Iterator[str]:
    entities = 0  # CorefUD numbers entities through the whole file.
    for document in documents:
        spans = []
        for entity in document.entities:
            entities += 1
            for first, second in pairwise(sorted(m for m in entity if m.gaps)):
                if second.start <= first.end:  # A reader could not tell whose part is whose.
                    raise _refusal(document, second, "interleaves with one of its entity", "jsonl")
            for mention in entity:
                spans += _parts(document, mention, f"e{entities}")
        brackets = _brackets(document, spans, conllu=True)
        yield f"# newdoc id = {_id(document)}"
        if document.annotated or document.entities:
            yield "# global.Entity = eid-etype-head-other"
        if document.genre:
            yield f"# meta::genre = {_cell(document.genre)}"
        empty = set(document.empty_nodes)
        stem = "_".join(document.id.replace("/", "-").split())
        ids = document.origin.sentence_ids
        if len(ids) != len(document.sentences):  # A parser has cut the text anew.
            ids = ()
        sentences = zip_longest(document.sentences, ids, document.speakers)
        for n, (sentence, id, speaker) in enumerate(sentences, start=1):
            yield f"# sent_id = {id or f'{stem}-{n}'}"
            if speaker:
                yield f"# speaker = {_cell(speaker)}"
            text = " ".join(document.words[i] for i in sentence if i not in empty)
            yield f"# text = {_cell(text)}"
            yield from _rows(document, sentence, empty, brackets)
            yield ""


def _parts(document: Document, mention: Mention, entity: str) -> list[_Span]:
    starts = document.sentence_starts
    if bisect_right(starts, mention.start) != bisect_right(starts, mention.end):
        raise _refusal(document, mention, "crosses sentences", "jsonl")
    words = mention.words
    head = document.syntax.head_of(mention) if document.syntax else mention.head
    details = "" if head is None else f"--{words.index(head) + 1}"
    inside = set(words)
    firsts = [i for i in words if i - 1 not in inside]
    ends = [i for i in words if i + 1 not in inside]
    return [
        _Span(start, end, f"{entity}[{n}/{len(ends)}]" if mention.gaps else entity, details)
        for n, (start, end) in enumerate(zip(firsts, ends, strict=True), start=1)
    ]


def _rows(
    document: Document, sentence: range, empty: set[int], brackets: dict[int, list[str]]
) -> Iterator[str]:
    ids, syntax = node_ids(sentence, empty) | {-1: "0"}, document.syntax
    for i in sentence:
        tags, tree = ["_"] * 4, ["_"] * 3
        if syntax:
            tags = [syntax.lemmas[i], syntax.upos[i], syntax.xpos[i], syntax.features[i]]
            head, relation = ids[syntax.heads[i]], syntax.relations[i]
            tree = ["_", "_", f"{head}:{relation}"] if i in empty else [head, relation, "_"]
        misc = f"Entity={''.join(brackets[i])}" if i in brackets else "_"
        yield "\t".join(map(_cell, [ids[i], document.words[i], *tags, *tree, misc]))
