"""Time what a reader does most: changing a centering parameter.

    python benchmarks/rerunning.py [OTHER_CHECKOUT]

First, scoring four systems at the paper's lengths is set against reading the corpus. Then a chapter
is rerun with another weight into an empty store, here and in another checkout of the project.
"""

import argparse
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from centering import hardware, seconds

from ctlib.centering import Settings
from ctlib.study import Study

SYSTEMS = {name: name for name in ("gold", "string-match", "strong", "weak")}


def rerun(checkout: Path) -> None:
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "papermill", "notebooks/strong_vs_weak.ipynb"]
        command += [f"{folder}/out.ipynb", "-p", "weight", "semantic", "-p", "store", folder]
        environment = os.environ | {"PYTHONPATH": str(checkout.absolute())}
        subprocess.run(command, cwd=checkout, env=environment, check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other", type=Path, nargs="?", help="a checkout to compare with")
    other = parser.parse_args().other
    print(hardware())

    with TemporaryDirectory() as store:
        Study("sample", store).scores({"gold": "gold"})  # This loads or compiles the kernel.
        study, settings = Study(store=store, folds=True), Settings(weight="semantic", seed=1)
        reading = seconds(study.documents)
        scoring = seconds(lambda: study.scores(SYSTEMS, settings, measure="paper"))
    print(f"Reading the corpus: {reading:.1f} s")
    print(f"Scoring four systems: {scoring:.1f} s, or {scoring / reading:.2f} times as long")

    ours = seconds(partial(rerun, Path(__file__).parents[1]), times=2)
    print(f"Rerunning the chapter: {ours:.1f} s")
    if other:
        theirs = seconds(partial(rerun, other), times=2)
        print(
            f"The same in the other checkout: {theirs:.1f} s. Ours takes {ours / theirs:.2f} of it"
        )


if __name__ == "__main__":
    main()
