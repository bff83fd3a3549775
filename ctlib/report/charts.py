"""Interactive charts. In the book, one takes the place of the static figure that it is given to."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from ctlib.report.figures import COLOURS
from ctlib.stats import Cloud, segmented

SHAPES = {"contextual": "circle", "static": "square", "one-hot": "triangle-up"}


def switch(name: str, options: list[str]) -> alt.Parameter:
    """A menu that keeps the rows whose column `name` has the chosen option."""
    menu = alt.binding_select(options=options, name=f"{name} ")
    # Without `on`, a click on the chart would clear the choice.
    return alt.selection_point(
        "shown", fields=[name], bind=menu, value=options[0], on="none", clear=False
    )


def cloud(
    points: Cloud, titles: Mapping[str, str], label: str, chance: float | None, knee: float
) -> Any:
    """Score against F1, with a menu of the measures in `titles`. A point names its runs."""
    names = {"f1": "CoNLL F1", "system": "System", "epoch": "Epoch", "runs": "Runs"}
    table = points.table[[*names, "group", *titles]].round(1).rename(columns=names | dict(titles))
    lines = points.baselines[list(titles)].rename(columns=titles)
    if chance is not None:
        lines.loc["chance"] = chance
    groups = [*table.group.unique(), *lines.index]
    colours = alt.Scale(domain=groups, range=[COLOURS[group] for group in groups])
    shapes = [SHAPES.get(g, "stroke" if g in lines.index else "cross") for g in groups]
    legend = alt.Legend(title=None, orient="bottom", columns=3)
    shown = switch("Score", list(titles.values()))

    def layer(frame: pd.DataFrame) -> alt.Chart:
        folded = alt.Chart(frame).transform_fold(list(titles.values()), ["Score", "value"])
        values = pd.concat([table[list(titles.values())], lines]).stack()
        scale = alt.Scale(domain=[values.min(), values.max()], nice=True)
        return folded.transform_filter(shown).encode(
            alt.Y("value:Q", title=label, scale=scale),
            alt.Color("group:N", scale=colours, legend=legend),
        )

    dots = layer(table).mark_point(filled=True, size=40, strokeWidth=1.5, opacity=0.7)
    dots = dots.add_params(shown).encode(
        alt.X("CoNLL F1:Q"),
        alt.Shape("group:N", scale=alt.Scale(domain=groups, range=shapes), legend=None),
        tooltip=[*names.values(), alt.Tooltip("value:Q", title="Score")],
    )
    rules = layer(lines.round(1).rename_axis("group").reset_index()).mark_rule(strokeDash=[6, 3])
    x = np.array([table["CoNLL F1"].min(), knee, table["CoNLL F1"].max()])
    fits = {
        t: segmented(points.table.f1, points.table[m], knee).predict(x) for m, t in titles.items()
    }
    fit = layer(pd.DataFrame({"CoNLL F1": x, **fits})).mark_line()
    fit = fit.encode(x="CoNLL F1:Q", color=alt.value("black"))
    chart = rules.encode(tooltip=["group:N", "value:Q"]) + dots + fit
    return chart.properties(width="container", height=320)
