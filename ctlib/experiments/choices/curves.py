"""Specification curves: a result under every combination of choices, over the choices made."""

from collections.abc import Mapping
from dataclasses import astuple

import altair as alt
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ctlib.report.charts import menu
from ctlib.report.figures import BLUE, COLOURS, METRIC_NAMES, VERMILION, legend


def option_name(choice: str, option: object) -> str:
    """An option of a specification, in words that can stand alone."""
    if choice == "window":
        return f"windows of {option}" if option else "whole documents"
    if choice == "metric":
        return {**METRIC_NAMES, "kp_z": "standardised KP"}[str(option)]
    if choice == "nulls":
        return "nulls kept" if option == "keep" else "nulls skipped"
    return f"{option} {'aggregation' if choice == 'aggregate' else choice}"


def specification_curves(results: Mapping[str, pd.Series], primary: tuple) -> Figure:
    """A column for each titled series of Estimates, whose index has a level for each choice."""
    drawn, (curves, charts) = plt.subplots(
        2,
        len(results),
        sharex="col",
        squeeze=False,
        figsize=(7.5, 6.6),
        height_ratios=(2, 3),
    )
    for curve, chart, (title, found) in zip(curves, charts, results.items(), strict=True):
        numbers = pd.DataFrame(map(astuple, found), found.index, ["value", "low", "high"])
        numbers = numbers.sort_values("value", kind="stable")
        ranks = np.arange(1, len(numbers) + 1)
        band = {"color": BLUE, "alpha": 0.25, "linewidth": 0, "step": "mid"}
        curve.fill_between(ranks, numbers.low, numbers.high, **band, label="95% interval")
        curve.plot(ranks, numbers.value, color=BLUE, label="estimate")
        rank = list(numbers.index).index(primary) + 1
        curve.plot(rank, found[primary].value, "D", color=VERMILION, label="primary specification")
        curve.axhline(0, color=COLOURS["chance"], linestyle=":")
        curve.set(title=title, xlim=(0, len(ranks) + 1))
        _chart(chart, numbers.index, found.index)
        chart.tick_params(labelleft=chart is charts[0])
    legend(drawn)
    return drawn


def _chart(axes: Axes, ranked: pd.MultiIndex, index: pd.MultiIndex) -> None:
    """A row for each option, with a tick at the rank of each specification that takes it."""
    rows, y = {}, 0.0
    for choice in index.names:
        for option in index.unique(choice):
            ranks = np.flatnonzero(ranked.get_level_values(choice) == option) + 1
            axes.vlines(ranks, y - 0.36, y + 0.36, "#333333", linewidth=0.5)
            rows[y] = option_name(choice, option)
            y -= 1
        y -= 0.6
    axes.set_yticks(list(rows), list(rows.values()))
    axes.set(xlabel="Specifications, by rank", ylim=(y + 0.8, 0.8))
    axes.grid(visible=False)


def interactive_curve(results: Mapping[str, pd.Series], primary: tuple) -> alt.VConcatChart:
    """The same with a menu of the results. A point names its specification."""
    rows = []
    for title, found in results.items():
        ranked = sorted(found.items(), key=lambda item: np.nan_to_num(item[1].value))
        for rank, (options, estimate) in enumerate(ranked, 1):
            row = dict(zip(("value", "low", "high"), np.round(astuple(estimate), 3), strict=True))
            names = list(map(option_name, found.index.names, options))
            row |= {"Result": title, "Rank": rank, "primary": options == primary}
            rows.append(row | {"Estimate": f"{estimate:.2f}", "Options": names})
    order = [option_name(c, o) for c in found.index.names for o in found.index.unique(c)]
    shown = menu("Result", {title: title for title in results})
    near = alt.selection_point("near", fields=["Rank"], on="pointerover", empty=False)
    x = alt.X("Rank:Q", title="Specifications, by rank", scale=alt.Scale(nice=False))
    base = alt.Chart(pd.DataFrame(rows)).transform_filter(alt.datum.Result == shown)
    base = base.encode(x, tooltip=["Options:N", "Estimate:N"])
    y = alt.Y("low:Q", title="Estimate, with its 95% interval")
    band = base.mark_rule(color=BLUE, opacity=0.25, strokeWidth=2).encode(y, y2="high:Q")
    dots = base.mark_circle(color=BLUE, size=20).encode(y="value:Q").add_params(near)
    marked = base.transform_filter(alt.datum.primary).mark_point(
        color=VERMILION, shape="diamond", filled=True, size=120, opacity=1
    )
    ticks = base.transform_flatten(["Options"], ["Option"]).mark_tick(thickness=1)
    ticks = ticks.encode(
        alt.Y("Option:N", sort=order, title=None),
        color=alt.condition(near, alt.value(VERMILION), alt.value("#333333")),
    )
    top = (band + dots + marked.encode(y="value:Q")).properties(height=200)
    return alt.vconcat(top, ticks.properties(height=alt.Step(14))).add_params(shown)
