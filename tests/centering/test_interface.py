"""Settings, results, errors, and what an import costs."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from ctlib import InputError
from ctlib.centering import METRICS, Recency, Settings, score


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("weight", "gramatical"),
        ("aggregate", max),
        ("candidates", None),
        ("nulls", True),
        ("window", 1),
        ("window", "10"),
        ("permutations", 0),
        ("permutations", 10.5),
        ("seed", True),
        ("recency", 0.5),
    ],
)
def test_a_bad_setting_is_named(field, value):
    with pytest.raises(InputError, match=f"^{field} must be"):
        Settings(**{field: value})


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "either decay or window"),
        ({"decay": 0.5, "window": 2}, "either decay or window"),
        ({"decay": 1.5}, "decay must be"),
        ({"decay": 0.5, "bias": float("nan")}, "bias must be"),
        ({"window": 0}, "window must be"),
        ({"window": 2, "bias": 1}, "bias goes with decay"),
        ({"window": 2, "gate": 1}, "gate must be"),
        ({"window": 2, "semiring": "sum"}, "semiring must be"),
    ],
)
def test_a_bad_recency_is_named(given, cause):
    with pytest.raises(InputError, match=cause):
        Recency(**given)


def test_every_setting_changes_the_signature():
    others = ("semantic", "sum", "include-singleton", "keep", 5, 10, 1, Recency(decay=0.5))
    others += ("clause", "indirect")
    variants = [Settings(**{f: v}) for f, v in zip(Settings.model_fields, others, strict=True)]
    changes = {"decay": 0.5001, "bias": 0.1, "semiring": "max-product", "gate": "present"}
    variants += [Settings(recency=Recency(decay=0.5).replace(**{k: v})) for k, v in changes.items()]
    variants += [Settings(), Settings(recency=Recency(window=2))]
    assert len({settings.signature for settings in variants}) == len(variants)


def test_equal_settings_have_equal_signatures():
    from_numpy = Settings(seed=np.int64(3), recency=Recency(decay=np.float64(1)))
    assert from_numpy.signature == Settings(seed=3, recency=Recency(decay=1)).signature


def test_a_users_weight_is_not_cacheable():
    assert Settings().cacheable
    assert not Settings(weight=lambda document, mention: 1).cacheable


def test_results_as_json_frame_and_text(table_1):
    parsed = replace(table_1, syntax=replace(table_1.syntax, source="a parser"))
    result = score([parsed], metrics={"opens_with_john": lambda d: d[0].cp.name == "John"})
    plain = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert plain["signature"] == Settings().signature + "|syntax:a parser"
    assert list(plain["scores"]) == [*METRICS, "opens_with_john"]
    assert plain["documents"][0].keys() >= {"id", "utterances", "counts", "scores"}
    assert plain["scores"]["opens_with_john"] == pytest.approx(100 * (48 + 71 / 2) / 119)
    assert result.to_frame().loc[0, ["document", "kp"]].tolist() == ["typed", plain["scores"]["kp"]]
    assert f"{plain['scores']['kp']:.1f}" in repr(result)


def test_a_document_without_entities_scores_50_and_is_counted(write):
    result = score([write("Oh", "Well")]).to_dict()
    assert result["scores"] == dict.fromkeys(METRICS, 50)
    assert result["standardised"] == dict.fromkeys(METRICS, 0)
    assert (result["blocks"], result["short_blocks"]) == (1, 1)


@pytest.mark.parametrize(
    ("copies", "arguments", "cause"),
    [
        (0, {}, "no documents"),
        (1, {"predictions": {"other": ()}}, "no predictions for document typed"),
        (2, {"predictions": {"typed": ()}}, "cannot tell apart"),
        (1, {"predictions": {"typed": [[(0, 99)]]}}, r"\(0, 99\) is not a span of document typed"),
        (1, {"workers": 0}, "workers must be"),
        (1, {"metrics": {"kp": len}}, "kp is taken"),
        (1, {"metrics": {"mine": 3}}, "mine must be a function"),
        (1, {"metrics": {"mine": lambda discourse: None}}, "mine must return a number"),
    ],
)
def test_bad_arguments_are_refused(table_1, copies, arguments, cause):
    with pytest.raises(InputError, match=cause):
        score([table_1] * copies, **arguments)


def test_importing_is_light():
    heavy = {"numba", "pandas", "rpy2", "scipy", "torch"}
    code = f"import sys, ctlib.centering; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
