"""The resolvers that the chapter "Resolvers" compares. Their checkpoints join "Scaling" too."""

from collections.abc import Mapping
from typing import Any

from ctlib.errors import InputError
from ctlib.models import Run
from ctlib.study.systems import NAMED_RUNS, as_system

_LARGE = {"encoder": "FacebookAI/roberta-large", "layers": [2, 14, 17, 20]}
_C2F = {"word_match": True, "dropout": 0.4, "average": 0.997}

# Each is a named run, or training settings.
PUBLISHED: dict[str, Any] = {
    "C2F, vote": "strong",
    "C2F, large": {**_C2F, **_LARGE, "order": 2, "epochs": 10},
    "C2F, second order": {**_C2F, "order": 2, "epochs": 10},
    "C2F": {**_C2F, "epochs": 6, "seed": 1},
    "s2e, large": {"model": "s2e", **_LARGE, "average": 0.995, "epochs": 14},
    "s2e": {"model": "s2e", "average": 0.997, "epochs": 22},
    "Incremental": {
        "model": "incremental",
        "pretraining": 4,
        "epochs": 4,
        "average": 0.995,
        "learning_rate": 0.0007,
    },
    "CorefQA": {
        "model": "corefqa",
        "pretraining": 4,
        "epochs": 1,
        "encoder_learning_rate": 5e-05,
        "link_bias": 1.5,
    },
}


def labelled_runs(resolvers: Mapping[str, Any] | str) -> dict[str, Run]:
    """The "published" runs, or those of a mapping to settings, names or published labels."""
    if isinstance(resolvers, str) and resolvers != "published":
        raise InputError(f"resolvers must be 'published' or a mapping, not {resolvers!r}")
    runs = {}
    for label, given in (PUBLISHED if isinstance(resolvers, str) else resolvers).items():
        run = as_system(PUBLISHED.get(given, given) if isinstance(given, str) else given)
        if not isinstance(run, Run):
            names = ", ".join(map(repr, [*NAMED_RUNS, *PUBLISHED]))
            raise InputError(f"resolver {label!r} must be training settings or one of {names}")
        runs[label] = run
    return runs
