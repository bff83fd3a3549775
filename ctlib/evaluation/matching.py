"""Pair a response's mentions with the key's, and count, as CorefUD's scorer does."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ctlib.corpora.places import Clusters, Placed, placed_entities, text_order
from ctlib.document import Document, Entities
from ctlib.evaluation.counts import best_alignment


class Matched(NamedTuple):
    """One document's entities, and the key's mention for each of the response's that has one."""

    key: Clusters
    response: Clusters
    partners: dict[Placed, Placed]


def match_mentions(
    key: Document, predicted: Entities, match: str, singletons: bool, zeros: str
) -> Matched:
    """Zeros pair up first, then equal mentions, then those with one head, by their overlap."""
    response = getattr(predicted, "response", None) or replace(key, entities=predicted)
    ours, theirs = placed_entities(key, response, by_head=match == "head")
    ours, theirs = ([e for e in side if singletons or len(e) > 1] for side in (ours, theirs))
    partners: dict[Placed, Placed] = {}

    def pair(group: Callable[[Placed], Hashable], score: Callable[[Placed, Placed], float]) -> None:
        found = ({m for e in side for m in e if group(m) is not None} for side in (ours, theirs))
        rows, columns = (
            s - set(done) for s, done in zip(found, (partners.values(), partners), strict=True)
        )
        partners.update(
            _assign(sorted(rows, key=text_order), sorted(columns, key=text_order), group, score)
        )

    if zeros == "dependency":
        pair(lambda m: None if m.parents is None else sentence_of(key, m), _same_role)
    pair(lambda m: (m.words, m.head if match == "head" else None), lambda *_: 1)
    if match == "head":
        pair(lambda m: m.head, lambda k, r: len({*k.words} & {*r.words}) / len(k.words))
    return Matched(ours, theirs, partners)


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
    for k, r in (pair for ks, rs in groups.values() for pair in product(ks, rs)):
        scores[k, r] = score(rows[k], columns[r])
    best = zip(*linear_sum_assignment(-scores), strict=True)
    yield from ((columns[r], rows[k]) for k, r in best if scores[k, r])


def sentence_of(key: Document, mention: Placed) -> int:
    return bisect_right(key.sentence_starts, mention.words[0] + 0.5)


def _same_role(key: Placed, response: Placed) -> float:
    """The F1 of two zeros' dependencies, ten times that of their heads alone."""
    a, b = key.parents or frozenset(), response.parents or frozenset()
    heads = {head for head, _ in a}, {head for head, _ in b}
    return sum(
        w * 2 * len(x & y) / (len(x) + len(y) or 1) for w, (x, y) in ((10, (a, b)), (1, heads))
    )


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
