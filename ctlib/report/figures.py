"""One style for every figure."""

from base64 import b64encode
from html import escape
from io import BytesIO
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ctlib.report.text import show

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00", "#000000")
BLUE, VERMILION, GREEN, PURPLE, _, ORANGE, _ = PALETTE
COLOURS = {
    "gold": ORANGE,
    "string match": PURPLE,
    "chance": "#555555",
    "strong": BLUE,
    "weak": VERMILION,
    "contextual": BLUE,
    "static": VERMILION,
    "one-hot": GREEN,
    "other resolvers": "#333333",
}
MARKERS = "os^DvPX"
METRIC_NAMES = {
    "not_nocb": "¬NOCB",
    "cheap": "Cheap",
    "coherence": "Coherence",
    "salience": "Salience",
    "kp": "KP",
    "transition": "Transition",
}


def use_style() -> None:
    """Set the book's style. Figures keep a white ground, so one image serves both themes."""
    sns.set_theme(
        style="whitegrid",
        palette=list(PALETTE),
        font="DejaVu Sans",  # It ships with matplotlib, so every machine draws the same figure.
        font_scale=0.85,
        rc={
            "axes.spines.right": False,
            "axes.spines.top": False,
            "figure.constrained_layout.use": True,
            "figure.figsize": (7.5, 3.6),
            "grid.color": "#E6E6E6",
            "legend.frameon": False,
        },
    )


def baselines(axes: Axes, gold: float, string_match: float, chance: float | None = 50) -> None:
    """Draw the three lines that a centering score is read against. Each has its own dashes."""
    lines = ("gold", gold, "--"), ("string match", string_match, "-."), ("chance", chance, ":")
    for label, value, dashes in lines:
        if value is not None:
            axes.axhline(value, color=COLOURS[label], linestyle=dashes, linewidth=1.3, label=label)


def by_group(groups: pd.Series) -> dict[str, Any]:
    """Seaborn's arguments for a colour and a marker to each embedding, alike in every figure."""
    markers = dict(zip(("contextual", "static", "one-hot", "other resolvers"), "os^X", strict=True))
    return {"hue": groups, "style": groups, "palette": COLOURS, "markers": markers}


def legend(drawn: Figure, columns: int = 4) -> None:
    """Replace the panels' legends with one below them all, which names each thing once."""
    named: dict[str, Any] = {}
    for axes in drawn.axes:
        handles, labels = axes.get_legend_handles_labels()
        named |= zip(labels, handles, strict=True)
        if own := axes.get_legend():
            own.remove()
    drawn.legend(named.values(), named, loc="outside lower center", ncols=columns)


def intervals(axes: Axes, estimates: pd.DataFrame) -> None:
    """Plot a table of Estimates: its rows along x, and a colour and marker for each column."""
    places = np.arange(len(estimates))
    for i, (label, column) in enumerate(estimates.items()):
        x = places + 0.7 * ((i + 0.5) / estimates.shape[1] - 0.5)
        colour = COLOURS.get(label, PALETTE[i % len(PALETTE)])
        axes.vlines(x, [e.low for e in column], [e.high for e in column], colour)
        marker = MARKERS[i % len(MARKERS)]
        axes.plot(x, [e.value for e in column], marker, color=colour, markersize=4.5, label=label)
    axes.set_xticks(places, estimates.index)
    axes.grid(visible=False, axis="x")


def figure(
    drawn: Figure, caption: str, alt: str, name: str | None = None, chart: Any = None
) -> None:
    """Show a figure over its caption. `alt` describes it to a reader who cannot see it.

    An Altair `chart` takes its place in the book's pages, but not in print or in a notebook.
    """
    buffer = BytesIO()
    drawn.savefig(buffer, format="png", dpi=170, bbox_inches="tight", facecolor="white")
    plt.close(drawn)
    png = b64encode(buffer.getvalue()).decode()
    live = ""
    if chart is not None:
        spec = escape(chart.to_json(indent=None, separators=(",", ":")))
        live = f'<div class="chart" data-chart="{spec}"></div>'
    html = (
        '<figure class="report"><div class="scroll" tabindex="0">'
        f'<img src="data:image/png;base64,{png}" alt="{escape(alt)}"></div>'
        f"{live}<figcaption>{escape(caption)}</figcaption></figure>"
    )
    show({"text/html": html, "image/png": png, "text/plain": alt}, name)
