"""Centering scores, for people, for JSON and for pandas."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import fsum
from typing import TYPE_CHECKING, Any

import numpy as np

from ctlib.centering.metrics import COUNTS, Discourse, breaks, counts, pronoun_rule
from ctlib.centering.ranking import units
from ctlib.centering.settings import Settings
from ctlib.document import Document

if TYPE_CHECKING:
    import pandas as pd

LINKS = "Links: {links} in the real order, and {shuffled_links:.1f} in a shuffled copy"
_LINKS = ("links", "shuffled_links")


@dataclass(frozen=True)
class DocumentScores:
    """One document's counts, summed over its blocks, and scores, averaged over them.

    `utterances` counts the non-null ones. A short block has them in fewer than two sentences,
    and scores 50. `pronoun_rule` says how often that rule "applies", and how often it then "holds".
    `breaks` lists utterances, from 0, under "no_cb", "rough_shift", "pronoun_rule" and "skipped".
    """

    id: str
    utterances: int
    counts: dict[str, int]
    scores: dict[str, float]
    standardised: dict[str, float]
    pronoun_rule: dict[str, int]
    blocks: int
    short_blocks: int
    breaks: dict[str, list[int]]


@dataclass(frozen=True, repr=False)
class Scores:
    """A corpus's centering scores, with the signature of the settings that gave them."""

    signature: str
    documents: tuple[DocumentScores, ...]

    @property
    def scores(self) -> dict[str, float]:
        """Each metric's mean over documents, from 0 to 100."""
        return _means([document.scores for document in self.documents])

    @property
    def standardised(self) -> dict[str, float]:
        """The same in standard deviations above the shuffled orders, which has no ceiling."""
        return _means([document.standardised for document in self.documents])

    def to_dict(self) -> dict[str, Any]:
        """Everything, in types that JSON has."""
        rules = [document.pronoun_rule for document in self.documents]
        return {
            "signature": self.signature,
            "scores": self.scores,
            "standardised": self.standardised,
            "pronoun_rule": {key: sum(rule[key] for rule in rules) for key in rules[0]},
            "blocks": sum(document.blocks for document in self.documents),
            "short_blocks": sum(document.short_blocks for document in self.documents),
            "documents": [asdict(document) for document in self.documents],
        }

    def to_frame(self) -> "pd.DataFrame":
        """One row a document. A standardised score's column ends in `_z`."""
        import pandas as pd

        frame = pd.DataFrame(
            {
                "document": d.id,
                "utterances": d.utterances,
                "blocks": d.blocks,
                "short_blocks": d.short_blocks,
                **d.scores,
                **{f"{name}_z": z for name, z in d.standardised.items()},
            }
            for d in self.documents
        )
        frame.attrs["signature"] = self.signature
        return frame

    def __repr__(self) -> str:
        whole = self.to_dict()
        width = max(map(len, whole["scores"]))
        rule = whole["pronoun_rule"]
        return "\n".join(
            [
                f"{'metric':{width}}  score  standardised",
                *(
                    f"{name:{width}}  {value:5.1f}  {whole['standardised'][name]:12.2f}"
                    for name, value in whole["scores"].items()
                ),
                f"Pronoun rule: holds {rule['holds']} of {rule['applies']} times",
                f"Documents: {len(self.documents)}; blocks: {whole['blocks']}; "
                f"too short to score, and so 50: {whole['short_blocks']}",
                self.signature,
            ]
        )


@dataclass(frozen=True)
class CalibratedDocument(DocumentScores):
    """A link joins a mention to an earlier one; `shuffled_links` is the mean over the copies.

    A block is short if no order of it has two utterances.
    """

    links: int
    shuffled_links: float


@dataclass(frozen=True, repr=False)
class CalibratedScores(Scores):
    """Scores against `copies` that the resolver read afresh. Fewer links in those raise them."""

    documents: tuple[CalibratedDocument, ...]
    copies: int

    def to_dict(self) -> dict[str, Any]:
        """Everything, in types that JSON has."""
        links = {key: sum(getattr(d, key) for d in self.documents) for key in _LINKS}
        return super().to_dict() | {"copies": self.copies, **links}

    def to_frame(self) -> "pd.DataFrame":
        """One row a document, with its links."""
        links = {key: [getattr(d, key) for d in self.documents] for key in _LINKS}
        return super().to_frame().assign(**links)

    def __repr__(self) -> str:
        table, signature = super().__repr__().rsplit("\n", 1)
        return "\n".join([table, LINKS.format_map(self.to_dict()), signature])


def summarise(
    document: Document,
    settings: Settings,
    blocks: Sequence[Discourse],
    names: Sequence[str],
    scores: np.ndarray,
    standardised: np.ndarray,
) -> dict[str, Any]:
    """The fields that plain and calibrated scores share, from linked blocks and their scores."""

    def means(values: np.ndarray) -> dict[str, float]:
        return dict(zip(names, values.mean(axis=0).tolist(), strict=True))

    starts, _ = units(document, settings)
    totals = np.sum([counts(block) for block in blocks], axis=0)
    rule = [holds for block in blocks for holds in pronoun_rule(block)]
    return {
        "id": document.id,
        "utterances": sum(bool(u.cf) for block in blocks for u in block),
        "counts": dict(zip(COUNTS, totals.tolist(), strict=True)),
        "scores": means(scores),
        "standardised": means(standardised),
        "pronoun_rule": {"applies": len(rule), "holds": sum(rule)},
        "blocks": len(blocks),
        "breaks": breaks(blocks, len(starts)),
    }


def signature(documents: Sequence[Document], settings: Settings, copies: int = 0) -> str:
    """The settings, and whatever was inferred rather than annotated."""
    orders = f"permutations:{settings.permutations}"
    parts = [settings.signature.replace(orders, f"copies:{copies}" if copies else orders)]
    if settings.weight == "semantic":
        kinds = {"approximated" if d.arguments is None else "annotated" for d in documents}
        parts.append("roles:" + "+".join(sorted(kinds)))
    sources = {d.syntax.source if d.syntax else "none" for d in documents}
    if sources != {"dependencies"}:
        parts.append("syntax:" + "+".join(sorted(sources)))
    return "|".join(parts)


def _means(rows: list[dict[str, float]]) -> dict[str, float]:
    # An exact sum does not depend on the order of the documents.
    return {name: fsum(row[name] for row in rows) / len(rows) for name in rows[0]}
