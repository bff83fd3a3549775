"""Verdicts: one claim with its conditions in a chapter, and all of them on the front page."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from math import isnan
from typing import Any

from ctlib.report.quoted import CLAIMS
from ctlib.report.text import captioned, show
from ctlib.stats import Condition, verdict

MARKS = {"holds": "✓", "fails": "✗", "undecided": "?"}


def claim(
    number: int,
    conditions: Sequence[Condition],
    ours: str,
    whole_documents: Sequence[Condition] = (),
    spec: str = ".1f",
) -> None:
    """Show a claim's conditions and verdict, and record them for the front page.

    `ours` is the estimate to set beside the paper's figure. `conditions` decide the verdict;
    `whole_documents` repeats them, in the same order, without a window.
    """
    statement, source, paper = CLAIMS[number]
    sets = [conditions, whole_documents] if whole_documents else [conditions]
    header = ["Condition", *(["In windows", "On whole documents"] if sets[1:] else ["Estimate"])]
    rows = [
        [
            escape(f"{row[0].name} {row[0].side}\N{NO-BREAK SPACE}{row[0].threshold:g}"),
            *(f"{c.estimate:{spec}} {_badge(c.verdict)}" for c in row),
        ]
        for row in zip(*sets, strict=True)
    ]
    verdicts = [verdict(each) for each in sets]
    rows.append(["<b>Verdict</b>", *map(_badge, verdicts)])
    caption = f"Claim {number}: {statement}. Quoted from {source}: {paper}. Here: {ours}."
    every = [c for each in sets for c in each]
    caption = " ".join([caption, *dict.fromkeys(c.obstacle for c in every if c.obstacle)])
    if any(isnan(c.estimate.low) and not c.obstacle for c in every):
        caption += " These data are too few to test a condition that has no interval."
    html = f'<div id="claim-{number}">{captioned(_table(header, rows), caption, True)}</div>'
    record = {"number": number, "ours": ours, "verdicts": verdicts}
    show({"text/html": html, "text/plain": f"{caption} Verdict: {verdicts[0]}."}, claim=record)


def outcome(conditions: Sequence[Condition], whole_documents: Sequence[Condition]) -> str:
    """A claim's two verdicts as Markdown, to end a sentence that begins "The claim that…"."""
    words = {"holds": "holds", "fails": "fails", "undecided": "is undecided"}
    windows, whole = words[verdict(conditions)], words[verdict(whole_documents)]
    if windows == whole:
        return f"**{windows}**, both in windows and on whole documents"
    return f"**{windows}** in windows, and **{whole}** on whole documents"


def answer(place: int, sentence: str) -> None:
    """Give the front page's answer a sentence of plain text. Sentences are ordered by `place`."""
    show({"text/plain": sentence}, answer={"place": place, "sentence": sentence})


def overview(records: Iterable[Mapping[str, Any]]) -> str:
    """The HTML table of the claims that `claim` recorded, each given the `page` it is on."""
    rows = []
    for record in sorted(records, key=lambda record: record["number"]):
        number = record["number"]
        statement, source, paper = CLAIMS[number]
        first, *whole = map(_badge, record["verdicts"])
        rows.append(
            [
                str(number),
                f'<a href="{escape(record["page"])}#claim-{number}">{escape(statement)}</a>',
                escape(f"{paper} ({source})"),
                escape(record["ours"]),
                first,
                whole[0] if whole else "–",
            ]
        )
    header = ["", "Claim", "Quoted", "Here", "Verdict", "On whole documents"]
    caption = "Brackets hold 95% intervals. Each claim links to its evidence."
    return captioned(_table(header, rows), caption, prose=True)


def _badge(outcome: str) -> str:
    return f'<span class="verdict {outcome}">{MARKS[outcome]} {outcome}</span>'


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{cell}</th>" for cell in header)
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
