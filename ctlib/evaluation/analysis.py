"""Where a resolver errs: by kind of mention, by distance to the antecedent, and by genre."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

from ctlib.document import Document, Entities
from ctlib.evaluation.matching import Clusters, Placed, match_mentions, sentence_of
from ctlib.evaluation.scores import conll_f1, evaluate

_KINDS = {"PRON": "pronoun", "PROPN": "name", "NOUN": "noun"}
_DISTANCES = {0: "0", 1: "1", 2: "2-4", 5: "5-9", 10: "10+"}  # Each from its fewest sentences
_TABLES = ("mentions", "kind", "distance", "genre")
_ORDER = (*_KINDS.values(), "zero", "other", *_DISTANCES.values())
WORST = 5


def error_analysis(
    key: Iterable[Document],
    predictions: Mapping[str, Entities],
    *,
    match: str = "exact",
    singletons: bool = True,
    zeros: str = "dependency",
) -> dict[str, list[dict[str, Any]]]:
    """Recall and precision of "mentions" by kind, and of links by "kind", "distance" and "genre".

    Each mention but an entity's first is a link, which is right if the other side also puts it
    with an earlier mention of that entity. A share of nothing is None. "worst" has the documents
    with the lowest CoNLL F1. The arguments are those of `evaluate`; kinds need the key's syntax.
    """
    documents = tuple(key)
    scores = evaluate(documents, predictions, match=match, singletons=singletons, zeros=zeros)
    judged: dict[tuple[str, str], dict[str, list[bool]]] = {}
    for d in documents:
        ours, theirs, partners = match_mentions(d, predictions[d.id], match, singletons, zeros)
        inverse = {k: r for r, k in partners.items()}
        directions = {"recall": (ours, theirs, inverse), "precision": (theirs, ours, partners)}
        for side, direction in directions.items():
            for table, group, right in _judge(d, *direction):
                judged.setdefault((table, group), {"recall": [], "precision": []})
                judged[table, group][side].append(right)
    tables: dict[str, list[dict[str, Any]]] = {table: [] for table in _TABLES}
    rank = {group: n for n, group in enumerate(_ORDER)}
    for table, group in sorted(judged, key=lambda pair: (rank.get(pair[1], -1), pair)):
        row: dict[str, Any] = {"group": group or "unknown"}
        for side, size in (("recall", "in_key"), ("precision", "in_response")):
            rights = judged[table, group][side]
            row |= {size: len(rights), side: sum(rights) / len(rights) if rights else None}
        tables[table].append(row)
    # A document with no mention on either side scores 0 through no fault of the resolver's.
    each = zip(conll_f1(scores.counts).tolist(), scores.ids, scores.counts.any(axis=1), strict=True)
    ranked = [{"document": id, "conll": f1} for f1, id, some in sorted(each) if some]
    return tables | {"worst": ranked[:WORST]}


def _judge(
    key: Document, entities: Clusters, others: Clusters, partners: dict[Placed, Placed]
) -> Iterator[tuple[str, str, bool]]:
    """For each mention and link of one side: a table, its group there, and whether it is right."""
    owner = {mention: n for n, entity in enumerate(others) for mention in entity}
    owner_of_partner = {mention: owner[partner] for mention, partner in partners.items()}
    for entity in entities:
        for mention in entity:
            yield "mentions", _kind(key, mention), mention in partners
        seen = set()
        for previous, mention in pairwise(entity):
            seen.add(owner_of_partner.get(previous))
            right = mention in partners and owner_of_partner[mention] in seen
            apart = sentence_of(key, mention) - sentence_of(key, previous)
            yield "kind", _kind(key, mention), right
            yield "distance", _DISTANCES[max(n for n in _DISTANCES if n <= apart)], right
            yield "genre", key.genre, right


def _kind(key: Document, mention: Placed) -> str:
    if mention.parents is not None:
        return "zero"
    if not key.syntax:
        return ""
    return _KINDS.get(key.syntax.upos[int(mention.head or 0)], "other")
