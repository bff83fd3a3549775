"""Prose and tables. Only `say` and `finding` take Markdown; everywhere else, text stays text."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from numbers import Integral, Real
from typing import Any

import pandas as pd
from IPython.display import display

from ctlib.stats import Condition, Estimate, number

PROSE = 'style="text-align: left"'  # Jupyter sets every cell to the right.
UNBROKEN = 'style="white-space: nowrap"'


def say(markdown: str, answers: Mapping[str, str] | None = None) -> None:
    """Show Markdown, with a user's text passed through `plain`. `answers` are as in `finding`."""
    show({"text/markdown": markdown, "text/plain": markdown}, answers=answers)


def finding(markdown: str, headline: str = "", answers: Mapping[str, str] | None = None) -> None:
    """Show a chapter's finding, in two or three sentences.

    The front page shows the book's first three `headline`s. It also asks questions, by name, and
    `answers` gives a sentence without numbers for each that this chapter settles.
    """
    text = f"> **Finding.** {' '.join(markdown.split())}"
    data = {"text/markdown": text, "text/plain": text}
    show(data, finding=markdown, headline=" ".join(headline.split()), answers=answers)


def clearly(estimate: Estimate, above: str, below: str, neither: str, level: float = 0) -> str:
    """Words that claim a direction only if the whole interval does."""
    words = {"holds": above, "fails": below}
    return words.get(Condition("", estimate, ">", level).verdict, neither)


def plain(text: object) -> str:
    """Text that Markdown and HTML leave as it is."""
    return re.sub(r"[!#$%&*+:<=>@\[\\\]^_`{|}~-]", r"\\\g<0>", " ".join(str(text).split()))


def listing(items: Iterable[object]) -> str:
    """The items as "a, b and c", or "none"."""
    *most, last = [str(item) for item in items] or ["none"]
    return f"{', '.join(most)} and {last}" if most else last


def p_value(p: float) -> str:
    """A p-value, for a table or to follow "p "."""
    if pd.isna(p):
        return "undefined"
    return "< .001" if p < 0.001 else f"= {p:.3f}".replace("0.", ".")


def table(frame: pd.DataFrame, caption: str, spec: str = ".1f") -> None:
    """Show a table under its caption. Floats and Estimates are formatted by `spec`."""
    show_html(caption_html(caption) + table_html(frame, spec), f"{caption}\n{_text(frame, spec)}")


def table_html(frame: pd.DataFrame, spec: str = ".1f") -> str:
    """A table that scrolls on a phone. Its index is shown, unless that is a count of the rows."""
    index = not (isinstance(frame.index, pd.RangeIndex) and frame.index.name is None)
    cells = frame.astype(object).map(cell_html, spec=spec)
    cells = cells.rename(index=_label, columns=_label)
    html = cells.to_html(index=index, index_names=False, border=0, escape=False)
    # The theme gives the class "dataframe" colours that ignore its own dark mode.
    html = html.replace(' class="dataframe"', "", 1)
    return f'<div class="scroll" style="overflow-x: auto" tabindex="0">{html}</div>'


def cell_html(value: Any, spec: str) -> str:
    """A number stays on one line, an interval may go below it, and prose wraps."""
    text = escape(" ".join(_cell(value, spec).split()))
    if isinstance(value, Estimate):
        return re.sub(r"\[.*\]", rf"<small {UNBROKEN}>\g<0></small>", text)
    if len(text) > 24:
        return f'<div style="text-align: left; min-width: 10em">{text}</div>'
    return f"<span {UNBROKEN}>{text}</span>"


def caption_html(caption: str) -> str:
    return f'<p class="caption" style="font-size: 0.9em; text-align: left">{escape(caption)}</p>'


def show_html(html: str, text: str, **records: Any) -> None:
    show({"text/html": enclosed(html), "text/plain": text}, **records)


def enclosed(html: str) -> str:
    """A dollar sign in a user's text must not start mathematics."""
    return f'<div class="report mathjax_ignore tex2jax_ignore">{html}</div>'


def show(data: dict[str, Any], **records: Any) -> None:
    """Display an output. The `records` go in its metadata, where the book's build finds them."""
    display(data, raw=True, metadata={kind: record for kind, record in records.items() if record})


def _label(name: object) -> str:
    return escape(str(name))


def _text(frame: pd.DataFrame, spec: str) -> str:
    return frame.astype(object).map(_cell, spec=spec).to_string()


def _cell(value: Any, spec: str) -> str:
    if isinstance(value, Estimate):
        return format(value, spec)
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    return number(float(value), ",.0f" if isinstance(value, Integral) else spec)
