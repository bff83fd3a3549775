"""A run's settings: their checks, and the ids that are made from them."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from ctlib.errors import InputError
from ctlib.files import digest
from ctlib.migrations import FIRST_SETTINGS
from ctlib.models import Run

PUBLISHED = sorted((Path(__file__).parents[2] / "results" / "runs").glob("*/run.json"))


class WithOtherDefaults(Run):
    epochs: int = 3
    adapters: int = 4
    members: int = 5
    own_centers: bool = False
    threshold: float = 0.1


@pytest.mark.parametrize("kind", [Run, WithOtherDefaults])
def test_every_published_run_keeps_its_id_whatever_the_defaults(kind):
    assert len(PUBLISHED) >= 279
    for path in PUBLISHED:
        record = json.loads(path.read_text())
        parts = {"training": 1, **kind.stored(record["settings"]).identity()}
        assert record["id"].endswith(digest(record["checksum"], parts))


def test_every_setting_has_a_first_value_and_help():
    assert Run.model_fields.keys() == FIRST_SETTINGS.keys()
    assert all(field.description for field in Run.model_fields.values())


def test_the_default_graph_is_live_but_a_stored_one_keeps_its_meaning():
    live = Run(model="s2e+se_ct")
    assert (live.own_centers, live.threshold, live.mechanism) == (True, 0.4, "aggregation")
    assert Run(model="s2e").replace(model="s2e+se_ct") == live
    assert Run(model="s2e+se_ct", graph="distance").replace(graph="learned") == live
    stored = Run.stored({"model": "s2e+se_ct"})
    assert (stored.own_centers, stored.threshold) == (False, 0.8)
    assert stored.identity() != live.identity()


@pytest.mark.parametrize(
    "settings", [{"model": "s2e"}, {"model": "s2e+se_ct", "graph": "distance"}, {"model": "gone"}]
)
def test_the_live_default_moves_no_other_id(settings):
    stored = Run.stored(settings | {"embedding": "one-hot"})
    fresh = Run(**settings, embedding="one-hot")
    assert fresh == stored
    assert fresh.identity() == settings | {"embedding": "one-hot"}


def test_lists_and_whole_numbers_name_the_same_run():
    loose, exact = Run(layers=[1, 2], link_bias=1), Run(layers=(1, 2), link_bias=1.0)
    assert len({loose, exact, pickle.loads(pickle.dumps(exact)), Run.of(exact.model_dump())}) == 1
    assert digest(loose.identity()) == digest(exact.identity())


def test_a_rate_that_yaml_read_as_text_is_the_number():
    assert Run.of({"learning_rate": "5e-4"}).identity() == Run(learning_rate=5e-4).identity()


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"epoch": 3}, "did you mean 'epochs'"),
        ({"seed": True}, "seed must be a valid integer, not True"),
        ({"fraction": 0}, "fraction must be greater than 0"),
        ({"learning_rate": float("nan")}, "learning_rate must be a finite number"),
        ({"layers": []}, "must each name a layer"),
        ({"layers": [True]}, "layers must be a valid integer"),
        ({"layers": [-1]}, "layers must be greater than or equal to 0"),
        ({"model": "e2e"}, "model must be one of c2f, "),
        ({"model": "s2e+se_ct", "heads": 7}, "heads must divide"),
        ({"model": "s2e", "order": 2}, "settings of the model c2f"),
        ({"window": 64}, "overlap must be at most half"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        Run.of(settings)


def test_a_run_describes_itself():
    run = Run(order=2, adapters=4, fraction=0.1, epochs=1, gold_mentions=True)
    assert run.describe() == (
        "second-order C2F on fine-tuned roberta-base (adapters of rank 4), "
        "trained for 1 epoch on 10% of the training documents, with gold mentions"
    )


@pytest.mark.parametrize("tuning", [{}, {"adapters": 16}, {"trained_layers": 24}], ids=str)
def test_a_large_encoder_is_more_work_than_a_base_one(tuning):
    base = Run(encoder="SpanBERT/spanbert-base-cased", layers=[12], **tuning)
    large = base.replace(encoder="SpanBERT/spanbert-large-cased")
    assert base.work() < large.work() < large.replace(layers=[24]).work()


def test_work_grows_with_what_is_trained():
    runs = [Run(embedding="one-hot"), Run(), Run(trained_layers=2), Run(trained_layers=10)]
    works = [run.work() for run in runs]
    assert works == sorted(set(works))
    assert Run().work() < min(Run(model=model).work() for model in ("c2f+vote", "corefqa"))


def test_planning_a_run_loads_no_torch():
    code = """if True:
        import sys
        from ctlib.models import Run, held_out, pretrained
        with held_out():
            assert Run().work() > 0 and not pretrained.local_checksum(Run().encoder)
        assert "torch" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", code], check=True)
