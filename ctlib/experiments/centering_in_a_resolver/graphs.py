"""Graphs of transitions between sentences, drawn as their matrices."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ctlib.report.figures import BLUE

EDGES = ("none", "shift", "retain", "continue")  # By weight.
SHADES = ("#FFFFFF", "#CFE3F1", BLUE, "#000000")  # Ever darker, so they differ without colour too.


def graphs(matrices: Mapping[str, ArrayLike]) -> Figure:
    """A titled panel for each [sentence, other sentence] matrix of weights from 0 to 3."""
    drawn, panels = plt.subplots(1, len(matrices), figsize=(7.5, 4.0), squeeze=False)
    shades = ListedColormap(SHADES)
    for axes, (title, matrix) in zip(panels[0], matrices.items(), strict=True):
        weights = np.asarray(matrix)
        far = len(weights) + 0.5
        axes.imshow(weights, shades, vmin=0, vmax=3, extent=(0.5, far, far, 0.5))
        axes.set(title=title, xlabel="Compared with sentence $j$", ylabel="Sentence $i$")
        axes.grid(visible=False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True))
    keys = [Patch(fc=SHADES[w], ec="grey", label=f"{n} ({w})") for w, n in enumerate(EDGES)]
    drawn.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return drawn
