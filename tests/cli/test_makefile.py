"""The Makefile, with a script in place of the installer."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INSTALLER = """#!/bin/sh
for file; do :; done
echo "$CONDA_OVERRIDE_CUDA" $(grep -o 'pytorch=.*' "$file" | cut -d= -f3 | tr '*' +) >> log
mkdir -p .venv/bin .venv/conda-meta
ln -sf "$(which true)" .venv/bin/python
"""


@pytest.fixture
def make(tmp_path):
    """Run make after environment.yml has changed, and return what was installed last."""
    for name in ("Makefile", "environment.yml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "requirements.txt").touch()
    (tmp_path / "installer").write_text(INSTALLER)
    (tmp_path / "installer").chmod(0o755)

    def make(*arguments):
        command = ["make", "INSTALLER=./installer", "--what-if=environment.yml", *arguments]
        alone = {"PATH": os.environ["PATH"]}
        subprocess.run(command, cwd=tmp_path, env=alone, check=True, capture_output=True)
        return (tmp_path / "log").read_text().splitlines()[-1].strip()

    return make


def test_the_choice_of_cuda_outlasts_a_later_install(make):
    assert make("env") == "cpu_generic+"
    assert make("cuda") == make("env") == "12.9 cuda12+_generic+"
    assert make("cuda", "CUDA=13.0") == make("env") == make("cuda") == "13.0 cuda13+_generic+"
    assert make("cpu") == make("env") == "cpu_generic+"


def test_a_version_that_torch_is_not_built_for_is_refused(make):
    with pytest.raises(subprocess.CalledProcessError) as caught:
        make("cuda", "CUDA=11.8")
    assert b"built for CUDA 12 and 13" in caught.value.stderr
    assert make("env") == "cpu_generic+"
