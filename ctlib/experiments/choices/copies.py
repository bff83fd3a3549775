"""A run's predictions on the shuffled copies of the test documents, for its calibrated score."""

import pandas as pd

from ctlib import centering
from ctlib.centering.calibration import shuffled_copies
from ctlib.centering.results import CalibratedScores
from ctlib.runs.predictions import to_entities, to_table
from ctlib.study import Study
from ctlib.study.systems import System, as_system

WINDOW, COPIES = 10, 3


def calibrated(study: Study, run: System, **choices: str) -> CalibratedScores:
    """In windows of ten, under any `weight` and `candidates`. Only a first call needs weights."""
    settings = centering.Settings(window=WINDOW, **choices)  # type: ignore[arg-type]
    documents = study.documents("test")
    copies = [copy for d in documents for copy in shuffled_copies(d, settings, COPIES)]

    def compute() -> pd.DataFrame:
        return to_table(copies, study.resolver(run).predict(copies), 1)

    key = {"run": as_system(run), "window": WINDOW, "copies": COPIES}
    table = study.table("copies", key, compute, version=1)
    found = study.predictions(run) | to_entities(table, 1, [copy.id for copy in copies])
    return centering.calibrated(
        documents, lambda some: [found[d.id] for d in some], settings, COPIES
    )
