"""Read the jsonlines of e2e-coref and its heirs, s2e, fastcoref and Maverick.

A line's own fields say what its offsets count. With `subtoken_map` they count subwords. With
`text` but no words they count characters, and exclude the end. Otherwise they count words.
"""

import json
import re
import warnings
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Any

from ctlib.corpora.conll import document_id, genre_of
from ctlib.corpora.source import quote
from ctlib.corpora.words import word_spans
from ctlib.document import Document, Mention, as_entities
from ctlib.errors import InputError

_GOLD = ("clusters", "clusters_token_offsets", "predicted_clusters")
_SPECIAL = ("[CLS]", "[SEP]", "[SPL]", "<s>", "</s>")
_NEXT = re.compile(r"[\s,]*")

Record = dict[str, Any]
Clusters = list[list[tuple[int, int]]]


class _Malformed(Exception):
    """A record's fault, before its file and line are added."""


def read_jsonlines(lines: Iterable[str], path: Path) -> Iterator[Document]:
    for line, document in numbered_documents(lines, path, predicted=False):
        if not document.words:
            cause = "this line has clusters but no words; give the file as predictions for a corpus"
            raise InputError(cause, path, line)
        yield document


def numbered_documents(
    lines: Iterable[str], path: Path, predicted: bool
) -> Iterator[tuple[int, Document]]:
    """Each document and its line. It has no words if the line gives only clusters.

    Resolvers copy the gold `clusters` to their output, so `predicted` looks for theirs first.
    """
    for count, (line, record) in enumerate(_unpack_s2e(_records("".join(lines), path)), start=1):
        try:
            yield line, _document(record, f"{path.stem}-{count}", predicted)
        except _Malformed as error:
            raise InputError(str(error), path, line) from None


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
        fields = {*_GOLD, "doc_key", "sentences", "tokens", "text"}
        if clusters and clusters.keys() == maps.keys() and fields.isdisjoint(clusters):
            head = [
                (line, {"doc_key": key, "clusters": clusters[key], "subtoken_map": maps[key]})
                for key in clusters
            ]
    yield from head
    yield from records


def _document(record: Record, default_id: str, predicted: bool) -> Document:
    key = next((record[k] for k in ("doc_key", "doc_id", "id") if record.get(k) is not None), None)
    name = default_id if key is None else document_id(str(key))
    clusters = _clusters(record, name, predicted)
    sentences = _list(record, "sentences", list)
    words = _strings([word for sentence in sentences for word in sentence], "sentences")
    starts = list(accumulate((len(s) for s in sentences if s), initial=0))[:-1]
    speakers = [
        "" if speaker in (None, "-", "_") else str(speaker)
        for item in _list(record, "speakers", object)
        for speaker in (item if isinstance(item, list) else [item])
    ]
    if record.get("subtoken_map") is not None:
        words, starts, speakers, clusters = _from_subwords(record, words, speakers, clusters)
    elif not words:
        words, clusters = _from_tokens_or_text(record, clusters)
    if words:
        starts = starts or [0]
        _check_range(clusters, len(words), "words")
    if len(speakers) == len(words):
        speakers = [speakers[start] for start in starts]
    return Document(
        name,
        tuple(words),
        tuple(starts),
        as_entities(_with_gaps(record, clusters)),
        speakers=tuple(speakers) if any(speakers) and len(speakers) == len(starts) else (),
        genre=str(record.get("genre") or genre_of(name)),
        empty_nodes=tuple(sorted(set(_list(record, "empty_nodes", int)) & set(range(len(words))))),
    )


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


def _clusters(record: Record, name: str, predicted: bool) -> Clusters:
    field = next((f for f in (_GOLD[::-1] if predicted else _GOLD) if f in record), None)
    if field is None:
        raise _Malformed(f"found none of the fields {', '.join(_GOLD)}")
    clusters, nulls = [], 0
    for cluster in _list(record, field, list):
        spans = [span for span in cluster if span not in (None, [None, None])]
        for span in spans:
            if not (isinstance(span, list) and [type(offset) for offset in span] == [int, int]):
                raise _Malformed(f"a mention must be [start, end], not {quote(span)}")
            if not 0 <= span[0] <= span[1]:
                raise _Malformed(f"the span {span} is negative or ends before it starts")
        nulls += len(cluster) - len(spans)
        clusters.append([(start, end) for start, end in spans])
    if nulls:
        warnings.warn(f"{name}: left out {nulls} null spans", stacklevel=2)
    return clusters


def _check_range(clusters: Clusters, size: int, unit: str) -> None:
    for cluster in clusters:
        for start, end in cluster:
            if end >= size:
                raise _Malformed(out_of_range(start, end, size, unit))


def out_of_range(start: int, end: int, size: int, unit: str = "words") -> str:
    cause = f"the span [{start}, {end}] is outside the document's {size} {unit}"
    hint = '; offsets count words from 0 and include the end, unless there is a "subtoken_map"'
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


def _from_tokens_or_text(record: Record, clusters: Clusters) -> tuple[list[str], Clusters]:
    text = record.get("text")
    if record.get("tokens") or not text:
        return _list(record, "tokens", str), clusters
    if any(start == stop for cluster in clusters for start, stop in cluster):
        raise _Malformed('a span is empty; offsets into "text" exclude the end')
    included = [[(start, stop - 1) for start, stop in cluster] for cluster in clusters]
    if not isinstance(text, str):  # fastcoref, given words, still excludes the end.
        return _list(record, "text", str), included
    _check_range(included, len(text), "characters")
    cuts = sorted({0, len(text), *(edge for c in clusters for span in c for edge in span)})
    spans = [span for start, stop in pairwise(cuts) for span in word_spans(text, start, stop)]
    firsts = [start for start, _ in spans]
    clusters = [
        [(bisect_left(firsts, a), bisect_left(firsts, b) - 1) for a, b in c] for c in clusters
    ]
    if any(start > end for cluster in clusters for start, end in cluster):
        raise _Malformed('a span holds only white space; offsets into "text" count characters')
    return [text[start:stop] for start, stop in spans], clusters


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
