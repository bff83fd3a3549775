"""Where a resolver errs: by kind of mention, by distance to the antecedent, and by genre."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ctlib.corpora.places import Placed
from ctlib.document import Document, Entities
from ctlib.evaluation.matching import match_mentions, sentence_of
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
    tally: Counter[tuple[str, str, str, bool]] = Counter()
    for d in documents:
        ours, theirs, partners = match_mentions(d, predictions[d.id], match, singletons, zeros)
        inverse = {k: r for r, k in partners.items()}
        for side, entities, others, partner in (
            ("recall", ours, theirs, inverse),
            ("precision", theirs, ours, partners),
        ):
            owner = {m: n for n, entity in enumerate(others) for m in entity}
            for entity in entities:
                seen: set[int] = set()
                for n, mention in enumerate(entity):
                    kind, other = _kind(d, mention), partner.get(mention)
                    tally["mentions", kind, side, other is not None] += 1
                    if n:
                        gap = sentence_of(d, mention) - sentence_of(d, entity[n - 1])
                        distance = [*_DISTANCES.values()][bisect_right([*_DISTANCES], gap) - 1]
                        for group in zip(_TABLES[1:], (kind, distance, d.genre), strict=True):
                            tally[*group, side, other is not None and owner[other] in seen] += 1
                    seen.update([owner[other]] if other else [])
    tables: dict[str, list[dict[str, Any]]] = {table: [] for table in _TABLES}
    rank = {group: n for n, group in enumerate(_ORDER)}
    for table, name in sorted({k[:2] for k in tally}, key=lambda k: (rank.get(k[1], -1), k)):
        row: dict[str, Any] = {"group": name or "unknown"}
        for side, size in (("recall", "in_key"), ("precision", "in_response")):
            right, wrong = tally[table, name, side, True], tally[table, name, side, False]
            row |= {size: right + wrong, side: right / (right + wrong) if right + wrong else None}
        tables[table].append(row)
    # A document with no mention on either side scores 0 through no fault of the resolver's.
    each = zip(conll_f1(scores.counts).tolist(), scores.ids, scores.counts.any(axis=1), strict=True)
    tables["worst"] = [{"document": id, "conll": f1} for f1, id, some in sorted(each) if some][
        :WORST
    ]
    return tables


def _kind(key: Document, mention: Placed) -> str:
    if mention.parents is not None:
        return "zero"
    return _KINDS.get(key.syntax.upos[int(mention.head or 0)], "other") if key.syntax else ""
