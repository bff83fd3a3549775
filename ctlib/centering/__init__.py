"""Centering Theory: the centers of a discourse, and how its order compares with shuffled ones.

Read `roles`, `ranking`, `definition` and `metrics` for the theory, and `permutation` and
`calibration` for the scores. `fast` computes the same things quickly.
"""

from ctlib.centering.calibration import calibrated
from ctlib.centering.definition import centers
from ctlib.centering.fast.checkpoints import score_checkpoints
from ctlib.centering.fitting import fit_recency
from ctlib.centering.metrics import METRICS
from ctlib.centering.ranking import Center, Utterance
from ctlib.centering.results import Scores
from ctlib.centering.role_check import role_accuracy
from ctlib.centering.scoring import score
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
