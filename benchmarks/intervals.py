"""How often the 95% intervals behind the verdicts cover the truth, in simulated studies.

python benchmarks/intervals.py [STUDIES]
"""

import sys
from itertools import product

import numpy as np
import pandas as pd

from ctlib import stats

DOCUMENTS, FOLDS, EPOCHS = 237, 5, 20
RESAMPLES = 50  # Fewer than the book's, which can only make an interval less exact.
BEST, FRACTIONS = {"contextual": 62, "static": 50, "one-hot": 45}, (0.02, 0.05, 0.1, 0.3, 1.0)
GRID = pd.DataFrame(
    product(BEST, FRACTIONS, range(1, EPOCHS + 1)),
    columns=["embedding", "fraction", "epoch"],
)
CELL, FOLD = np.arange(len(GRID)) // EPOCHS, np.arange(DOCUMENTS) % FOLDS
DESIGN = {"runs": CELL[:, None] * FOLDS + FOLD, "strata": CELL, "average": True}


def grid(rng: np.random.Generator, luck: float) -> np.ndarray:
    """F1 and a score, as [checkpoint, document, 2]. `luck` is their deviation between runs."""
    top = GRID.embedding.map(BEST)
    f1 = (top * GRID.fraction**0.14 * (1 - np.exp(-GRID.epoch * GRID.fraction**0.4))).to_numpy()
    truth = np.stack([f1, 50 + 0.35 * f1 - 0.002 * f1**2], axis=1)[:, None]
    of_document = rng.normal(0, 9, (DOCUMENTS, 2)) * (f1[:, None, None] / 50)
    of_run = rng.normal(0, luck, (CELL[-1] + 1, FOLDS, 2))[:, FOLD]
    of_pair = rng.normal(0, 4, (CELL[-1] + 1, DOCUMENTS, 2))
    of_epoch = 4 * rng.standard_normal((len(GRID), DOCUMENTS, 2), np.float32)
    return truth + of_document + (of_run + of_pair)[CELL] + of_epoch


def smooth(means: np.ndarray) -> dict[str, float]:
    f1, score = means.T
    first, second = slice(len(GRID) // 3), slice(len(GRID) // 3, 2 * len(GRID) // 3)
    fit, last = stats.segmented(f1, score, 50), score[EPOCHS - 1 :: EPOCHS].reshape(3, -1)
    return {
        "r": stats.correlation(f1, score),
        "difference in r": stats.correlation(*means[first].T) - stats.correlation(*means[second].T),
        "change of slope": fit.above - fit.below / 4,
        "difference in slope": stats.slope(FRACTIONS, last[0] - last[1]),
    }


def binned(means: np.ndarray) -> dict[str, float]:
    cells = [stats.binned_mi(*cell.T) for cell in means.reshape(-1, EPOCHS, 2)[:10]]
    return {
        "MI": stats.binned_mi(*means.T),
        "difference in MI": np.mean(cells[:5]) - np.mean(cells[5:]),
    }


def coverage(luck: float, studies: int) -> pd.Series:
    """The truth is a statistic's mean over studies: r and MI depend on the size of the study."""
    rng, rows = np.random.default_rng(0), []
    for seed in range(studies):
        scores, options = grid(rng, luck), {**DESIGN, "resamples": RESAMPLES, "seed": seed}
        found = stats.estimates(smooth, scores, **options)
        found |= stats.estimates(binned, scores, replace=False, **options)
        gaps = rng.normal(0, 8, DOCUMENTS) + rng.normal(0, luck, FOLDS)[FOLD]
        options |= {"runs": [FOLD], "strata": None}
        rows.append(
            found | {"difference of two systems": stats.estimate(np.sum, [gaps], **options)}
        )
    table = pd.DataFrame(rows)
    truth = table.map(lambda e: e.value).mean()
    return (
        100 * ((table.map(lambda e: e.low) < truth) & (truth < table.map(lambda e: e.high))).mean()
    )


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 500
    print(pd.DataFrame({f"luck {luck}": coverage(luck, count) for luck in (0.3, 1.5)}).round(1))
