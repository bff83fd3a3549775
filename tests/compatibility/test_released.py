"""What ctlib 0.1 offered and stored still works. `record.py` wrote the folder `0.1` with it."""

import importlib
import json
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from ctlib import corpora
from ctlib.book.parameters import distribute, notebooks
from ctlib.centering import Settings
from ctlib.cli import main
from ctlib.evaluation import conll_f1, count
from ctlib.models import Run, load_resolver
from ctlib.study import Study

HERE = Path(__file__).parent
record = SimpleNamespace(**runpy.run_path(str(HERE / "record.py")))


def released(part):
    return json.loads((HERE / "0.1" / f"{part}.json").read_text())


def accepts(old, new):
    """Whether a call that fitted the old arguments fits the new ones."""
    before, now = ([word.strip("*=") for word in text.split()] for text in (old, new))
    marked = dict(zip(now, new.split(), strict=True))
    places = [word.strip("=") for word in old.split() if not word.startswith("*")]
    optional = {name for name, word in marked.items() if word.endswith("=") or "**" in word}
    required = {word.strip("*") for word in old.split() if not word.endswith("=")}
    return (
        [name for name in now if name in before] == before
        and [word.strip("=") for word in new.split()[: len(places)]] == places
        and set(now) - optional <= required
    )


@pytest.mark.parametrize(
    "new", ["b a= *c=", "a *c=", "a b *c=", "a *b= *c=", "a d= b= *c=", "a b="]
)
def test_a_changed_signature_is_noticed(new):
    assert accepts("a b= *c=", "a= b= d= *c= *e=")
    assert not accepts("a b= *c=", new)


def test_every_name_keeps_its_members_and_arguments():
    broken = {}
    for path, old in released("names").items():
        module, _, dotted = path.partition(":")
        package, (name, _, member) = importlib.import_module(module), dotted.partition(".")
        value = getattr(package, name, None)
        if name not in package.__all__ or value is None:
            broken[path] = "is gone"
        elif member and not (hasattr(value, member) or member in record.members(value)):
            broken[path] = "is gone from its owner"
        elif old is not None:
            new = record.arguments(getattr(value, member) if member else value)
            if new is None or not accepts(old, new):
                broken[path] = f"took ({old}), and takes ({new})"
    assert broken == {}


def test_every_command_keeps_its_flags_and_their_choices():
    now, old = record.commands(), released("commands")
    assert [flag for flag in old if flag not in now] == []
    assert [f for f in old if now[f] and not (old[f] and set(old[f]) <= set(now[f]))] == []


def test_every_chapter_takes_its_parameters_as_they_were(tmp_path):
    chapters = notebooks(HERE.parents[1])
    for chapter, given in released("parameters").items():
        (tmp_path / "old.yml").write_text(json.dumps(given).replace("e-0", ".0e-0"))
        assert distribute(tmp_path / "old.yml", [c for c in chapters if c.stem == chapter]) == {
            chapter: given
        }


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(HERE / "0.1" / "results", tmp_path / "store")


@pytest.mark.parametrize("layers", [[2], [3], [1, 8, 10]])
def test_a_stored_run_is_found_with_its_scores(layers, store):
    old, before = released("run"), sorted(store.rglob("*"))
    systems = {"run": Run.of(old["settings"] | {"layers": layers}), "gold": "gold"}
    scores = Study("sample", store, train=False).scores(systems, Settings(), "all")
    assert (scores.run[0], list(scores), list(scores.kp)) == (old["id"], old["columns"], old["kp"])
    assert sorted(store.rglob("*")) == before


def test_the_stored_scores_are_those_that_are_computed_today(store, capsys):
    assert main(["verify", "--corpus", "sample", "--store", str(store), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"checked": 4, "differences": {}}


def test_the_saved_model_predicts_what_it_did(store):
    name = released("run")["id"]
    found = load_resolver(store / "runs" / name / "model").predict(corpora.load("sample", "test"))
    stored = Study("sample", store).predictions(name).values()
    # Spans of the same words tie, and processors break a tie differently.
    assert conll_f1(sum(map(count, stored, found))) > 0.9


def test_a_stored_table_opens_until_its_code_changes(store):
    study, key = Study("sample", store), {"run": Run.of(released("run")["settings"]), "n": 2}
    for _ in range(2):
        assert list(study.table("mine", key, lambda: pytest.fail("it computed")).x) == [1.5, 2.5]
    assert list(study.table("mine", key, lambda: pd.DataFrame({"x": [3]})).x) == [3]
