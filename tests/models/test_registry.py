import json
import os
import subprocess
import sys

import pytest

from ctlib import InputError
from ctlib.models import Run, register, resolver_class

MODULE = """
from ctlib.models import register, resolver_class

@register("nearest")
class Nearest(resolver_class("s2e")):
    def sentence_scores(self, words, spans, passage):
        return -0.1 * (spans[:, :1] - spans[:, 0]).abs()
"""
# As in a notebook, the class is in no module that a worker could import.
SWEEP = """
from pathlib import Path
from ctlib.cli.pools import local_pool
from ctlib.models import Run
from ctlib.runs.corpus import Corpus
from ctlib.runs.planning import Job
from ctlib.runs.sweep import train_all

run = Run(model="nearest", embedding="one-hot", hidden=16, epochs=1, link_bias=50.0)
with local_pool(1) as pool:
    train_all([Job(run, Corpus("sample"))], Path("store").absolute(), "cpu", pool)
"""


def test_a_users_class_trains_in_a_worker_and_loads_through_its_module(tmp_path):
    def python(*arguments, **variables):
        options = {"cwd": tmp_path, "env": os.environ | variables, "text": True}
        return subprocess.run([sys.executable, "-P", *arguments], capture_output=True, **options)

    def ctlib(*arguments, **variables):
        return python("-c", "from ctlib.cli import main; exit(main())", *arguments, **variables)

    done = python("-c", MODULE + SWEEP)
    assert done.returncode == 0, done.stderr
    [model] = tmp_path.glob("store/runs/nearest-one-hot-*/model")
    assert "nearest" in {run["model"] for run in json.loads(ctlib("runs", "--json").stdout)}

    text = {"doc_key": "d", "sentences": [["Ana", "met", "Ben"], ["He", "waved", "."]]}
    (tmp_path / "text.jsonl").write_text(json.dumps(text | {"clusters": []}))
    (tmp_path / "mine.py").write_text(MODULE)
    predict = ("predict", "text.jsonl", "--model", str(model), "--json")
    assert "CTLIB_RESOLVERS" in ctlib(*predict).stderr
    assert json.loads(ctlib(*predict, CTLIB_RESOLVERS="mine").stdout)["clusters"]


def test_a_users_model_keeps_every_setting():
    register("keeper")(type("Keeper", (resolver_class("c2f"),), {}))
    assert Run(model="keeper", order=2, members=5).members == 5


@pytest.mark.parametrize(
    "name, base, cause",
    [("../x", "s2e", "takes a to z"), ("c2f", "s2e", "ctlib's own"), ("mine", None, "subclass")],
)
def test_a_bad_registration_is_refused(name, base, cause):
    with pytest.raises(InputError, match=cause):
        register(name)(type("Mine", (resolver_class(base),) if base else (), {}))
