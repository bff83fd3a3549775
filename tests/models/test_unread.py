"""A run's name leaves out the settings that it never reads. These tests keep that list true."""

import pytest
import torch

from ctlib.models import Run
from ctlib.models.registry import BUILT_IN

OTHER = {"layers": (1,), "window": 32, "overlap": 4, "partner_layers": (2,), "ffnn": 8}
OTHER |= {"antecedents": 2, "ratio": 0.1, "encoder_learning_rate": 0.1}


@pytest.mark.parametrize(
    "settings",
    [
        *({"model": model} for model in BUILT_IN),
        {"word_match": True, "gold_mentions": True},
        {"model": "incremental", "pretraining": 1},
        {"model": "corefqa", "reader_layers": 0, "gold_mentions": True},
    ],
    ids=str,
)
def test_an_unread_setting_changes_no_weight(settings, small, fit, short):
    run = small(**settings).replace(**OTHER)
    assert run.essential() != run
    first, second = (fit(own, [short]) for own in (run, run.essential()))
    torch.testing.assert_close(first.learned(), second.learned(), rtol=0, atol=0)
    assert first.predict([short]) == second.predict([short])


@pytest.mark.parametrize(
    "settings, kept",
    [
        ({}, "layers window overlap ffnn antecedents ratio"),
        ({"adapters": 4}, "layers window overlap ffnn antecedents ratio encoder_learning_rate"),
        ({"embedding": "static", "model": "s2e"}, "ratio"),
        (
            {"embedding": "one-hot", "model": "c2f+vote", "partner": "p"},
            "window overlap partner_layers ffnn antecedents ratio",
        ),
    ],
)
def test_the_settings_that_are_read_stay(settings, kept):
    left = Run.of(settings | OTHER).essential().model_dump()
    assert {name for name, value in OTHER.items() if left[name] == value} == set(kept.split())
