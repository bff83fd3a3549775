"""Interactive charts. In the book, one takes the place of the static figure that it is given to."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import pandas as pd

from ctlib.report.figures import COLOURS
from ctlib.stats import Cloud, segmented

SHAPES = {"contextual": "circle", "static": "square", "one-hot": "triangle-up"}


def menu(label: str, options: Mapping[str, str]) -> alt.Parameter:
    """A choice among the keys of `options`, which shows their values."""
    choice = alt.binding_select(options=[*options], labels=[*options.values()], name=f"{label} ")
    return alt.param("shown", bind=choice, value=next(iter(options)))


def cloud(
    points: Cloud, titles: Mapping[str, str], label: str, chance: float | None, knee: float
) -> Any:
    """Score against F1, with a menu of the measures in `titles`. A point names its runs."""
    table, measures, shown = points.table, list(titles), menu("Score", titles)
    levels = points.baselines[measures].copy()
    if chance is not None:
        levels.loc["chance"] = chance
    x = [table.f1.min(), knee, table.f1.max()]
    fits = pd.DataFrame({m: segmented(table.f1, table[m], knee).predict(x) for m in measures})

    groups = [*table.group.unique(), *levels.index]
    shapes = [SHAPES.get(g, "stroke" if g in levels.index else "cross") for g in groups]
    legend = alt.Legend(title=None, orient="bottom", columns=3)
    colours = alt.Scale(domain=groups, range=[COLOURS[group] for group in groups])
    colour = alt.Color("group:N", scale=colours, legend=legend)
    # One axis for all the measures, so that a switch shows how far the points move.
    values = pd.concat([table[measures], levels]).stack()
    y = alt.Y(
        "score:Q", title=label, scale=alt.Scale(domain=[values.min(), values.max()], nice=True)
    )

    def layer(frame: pd.DataFrame) -> alt.Chart:
        folded = alt.Chart(frame.round(1)).transform_fold([*measures], ["measure", "score"])
        return folded.transform_filter(alt.datum.measure == shown).encode(y)

    across, about = alt.X("f1:Q", title="CoNLL F1"), ["system", "epoch", "f1", "runs"]
    dots = layer(table[[*about, "group", *measures]]).mark_point(filled=True, size=40)
    dots = dots.encode(
        across,
        colour,
        alt.Shape("group:N", scale=alt.Scale(domain=groups, range=shapes), legend=legend),
        tooltip=["score:Q", *about],
    )
    rules = layer(levels.rename_axis("group").reset_index()).mark_rule(strokeDash=[6, 3], size=2)
    fit = layer(fits.assign(f1=x)).mark_line(color="black", size=1.5).encode(across)
    chart = rules.encode(colour, tooltip=["group:N", "score:Q"]) + fit + dots
    return chart.add_params(shown).properties(width="container", height=320)
