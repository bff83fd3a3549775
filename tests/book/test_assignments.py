"""Each assignment's check fails on its starting cell, and passes on its solution."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "book/assignments.md").read_text("utf-8")
TASKS = [re.findall(r"```python\n(.*?)```", task, re.S) for task in PAGE.split("\n## ")[1:]]


@pytest.mark.parametrize(("start", "check", "solution"), TASKS, ids=range(1, 6))
def test_a_check_tells_the_solution_from_the_start(start, check, solution, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError):
        exec(start + check, {"__name__": "__main__"})
    exec(start + solution + check, {"__name__": "__main__"})
