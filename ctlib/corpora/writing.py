"""Write CoNLL-2012, CorefUD and jsonlines. What a format cannot hold is refused, not lost."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ctlib.corpora.conll import document_id
from ctlib.corpora.files import Location, named_format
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
    if (kind := named_format(path)) not in ("conll", "conllu", "jsonlines"):
        raise InputError("the name must end in .conll, .conllu or .jsonl", path)
    return str(kind)


def _jsonlines(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        sentences = document.sentences
        speakers = document.speakers or [""] * len(sentences)
        record: dict[str, object] = {
            "doc_key": document.id,
            "sentences": [document.words[s.start : s.stop] for s in sentences],
            "speakers": [[who or "-"] * len(s) for who, s in zip(speakers, sentences, strict=True)],
            "clusters": [[(m.start, m.end) for m in entity] for entity in document.entities],
        }
        gaps = [
            (i, j, *mention.gaps)
            for i, entity in enumerate(document.entities)
            for j, mention in enumerate(entity)
            if mention.gaps
        ]
        extras = {"genre": document.genre, "gaps": gaps, "empty_nodes": document.empty_nodes}
        yield json.dumps(record | {k: v for k, v in extras.items() if v}, ensure_ascii=False)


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
            raise _refusal(
                document, Mention(start, end), "crosses a mention of its entity", "jsonl"
            )
        ends.append(end)
        opening[start].append(f"({entity}{details}")
        closing[end].insert(0, f"{entity})")
    return {
        i: closing[i] + opening[i] + single[i]
        if conllu and opening[i]
        else opening[i] + single[i] + closing[i]
        for i in {*opening, *single, *closing}
    }


def _refusal(document: Document, mention: Mention, fault: str, suffix: str) -> InputError:
    return InputError(
        f"{document.id}: the mention {document.text(mention)!r} {fault}, "
        f"which this format cannot hold; write .{suffix} instead"
    )


def _cell(text: str) -> str:
    return " ".join(text.split()) or "_"


def _conll(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        spans = []
        for number, entity in enumerate(document.entities):
            for mention in entity:
                if mention.gaps:
                    raise _refusal(document, mention, "is discontinuous", "conllu")
                spans.append(_Span(mention.start, mention.end, str(number)))
        brackets = _brackets(document, spans, conllu=False)
        match = _PART.fullmatch(document.id)
        name, part = (match[1], int(match[2])) if match else (document.id, 0)
        header = document.origin.header if document.origin else ""
        if not header or document_id(header) != document.id:  # The reference scorer compares them.
            header = f"({name});" + (f" part {part:03}" if match else "")
        yield f"#begin document {header}"
        for n, sentence in enumerate(document.sentences):
            speaker = document.speakers[n] if document.speakers else ""
            for i in sentence:
                tag = document.syntax.xpos[i] if document.syntax else "-"
                cells = [name.lstrip("#"), str(part), str(i - sentence.start), document.words[i]]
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
        yield f"# newdoc id = {_cell(document.id)}"
        yield "# global.Entity = eid-etype-head-other"
        if document.genre:
            yield f"# meta::genre = {_cell(document.genre)}"
        empty = set(document.empty_nodes)
        ids = document.origin.sentence_ids if document.origin else ()
        stem = "_".join(document.id.replace("/", "-").split())
        for n, sentence in enumerate(document.sentences):
            own = ids[n] if len(ids) == len(document.sentence_starts) else ""
            yield f"# sent_id = {own or f'{stem}-{n + 1}'}"
            if document.speakers and document.speakers[n]:
                yield f"# speaker = {_cell(document.speakers[n])}"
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
    ids = node_ids(sentence, empty)
    for i in sentence:
        tags, tree = ["_"] * 4, ["_"] * 3
        if syntax := document.syntax:
            tags = [syntax.lemmas[i], syntax.upos[i], syntax.xpos[i], syntax.features[i]]
            head, relation = ids[syntax.heads[i]], syntax.relations[i]
            tree = ["_", "_", f"{head}:{relation}"] if i in empty else [head, relation, "_"]
        misc = f"Entity={''.join(brackets[i])}" if i in brackets else "_"
        yield "\t".join(map(_cell, [ids[i], document.words[i], *tags, *tree, misc]))
