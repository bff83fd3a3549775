"""What one document adds to each metric's numerators and denominators.

Every metric is a function of how many mentions each key entity shares with each response
entity. `count` and `count_paired` differ only where a span is listed twice.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from ctlib.document import Entities

METRICS = ("muc", "bcub", "ceafe", "lea")
COUNTS = tuple(
    f"{metric}_{side}_{part}"
    for metric in METRICS
    for side in ("recall", "precision")
    for part in ("numerator", "denominator")
)

Pairs = Counter[tuple[int, int]]  # (key entity, response entity) -> mentions in both
Clusters = Sequence[Sequence[Hashable]]


def count(key: Entities, response: Entities) -> np.ndarray:
    """The sixteen `COUNTS` of one document, as the reference scorer 8.01 has them.

    Add them over documents, then call `f1_scores`.
    """
    key_sizes = [len(entity) for entity in key]
    sizes, shared, owned, repeated = _overlap(key, response)
    key_mentions, mentions = sum(key_sizes), sum(sizes)
    key_entities, entities = np.count_nonzero(key_sizes), np.count_nonzero(sizes)

    links = owned.total() - len(owned)
    bcub_recall = bcub_precision = lea_recall = lea_precision = 0.0
    similarity = {}
    for (k, r), both in shared.items():
        own, key_size, size = owned.get((k, r), 0), key_sizes[k], sizes[r]
        bcub_recall += own * both / key_size
        bcub_precision += own * both / size
        listings = both + repeated.get((k, r), 0)
        similarity[k, r] = 2 * listings / (key_size + size)
        # LEA weighs the share of an entity's links that were found by its size.
        if key_size == size == 1:  # A singleton has one link, to itself.
            lea_recall += 1
            lea_precision += own
        if listings > 1:
            lea_recall += listings * (listings - 1) / (key_size - 1)
        if own > 1:
            lea_precision += own * (own - 1) / (size - 1)
    aligned = best_alignment(similarity)

    muc = (links, key_mentions - key_entities, links, mentions - entities)
    bcub = (bcub_recall, key_mentions, bcub_precision, mentions)
    ceafe = (aligned, key_entities, aligned, entities)
    lea = (lea_recall, key_mentions, lea_precision, mentions)
    return np.array([*muc, *bcub, *ceafe, *lea], dtype=float)


def _overlap(key: Entities, response: Entities) -> tuple[list[int], Pairs, Pairs, Pairs]:
    """The sizes of the response's entities, and the spans that pairs of entities share.

    A span that the response repeats counts only once if the key has it. A span that the key
    repeats is shared with each entity that lists it, owned by the last of them, and repeated
    if one entity lists it twice.
    """
    holders: dict[tuple, list[int]] = {}
    for k, entity in enumerate(key):
        for mention in entity:
            holders.setdefault((mention.start, mention.end, mention.gaps), []).append(k)

    sizes = [len(entity) for entity in response]
    shared: list[tuple[int, int]] = []
    repeated: list[tuple[int, int]] = []
    owned, found = [], set()
    for r, entity in enumerate(response):
        for mention in entity:
            span = mention.start, mention.end, mention.gaps
            if span in found:
                sizes[r] -= 1
            elif span in holders:
                found.add(span)
                previous = None
                for k in holders[span]:
                    (repeated if k == previous else shared).append((k, r))
                    previous = k
                owned.append(shared[-1])
    return sizes, Counter(shared), Counter(owned), Counter(repeated)


def count_paired(key: Clusters, response: Clusters) -> np.ndarray:
    """The `COUNTS` as CorefUD's scorer has them: a span that two entities list counts for both.

    The response has the key's mentions in place of its own, and None where one has no partner.
    """
    holders: dict[Hashable, list[int]] = {}
    for k, entity in enumerate(key):
        for mention in entity:
            holders.setdefault(mention, []).append(k)
    shared = Counter((k, r) for r, e in enumerate(response) for m in e for k in holders.get(m, ()))
    similarity = {(k, r): 2 * n / (len(key[k]) + len(response[r])) for (k, r), n in shared.items()}
    ceafe = best_alignment(similarity)
    return np.hstack([_found(key, response, ceafe), _found(response, key, ceafe)]).ravel()


def _found(entities: Clusters, others: Clusters, ceafe: float) -> np.ndarray:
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


def best_alignment(similarity: dict[tuple[int, int], float]) -> float:
    """The greatest total similarity of a one-to-one pairing of key and response entities."""
    key_partners = Counter(k for k, _ in similarity)
    response_partners = Counter(r for _, r in similarity)
    # Most pairs have no rival. Settling them first leaves little to search.
    total, contested = 0.0, []
    rows: dict[int, int] = {}
    columns: dict[int, int] = {}
    for (k, r), value in similarity.items():
        if key_partners[k] == response_partners[r] == 1:
            total += value
        else:
            row, column = rows.setdefault(k, len(rows)), columns.setdefault(r, len(columns))
            contested.append((row, column, value))
    if not contested:
        return total

    from scipy.sparse import csr_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # Every row must be paired, so each has a spare column. All weigh 1 more, as 0 is no edge.
    at_row, at_column, values = map(np.array, zip(*contested, strict=True))
    graph = hstack([csr_array((values + 1, (at_row, at_column))), eye_array(len(rows))], "csr")
    chosen = min_weight_full_bipartite_matching(graph, maximize=True)
    real = {(row, column): value for row, column, value in contested}
    return total + np.sum([real[pair] for pair in zip(*chosen, strict=True) if pair in real])
