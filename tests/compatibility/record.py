"""Record what a release stores. Run it from a checkout of that release:

PYTHONPATH=. python THIS_FILE FOLDER
"""

import json
import shutil
import sys
from pathlib import Path

import pandas as pd

from ctlib.centering import Settings
from ctlib.study import Run, Study

# What this model's settings default to has changed between releases.
RUN = {"model": "s2e+se_ct", "embedding": "one-hot", "hidden": 8, "epochs": 6, "copies": 2}
RUN |= {"learning_rate": 0.05, "own_centers": False, "threshold": 0.8}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    study, run = Study("sample", folder / "results"), Run.of(RUN)
    systems = {"run": run, "gold": "gold"}
    scores = study.scores(systems, Settings(), "all")
    for measure in ("paper", "calibrated"):
        study.scores(systems, measure=measure)
    study.table("mine", {"run": run, "n": 2}, lambda: pd.DataFrame({"x": [1.5, 2.5]}), version=1)
    shutil.rmtree(folder / "results" / "unfinished")
    found = {"settings": RUN, "id": scores.run[0], "columns": list(scores), "kp": list(scores.kp)}
    (folder / "run.json").write_text(json.dumps(found) + "\n")
