"""Mentions by their place in the key's text, which empty nodes on either side cannot shift.

A word's place is its offset in the key. An empty node's lies between those of its neighbours.
"""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ctlib.corpora.alignment import cover
from ctlib.corpora.parsing import with_syntax
from ctlib.document import Document, Mention, Origin

Parents = frozenset[tuple[float, str]]  # An empty node's heads, each with its relation


class Node(NamedTuple):
    """An empty node. It has an offset in its own document only if it is annotated."""

    place: float
    parents: Parents
    offset: int | None


class Placed(NamedTuple):
    """A mention, with `parents` only if it is a zero: if an empty node heads it."""

    words: tuple[float, ...]
    head: float | None
    parents: Parents | None = None


Clusters = list[list[Placed]]


class Side(NamedTuple):
    """A key or a response, with the places of its words and of its empty nodes."""

    document: Document
    covered: dict[int, list[float]]
    nodes: list[Node]

    def entities(self, counted: set[float]) -> Clusters:
        """Its mentions. Of the unannotated empty nodes inside one, the `counted` are words."""
        parents = {node.place: node.parents for node in self.nodes}
        hidden = [n.place for n in self.nodes if n.offset is None and n.place in counted]

        origin = self.document.origin or Origin()
        empty_heads = {m: self.nodes[row].place for m, row in origin.empty_heads}
        rank = {entity: n for n, entity in enumerate(origin.by_name)}  # It settles ties.

        def placed(mention: Mention) -> Placed:
            words = sorted({place for i in mention.words for place in self.covered[i]}) or [-1]
            gaps = {place for i in mention.gaps for place in self.covered[i]}
            inside = [
                p for p in hidden if words[0] < p < words[-1] and not gaps & {p // 1, -(-p // 1)}
            ]
            heads = words if mention.head is None else self.covered[mention.head]
            head = heads[0] if len(heads) == 1 else empty_heads.get(mention)
            return Placed(tuple(sorted(words + inside)), head, parents.get(head or 0))

        entities = sorted(self.document.entities, key=lambda entity: rank.get(entity, 0))
        return [[placed(mention) for mention in entity] for entity in entities]


def sides(key: Document, response: Document) -> tuple[Side, Side]:
    """Both documents in the key's places."""
    as_written = all(
        d.origin and len(d.origin.sentence_ids) == len(d.sentences) for d in (key, response)
    )
    empty = set(key.empty_nodes)

    def side(document: Document) -> Side:
        if not as_written:  # Both sides must number their empty nodes in one way.
            document = replace(document, origin=None)
        covered: dict[int, list[float]] = {
            i: [word for word in words if word not in empty]
            for i, words in cover(document, key).items()
        }
        nodes = list(_nodes(document, covered))
        covered |= {node.offset: [node.place] for node in nodes if node.offset is not None}
        return Side(document, covered, nodes)

    return side(key), side(response)


def placed_entities(key: Document, response: Document, by_head: bool) -> list[Clusters]:
    """Both sides' entities, with heads. Only `by_head` are two mentions of one span told apart."""
    both = sides(key, response)
    annotated = {node.place for side in both for node in side.nodes if node.offset is not None}
    return _with_heads(key, [side.entities(annotated) for side in both], by_head)


def text_order(mention: Placed) -> tuple[float, ...]:
    """By first word, then by last, as CorefUD's scorer sorts mentions."""
    return mention.words[0], mention.words[-1], len(mention.words), mention.head or 0


def _with_heads(key: Document, both: list[Clusters], by_head: bool) -> list[Clusters]:
    """A span has the head that either side declares for it, or else that of the key's tree."""
    mentions = [m for side in both for entity in side for m in entity]
    known = {m.words: m for m in reversed(mentions) if m.head is not None}
    if by_head and not key.syntax and any(m.words not in known for m in mentions):
        warnings.warn("the key has no syntax, so spaCy's parser finds the heads", stacklevel=2)
        (key,) = with_syntax([key])

    def headed(m: Placed) -> Placed:
        if m.head is not None or m.words in known:
            return m if m.head is not None and by_head else known[m.words]
        words = [int(place) for place in m.words if place == int(place)]
        if not (words and key.syntax):
            return m._replace(head=m.words[0])
        gaps = tuple(set(range(words[0], words[-1])).difference(words))
        return m._replace(head=key.syntax.head_of(Mention(words[0], words[-1], gaps)))

    found = []
    for side in both:
        known |= {m.words: m for entity in side for m in entity if m.head is not None}
        entities = [sorted(set(map(headed, entity)), key=text_order) for entity in side if entity]
        found.append(sorted(entities, key=lambda e: (e[0].words[0], -len(e[0].words))))
    return found


def _nodes(document: Document, covered: dict[int, list[float]]) -> Iterator[Node]:
    rows = document.origin.empty_rows if document.origin else _rows(document)
    sentences, offsets = document.sentences, iter(document.empty_nodes)

    def place(sentence: int, id: str) -> float:
        words = [place for i in sentences[sentence] for place in covered.get(i, [])[-1:]]
        word, _, node = id.partition(".")
        before = [(words[0] if words else -1 - sentence) - 0.5, *words]
        return before[min(int(word), len(words))] + int(node or 0) / 1024

    for sentence, id, deps, annotated in rows:
        edges = (edge.partition(":") for edge in deps.split("|"))
        parents = frozenset(
            (place(sentence, head), relation)
            for head, _, relation in edges
            if re.fullmatch(r"\d{1,9}(\.\d{1,9})?", head)
        )
        yield Node(place(sentence, id), parents, next(offsets, None) if annotated else None)


def _rows(document: Document) -> Iterator[tuple[int, str, str, bool]]:
    """The empty nodes as CoNLL-U would have them."""
    empty, syntax = set(document.empty_nodes), document.syntax
    for n, sentence in enumerate(document.sentences if empty else ()):
        ids = node_ids(sentence, empty)
        for i in filter(empty.__contains__, sentence):
            deps = f"{ids.get(syntax.heads[i])}:{syntax.relations[i]}" if syntax else "_"
            yield n, ids[i], deps, True


def node_ids(sentence: range, empty: set[int]) -> dict[int, str]:
    """CoNLL-U's ID for each word of a sentence, such as 4 or 4.1, and for the root."""
    ids, word, node = {-1: "0"}, 0, 0
    for i in sentence:
        word, node = (word, node + 1) if i in empty else (word + 1, 0)
        ids[i] = f"{word}.{node}" if node else str(word)
    return ids
