"""Calibrated scores of texts with their intervals, for people, for JSON and for a spreadsheet."""

import csv
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import nan, sqrt
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from ctlib.centering.metrics import METRICS
from ctlib.centering.results import LINKS, CalibratedDocument, CalibratedScores, Scores
from ctlib.corpora.files import Location
from ctlib.corpora.source import printable
from ctlib.document import Document
from ctlib.files import atomic
from ctlib.viewer.reading import BREAKS, list_breaks, spelt

if TYPE_CHECKING:
    import pandas as pd

FEWEST_SENTENCES = 3  # Two sentences have just one other order.
_KP_FIRST = sorted(METRICS, key=lambda metric: metric != "kp")


def interval(texts: Sequence[CalibratedDocument], copies: int, metric: str) -> tuple[float, float]:
    """A 95% interval of the mean score.

    Wilson's allows for which copies were drawn, each block of each being one trial. For several
    texts it is widened to Student's, which also allows for which texts were drawn.
    """
    from scipy.special import stdtrit

    shares = [text.scores[metric] / 100 for text in texts]
    mean, n = fmean(shares), len(texts)
    slack = 1.96**2 * sum(1 / text.blocks for text in texts) / (copies * n**2)
    middle = (mean + slack / 2) / (1 + slack)
    half = sqrt(slack * mean * (1 - mean) + slack**2 / 4) / (1 + slack)
    reach = float(stdtrit(n - 1, 0.975)) * stdev(shares) / sqrt(n) if n > 1 else 0
    low, high = min(middle - half, mean - reach), max(middle + half, mean + reach)
    return 100 * max(low, 0.0), 100 * min(high, 1.0)


def csv_text(frame: "pd.DataFrame") -> str:
    """A table in which no text can become a spreadsheet's formula."""

    def inert(cell: object) -> object:
        if not isinstance(cell, str):
            return cell
        return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)

    safe = frame.round(3).apply(lambda c: c if c.dtype.kind in "bif" else c.map(inert))
    return safe.to_csv(index=False, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)


def write_csv(frame: "pd.DataFrame", path: Location) -> None:
    with atomic(Path(path).expanduser()) as draft:
        draft.write_text(csv_text(frame), "utf-8")


@dataclass(frozen=True, repr=False)
class EssayScores:
    """The `documents` with their entities and `plain` scores, and why each `failed` file did.

    `calibrated` leaves out the texts that are too short to score.
    """

    documents: tuple[Document, ...]
    _files: Mapping[str, Path]
    plain: Scores
    calibrated: CalibratedScores
    failed: Mapping[Path, str]

    def to_dict(self) -> dict[str, Any]:
        """The plain scores' keys, with `calibrated` and `failed`, in types that JSON has."""
        whole, scored = self.plain.to_dict(), self.calibrated.documents
        short = self._too_short()
        for entry, document in zip(whole["documents"], self.documents, strict=True):
            entry["file"] = self._file(document)
            entry["too_short"] = document.id in short
            entry["sentences"] = [spelt(document, words) for words in document.sentences]
        calibrated = None
        if scored:
            calibrated = self.calibrated.to_dict() | {"intervals": self._intervals(scored)}
            for entry, text in zip(calibrated["documents"], scored, strict=True):
                entry["intervals"] = self._intervals([text])
        failed = [{"file": str(path), "cause": cause} for path, cause in self.failed.items()]
        return {"calibrated": calibrated, **whole, "failed": failed}

    def to_frame(self) -> "pd.DataFrame":
        """One row a text. One that is too short has no scores."""
        import pandas as pd

        scored = {text.id: text for text in self.calibrated.documents}
        rows = []
        for document, plain in zip(self.documents, self.plain.documents, strict=True):
            text = scored.get(document.id)
            row: dict[str, Any] = {
                "document": document.id,
                "file": self._file(document),
                "sentences": len(document.sentence_starts),
                "words": len(document.words),
                "too_short": text is None,
            }
            for metric in _KP_FIRST:
                names = (f"calibrated_{metric}{end}" for end in ("", "_low", "_high"))
                row |= zip(
                    names, self._estimate([text], metric) if text else [nan] * 3, strict=True
                )
            row |= {f"plain_{m}": plain.scores[m] if text else nan for m in _KP_FIRST}
            row |= {f"breaks_{kind}": len(found) for kind, found in plain.breaks.items()}
            row |= {name: getattr(text, name, nan) for name in ("links", "shuffled_links")}
            rows.append(row | {"signature": self.calibrated.signature})
        return pd.DataFrame(rows)

    def to_csv(self, path: Location) -> None:
        """Write `to_frame`. A name that a spreadsheet would take for a formula gets a `'` first."""
        write_csv(self.to_frame(), path)

    def __repr__(self) -> str:
        scored, short = self.calibrated.documents, self._too_short()
        parts = [self._summary()] if scored else []
        if len(self.documents) > 1 and scored:
            parts.append(self._table("document", {t.id: self._estimate([t], "kp") for t in scored}))
        parts.append([f"{name}: too short to score, as {why}" for name, why in short.items()])
        parts += [self._breaks(), [self.calibrated.signature]]
        return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)

    def _summary(self) -> list[str]:
        scored, copies = self.calibrated.documents, self.calibrated.copies
        rows = {metric: self._estimate(scored, metric) for metric in _KP_FIRST}
        mean = f", the mean of {len(scored)} texts" * (len(scored) > 1)
        return [
            "Calibrated score: {:.1f} (95% interval {:.1f} to {:.1f})".format(*rows["kp"]) + mean,
            f"That is how often the real order beats {copies} shuffled copies on KP. Chance is 50.",
            "",
            *self._table("metric", rows),
            LINKS.format_map(self.calibrated.to_dict()),
        ]

    def _breaks(self) -> list[str]:
        scored = self.calibrated.documents
        if len(self.documents) > 1 or not scored:
            return [f"{text.id}: {list_breaks(text.breaks)}" for text in scored]
        (document,), breaks = self.documents, scored[0].breaks
        lines = []
        for i, words in enumerate(document.sentences):
            if kinds := ", ".join(BREAKS[kind] for kind in breaks if i in breaks[kind]):
                sentence = textwrap.shorten(spelt(document, words), 60, placeholder=" ...")
                lines.append(f"{i + 1:4}  {kinds}: {sentence}")
        return ["Where it breaks, by sentence:", *lines] if lines else [list_breaks(breaks)]

    def _table(self, heading: str, rows: Mapping[str, tuple[float, float, float]]) -> list[str]:
        width = max(len(printable(name)) for name in (heading, *rows))
        return [
            f"{heading:{width}}  score    95% interval",
            *(
                f"{printable(name):{width}}  {score:5.1f}  {low:5.1f} to {high:5.1f}"
                for name, (score, low, high) in rows.items()
            ),
        ]

    def _estimate(
        self, texts: Sequence[CalibratedDocument], metric: str
    ) -> tuple[float, float, float]:
        mean = fmean(text.scores[metric] for text in texts)
        return mean, *interval(texts, self.calibrated.copies, metric)

    def _intervals(self, texts: Sequence[CalibratedDocument]) -> dict[str, list[float]]:
        return {metric: list(self._estimate(texts, metric)[1:]) for metric in METRICS}

    def _too_short(self) -> dict[str, str]:
        scored = {text.id for text in self.calibrated.documents}
        return {
            document.id: f"it has fewer than {FEWEST_SENTENCES} sentences"
            if len(document.sentence_starts) < FEWEST_SENTENCES
            else "fewer than two of its sentences mention an entity that recurs"
            for document in self.documents
            if document.id not in scored
        }

    def _file(self, document: Document) -> str | None:
        return str(self._files[document.id]) if document.id in self._files else None
