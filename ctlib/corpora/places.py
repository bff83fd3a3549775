"""Mentions by their place in the key's text, which empty nodes on either side cannot shift.

A word's place is its offset in the key. An empty node's lies between those of its neighbours.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ctlib.corpora.alignment import cover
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


class Side(NamedTuple):
    """A key or a response, with the places of its words and of its empty nodes."""

    document: Document
    covered: dict[int, list[float]]
    nodes: list[Node]

    def entities(self, counted: set[float]) -> list[list[Placed]]:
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
