import pytest

from ctlib import InputError
from ctlib.experiments.resolvers import labelled_runs
from ctlib.study import NAMED_RUNS, Run, Study


def test_every_published_resolver_is_stored(tmp_path):
    runs = labelled_runs("published")
    origin = Study("ontogum", tmp_path, train=False).provenance(runs.values())
    assert origin.run.nunique() == len(runs) > 1


def test_a_resolver_is_settings_a_named_run_or_a_published_label():
    runs = labelled_runs({"a": {"model": "s2e"}, "b": "weak", "c": "CorefQA"})
    corefqa = labelled_runs("published")["CorefQA"]
    assert runs == {"a": Run(model="s2e"), "b": NAMED_RUNS["weak"], "c": corefqa}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("strong", "'published' or a mapping"),
        (["strong"], "'published' or a mapping"),
        ({"a": "gold"}, "'a' must be training settings"),
        ({"a": 5}, "'a' must be training settings"),
    ],
)
def test_anything_else_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        labelled_runs(given)
