"""Pair a response's mentions with the key's, as CorefUD's scorer does."""

import warnings
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ctlib.corpora import with_syntax
from ctlib.corpora.places import Side, sides
from ctlib.document import Document, Entities, Mention


class Placed(NamedTuple):
    """A mention by its places in the key. It has `parents` only if an empty node heads it."""

    words: tuple[float, ...]
    head: float | None
    parents: frozenset[tuple[float, str]] | None = None


Clusters = list[list[Placed]]


def match_mentions(
    key: Document, predicted: Entities, match: str, singletons: bool, zeros: str
) -> tuple[Clusters, Clusters, dict[Placed, Placed]]:
    """Both sides' entities, and the key's mention for each of the response's that has one.

    Zeros pair up first, then equal mentions, then those with one head, by their overlap.
    """
    both = sides(key, getattr(predicted, "response", None) or replace(key, entities=predicted))
    annotated = {n.place for side in both for n in side.nodes.values() if n.offset is not None}
    placed = _with_heads(key, [_placed(side, annotated) for side in both], match == "head")
    ours, theirs = ([entity for entity in side if singletons or len(entity) > 1] for side in placed)
    partners: dict[Placed, Placed] = {}

    def pair(group: Callable[[Placed], Hashable], score: Callable[[Placed, Placed], float]) -> None:
        rows = {m for e in ours for m in e if group(m) is not None} - set(partners.values())
        columns = {m for e in theirs for m in e if group(m) is not None} - set(partners)
        partners.update(
            _assign(sorted(rows, key=_order), sorted(columns, key=_order), group, score)
        )

    if zeros == "dependency":
        pair(lambda m: None if m.parents is None else sentence_of(key, m), _same_role)
    pair(lambda m: (m.words, m.head if match == "head" else None), lambda *_: 1)
    if match == "head":
        pair(lambda m: m.head, lambda k, r: len({*k.words} & {*r.words}) / len(k.words))
    return ours, theirs, partners


def sentence_of(key: Document, mention: Placed) -> int:
    return bisect_right(key.sentence_starts, mention.words[0] + 0.5)


def _order(mention: Placed) -> tuple[float, ...]:
    return mention.words[0], mention.words[-1], len(mention.words), mention.head or 0


def _placed(side: Side, annotated: set[float]) -> Clusters:
    """A side's entities. An empty node inside a mention is a word if either side annotates it."""
    parents = {node.place: node.parents for node in side.nodes.values()}
    hidden = [n.place for n in side.nodes.values() if n.offset is None and n.place in annotated]
    origin = side.document.origin
    empty_heads = {m: side.nodes[p].place for m, p in origin.empty_heads if p in side.nodes}
    rank = {entity: n for n, entity in enumerate(origin.by_name)}  # It settles ties.

    def place(mention: Mention) -> Placed:
        words = sorted({p for i in mention.words for p in side.covered[i]}) or [-1]
        gaps = {p for i in mention.gaps for p in side.covered[i]}
        inside = [p for p in hidden if words[0] < p < words[-1] and not gaps & {p // 1, p // 1 + 1}]
        heads = words if mention.head is None else side.covered[mention.head]
        head = heads[0] if len(heads) == 1 else empty_heads.get(mention)
        return Placed(tuple(sorted(words + inside)), head, parents.get(head or 0))

    entities = sorted(side.document.entities, key=lambda entity: rank.get(entity, 0))
    return [list(map(place, entity)) for entity in entities if entity]


def _with_heads(key: Document, both: list[Clusters], by_head: bool) -> Iterator[Clusters]:
    """A span has the head that either side declares for it, or else that of the key's tree."""
    mentions = [m for side in both for entity in side for m in entity]
    known = {m.words: m for m in reversed(mentions) if m.head is not None}
    if by_head and not key.syntax and any(m.words not in known for m in mentions):
        warnings.warn("the key has no syntax, so spaCy's parser finds the heads", stacklevel=2)
        (key,) = with_syntax([key])

    def headed(mention: Placed) -> Placed:
        if by_head and mention.head is not None:  # Only then are two of one span told apart.
            return mention
        if mention.words in known:
            return known[mention.words]
        words = [int(place) for place in mention.words if place == int(place)]
        if words and key.syntax:
            return mention._replace(head=key.syntax.head_of(Mention.of(words)))
        return mention._replace(head=mention.words[0])

    for side in both:
        known |= {m.words: m for entity in side for m in entity if m.head is not None}
        entities = [sorted(set(map(headed, entity)), key=_order) for entity in side]
        yield sorted(entities, key=lambda entity: (entity[0].words[0], -len(entity[0].words)))


def _assign(
    rows: list[Placed], columns: list[Placed], group: Callable, score: Callable
) -> Iterator[tuple[Placed, Placed]]:
    """The best pairs within groups. One matrix settles ties as CorefUD does, if it is small."""
    from scipy.optimize import linear_sum_assignment

    groups: dict[Hashable, tuple[list[int], list[int]]] = {}
    for side, mentions in enumerate((rows, columns)):
        for n, mention in enumerate(mentions):
            groups.setdefault(group(mention), ([], []))[side].append(n)
    if len(groups) > 1 and len(rows) * len(columns) > 10**7:
        for ks, rs in groups.values():
            yield from _assign([rows[k] for k in ks], [columns[r] for r in rs], group, score)
        return
    scores = np.zeros((len(rows), len(columns)))
    for ks, rs in groups.values():
        for k, r in product(ks, rs):
            scores[k, r] = score(rows[k], columns[r])
    best = zip(*linear_sum_assignment(-scores), strict=True)
    yield from ((columns[r], rows[k]) for k, r in best if scores[k, r])


def _same_role(key: Placed, response: Placed) -> float:
    """Ten times the F1 of two zeros' dependencies, and that of their heads alone."""
    ours, theirs = set(key.parents or ()), set(response.parents or ())
    return 10 * _f1(ours, theirs) + _f1({head for head, _ in ours}, {head for head, _ in theirs})


def _f1(a: set, b: set) -> float:
    return 2 * len(a & b) / (len(a) + len(b) or 1)
