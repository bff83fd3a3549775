"""Read the JSON that resolvers write. A line's own fields say what its offsets count."""

import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import accumulate, chain, groupby, pairwise
from typing import Any, NamedTuple

from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from ctlib.corpora.files import document_id, genre_of
from ctlib.corpora.layouts import CLUSTERS, KEYS, WORDS, Layout, layout_of
from ctlib.corpora.running_text import sentence_starts, without_blanks, word_spans
from ctlib.corpora.source import Hints, Line, quote
from ctlib.document import Document, EmptyNode, Mention, Origin, as_entities

_SPECIAL = ("[CLS]", "[SEP]", "[SPL]", "<s>", "</s>")
# Half of a surrogate pair, which no file can hold. The group is an escape that stays.
_HALF_PAIR = re.compile(r"\\(?i:(\\|ud[89ab]..\\ud[c-f]..)|ud[89a-f]..)")
_VALUE = re.compile(r"[^\s,]")
_adapter = cache(TypeAdapter)

Clusters = list[list[tuple[int, int]]]


class Record(NamedTuple):
    """One JSON object, with the id of its document."""

    line: Line
    fields: dict[str, Any]
    name: str = ""

    def get(self, field: str, item: Any) -> list:
        """A list with items of this type, which is empty if the field is missing."""
        try:
            return _adapter(list[item]).validate_python(self.fields.get(field) or [])
        except ValidationError as error:
            fault = error.errors()[0]
            cause = f"{fault['msg'].lower()}, not {quote(fault['input'])}"
            raise self.line.error(f'"{field}" has the wrong shape: {cause}') from None


def read_jsonlines(lines: Iterable[Line], hints: Hints) -> Iterator[tuple[Line, Document]]:
    found = records(lines)
    layouts = [layout_of(record.fields, hints.role) for record in found]
    spans = list(map(_clusters, found, layouts))
    lengths = [end - start for clusters in spans for cluster in clusters for start, end in cluster]
    others = any(record.fields.get(field) for record in found for field in CLUSTERS[1:])
    if hints.role == "corpus" and others and not lengths:
        found[0].line.warn("this file has predictions and no key; give it as --predictions")
        layouts = [Layout("")] * len(found)
    # Among this many mentions, a pronoun or a name is to be expected.
    if len(lengths) > 5 and min(lengths) and not hints.ends and layouts[0][1:] == Layout("")[1:]:
        cause = "no mention is one word long; if spans exclude their end, give --ends excluded"
        found[0].line.warn(cause)
    # A span that starts where it ends includes its end, and so do its neighbours.
    proven = min(lengths, default=0) == 0
    for record, layout, clusters in zip(found, layouts, spans, strict=True):
        if hints.role == "response" and not layout.field:
            raise record.line.error(f"found none of the fields {', '.join(CLUSTERS)}")
        clusters = _including_ends(record.line, clusters, layout, hints.ends, proven)
        document = _document(record, layout, clusters)
        if hints.role != "response" and not document.words:
            cause = f"this line has no words in {', '.join(WORDS)} or text; "
            raise record.line.error(cause + "give clusters alone as predictions for a corpus")
        yield record.line, document


def records(lines: Iterable[Line]) -> list[Record]:
    """A file's objects, each with a name of its own."""
    found = list(_objects(list(lines)))
    # s2e writes two lines: the clusters by document key, then the subword maps by key.
    if len(found) == 2 and found[0].fields.keys() == found[1].fields.keys():
        (line, clusters, _), (_, maps, _) = found
        if clusters.keys().isdisjoint([*CLUSTERS, *KEYS, *WORDS, "text"]):
            rows = ({"id": k, "clusters": clusters[k], "subtoken_map": maps[k]} for k in clusters)
            found = [Record(line, row) for row in rows]
    names = [_name(record, number) for number, record in enumerate(found, start=1)]
    # e2e-coref takes the genre from `doc_key`, so people give many texts the key "nw".
    uses = Counter(names)
    texts = Counter(
        (name, str([record.fields.get(field) for field in (*WORDS, "text")]))
        for name, record in zip(names, found, strict=True)
        if uses[name] > 1
    )
    repeated = {name for (name, _), times in texts.items() if times > 1}
    for n, name in enumerate(names):
        if uses[name] > 1 and name not in repeated:
            name = f"{name}-{n + 1}"
        found[n] = found[n]._replace(name=name)
    return found


def _objects(lines: list[Line]) -> Iterator[Record]:
    """JSON objects, one a line or spread over several, bare or in one list."""
    text = "".join(line.text for line in lines)
    text = _HALF_PAIR.sub(lambda match: match[0] if match[1] else "\N{REPLACEMENT CHARACTER}", text)
    decoder, row, start, stop = json.JSONDecoder(), 0, 0, 0
    while following := _VALUE.search(text, stop):
        row += text.count("\n", start, following.start())
        start = following.start()
        try:
            value, stop = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            if error.colno > 1:  # A line that is cut short is noticed only on the next one.
                row = error.lineno - 1
            raise lines[row].error(f"not valid JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise lines[row].error("the JSON nests too deeply, or a number is too long") from None
        for fields in value if isinstance(value, list) else [value]:
            if not isinstance(fields, dict):
                raise lines[row].error(f"expected a JSON object but found {quote(fields)}")
            yield Record(lines[row], fields)


def _name(record: Record, number: int) -> str:
    for key in KEYS:
        if record.fields.get(key) in (None, ""):
            continue
        name, part = str(record.fields[key]), record.fields.get("part_id")
        if key == "document_id" and part not in (None, "", 0, "0"):
            return f"{name}_{part}"
        return document_id(name) if ");" in name else name
    return f"{record.line.path.stem}-{number}"


def _clusters(record: Record, layout: Layout) -> Clusters:
    """The spans as the line has them, but counted through the whole document."""
    shape, firsts = ["start", "end"], []
    if layout.unit == "sentences":
        shape = ["sentence", *shape]
        firsts = list(accumulate(map(len, record.get("sentences", list)), initial=0))
    clusters: Clusters = []
    nulls = 0
    for cluster in record.get(layout.field, list[tuple[NonNegativeInt | None, ...] | None]):
        spans = [span for span in cluster if span not in (None, (None, None))]
        nulls += len(cluster) - len(spans)
        for span in spans:
            if len(span) != len(shape) or None in span or span[-2] > span[-1]:
                cause = f"a mention must be [{', '.join(shape)}], in order, not {quote([*span])}"
                raise record.line.error(cause)
        if firsts:
            for n, start, end in spans:
                if n + 1 >= len(firsts) or firsts[n] + end > firsts[n + 1]:
                    raise record.line.error(f"the span {[n, start, end]} is outside its sentence")
            spans = [(firsts[n] + start, firsts[n] + end) for n, start, end in spans]
        clusters.append(spans)
    if nulls:
        record.line.warn(f"left out {nulls} null spans")
    return clusters


def _including_ends(
    line: Line, clusters: Clusters, layout: Layout, told: str | None, proven: bool
) -> Clusters:
    """The user's word on ends overrides a layout's, unless that is certain or the file says no."""
    ends = layout.ends
    if not layout.certain and (told or not ends):
        ends = "included" if proven else told
    if not ends:
        raise line.error(
            f'tools that write these fields differ on whether a span in "{layout.field}" '
            "excludes its end; give --ends excluded or --ends included"
        )
    if ends == "included":
        return clusters
    if any(start == stop for cluster in clusters for start, stop in cluster):
        cause = f'a span is empty: beside these fields, "{layout.field}" excludes its end'
        raise line.error(f"{cause}; where tools differ, --ends included says otherwise")
    return [[(start, stop - 1) for start, stop in cluster] for cluster in clusters]


def check_range(line: Line, last: int, size: int, unit: str = "words") -> None:
    """Refuse a mention that ends outside its document."""
    if last < size:
        return
    cause = f"a span ends at {last}, outside the document's {size} {unit}"
    if unit == "words":
        cause += (
            '; offsets count words from 0 and include the end, unless there is a "subtoken_map"'
        )
        cause += " or you give --ends excluded"
    raise line.error(cause)


def _document(record: Record, layout: Layout, clusters: Clusters) -> Document:
    words, starts = _words(record)
    speakers = _speakers(record)
    text = record.fields.get("text")
    last = max((end for cluster in clusters for _, end in cluster), default=-1)
    if record.fields.get("subtoken_map") is not None:
        word_of = record.get("subtoken_map", NonNegativeInt)
        check_range(record.line, last, len(word_of), "subwords")
        clusters = [[(word_of[start], word_of[end]) for start, end in c] for c in clusters]
        words, starts, speakers = _from_subwords(record, words, word_of, speakers)
    elif isinstance(text, str) and text.strip() and (layout.unit == "characters" or not words):
        if layout.unit == "words" and clusters:
            raise record.line.error('offsets count words, but "text" is uncut; add the "tokens"')
        check_range(record.line, last, len(text), "characters")
        words, starts, clusters = _from_text(record.line, text, clusters)
    elif layout.unit == "characters" and clusters:
        raise record.line.error('these offsets count characters, but there is no "text"')
    elif words:
        check_range(record.line, last, len(words))
    if words and len(speakers) == len(words):
        speakers = [speakers[start] for start in starts]
    speakers = ["" if speaker in (None, "-", "_") else str(speaker) for speaker in speakers]
    document = Document(
        record.name,
        tuple(words),
        tuple(starts),
        as_entities(_with_gaps(record, clusters) if layout.field else ()),
        speakers=tuple(speakers) if any(speakers) and len(speakers) == len(starts) else (),
        genre=str(record.fields.get("genre") or genre_of(record.name)),
        empty_nodes=tuple(
            sorted({i for i in record.get("empty_nodes", int) if 0 <= i < len(words)})
        ),
        annotated=bool(layout.field),
    )
    if any(map(str.isspace, words)):
        return without_blanks(document)
    if layout.field == "clusters_token_offsets":
        return _with_zeros(document)
    return document


def _words(record: Record) -> tuple[list[str], list[int]]:
    """A line's words or subwords, and where its sentences start."""
    field = next((field for field in WORDS if record.fields.get(field)), "text")
    if field == "text" and not isinstance(record.fields.get(field), list):
        return [], []
    if field == "tokens" and record.fields.get("subtoken_map") is not None:
        return [], []
    if field == "sentences" or all(isinstance(item, list) for item in record.get(field, Any)):
        sentences = record.get(field, list[str])
        words = list(chain.from_iterable(sentences))
        sizes = [len(sentence) for sentence in sentences if sentence]
    else:
        words, numbers = record.get(field, str), record.fields.get("sent_id")
        sizes = [len(words)]
        if isinstance(numbers, list) and len(numbers) == len(words):
            sizes = [len(list(run)) for _, run in groupby(numbers)]
    return words, list(accumulate(sizes, initial=0))[:-1]


def _speakers(record: Record) -> list:
    """Who speaks each word, subword or sentence, as the line has it."""
    given = record.get("speakers", Any) or record.fields.get("speaker")
    if not isinstance(given, list):
        return []
    if all(isinstance(item, list) for item in given):
        return list(chain.from_iterable(given))
    return given


def _from_subwords(
    record: Record, pieces: list[str], word_of: list[int], speakers: list[str]
) -> tuple[list[str], list[int], list[str]]:
    """The words, where sentences start, and each word's speaker."""
    sentence_of = record.get("sentence_map", int)
    for field, items in (("sentences", pieces), ("sentence_map", sentence_of)):
        if items and len(items) != len(word_of):
            cause = f'"{field}" has {len(items)} subwords, "subtoken_map" {len(word_of)}'
            raise record.line.error(cause)
    if any(not a <= b < len(word_of) for a, b in pairwise([0, *word_of])):
        raise record.line.error('"subtoken_map" must hold word offsets that never fall')
    words = [""] * (word_of[-1] + 1 if pieces else 0)
    first: dict[int, int] = {}  # Each word's first subword
    for i, piece in enumerate(pieces):
        if piece not in _SPECIAL:
            words[word_of[i]] += piece.removeprefix("##").lstrip("Ġ▁")
            first.setdefault(word_of[i], i)
    starts = [0]
    for (_, before), (word, i) in pairwise(first.items()):
        if sentence_of and sentence_of[before] != sentence_of[i]:
            starts.append(word)
    speakers = [speakers[i] for i in first.values() if len(speakers) == len(pieces)]
    return max(record.get("tokens", str), words, key=len), starts, speakers


def _from_text(line: Line, text: str, clusters: Clusters) -> tuple[list[str], list[int], Clusters]:
    """The words, where sentences start, and the clusters in word offsets."""
    edges = [edge for cluster in clusters for a, b in cluster for edge in (a, b + 1)]
    cuts = [edge for edge in edges if re.fullmatch("[A-Za-z][a-z]", text[edge - 1 : edge + 1])]
    if len(cuts) > len(edges) / 10:
        parts = quote(f"{text[: cuts[0]][-12:]}|{text[cuts[0] :][:12]}")
        hint = "has the text changed, or is --ends included needed?"
        line.warn(f"{len(cuts)} offsets fall inside words, as in {parts}; {hint}")
    spans = word_spans(text, edges)
    firsts = [start for start, _ in spans]
    clusters = [
        [(bisect_left(firsts, a), bisect_left(firsts, b + 1) - 1) for a, b in c] for c in clusters
    ]
    mentions = [span for cluster in clusters for span in cluster]
    if any(start > end for start, end in mentions):
        raise line.error('a span holds only white space; offsets into "text" count characters')
    starts = sentence_starts(text, spans, mentions)
    return [text[start:stop] for start, stop in spans], starts, clusters


def _with_gaps(record: Record, clusters: Clusters) -> list[list[Mention]]:
    """Our own field for discontinuous mentions: [cluster, mention, word left out, ...]."""
    entities = [[Mention(*span) for span in cluster] for cluster in clusters]
    for item in record.get("gaps", list[NonNegativeInt]):
        try:
            cluster, index, *gaps = item
            start, end = clusters[cluster][index]
            valid = all(start < gap < end for gap in gaps)
        except (IndexError, ValueError):
            valid = False
        if not valid:
            raise record.line.error(f'"gaps" names no words inside a mention: {quote(item)}')
        entities[cluster][index] = Mention(start, end, tuple(sorted(gaps)))
    return entities


def _with_zeros(document: Document) -> Document:
    """text2text-coref writes a zero as a token that starts with `##`, just after its head."""
    nodes, head = {}, -1
    for i, word in enumerate(document.words):
        if not word.startswith("##") or head < 0:
            head = i
        else:
            nodes[i] = EmptyNode(head + (i - head) / 1024, frozenset({(head, "")}), i)
    if not nodes:
        return document
    return replace(document, empty_nodes=tuple(nodes), origin=Origin(nodes=tuple(nodes.values())))
