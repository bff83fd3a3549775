"""A claim, its verdicts, and the record of them that the front page collects."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from math import isnan
from typing import Any

from ctlib.report.text import PROSE, UNBROKEN, caption_html, cell_html, listing, show_html
from ctlib.stats import Condition, number, verdict

MARKS = {"holds": "✓", "fails": "✗", "absent": "✗", "undecided": "?"}
VERBS = {"holds": "holds", "fails": "fails", "absent": "is absent", "undecided": "is undecided"}
MEASURE_NAMES = {"paper": "The paper's score", "calibrated": "Calibrated"}
WAYS = {"": "", "paper": "by the paper's score", "calibrated": "once calibrated"}


@dataclass(frozen=True)
class Claim:
    """A statement, and the conditions that decide it: a list, or a list for each measure.

    `quoted` gives a paper's own figure with its source, and `spec` formats the estimates.
    """

    id: str | int
    text: str
    conditions: Sequence[Condition] | Mapping[str, Sequence[Condition]]
    quoted: str = ""
    spec: str = ".1f"

    @property
    def measures(self) -> Mapping[str, Sequence[Condition]]:
        """The conditions of each measure. A plain list has the measure ""."""
        return self.conditions if isinstance(self.conditions, Mapping) else {"": self.conditions}

    @property
    def verdicts(self) -> dict[str, str]:
        """For each measure: holds, fails, absent or undecided."""
        return {measure: verdict(own) for measure, own in self.measures.items()}

    @property
    def words(self) -> str:
        """The verdicts as Markdown, to end a sentence that begins "The claim that…"."""
        ways: dict[str, list[str]] = {}
        for measure, outcome in self.verdicts.items():
            ways.setdefault(outcome, []).append(_way(measure))
        return ", but ".join(f"**{VERBS[one]}** {listing(ways[one])}".strip() for one in ways)


def verdicts(*claims: Claim) -> None:
    """Show each claim with its estimates and verdicts, and enter it in the front page's table."""
    for claim in claims:
        anchor = "claim-" + re.sub(r"\W", "-", str(claim.id))
        title = f"Claim {claim.id}. {claim.text}"
        notes = _reasons(claim)
        if claim.quoted:
            notes.append(f"Quoted: {claim.quoted}")
        html = f'<p id="{anchor}"><b>{escape(title)}</b></p>{_table(claim)}'
        html += "".join(caption_html(note) for note in notes)
        text = "\n".join([f"{title}: {claim.words}", *notes])
        show_html(html, text, claim=_record(claim) | {"anchor": anchor})


def _table(claim: Claim) -> str:
    """A row for each condition, and a column for each measure."""
    rows: dict[str, dict[str, str]] = {}
    for measure, conditions in claim.measures.items():
        for one in conditions:
            rule = escape(f"{one.name} {one.side}\N{NO-BREAK SPACE}{number(one.threshold, 'g')}")
            estimate = cell_html(one.estimate, claim.spec)
            rows.setdefault(rule, {})[measure] = f"{MARKS[one.verdict]}&nbsp;{estimate}"
    rows["<b>Verdict</b>"] = {measure: _badge(one) for measure, one in claim.verdicts.items()}
    titles = (escape(MEASURE_NAMES.get(name, name) or "Estimate") for name in claim.measures)
    html = f"<thead><tr><th {PROSE}>Condition</th><th>{'</th><th>'.join(titles)}</th></tr></thead>"
    for rule, row in rows.items():
        cells = "".join(f"<td>{row.get(measure, '')}</td>" for measure in claim.measures)
        html += f"<tr><td {PROSE}>{rule}</td>{cells}</tr>"
    return f'<div class="scroll" style="overflow-x: auto"><table>{html}</table></div>'


def _reasons(claim: Claim) -> list[str]:
    """Why each undecided condition is so."""
    reasons = []
    for measure, conditions in claim.measures.items():
        for one in conditions:
            if one.verdict == "undecided":
                opening = f"“{one.name}” is undecided {_way(measure)}".strip()
                reasons.append(one.obstacle or f"{opening}: {_doubt(one, claim.spec)}")
    return list(dict.fromkeys(reasons))


def _doubt(condition: Condition, spec: str) -> str:
    found = condition.estimate
    if isnan(found.low):
        return "these data are too few to give it an interval."
    if not found.low < condition.threshold < found.high:
        return (
            "its interval ends so near the threshold that another draw of the resamples could put "
            "that end on the other side."
        )
    gap = abs(found.value - condition.threshold)
    times = "over 100"
    if gap > found.detectable / 10:
        times = f"about {(found.detectable / gap) ** 2:.0f}"
    return (
        f"it may be anything from {number(found.low, spec)} to "
        f"{number(found.high, spec)}. If the estimate is right, {times} times the documents and "
        "runs would decide it."
    )


def _record(claim: Claim) -> dict[str, Any]:
    estimates = {}
    for measure, conditions in claim.measures.items():
        triples = [(c.estimate.value, c.estimate.low, c.estimate.high) for c in conditions]
        estimates[measure] = [[None if isnan(x) else float(x) for x in row] for row in triples]
    badges = [f"{_badge(one)} {escape(_way(name))}" for name, one in claim.verdicts.items()]
    about = {"id": str(claim.id), "text": claim.text, "badges": "<br>".join(badges)}
    return about | {"verdicts": claim.verdicts, "estimates": estimates}


def _way(measure: str) -> str:
    return WAYS.get(measure, f"({measure})")


def _badge(outcome: str) -> str:
    return f'<b class="verdict {outcome}" {UNBROKEN}>{MARKS[outcome]} {outcome}</b>'
