"""A run's settings: their checks, and the ids that are made from them."""

import json
import pickle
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


def test_a_rate_that_yaml_read_as_text_is_explained():
    with pytest.raises(InputError, match=r"in YAML, write 5\.0e-4"):
        Run.of({"learning_rate": "5e-4"})
