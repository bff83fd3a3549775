"""Gold coreference with errors of one kind. A link joins consecutive mentions of an entity.

An entity that the damage leaves with one mention is removed, since no resolver reports one.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

import numpy as np

from ctlib.document import Entities, Mention, as_entities
from ctlib.errors import InputError

KINDS = (
    "mentions dropped",
    "entities merged",
    "entities split",
    "random links cut",
    "longest links cut",
    "shortest links cut",
)


def damage(entities: Entities, kind: str, share: float, seed: int | Sequence[int]) -> Entities:
    """Damage a share of the mentions, entities or links.

    Under one seed, a larger share makes all the errors of a smaller one, and then more. "Entities
    split" makes the pieces of "random links cut", but deals each entity's mentions to them at
    random. So the first three kinds ignore the order of the text, and the cuts follow it.
    """
    if kind not in KINDS:
        raise InputError(f"damage must be one of {', '.join(KINDS)}, not {kind!r}")
    if not 0 <= share <= 1:
        raise InputError(f"a share of damage must be from 0 to 1, not {share!r}")
    rng = np.random.default_rng(seed)
    if kind == "mentions dropped":
        return _drop(entities, share, rng)
    if kind == "entities merged":
        return _merge(entities, share, rng)
    lengths = link_lengths(entities)
    sign = {"longest links cut": -1, "shortest links cut": 1}.get(kind, 0)
    order = np.lexsort([rng.random(len(lengths)), sign * lengths])
    if kind == "entities split":
        entities = tuple(tuple(e[i] for i in rng.permutation(len(e))) for e in entities)
    return _cut(entities, set(order[: round(share * len(order))]))


def link_lengths(entities: Entities) -> np.ndarray:
    """For each link, the words from the start of one mention to the start of the next."""
    return np.array([b.start - a.start for entity in entities for a, b in pairwise(entity)], int)


def _drop(entities: Entities, share: float, rng: np.random.Generator) -> Entities:
    mentions = [mention for entity in entities for mention in entity]
    chosen = rng.permutation(len(mentions))[: round(share * len(mentions))]
    dropped = {mentions[i] for i in chosen}
    return _tidy(([m for m in entity if m not in dropped] for entity in entities), entities)


def _merge(entities: Entities, share: float, rng: np.random.Generator) -> Entities:
    """In a random order, each of the first entities joins any one of those after it."""
    pool = [set(entities[i]) for i in rng.permutation(len(entities))]
    merges = round(share * max(len(pool) - 1, 0))
    for i in range(merges):
        pool[rng.integers(i + 1, len(pool))] |= pool[i]
    return as_entities(pool[merges:])


def _cut(entities: Entities, links: Collection[int]) -> Entities:
    """Cut these links, numbered as in `link_lengths`."""
    pieces, link = [], 0
    for first, *rest in entities:
        pieces.append([first])
        for mention in rest:
            if link in links:
                pieces.append([])
            pieces[-1].append(mention)
            link += 1
    return _tidy(pieces, entities)


def _tidy(pieces: Iterable[list[Mention]], gold: Entities) -> Entities:
    annotated = {entity for entity in gold if len(entity) == 1}
    return as_entities(p for p in pieces if len(p) > 1 or tuple(p) in annotated)
