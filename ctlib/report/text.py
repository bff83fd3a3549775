"""Prose and tables. Only `say` takes markup; everywhere else, text stays text."""

import json
import re
from collections.abc import Iterable
from html import escape
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display

from ctlib.stats import Condition, Estimate

INTERVAL = re.compile(r" (\[[−+\d.e%]+, [−+\d.e%]+\])")


def say(markdown: str, name: str | None = None) -> None:
    """Show computed Markdown. Pass whatever a user supplied through `plain` first."""
    show({"text/markdown": markdown, "text/plain": markdown}, name)


def glue(**values: object) -> None:
    """Keep each value as text, for the role `glue:text` to paste into a Markdown cell."""
    for name, value in values.items():
        prefix = "application/papermill.record/"  # No viewer shows it where it is made.
        about = {"scrapbook": {"name": name, "mime_prefix": prefix}}
        display(_Output({f"{prefix}text/plain": repr(str(value))}), raw=True, metadata=about)


def clearly(estimate: Estimate, above: str, below: str, neither: str, level: float = 0) -> str:
    """Words that claim a direction only if the whole interval does."""
    words = {"holds": above, "fails": below}
    return words.get(Condition("", estimate, ">", level).verdict, neither)


def plain(text: object) -> str:
    """Text that Markdown, MyST and HTML leave as it is."""
    return re.sub(r"[!#$%&*+:<=>@\[\\\]^_`{|}~-]", r"\\\g<0>", " ".join(str(text).split()))


def brief(value: object) -> str:
    """A parameter as text. An absolute path says nothing to a reader, so only its end is kept."""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False, default=str)
    return f"…/{Path(value).name}" if Path(value).is_absolute() else value


def listing(items: Iterable[object]) -> str:
    """The items as "a, b and c", or "none"."""
    *most, last = [str(item) for item in items] or ["none"]
    return f"{', '.join(most)} and {last}" if most else last


def number(value: float, spec: str = ".1f") -> str:
    """A number for prose: with a real minus sign, or "undefined"."""
    return "undefined" if pd.isna(value) else format(value, spec).replace("-", "−")


def p_value(p: float) -> str:
    """A p-value, for a table or to follow "p "."""
    if pd.isna(p):
        return "undefined"
    return "< .001" if p < 0.001 else f"= {p:.3f}".replace("0.", ".")


def table(frame: pd.DataFrame, caption: str, spec: str = ".1f", name: str | None = None) -> None:
    """Show a table that scrolls on a phone. Floats and Estimates are formatted by `spec`.

    An index is shown unless it is an unnamed row count.
    """
    cells = frame.astype(object).map(lambda value: _cell(value, spec))
    index = not (isinstance(frame.index, pd.RangeIndex) and frame.index.name is None)
    html = cells.to_html(index=index, index_names=False, border=0)
    # The theme gives the class "dataframe" colours that ignore its own dark mode.
    html = html.replace(' class="dataframe"', "", 1)
    prose = any(len(cell) > 40 for cell in cells.to_numpy().flat)
    text = f"{caption}\n{cells.to_string(index=index)}"
    show({"text/html": captioned(html, caption, prose), "text/plain": text}, name)


def captioned(table: str, caption: str, prose: bool = False, notes: Iterable[str] = ()) -> str:
    """An HTML table under its caption. The cells of a `prose` table wrap."""
    table = INTERVAL.sub(r" <small>\1</small>", table)
    return (
        f'<figure class="report{" prose" * prose}"><figcaption>{escape(caption)}</figcaption>'
        f'<div class="scroll" tabindex="0">{table}</div>'
        + "".join(f'<p class="figures">{escape(note)}</p>' for note in notes)
        + "</figure>"
    )


def show(data: dict[str, Any], name: str | None = None, **metadata: Any) -> None:
    """Display an output. With a `name`, MyST-NB's glue can paste it elsewhere."""
    if name:
        metadata["scrapbook"] = {"name": name, "mime_prefix": ""}  # MyST-NB's glue.
    if "text/html" in data:  # A dollar sign in a user's text must not start mathematics.
        data = data | {"text/html": f'<div class="mathjax_ignore">{data["text/html"]}</div>'}
    display(_Output(data), raw=True, metadata=metadata)


class _Output(dict):
    def __str__(self) -> str:
        """What `display` prints when a chapter runs as a plain script."""
        return self.get("text/plain", "")


def _cell(value: Any, spec: str) -> str:
    if isinstance(value, Estimate):
        return format(value, spec)
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    return format(value, "," if isinstance(value, Integral) else spec).replace("-", "−")
