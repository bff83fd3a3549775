"""Pair a response's mentions with the key's, and count, as CorefUD's scorer does."""

import warnings
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ctlib.corpora import with_syntax
from ctlib.corpora.places import Placed, sides
from ctlib.document import Document, Entities, Mention
from ctlib.evaluation.counts import best_alignment

Clusters = list[list[Placed]]


class Matched(NamedTuple):
    """One document's entities, and the key's mention for each of the response's that has one."""

    key: Clusters
    response: Clusters
    partners: dict[Placed, Placed]


def match_mentions(
    key: Document, predicted: Entities, match: str, singletons: bool, zeros: str
) -> Matched:
    """Zeros pair up first, then equal mentions, then those with one head, by their overlap."""
    both = sides(key, getattr(predicted, "response", None) or replace(key, entities=predicted))
    annotated = {node.place for side in both for node in side.nodes if node.offset is not None}
    ours, theirs = _with_heads(key, [side.entities(annotated) for side in both], match)
    ours, theirs = ([e for e in side if singletons or len(e) > 1] for side in (ours, theirs))
    partners: dict[Placed, Placed] = {}

    def pair(group: Callable[[Placed], Hashable], score: Callable[[Placed, Placed], float]) -> None:
        from scipy.optimize import linear_sum_assignment

        groups: dict[Hashable, tuple[list[Placed], list[Placed]]] = {}
        for n, (side, done) in enumerate(((ours, partners.values()), (theirs, partners))):
            for mention in sorted({m for e in side for m in e}.difference(done), key=_order):
                groups.setdefault(group(mention), ([], []))[n].append(mention)
        for name, (rows, columns) in groups.items():
            if name is not None and rows and columns:
                scores = np.array([[score(k, r) for r in columns] for k in rows])
                best = zip(*linear_sum_assignment(-scores), strict=True)
                partners.update({columns[r]: rows[k] for k, r in best if scores[k, r]})

    if zeros == "dependency":
        pair(lambda m: sentence_of(key, m) if m.parents else None, _same_role)
    pair(lambda m: (m.words, m.head if match == "head" else None), lambda *_: 1)
    if match == "head":
        pair(lambda m: m.head, lambda k, r: len({*k.words} & {*r.words}) / len(k.words))
    return Matched(ours, theirs, partners)


def sentence_of(key: Document, mention: Placed) -> int:
    return bisect_right(key.sentence_starts, mention.words[0] + 0.5)


def _order(mention: Placed) -> tuple[float, ...]:
    return mention.words[0], mention.words[-1], len(mention.words), mention.head or 0


def _with_heads(key: Document, both: list[Clusters], match: str) -> list[Clusters]:
    """A span has the head that either side declares for it, or else that of the key's tree."""
    mentions = [m for side in both for entity in side for m in entity]
    known = {m.words: m for m in reversed(mentions) if m.head is not None}
    if match == "head" and not key.syntax and any(m.words not in known for m in mentions):
        warnings.warn("the key has no syntax, so spaCy's parser finds the heads", stacklevel=2)
        (key,) = with_syntax([key])

    def headed(m: Placed) -> Placed:
        if m.head is not None or m.words in known:
            return m if m.head is not None and match == "head" else known[m.words]
        words = [int(place) for place in m.words if place == int(place)]
        if not (words and key.syntax):
            return m._replace(head=m.words[0])
        gaps = tuple(set(range(words[0], words[-1])).difference(words))
        return m._replace(head=key.syntax.head_of(Mention(words[0], words[-1], gaps)))

    found = []
    for side in both:
        known |= {m.words: m for entity in side for m in entity if m.head is not None}
        entities = [sorted(set(map(headed, entity)), key=_order) for entity in side if entity]
        found.append(sorted(entities, key=lambda e: (e[0].words[0], -len(e[0].words))))
    return found


def _same_role(key: Placed, response: Placed) -> float:
    """The F1 of two zeros' dependencies, ten times that of their heads alone."""
    a, b = key.parents or frozenset(), response.parents or frozenset()
    heads = {head for head, _ in a}, {head for head, _ in b}
    return sum(w * 2 * len(x & y) / (len(x) + len(y)) for w, (x, y) in ((10, (a, b)), (1, heads)))


def count_matched(matched: Matched) -> np.ndarray:
    """The `COUNTS`. Unlike in `count`, a span that two entities list counts for both."""
    key = matched.key
    response = [[matched.partners.get(m) for m in entity] for entity in matched.response]
    holders: dict[Placed | None, list[int]] = {}
    for k, entity in enumerate(key):
        for mention in entity:
            holders.setdefault(mention, []).append(k)
    shared = Counter((k, r) for r, e in enumerate(response) for m in e for k in holders.get(m, ()))
    ceafe = best_alignment(
        {(k, r): 2 * n / (len(key[k]) + len(response[r])) for (k, r), n in shared.items()}
    )
    sums = (_found(key, response, ceafe), _found(response, key, ceafe))
    return np.stack(sums, axis=1).ravel()


def _found(entities: Sequence[Sequence], others: Sequence[Sequence], ceafe: float) -> np.ndarray:
    """Each metric's numerator and denominator: how much of `entities` the `others` hold."""
    owner = {m: n for n, entity in enumerate(others) for m in entity if m is not None}
    muc = bcub = lea = 0.0
    for entity in entities:
        size = len(entity)
        for n, both in Counter(owner[m] for m in entity if m in owner).items():
            muc += both - 1
            bcub += both * both / size
            lea += both * (both - 1) / (size - 1) if size > 1 else len(others[n]) == 1
    mentions, number = sum(map(len, entities)), len(entities)
    return np.array([[muc, mentions - number], [bcub, mentions], [ceafe, number], [lea, mentions]])
