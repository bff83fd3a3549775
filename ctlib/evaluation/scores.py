"""From counts to recall, precision and F1."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ctlib.document import Document, Entities
from ctlib.errors import InputError
from ctlib.evaluation.counts import COUNTS, METRICS, count, count_paired
from ctlib.evaluation.matching import match_mentions

if TYPE_CHECKING:
    import pandas as pd

SIGNATURE = "coreference|version:1|follows:reference-scorer-8.01|match:exact|singletons:counted"


def f1_scores(counts: ArrayLike) -> dict[str, Any]:
    """`{metric: {"recall", "precision", "f1"}, "conll": f1}` as fractions, with 0/0 as 0.

    The last axis of `counts` is `COUNTS`, and each value has the shape of the other axes.
    """
    columns = count_columns(counts, COUNTS)
    recall, precision = ratio(columns[0::4], columns[1::4]), ratio(columns[2::4], columns[3::4])
    parts = recall, precision, ratio(2 * recall * precision, recall + precision)
    rows = zip(METRICS, *(part if part.ndim > 1 else part.tolist() for part in parts), strict=True)
    scores: dict[str, Any] = {m: {"recall": r, "precision": p, "f1": f} for m, r, p, f in rows}
    scores["conll"] = sum(scores[metric]["f1"] for metric in ("muc", "bcub", "ceafe")) / 3
    return scores


def conll_f1(counts: ArrayLike) -> Any:
    """The mean F1 of MUC, B³ and CEAFe: a number, or an array over the leading axes."""
    return f1_scores(counts)["conll"]


def count_columns(counts: ArrayLike, names: tuple[str, ...]) -> np.ndarray:
    """The counts with their last axis, which has an item for each name, moved to the front."""
    columns = np.moveaxis(np.asarray(counts, dtype=float), -1, 0)
    if len(columns) != len(names):
        raise ValueError(f"the last axis must hold {len(names)} counts, not {len(columns)}")
    return columns


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> Any:
    """A number or an array, with 0 where the denominator is 0."""
    share = np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator != 0)
    return share if share.ndim else float(share)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A row of `COUNTS` for each document, so that documents can be resampled."""

    ids: tuple[str, ...]
    counts: np.ndarray
    signature: str = SIGNATURE

    @property
    def conll(self) -> float:
        """The corpus's CoNLL F1, as a fraction."""
        return conll_f1(self.counts.sum(axis=0))

    def to_dict(self) -> dict[str, Any]:
        """The corpus's scores. Counts are added over documents before they are divided."""
        return {**f1_scores(self.counts.sum(axis=0)), "signature": self.signature}

    def to_frame(self) -> "pd.DataFrame":
        """A row for each document: its id, its counts and its own CoNLL F1."""
        import pandas as pd

        frame = pd.DataFrame(self.counts, columns=list(COUNTS))
        frame.insert(0, "document", self.ids)
        frame["conll"] = conll_f1(self.counts)
        frame.attrs["signature"] = self.signature
        return frame

    def __repr__(self) -> str:
        return f"<Evaluation of {len(self.ids)} documents: CoNLL F1 {100 * self.conll:.2f}>"


def evaluate(
    key: Iterable[Document],
    predictions: Mapping[str, Entities],
    *,
    match: str = "exact",
    singletons: bool = True,
    zeros: str = "dependency",
) -> Evaluation:
    """Score predicted entities, given by document id, against the key's.

    Every document needs an entry, if only an empty one: a mistyped id must not pass for a
    document in which nothing was found.

    Mentions `match` if they are "exact", or if they share a "head". Without `singletons`, entities
    of one mention are left out of both sides. `zeros` pair up by "dependency" or by "position".
    With any of these, or with zeros, the counts follow CorefUD's scorer.
    """
    if match not in ("exact", "head") or zeros not in ("dependency", "position"):
        raise InputError("match must be exact or head, and zeros dependency or position")
    documents = tuple(key)
    for document in documents:
        if not (document.annotated or document.entities):
            raise InputError(f"{document.id} cannot be a key: it has no gold entities")
        if document.id not in predictions:
            raise InputError(f"no predictions for the document {document.id!r}")
    ids = tuple(document.id for document in documents)
    pairs = [(document, predictions[document.id]) for document in documents]
    empty = any(d.empty_nodes or getattr(found, "response", d).empty_nodes for d, found in pairs)
    if (match, zeros) == ("exact", "dependency") and singletons and not empty:
        counts = [count(document.entities, found) for document, found in pairs]
        return Evaluation(ids, np.reshape(counts, (len(ids), len(COUNTS))))
    counts = []
    for document, found in pairs:
        ours, theirs, partners = match_mentions(document, found, match, singletons, zeros)
        counts.append(count_paired(ours, [list(map(partners.get, entity)) for entity in theirs]))
    signature = f"coreference|version:1|follows:corefud-scorer|match:{match}|zeros:{zeros}"
    signature += f"|singletons:{'counted' if singletons else 'left-out'}"
    return Evaluation(ids, np.reshape(counts, (len(ids), len(COUNTS))), signature)
