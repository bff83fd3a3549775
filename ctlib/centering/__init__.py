"""Centering Theory: the centers of a discourse, and how its order compares with shuffled ones.

Read `roles`, `ranking`, `definition` and `metrics` for the theory, and `permutation` and
`calibration` for the scores. `fast` computes the same things quickly.
"""

from typing import Any

from ctlib.centering.calibration import calibrated
from ctlib.centering.definition import centers
from ctlib.centering.fast.checkpoints import score_checkpoints
from ctlib.centering.fast.scoring import score
from ctlib.centering.metrics import METRICS
from ctlib.centering.ranking import Center, Utterance
from ctlib.centering.results import Scores
from ctlib.centering.settings import Recency, Settings

__all__ = [
    "METRICS",
    "Center",
    "Recency",
    "Scores",
    "Settings",
    "Utterance",
    "calibrated",
    "centers",
    "fit_recency",
    "role_accuracy",
    "score",
    "score_checkpoints",
]


def __getattr__(name: str) -> Any:
    # Each is one chapter's, and so loaded only on request.
    if name == "fit_recency":
        from ctlib.experiments.recency.fitting import fit_recency

        return fit_recency
    if name == "role_accuracy":
        from ctlib.experiments.centering_by_hand import role_accuracy

        return role_accuracy
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
