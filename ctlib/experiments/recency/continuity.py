"""How often a sentence has a Cb: with a memory, and under each discourse relation."""

from collections.abc import Iterable, Mapping, Sequence
from math import nan

import pandas as pd

from ctlib.centering.definition import centers, discourses
from ctlib.centering.settings import Settings
from ctlib.document import Document
from ctlib.errors import InputError
from ctlib.stats import Estimate, estimate


def cb_counts(documents: Iterable[Document], settings: Settings) -> dict[str, int]:
    """Of the "steps" between utterances, how many have a "cb", and how many a Cb that is "absent".

    An absent Cb does not occur in its own utterance, which only a memory allows.
    """
    steps = [
        utterance
        for document in documents
        for discourse in discourses(centers(document, None, settings), settings)
        for utterance in discourse[1:]
    ]
    occurs = [u.cb in u.cf for u in steps if u.cb is not None]
    return {"steps": len(steps), "cb": len(occurs), "absent": occurs.count(False)}


def cb_by_relation(
    documents: Iterable[Document], relations: Mapping[str, Sequence[str | None]]
) -> pd.DataFrame:
    """For each document and relation, the `pairs` of adjacent sentences and how many have a `cb`.

    `relations` is what `corpora.discourse_relations` returns. `words` sums the pairs' lengths.
    """
    rows = []
    for document in documents:
        sentences, joined = document.sentences, relations.get(document.id, ())
        if len(joined) != len(sentences):
            raise InputError(
                f"{document.id} has {len(sentences)} sentences, but relations for {len(joined)}"
            )
        # Skipping a null utterance would pair sentences that the relation does not join.
        utterances = centers(document, None, Settings(nulls="keep"))
        for n, relation in enumerate(joined):
            if n and relation:
                words = len(sentences[n - 1]) + len(sentences[n])
                rows.append((document.id, relation, 1, int(utterances[n].cb is not None), words))
    table = pd.DataFrame(rows, columns=["document", "relation", "pairs", "cb", "words"])
    return table.groupby(["document", "relation"], as_index=False).sum()


def lead_within_documents(
    pairs: pd.DataFrame, first: Sequence[str], second: Sequence[str]
) -> Estimate:
    """How much more often a Cb exists under the first relations, in the same document, in points.

    `pairs` is what `cb_by_relation` gives. Documents are weighted as by Mantel and Haenszel.
    """
    a, b = (by_document(pairs, relations) for relations in (first, second))
    size = (a.pairs + b.pairs).clip(lower=1)
    parts = (a.cb * b.pairs - b.cb * a.pairs) / size, a.pairs * b.pairs / size
    return estimate(_percent, *parts, average=True)


def share(pairs: pd.DataFrame, relations: Sequence[str]) -> Estimate:
    """The percentage of the pairs under these relations that have a Cb."""
    own = by_document(pairs, relations)
    return estimate(_percent, own.cb, own.pairs, average=True)


def by_document(pairs: pd.DataFrame, relations: Sequence[str]) -> pd.DataFrame:
    own = pairs[pairs.relation.isin(relations)].groupby("document")[["pairs", "cb", "words"]].sum()
    return own.reindex(pairs.document.unique(), fill_value=0)


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else nan
