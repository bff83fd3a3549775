"""Centering Theory: the centers of a discourse, and how its order compares with shuffled ones.

Read `roles`, `weights`, `ranking`, `definition` and `metrics` for the theory, and `scoring` and
`calibration` for the scores. `fast` computes the same things quickly.
"""

from ctlib.centering.calibration import calibrated, shuffled_copies
from ctlib.centering.definition import centers
from ctlib.centering.fitting import fit_recency
from ctlib.centering.metrics import METRICS
from ctlib.centering.ranking import Center, Utterance
from ctlib.centering.results import Scores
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
    "score",
    "shuffled_copies",
]
