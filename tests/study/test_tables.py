"""When a derived table is read from the store, and when it is computed again."""

import json
import runpy
import shutil
from datetime import date
from fractions import Fraction
from itertools import count

import pandas as pd
import pytest

from ctlib.centering import Settings
from ctlib.study import NAMED_RUNS, Run, Study
from ctlib.study.store import read_table, write_table

NOTEBOOK = '''
import pandas as pd

scale = 2
words = ["a", "b"]
unread = 1


class Tally:
    def total(self, n):
        return n + 1


def helper():
    """Its purpose."""
    return [Tally().total(scale) for word in words]  # A remark.


def compute():
    return pd.DataFrame({"call": [next(calls)], "x": [sum(helper())]})
'''


@pytest.fixture
def counted():
    calls = count(1)
    return lambda: pd.DataFrame({"call": [next(calls)]})


@pytest.mark.parametrize(
    ("old", "new", "again"),
    [
        ("scale = 2", "scale = 3", True),
        ('"b"]', '"b", "c"]', True),
        ("n + 1", "n + 2", True),
        ("sum(helper())", "max(helper())", True),
        ("unread = 1", "unread = 2", False),
        ("Its purpose", "Another purpose", False),
        ("A remark", "Another remark", False),
        ("import pandas as pd", "\n\nimport pandas as pd", False),
    ],
)
def test_an_edit_to_what_a_notebook_computes_with_computes_again(old, new, again, tmp_path):
    study, calls, found = Study("sample", tmp_path), count(1), []
    for name, text in {"first.py": NOTEBOOK, "moved.py": NOTEBOOK.replace(old, new)}.items():
        (tmp_path / name).write_text(text)
        names = runpy.run_path(str(tmp_path / name), {"calls": calls}, "__main__")
        found.append([study.table("t", {}, names["compute"], v).call[0] for v in (None, 1)])
    assert found == [[1, 2], [3 if again else 1, 2]]


def test_code_that_has_no_source_is_never_taken_for_the_same(tmp_path):
    study = Study("sample", tmp_path)
    functions = [eval(f"lambda: pd.DataFrame({{'x': [{x}]}})") for x in (1, 2)]
    assert [study.table("t", {}, function).x[0] for function in functions] == [1, 2]


def test_a_table_is_computed_once_for_each_key_and_version(counted, tmp_path):
    study, key = Study("sample", tmp_path), {"run": Run(), "settings": Settings()}
    asked = [(key, 1), (key, 1), (key, 2), (key | {"run": Run(seed=1)}, 1), (key, 1)]
    assert [study.table("t", key, counted, v).call[0] for key, v in asked] == [1, 1, 2, 3, 1]


def test_a_table_follows_the_files_and_named_runs_in_its_key(counted, tiny, tmp_path, monkeypatch):
    study, path, found = Study("sample", tmp_path), tmp_path / "words.csv", []
    for text, seed in (("a", 0), ("a", 0), ("ab", 0), ("ab", 1)):
        path.write_text(text)
        monkeypatch.setitem(NAMED_RUNS, "weak", tiny(seed=seed))
        found.append(study.table("t", {"file": path, "system": "weak"}, counted).call[0])
    assert found == [1, 1, 2, 3]


@pytest.mark.parametrize("named", [lambda study, run: run, Study.id_of])
def test_a_published_run_that_is_trained_again_gets_tables_of_its_own(
    named, trained, tiny, tmp_path, monkeypatch
):
    def mentions(study):
        def compute():
            return pd.DataFrame({"n": [len(study.spans(tiny()))]})

        return study.table("mentions", {"run": named(study, tiny())}, compute, version=1).n[0]

    monkeypatch.chdir(tmp_path)
    [home] = shutil.copytree(trained, tmp_path / "results").glob("runs/*")
    record = json.loads((home / "run.json").read_text())
    del record["weights"]  # As the published runs have it.
    (home / "run.json").write_text(json.dumps(record))
    # Another processor would have found other mentions.
    spans, about = read_table(home / "predictions.parquet")
    write_table(home / "predictions.parquet", spans[:10], about)

    study = Study("sample", "store")
    assert mentions(Study("sample", "results")) == mentions(study) == 10
    study.resolver(tiny())
    assert mentions(study) == len(spans) > 10


def test_any_kind_of_data_tells_two_keys_apart(counted, tmp_path):
    values = [date(2022, 1, 1), date(2022, 1, 2), b"a", b"b", Fraction(1, 3), Fraction(1, 4), b"a"]
    found = [Study("sample", tmp_path).table("t", {"x": x}, counted, 1).call[0] for x in values]
    assert found == [1, 2, 3, 4, 5, 6, 3]
