"""Box-and-arrow diagrams of a model's stages."""

from collections.abc import Sequence

import matplotlib.pyplot as plt

from ctlib.report.figures import PALETTE, figure


def diagram(
    stages: Sequence[tuple[str, str]], caption: str, back: tuple[int, int, str] | None = None
) -> None:
    """Show stages from the top down, each a title and a description of about 45 characters a line.

    `back` draws a labelled arrow from one stage to an earlier one, counting from 0.
    """
    drawn, axes = plt.subplots(figsize=(5, 0.85 * len(stages)))
    for y, (title, text) in enumerate(stages):
        axes.fill_between([0, 1], y + 0.1, y + 0.9, facecolor="#EAF3F9", edgecolor=PALETTE[0])
        axes.text(0.5, y + 0.26, title, ha="center", va="center", weight="bold")
        axes.text(0.5, y + 0.63, text, ha="center", va="center")
        if y:
            axes.annotate("", (0.5, y + 0.13), (0.5, y - 0.13), arrowprops={"arrowstyle": "-|>"})
    alt = " Then ".join(f"{title}: {' '.join(text.split())}." for title, text in stages)
    if back:
        start, end, label = back
        arrow = {"arrowstyle": "-|>", "color": PALETTE[1]}
        axes.plot([1, 1.06, 1.06], [start + 0.5, start + 0.5, end + 0.5], color=PALETTE[1], lw=1)
        axes.annotate("", (1, end + 0.5), (1.065, end + 0.5), arrowprops=arrow)
        axes.text(1.08, (start + end + 1) / 2, label, va="center", rotation=90)
        alt += f" From {stages[start][0]} back to {stages[end][0]}: {label}."
    axes.set(xlim=(-0.01, 1.14), ylim=(len(stages), 0))
    axes.axis("off")
    figure(drawn, caption, alt)
