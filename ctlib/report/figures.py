"""One style for every figure. It is five inches wide, so that its text can be read on a phone."""

from base64 import b64encode
from html import escape
from io import BytesIO
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from ctlib.report.text import caption_html, enclosed, show, show_html

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00", "#000000")
COLOURS = {"gold": PALETTE[5], "string match": PALETTE[3], "chance": "#555555"}
COLOURS |= zip(("strong", "weak"), PALETTE, strict=False)
COLOURS |= zip(("contextual", "static", "one-hot"), PALETTE, strict=False)
MARKERS = "os^DvPX"
METRIC_NAMES = {"not_nocb": "¬NOCB", "kp": "KP"}
METRIC_NAMES |= {name: name.title() for name in ("cheap", "coherence", "salience", "transition")}
CHART = "application/vnd.vegalite.v5+json"  # The newest that JupyterLab draws by itself.
CHART_TEXT = 13


def use_style() -> None:
    """Set the book's style. Figures keep a white ground, so one image serves both themes."""
    plt.rc("figure", figsize=(5, 3.4))
    plt.rc("figure.constrained_layout", use=True)
    plt.rc("font", size=10)
    plt.rc("axes", grid=True, axisbelow=True, titlesize=11, prop_cycle=plt.cycler(color=PALETTE))
    plt.rc("axes.spines", top=False, right=False)
    plt.rc("grid", color="#E6E6E6")
    plt.rc("legend", frameon=False, columnspacing=1, handletextpad=0.4)


def baselines(
    axes: Axes, gold: float, string_match: float, chance: float | None = 50, upright: bool = False
) -> None:
    """Draw the lines that a centering score is read against: `upright` if it runs along x."""
    draw: Any = axes.axvline if upright else axes.axhline
    lines = ("gold", gold, "--"), ("string match", string_match, "-."), ("chance", chance, ":")
    for label, value, dashes in lines:
        if value is not None:
            draw(value, color=COLOURS[label], linestyle=dashes, linewidth=1.3, label=label)


def legend(drawn: Figure, columns: int = 3) -> None:
    """Replace the panels' legends with one below them all, which names each thing once."""
    named: dict[str, Any] = {}
    for axes in drawn.axes:
        handles, labels = axes.get_legend_handles_labels()
        named |= zip(labels, handles, strict=True)
        axes.legend([], []).remove()
    drawn.legend(named.values(), named, loc="outside lower center", ncols=columns)


def intervals(axes: Axes, estimates: pd.DataFrame) -> None:
    """Plot a table of Estimates along x: its rows from the top down, and a colour a column."""
    places = np.arange(len(estimates))
    for i, (label, column) in enumerate(estimates.items()):
        y = places + 0.7 * ((i + 0.5) / estimates.shape[1] - 0.5)
        colour = COLOURS.get(label, PALETTE[i % len(PALETTE)])
        marker = MARKERS[i % len(MARKERS)]
        axes.hlines(y, [one.low for one in column], [one.high for one in column], colour)
        axes.plot([one.value for one in column], y, marker, color=colour, ms=5, label=label)
    axes.set_yticks(places, estimates.index, parse_math=False)
    axes.set_ylim(len(estimates) - 0.5, -0.5)
    axes.grid(visible=False, axis="y")


def figure(drawn: Figure, caption: str, alt: str, front: bool = False) -> None:
    """Show a figure over its caption. `alt` describes it to a reader who cannot see it.

    The book's first figure that is marked `front` goes on the front page too.
    """
    buffer = BytesIO()
    drawn.savefig(buffer, format="png", dpi=216, bbox_inches="tight", facecolor="white")
    plt.close(drawn)
    texts = [text for text in drawn.findobj(Text) if text.get_visible() and text.get_text()]
    points = min((float(text.get_fontsize()) for text in texts), default=10)
    png = buffer.getvalue()
    html = enclosed(_image(png, alt, points * 216 / 72) + caption_html(caption))
    data = {"text/html": html, "image/png": b64encode(png).decode(), "text/plain": caption}
    show(data, front=front and html)


def chart(drawn: Any, caption: str, alt: str) -> None:
    """Show an Altair chart over its caption. GitHub and print get a still picture of it."""
    import vl_convert

    sizes = {"labelFontSize": CHART_TEXT, "titleFontSize": CHART_TEXT}
    config = {"axis": sizes, "header": sizes, "legend": sizes | {"orient": "bottom"}}
    spec = drawn.to_dict()
    spec["$schema"] = "https://vega.github.io/schema/vega-lite/v5.json"
    spec["config"] = spec.get("config", {}) | config | {"text": {"fontSize": CHART_TEXT}}
    png = vl_convert.vegalite_to_png(spec, scale=2)
    data = {CHART: spec, "image/png": b64encode(png).decode(), "text/plain": alt}
    show(data, still=_image(png, alt, 2 * CHART_TEXT))
    show_html(caption_html(caption), caption)


def _image(png: bytes, alt: str, text_pixels: float) -> str:
    """An image at half its pixels. `data-text` lets a check tell how small its text is shown."""
    width = plt.imread(BytesIO(png)).shape[1]
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    size = f'width="{width // 2}" style="max-width: 100%" data-text="{text_pixels / width:.4f}"'
    return f'<img src="{source}" alt="{escape(alt)}" {size}>'
