"""A table's key follows its code, and nothing else in the files."""

import importlib
import linecache
import sys
from pathlib import Path

import pandas as pd
import pytest

from ctlib.fingerprint import fingerprint
from ctlib.study import Study

HELPER = """
from dataclasses import dataclass
from functools import cache

LIMITS = {"low": 1, "high": [2, 3]}


@cache
def double(x: int):
    "Twice."
    return 2 * x  # Not thrice.


@dataclass
class Box:
    size: int = 4

    def __post_init__(self):
        self.size += 5

    @property
    def area(self):
        return f"{self.size * 6:>{LIMITS['low']}}"

    def unused(self):
        return 7
"""
LATE = "def late():\n    return 8\n"
MAIN = """
import helper
from statistics import mean as average

calls, box, scale = [], helper.Box(), 9


def make(shift):
    def compute(base=10):
        from late import late

        calls.append(1)
        return [helper.double(n) + shift for n in (base, scale)], box.area, late(), average

    return compute


def other():
    return 11


compute = make(12)
"""


@pytest.fixture
def load(tmp_path_factory, monkeypatch):
    def edited(old="", new=""):
        folder = tmp_path_factory.mktemp("code")
        monkeypatch.syspath_prepend(folder)
        for name, text in {"helper": HELPER, "late": LATE, "chapter": MAIN}.items():
            (folder / f"{name}.py").write_text(text.replace(old, new))
            sys.modules.pop(name, None)
        return importlib.import_module("chapter")

    yield edited
    for name in ("helper", "late", "chapter"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    "old, new, changes",
    [
        ("+ shift", "- shift", True),
        ("2 * x", "3 * x", True),
        ("[2, 3]", "[2, 4]", True),
        ("int = 4", "int = 0", True),
        ("+= 5", "*= 5", True),
        ("* 6", "* 0", True),
        ("return 8", "return 0", True),
        (", 9", ", 0", True),
        ("=10", "=0", True),
        ("(12)", "(0)", True),
        ("mean as", "median as", True),
        ("Not thrice.", "A comment\n\n# and more", False),
        ("Twice.", "Another docstring.", False),
        ("x: int", "x: float", False),
        ("2 * x", "(2 *\n x)", False),
        ("return 7", "return 0", False),
        ("return 11", "return 0", False),
    ],
)
def test_only_the_code_that_is_reached_counts(old, new, changes, load):
    assert old in HELPER + LATE + MAIN
    assert (fingerprint(load().compute) != fingerprint(load(old, new).compute)) == changes


def test_the_key_is_the_same_everywhere_and_after_a_call(load):
    compute = load().compute
    compute()
    assert fingerprint(compute) == "e4df64497401"


def test_the_walk_stops_where_it_is_told(load):
    keys = {fingerprint(load("2 * x", new).compute, ["helper"]) for new in ("x", "-x")}
    assert len(keys) == 1


def test_a_file_edited_after_its_import_does_not_speak_for_the_running_code(load):
    edited, running = fingerprint(load("+ shift", "- shift").compute), load()
    before = fingerprint(running.compute)
    Path(running.__file__).write_text("# A new first line.\n" + MAIN)
    assert fingerprint(running.compute) == before
    Path(running.__file__).write_text(MAIN.replace("+ shift", "- shift"))
    assert fingerprint(running.compute) != edited


@pytest.mark.parametrize("kept", [True, False], ids=["a notebook's cell", "no source"])
def test_a_table_follows_its_cells_unless_it_has_a_version(kept, tmp_path, monkeypatch):
    study, calls = Study("sample", tmp_path), []
    cells = {"pd": pd, "calls": calls}

    def run(cell):
        name = f"<cell {hash(cell)}>"
        if kept:  # As IPython does.
            monkeypatch.setitem(linecache.cache, name, (len(cell), None, [cell], name))
        exec(compile(cell, name, "exec"), cells)

    run("def compute():\n    calls.append(1)\n    return pd.DataFrame({'x': [helper()]})")
    found = []
    for body in ("return 1", "return 1  # One.", "return 2"):
        run(f"def helper():\n    {body}")
        tables = (study.table("t", {}, cells["compute"], version) for version in (None, 1))
        found.append([table.x[0] for table in tables])
    assert (found, len(calls)) == ([[1, 1], [1, 1], [2, 1]], 3)
