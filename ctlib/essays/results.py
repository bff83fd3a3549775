"""Calibrated scores of texts with their intervals, for people, for JSON and for a spreadsheet."""

import csv
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from math import nan, sqrt
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from ctlib.centering.metrics import METRICS
from ctlib.centering.results import LINKS, CalibratedDocument, CalibratedScores, DocumentScores
from ctlib.corpora.files import Location
from ctlib.corpora.source import printable
from ctlib.errors import InputError
from ctlib.files import atomic
from ctlib.viewer.reading import AGAINST_RATERS, DEPARTURES, list_departures

if TYPE_CHECKING:
    import pandas as pd

FEWEST_SENTENCES = 3  # Two sentences have just one other order.
WIDTH = 80
_KP_FIRST = sorted(METRICS, key=lambda metric: metric != "kp")
_FORMULA = re.compile(
    r"\s*(?![+-][\d.,]+(?:[eE][+-]?\d+)?%?\s*$)[=+@-]"
)  # A number such as -3 is none.


def interval(texts: Sequence[CalibratedDocument], copies: int, metric: str) -> list[float]:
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
    return [100 * max(low, 0.0), 100 * min(high, 1.0)]


def csv_text(frame: "pd.DataFrame") -> str:
    """A table as CSV, in which a text that a spreadsheet would take for a formula gets a `'`."""

    def inert(cell: object) -> object:
        if not isinstance(cell, str):
            return cell
        text = "\n".join(map(printable, re.split(r"\r?\n", cell)))
        return f"'{text}" if _FORMULA.match(cell) else text

    safe = frame.round(3).apply(lambda c: c if c.dtype.kind in "bif" else c.map(inert))
    safe = safe.rename(columns=inert)
    return safe.to_csv(index=False, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)


@dataclass(frozen=True)
class Essay:
    """One text's scores. `calibrated` is None if it is too short. A file has `spelt` sentences."""

    sentences: int
    words: int
    plain: DocumentScores
    calibrated: CalibratedDocument | None
    signature: str
    file: str | None = None
    spelt: Sequence[str] = ()


@dataclass(frozen=True, repr=False)
class EssayScores:
    """Each text's scores, and why each that `failed` did.

    Texts from a table or a Series have a row each in `labels`, and are None if they failed.
    """

    essays: Sequence[Essay | None]
    copies: int
    failed: Mapping[str, str]
    labels: "pd.DataFrame | None" = None

    def __post_init__(self) -> None:
        if not any(self.essays):
            raise InputError("none of the texts could be read")

    @property
    def calibrated(self) -> CalibratedScores:
        """The scores of the texts that are long enough."""
        essays = list(filter(None, self.essays))
        parts = dict.fromkeys(part for essay in essays for part in essay.signature.split("|"))
        scored = tuple(essay.calibrated for essay in essays if essay.calibrated)
        return CalibratedScores("|".join(parts), scored, self.copies)

    def to_dict(self) -> dict[str, Any]:
        """Everything, in types that JSON has. `scores` are calibrated, or None if too short."""
        whole, calibrated = self.calibrated, None
        documents = [self._entry(essay) for essay in self.essays if essay]
        headline: dict = {"signature": whole.signature, "scores": None, "intervals": None}
        if whole.documents:
            headline = whole.to_dict() | {"intervals": self._intervals(whole.documents)}
            calibrated = headline | {"documents": [d for d in documents if not d["too_short"]]}
        failed = [{"file": name, "cause": cause} for name, cause in self.failed.items()]
        return headline | {"documents": documents, "calibrated": calibrated, "failed": failed}

    def to_frame(self) -> "pd.DataFrame":
        """One row a text, after its labels if it has any. One that is too short has no scores."""
        import pandas as pd

        frame = pd.DataFrame([self._row(essay) if essay else {} for essay in self.essays])
        counts = frame.filter(regex="^(sentences|words|links|breaks_.*)$")
        frame = frame.astype(dict.fromkeys(counts, "Int64") | {"too_short": "boolean"})
        if self.labels is None:
            return frame
        frame = frame.drop(columns=["document", "file"]).set_axis(self.labels.index)
        frame = frame.rename(columns={name: f"ctlib_{name}" for name in self.labels})
        return pd.concat([self.labels, frame], axis="columns")

    def to_csv(self, path: Location) -> None:
        """Write `to_frame`, with no cell that a spreadsheet would take for a formula."""
        with atomic(Path(path).expanduser()) as draft:
            draft.write_text(csv_text(self.to_frame()), "utf-8")

    def __repr__(self) -> str:
        whole, essays = self.calibrated, list(filter(None, self.essays))
        scored, parts = whole.documents, []
        if scored:
            metrics = [(metric, *self._estimate(scored, metric)) for metric in _KP_FIRST]
            headline = "Calibrated score: {1:.1f} (95% interval {2:.1f} to {3:.1f})"
            mean = f", the mean of {len(scored)} texts" * (len(scored) > 1)
            meaning = f"That is how often the real order beats {self.copies} shuffled copies on KP."
            parts.append([headline.format(*metrics[0]) + mean, f"{meaning} Chance is 50."])
            parts[-1] += textwrap.wrap(f"It is no mark. {AGAINST_RATERS['score']}", WIDTH)
            parts.append([*_table("metric", metrics), LINKS.format_map(whole.to_dict())])
        if scored and len(essays) > 1:
            parts.append(_table("document", [(t.id, *self._estimate([t], "kp")) for t in scored]))
        parts.append([line for essay in essays for line in _remarks(essay, len(essays) == 1)])
        if scored:
            caution = f"A departure need not be a fault. {AGAINST_RATERS['no_cb']}"
            parts.append(textwrap.wrap(caution, WIDTH))
        parts.append([whole.signature])
        return "\n\n".join("\n".join(map(printable, lines)) for lines in parts)

    def _entry(self, essay: Essay) -> dict[str, Any]:
        entry = asdict(essay.plain) | dict.fromkeys(("scores", "standardised", "intervals"))
        if essay.calibrated:
            entry |= asdict(essay.calibrated) | {"intervals": self._intervals([essay.calibrated])}
            entry["plain_scores"] = essay.plain.scores
        if essay.spelt:
            entry["sentences"] = list(essay.spelt)
        return entry | {"file": essay.file, "too_short": not essay.calibrated}

    def _row(self, essay: Essay) -> dict[str, Any]:
        text = essay.calibrated
        row: dict[str, Any] = {"document": essay.plain.id, "file": essay.file}
        row |= {"sentences": essay.sentences, "words": essay.words, "too_short": not text}
        for metric in _KP_FIRST:
            names = [f"calibrated_{metric}{end}" for end in ("", "_low", "_high")]
            row |= zip(names, self._estimate([text], metric) if text else [nan] * 3, strict=True)
        row |= {f"plain_{m}": essay.plain.scores[m] if text else nan for m in _KP_FIRST}
        row |= {f"breaks_{kind}": len(found) for kind, found in essay.plain.breaks.items()}
        row |= {name: getattr(text, name, nan) for name in ("links", "shuffled_links")}
        return row | {"signature": essay.signature}

    def _estimate(self, texts: Sequence[CalibratedDocument], metric: str) -> list[float]:
        return [fmean(text.scores[metric] for text in texts), *interval(texts, self.copies, metric)]

    def _intervals(self, texts: Sequence[CalibratedDocument]) -> dict[str, list[float]]:
        return {metric: interval(texts, self.copies, metric) for metric in METRICS}


def _table(heading: str, rows: Sequence[tuple]) -> list[str]:
    width = max(len(heading), *(len(row[0]) for row in rows))
    lines = [f"{name:{width}}  {s:5.1f}  {low:5.1f} to {high:5.1f}" for name, s, low, high in rows]
    return [f"{heading:{width}}  score    95% interval", *lines]


def _remarks(essay: Essay, in_full: bool) -> list[str]:
    """Why a text is too short, or else where it departs from the theory."""
    name, breaks = essay.plain.id, essay.plain.breaks
    if not essay.calibrated:
        why = "fewer than two of its sentences mention an entity that recurs"
        if essay.sentences < FEWEST_SENTENCES:
            why = f"it has fewer than {FEWEST_SENTENCES} sentences"
        return [f"{name}: too short to score, as {why}"]
    if not (in_full and essay.spelt and any(breaks.values())):
        return [f"{name}: {list_departures(breaks)}"]
    lines = ["Departures from the theory, by sentence:"]
    for i, sentence in enumerate(essay.spelt):
        kinds = ", ".join(DEPARTURES[kind] for kind in breaks if i in breaks[kind])
        if kinds:
            lines.append(
                f"{i + 1:4}  {kinds}: {textwrap.shorten(sentence, 60, placeholder=' ...')}"
            )
    return lines
