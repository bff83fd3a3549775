"""Verdicts: one claim with its conditions in a chapter, and all of them on the front page."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from html import escape
from math import isnan
from typing import Any

from ctlib.report.quoted import CLAIMS, PARTS
from ctlib.report.text import captioned, show
from ctlib.stats import Condition, verdict

UNMEASURED = "not measured"
MARKS = {"holds": "✓", "fails": "✗", "absent": "✗", "undecided": "?", UNMEASURED: "–"}
_VERBS = {"holds": "holds", "fails": "fails", "absent": "is absent", "undecided": "is undecided"}


def judge(
    number: int,
    conditions: Callable[[str], Sequence[Condition]],
    measures: Collection[str],
    ours: str,
    spec: str = ".1f",
    part: str = "",
) -> str:
    """Show a claim's "reproduced" and "calibrated" verdicts, and record them for the front page.

    `conditions` gives those of one of the `measures`. The result is Markdown that ends a sentence
    which begins "The claim that…".
    """
    columns = {
        m.title(): conditions(m) if m in measures else [] for m in ("reproduced", "calibrated")
    }
    first, second = _show(number, part, columns, ours, spec)
    if second == UNMEASURED:
        return f"**{_VERBS[first]}** by the paper's score"
    if first == second:
        return f"**{_VERBS[first]}**, both by the paper's score and calibrated"
    return f"**{_VERBS[first]}** by the paper's score, and **{_VERBS[second]}** once calibrated"


def claim(
    number: int,
    conditions: Sequence[Condition],
    ours: str,
    whole_documents: Sequence[Condition] = (),
    spec: str = ".1f",
    part: str = "",
) -> None:
    """Show a claim's conditions and verdict, and record them for the front page.

    `ours` is the estimate to set beside the paper's figure. `conditions` decide the verdict;
    `whole_documents` repeats them, in the same order, without a window.
    """
    both = {"In windows": conditions, "On whole documents": whole_documents}
    _show(number, part, both if whole_documents else {"Estimate": conditions}, ours, spec)


def outcome(conditions: Sequence[Condition], whole_documents: Sequence[Condition]) -> str:
    """A claim's two verdicts as Markdown, to end a sentence that begins "The claim that…"."""
    windows, whole = _VERBS[verdict(conditions)], _VERBS[verdict(whole_documents)]
    if windows == whole:
        return f"**{windows}**, both in windows and on whole documents"
    return f"**{windows}** in windows, and **{whole}** on whole documents"


def answer(place: int, sentence: str) -> None:
    """Give the front page a finding, in plain text. Findings are ordered by `place`."""
    show({"text/plain": sentence}, answer={"place": place, "sentence": sentence})


def overview(records: Iterable[Mapping[str, Any]]) -> str:
    """The HTML table of the claims that were recorded, each given the `page` it is on."""
    rows = []
    for record in sorted(records, key=lambda record: (record["number"], record["part"])):
        name = f"{record['number']}{record['part']}"
        statement, source, paper = _quoted(record["number"], record["part"])
        link = f'<a href="{escape(record["page"])}#claim-{name}">{escape(statement)}</a>'
        figures = escape(f"Here: {record['ours']}. Quoted: {paper} ({source}).")
        first, *rest = map(_badge, record["verdicts"])
        second = rest[0] if "Calibrated" in record["columns"] else ""
        rows.append([f'{name}. {link}<div class="figures">{figures}</div>', first, second])
    caption = "Brackets hold 95% intervals. Each claim links to its evidence."
    return captioned(_table(["Claim", "Reproduced", "Calibrated"], rows), caption, prose=True)


def _show(
    number: int, part: str, columns: Mapping[str, Sequence[Condition]], ours: str, spec: str
) -> list[str]:
    statement, source, paper = _quoted(number, part)
    sets = list(columns.values())
    rows = [
        [
            escape(f"{c.name} {c.side}\N{NO-BREAK SPACE}{c.threshold:g}"),
            *(f"{own[i].estimate:{spec}} {_badge(own[i].verdict)}" if own else "" for own in sets),
        ]
        for i, c in enumerate(sets[0])
    ]
    verdicts: list[str] = [verdict(own) if own else UNMEASURED for own in sets]
    rows.append(["<b>Verdict</b>", *map(_badge, verdicts)])
    notes = [c.obstacle for own in sets for c in own]
    for (title, own), found in zip(columns.items(), verdicts, strict=True):
        where = f"{title}: " if len(sets) > 1 else ""
        notes += [_open(c, spec, where) for c in own if found == c.verdict == "undecided"]
    caption = f"Claim {number}{part}: {statement}. Quoted from {source}: {paper}. Here: {ours}."
    notes = [*filter(None, dict.fromkeys(notes))]
    html = captioned(_table(["Condition", *columns], rows), caption, prose=True, notes=notes)
    record = {"number": number, "part": part, "ours": ours, "verdicts": verdicts}
    text = " ".join([caption, *notes, f"Verdict: {' / '.join(verdicts)}."])
    data = {"text/html": f'<div id="claim-{number}{part}">{html}</div>', "text/plain": text}
    show(data, claim=record | {"columns": list(columns)})
    return verdicts


def _open(condition: Condition, spec: str, where: str) -> str:
    """What an undecided condition rules out, and what would decide it."""
    found = condition.estimate
    if condition.obstacle:
        return ""
    if isnan(found.low):
        return "These data are too few to test a condition that has no interval."
    if not found.low <= condition.threshold <= found.high:
        return f"{where}“{condition.name}” ends within its Monte Carlo error of the threshold."
    gap = abs(found.value - condition.threshold)
    close = gap <= found.detectable / 10
    times = "over 100" if close else f"about {(found.detectable / gap) ** 2:.0f}"
    low, high = (format(end, spec).replace("-", "−") for end in (found.low, found.high))
    return (
        f"{where}“{condition.name}” is not below {low} or above {high}. If the estimate is right, "
        f"{times} times the documents and runs would decide it."
    )


def _quoted(number: int, part: str) -> tuple[str, str, str]:
    statement, source, paper = CLAIMS[number]
    statement, paper = PARTS[number, part] if part else (statement, paper)
    return statement, source, paper


def _badge(outcome: str) -> str:
    return f'<span class="verdict {outcome.split()[-1]}">{MARKS[outcome]} {outcome}</span>'


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{cell}</th>" for cell in header)
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f'<table class="claims"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
