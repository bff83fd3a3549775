"""Read the JSON that resolvers write. A line's own fields say what its offsets count."""

import json
import re
import warnings
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, groupby, islice, pairwise
from pathlib import Path
from typing import Any

from ctlib.corpora.conll import document_id, genre_of
from ctlib.corpora.layouts import CLUSTERS, KEYS, WORDS, Layout, layout_of
from ctlib.corpora.running_text import sentence_starts, without_blanks, word_spans
from ctlib.corpora.source import Hints, quote
from ctlib.document import Document, Mention, as_entities
from ctlib.errors import InputError

_SPECIAL = ("[CLS]", "[SEP]", "[SPL]", "<s>", "</s>")
_NEXT = re.compile(r"[\s,]*")
_TWO_LETTERS = re.compile(r"[A-Za-z][a-z]")
FEWEST_TO_DOUBT = 6  # Among this many mentions, a pronoun or a name is to be expected.

Record = dict[str, Any]
Clusters = list[list[tuple[int, int]]]


class _Malformed(Exception):
    """A record's fault, before its file and line are added."""


def read_jsonlines(lines: Iterable[str], path: Path, hints: Hints) -> Iterator[Document]:
    for line, document in numbered_documents(lines, path, hints):
        if not document.words:
            cause = f"this line has clusters but no words in {', '.join(WORDS)} or text; "
            raise InputError(cause + "give the file as predictions for a corpus", path, line)
        yield document


def numbered_documents(
    lines: Iterable[str], path: Path, hints: Hints
) -> list[tuple[int, Document]]:
    """Each document and its line. It has no words if the line gives only clusters."""
    records = list(_unpack_s2e(_records("".join(lines), path)))
    fields = {"corpus": CLUSTERS, "response": CLUSTERS[::-1], "text": ()}[hints.role]
    filled = [field for field in fields if any(record.get(field) for _, record in records)]
    if hints.role == "corpus" and filled and "clusters" not in filled:
        fields = fields[1:]  # A resolver's input has empty `clusters`, which its output keeps.
        if any("clusters" in record for _, record in records):
            warnings.warn(f'{path}: "clusters" is empty, so "{filled[0]}" is read', stacklevel=2)
    found: list[tuple[int, Document]] = []
    try:
        spans = []
        for line, record in records:
            layout = layout_of(record, fields)
            if fields and not layout:
                raise _Malformed(f"found none of the fields {', '.join(CLUSTERS)}")
            spans.append((layout, _clusters(record, layout, f"{path}:{line}") if layout else []))
        # A span that starts where it ends includes its end, and so do its neighbours.
        lengths = [end - start for _, clusters in spans for c in clusters for start, end in c]
        proven = 0 in lengths
        for (line, record), (layout, clusters) in zip(records, spans, strict=True):
            if layout and _excludes_ends(layout, hints, proven or not lengths):
                if any(start == stop for cluster in clusters for start, stop in cluster):
                    raise _Malformed(
                        f'a span is empty: beside these fields, "{layout.field}" excludes its end'
                        + ("" if layout.certain else "; give --ends included if it does not")
                    )
                clusters = [[(start, stop - 1) for start, stop in cluster] for cluster in clusters]
            name = _name(record) or f"{path.stem}-{len(found) + 1}"
            found.append((line, _document(record, name, layout, clusters)))
    except _Malformed as error:
        raise InputError(str(error), path, line) from None
    guessed = any(layout and layout[1:] == ("words", "included", False) for layout, _ in spans)
    if guessed and not proven and not hints.ends and len(lengths) >= FEWEST_TO_DOUBT:
        cause = "no mention is one word long; if spans exclude their end, give --ends excluded"
        warnings.warn(f"{path}: {cause}", stacklevel=2)
    return _told_apart(found)


def _excludes_ends(layout: Layout, hints: Hints, proven: bool) -> bool:
    if layout.certain or (layout.ends == "excluded" and not hints.ends):
        return layout.ends == "excluded"
    if not (proven or hints.ends or layout.ends):
        raise _Malformed(
            f'tools that write these fields differ on whether a span in "{layout.field}" '
            "excludes its end; give --ends excluded or --ends included"
        )
    return not proven and hints.ends == "excluded"


def _name(record: Record) -> str:
    key = next((key for key in KEYS if record.get(key) is not None), None)
    name = document_id(str(record[key])) if key else ""
    part = record.get("part_id") if key == "document_id" else None
    return f"{name}_{part}" if part and part != "0" else name


def _told_apart(found: list[tuple[int, Document]]) -> list[tuple[int, Document]]:
    """e2e-coref takes the genre from `doc_key`, so people give many texts the key "nw"."""
    names = Counter(document.id for _, document in found)
    texts = Counter(name for name, _ in {(d.id, d.words) for _, d in found})
    return [
        (line, replace(d, id=f"{d.id}-{n}") if 1 < names[d.id] == texts[d.id] else d)
        for n, (line, d) in enumerate(found, start=1)
    ]


def _records(text: str, path: Path) -> Iterator[tuple[int, Record]]:
    """JSON objects, one a line or spread over several, bare or in one list."""
    decoder, line, previous, position = json.JSONDecoder(parse_float=_number), 1, 0, 0
    while (position := _NEXT.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", previous, position)
        previous = position
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            # A line that is cut short is noticed only on the next one.
            where = line if error.colno == 1 else error.lineno
            raise InputError(f"not valid JSON: {error.msg}", path, where) from None
        except (RecursionError, ValueError):
            raise InputError(
                "the JSON nests too deeply, or a number is too long", path, line
            ) from None
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise InputError(f"expected a JSON object but found {quote(record)}", path, line)
            yield line, record


def _number(text: str) -> float:
    """Offsets that have been through a float array come out as 3.0."""
    return int(value) if (value := float(text)).is_integer() else value


def _unpack_s2e(records: Iterator[tuple[int, Record]]) -> Iterator[tuple[int, Record]]:
    """s2e writes two lines: the clusters by document key, then the subword maps by key."""
    head = list(islice(records, 2))
    if len(head) == 2:
        (line, clusters), (_, maps) = head
        fields = {*CLUSTERS, *KEYS, *WORDS, "text"}
        if clusters and clusters.keys() == maps.keys() and fields.isdisjoint(clusters):
            head = [
                (line, {"doc_key": key, "clusters": clusters[key], "subtoken_map": maps[key]})
                for key in clusters
            ]
    yield from head
    yield from records


def _document(record: Record, name: str, layout: Layout | None, clusters: Clusters) -> Document:
    words, starts = _words(record)
    speakers = [
        "" if speaker in (None, "-", "_") else str(speaker)
        for item in _list(record, "speakers", object) or _as_list(record.get("speaker"))
        for speaker in (item if isinstance(item, list) else [item])
    ]
    text, unit = record.get("text"), layout.unit if layout else None
    if record.get("subtoken_map") is not None:
        words, starts, speakers, clusters = _from_subwords(record, words, speakers, clusters)
    elif isinstance(text, str) and text.strip() and (unit == "characters" or not words):
        if unit == "words" and clusters:
            raise _Malformed('these offsets count words, but "text" is uncut; add the "tokens"')
        words, starts, clusters = _from_text(text, clusters, name)
    elif unit == "characters" and clusters:
        raise _Malformed('these offsets count characters, but there is no "text"')
    if words:
        starts = starts or [0]
        _check_range(clusters, len(words), "words")
    if len(speakers) == len(words):
        speakers = [speakers[start] for start in starts]
    document = Document(
        name,
        tuple(words),
        tuple(starts),
        as_entities(_with_gaps(record, clusters) if layout else ()),
        speakers=tuple(speakers) if any(speakers) and len(speakers) == len(starts) else (),
        genre=str(record.get("genre") or genre_of(name)),
        empty_nodes=tuple(sorted(set(_list(record, "empty_nodes", int)) & set(range(len(words))))),
    )
    return without_blanks(document) if any(map(str.isspace, words)) else document


def _words(record: Record) -> tuple[list[str], list[int]]:
    """A line's words or subwords, and where its sentences start if it says."""
    field = next((field for field in WORDS if record.get(field)), "text")
    if field == "text" and not isinstance(record.get(field), list):
        return [], []
    if field == "tokens" and record.get("subtoken_map") is not None:
        return [], []
    items = _list(record, field, list if field == "sentences" else object)
    if all(isinstance(item, list) for item in items):
        words, sizes = [word for item in items for word in item], [len(s) for s in items if s]
    else:
        words, numbers = items, _as_list(record.get("sent_id"))
        sizes = [len(list(run)) for _, run in groupby(numbers)] * (len(numbers) == len(words))
    return _strings(words, field), list(accumulate(sizes, initial=0))[:-1]


def _as_list(value: object) -> list:
    return value if isinstance(value, list) else []


def _list(record: Record, field: str, kind: Any) -> list:
    value = record.get(field)
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(item, kind) for item in value):
        raise _Malformed(f'"{field}" has the wrong shape: {quote(value)}')
    return value


def _strings(words: list, field: str) -> list[str]:
    for word in words:
        if not isinstance(word, str):
            raise _Malformed(f'"{field}" must hold words, not {quote(word)}')
    return words


def _clusters(record: Record, layout: Layout, place: str) -> Clusters:
    shape = ["sentence"] * (layout.unit == "sentences") + ["start", "end"]
    sizes = map(len, _list(record, "sentences", list)) if "sentence" in shape else ()
    firsts = list(accumulate(sizes, initial=0))
    clusters, nulls = [], 0
    for cluster in _list(record, layout.field, list):
        spans = []
        for span in (span for span in cluster if span not in (None, [None, None])):
            if not (isinstance(span, list) and list(map(type, span)) == [int] * len(shape)):
                raise _Malformed(f"a mention must be [{', '.join(shape)}], not {quote(span)}")
            *sentence, start, end = span
            if not 0 <= start <= end:
                raise _Malformed(f"the span {span} is negative or ends before it starts")
            for n in sentence:
                if not (0 <= n < len(firsts) - 1 and firsts[n] + end <= firsts[n + 1]):
                    raise _Malformed(f"the span {span} is outside its sentence")
                start, end = firsts[n] + start, firsts[n] + end
            spans.append((start, end))
        nulls += len(cluster) - len(spans)
        clusters.append(spans)
    if nulls:
        warnings.warn(f"{place}: left out {nulls} null spans", stacklevel=2)
    return clusters


def _check_range(clusters: Clusters, size: int, unit: str) -> None:
    for cluster in clusters:
        for start, end in cluster:
            if end >= size:
                raise _Malformed(out_of_range(start, end, size, unit))


def out_of_range(start: int, end: int, size: int, unit: str = "words") -> str:
    cause = f"the span [{start}, {end}] is outside the document's {size} {unit}"
    hint = '; offsets count words from 0 and include the end, unless there is a "subtoken_map"'
    hint += " or you give --ends excluded"
    return cause + hint if unit == "words" else cause


def _from_subwords(
    record: Record, pieces: list[str], speakers: list[str], clusters: Clusters
) -> tuple[list[str], list[int], list[str], Clusters]:
    """Words, sentence starts, each word's speaker, and the clusters in word offsets."""
    word_of, sentence_of = _list(record, "subtoken_map", int), _list(record, "sentence_map", int)
    for field, items in (("sentences", pieces), ("sentence_map", sentence_of)):
        if items and len(items) != len(word_of):
            raise _Malformed(f'"{field}" has {len(items)} subwords, "subtoken_map" {len(word_of)}')
    if any(not 0 <= a <= b < len(word_of) for a, b in pairwise(word_of)):
        raise _Malformed('"subtoken_map" must hold word offsets that never fall')
    _check_range(clusters, len(word_of), "subwords")
    clusters = [[(word_of[start], word_of[end]) for start, end in c] for c in clusters]

    words = [""] * (word_of[-1] + 1 if pieces else 0)
    first: dict[int, int] = {}  # Each word's first subword
    for i, piece in enumerate(pieces):
        if piece not in _SPECIAL:
            words[word_of[i]] += piece.removeprefix("##").lstrip("Ġ▁")
            first.setdefault(word_of[i], i)
    starts = [
        word
        for (_, before), (word, piece) in pairwise(first.items())
        if sentence_of and sentence_of[before] != sentence_of[piece]
    ]
    speakers = [speakers[i] for i in first.values()] if len(speakers) == len(pieces) else []
    tokens = _list(record, "tokens", str)
    words = tokens if len(tokens) >= len(words) else words
    return words, [0, *starts] if words else [], speakers, clusters


def _from_text(text: str, clusters: Clusters, name: str) -> tuple[list[str], list[int], Clusters]:
    _check_range(clusters, len(text), "characters")
    edges = [edge for cluster in clusters for a, b in cluster for edge in (a, b + 1)]
    cuts = [edge for edge in edges if edge and _TWO_LETTERS.match(text, edge - 1)]
    if len(cuts) > len(edges) / 10:
        parts = quote(f"{text[max(cuts[0] - 12, 0) : cuts[0]]}|{text[cuts[0] : cuts[0] + 12]}")
        cause = f"{len(cuts)} offsets fall inside words, as in {parts}"
        hint = "has the text changed, or is --ends included needed?"
        warnings.warn(f"{name}: {cause}; {hint}", stacklevel=2)
    spans = word_spans(text, edges)
    firsts = [start for start, _ in spans]
    clusters = [
        [(bisect_left(firsts, a), bisect_left(firsts, b + 1) - 1) for a, b in c] for c in clusters
    ]
    if any(start > end for cluster in clusters for start, end in cluster):
        raise _Malformed('a span holds only white space; offsets into "text" count characters')
    starts = sentence_starts(text, spans, [span for cluster in clusters for span in cluster])
    return [text[start:stop] for start, stop in spans], starts, clusters


def _with_gaps(record: Record, clusters: Clusters) -> list[list[Mention]]:
    """Our own field for discontinuous mentions: [cluster, mention, word left out, ...]."""
    entities = [[Mention(*span) for span in cluster] for cluster in clusters]
    for item in _list(record, "gaps", list):
        try:
            cluster, index, *gaps = item
            start, end = clusters[cluster][index]
            valid = all(type(gap) is int and start < gap < end for gap in gaps)
        except (IndexError, TypeError, ValueError):
            valid = False
        if not valid:
            raise _Malformed(f'"gaps" names no words inside a mention: {quote(item)}')
        entities[cluster][index] = Mention(start, end, tuple(sorted(gaps)))
    return entities
