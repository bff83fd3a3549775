import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

from ctlib import InputError
from ctlib.book import fork
from ctlib.book.contents import study_files

ROOT = Path(__file__).parents[2]


def wheel(folder, kind):
    return ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(folder), versions=[kind])))


def test_a_wheel_writes_the_whole_study_outside_the_checkout(tmp_path):
    wheel(tmp_path, "standard").extractall(tmp_path / "site")
    (tmp_path / "site/ctlib/_study/params/marker.yml").touch()
    command = [sys.executable, "-c", "from ctlib.book import fork; fork('mine')"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": "site"}, check=True)
    assert set(study_files(tmp_path / "mine")) == {*study_files(ROOT), Path("params/marker.yml")}
    assert (tmp_path / "mine/notebooks/strong_vs_weak.ipynb").is_file()


def test_the_makefile_of_a_fork_installs_ctlib_from_where_it_came(tmp_path):
    fork(tmp_path)
    assert (tmp_path / "requirements.txt").read_text().startswith("ctlib @ file:")
    assert not list(tmp_path.glob("book/*.ipynb"))
    make = ["make", "--dry-run", "book", "INSTALLER=conda"]
    plan = subprocess.run(make, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "env create" in plan
    assert "--requirement requirements.txt" in plan
    assert "--editable" not in plan


def test_an_editable_install_gets_no_copy_of_the_study(tmp_path):
    assert not [name for name in wheel(tmp_path, "editable").namelist() if "_study" in name]


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match="not an empty folder"):
        fork(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_fork_opens_in_jupyterlab_and_commits_no_weights(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    fork(tmp_path)
    assert ".venv/bin/jupyter lab" in run("make", "--dry-run", "lab", "INSTALLER=conda").stdout
    own = ["results/runs/x/model/weights.safetensors", "results/unfinished/x/1.json"]
    run("git", "init")
    assert run("git", "check-ignore", "results/runs/x/run.json", *own).stdout.split() == own
