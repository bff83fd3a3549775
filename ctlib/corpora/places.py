"""Mentions by their place in the key's text, which empty nodes on either side cannot shift.

A word's place is its offset in the key. An empty node's is a little more than that of the word
before it, or at the start of a sentence a little less than that of the first word.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctlib.corpora.alignment import cover
from ctlib.document import Document, EmptyNode


class Side(NamedTuple):
    """A key or a response, with the places that each of its words covers, and its empty nodes."""

    document: Document
    covered: dict[int, list[float]]
    nodes: dict[float, EmptyNode]  # By their place in their own document


def sides(key: Document, response: Document) -> tuple[Side, Side]:
    """Both documents in the key's places."""
    # Both sides must number their empty nodes in one way: with the unannotated ones or without.
    as_written = all(not d.empty_nodes or d.origin.nodes for d in (key, response))

    def side(document: Document) -> Side:
        covered: dict[int, list[float]] = {i: [*w] for i, w in cover(document, key).items()}

        def moved(place: float) -> float:
            word = round(place)
            return (covered.get(word) or [word])[-1 if place >= word else 0] + place - word

        nodes = {}
        for node in document.origin.nodes if as_written else _nodes(document):
            parents = frozenset((moved(place), relation) for place, relation in node.parents)
            nodes[node.place] = EmptyNode(moved(node.place), parents, node.offset)
        covered |= {node.offset: [node.place] for node in nodes.values() if node.offset is not None}
        return Side(document, covered, nodes)

    return side(key), side(response)


def empty_node(id: str, deps: str, offsets: dict[str, int]) -> EmptyNode:
    """The node with this ID and DEPS in CoNLL-U. `offsets` has its sentence's words by ID."""
    words = [offset for name, offset in offsets.items() if "." not in name] or [offsets[id]]
    before = [words[0] - 0.25, *words]

    def place(name: str) -> float:
        word, _, node = name.partition(".")
        return before[min(int(word[:9]), len(words))] + int(node[:9] or 0) / 1024

    edges = re.findall(r"(?:^|\|)(\d+(?:\.\d+)?):([^|]*)", deps)
    parents = frozenset((place(head), relation) for head, relation in edges)
    return EmptyNode(place(id), parents, offsets.get(id))


def node_ids(sentence: range, empty: set[int]) -> dict[int, str]:
    """CoNLL-U's ID for each word of a sentence, such as 4 or 4.1."""
    ids, word, node = {}, 0, 0
    for i in sentence:
        if i in empty:
            node += 1
            ids[i] = f"{word}.{node}"
        else:
            word, node = word + 1, 0
            ids[i] = str(word)
    return ids


def _nodes(document: Document) -> Iterator[EmptyNode]:
    """The annotated empty nodes, as they would be written to CoNLL-U."""
    empty, syntax = set(document.empty_nodes), document.syntax
    for sentence in document.sentences:
        for i in sorted(empty.intersection(sentence)):
            ids = node_ids(sentence, empty)
            deps = f"{ids.get(syntax.heads[i], 0)}:{syntax.relations[i]}" if syntax else "_"
            yield empty_node(ids[i], deps, {id: word for word, id in ids.items()})
