"""Box-and-arrow diagrams of a model's stages."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from ctlib.report.figures import BLUE, VERMILION, figure


def diagram(
    stages: Sequence[tuple[str, str]], caption: str, back: tuple[int, int, str] | None = None
) -> None:
    """Show stages, each a title and a description, from left to right.

    `back` draws a labelled arrow from one stage to an earlier one, counting from 0.
    """
    drawn, axes = plt.subplots(figsize=(7.5, 2.0 if back else 1.4))
    for x, (title, text) in enumerate(stages):
        box = FancyBboxPatch((x + 0.1, 0), 0.8, 1, "round,pad=0.02", fc="#EAF3F9", ec=BLUE)
        axes.add_patch(box)
        axes.text(x + 0.5, 0.86, title, ha="center", va="center", weight="bold", size=9)
        axes.text(x + 0.5, 0.38, text, ha="center", va="center", size=8, linespacing=1.3)
        if x:
            axes.add_patch(_arrow([(x - 0.09, 0.5), (x + 0.09, 0.5)], "black"))
    alt = " Then ".join(f"{title}: {' '.join(text.split())}." for title, text in stages)
    if back:
        start, end, label = back
        axes.plot([start + 0.6] * 2 + [end + 0.4], [-0.03, -0.25, -0.25], color=VERMILION, lw=1)
        axes.add_patch(_arrow([(end + 0.4, -0.25), (end + 0.4, -0.02)], VERMILION))
        axes.text((start + end + 1) / 2, -0.33, label, ha="center", va="top", size=8)
        alt += f" From {stages[start][0]} back to {stages[end][0]}: {label}."
    axes.set(xlim=(0, len(stages)), ylim=(-0.5 if back else -0.05, 1.05))
    axes.axis("off")
    figure(drawn, caption, alt)


def _arrow(ends: list[tuple[float, float]], colour: str) -> FancyArrowPatch:
    start, end = ends
    return FancyArrowPatch(
        start, end, arrowstyle="-|>", mutation_scale=10, shrinkA=0, shrinkB=0, color=colour
    )
