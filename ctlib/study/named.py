"""The runs that have names, and what a notebook's parameters stand for."""

import os
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from ctlib.errors import InputError
from ctlib.models import Run, string_match
from ctlib.predictions import Resolve

System = Run | str | Path | Resolve

BASELINES: dict[str, Resolve] = {
    "gold": lambda documents: [document.entities for document in documents],
    "string-match": string_match,
}

_FROZEN = Run(word_match=True, dropout=0.4, average=0.997, epochs=6)
NAMED_RUNS = {
    "strong": Run(
        adapters=16,
        trained_layers=8,
        crops=3,
        order=2,
        word_match=True,
        hidden=192,
        ffnn=256,
        dropout=0.3,
        average=0.99,
        encoder_learning_rate=0.0007,
        epochs=6,
    ),
    "frozen": _FROZEN,
    "weak": Run(fraction=0.02, epochs=2, learning_rate=0.0002),
}

_LARGE: dict[str, Any] = {"encoder": "FacebookAI/roberta-large", "layers": (2, 14, 17, 20)}
RESOLVERS = {
    "C2F, large, tuned": NAMED_RUNS["strong"].replace(
        model="c2f+vote",
        members=3,
        trained_layers=14,
        crops=0,
        encoder_learning_rate=0.0005,
        epochs=5,
        **_LARGE,
    ),
    "C2F, fine-tuned": NAMED_RUNS["strong"],
    "C2F, vote": _FROZEN.replace(
        model="c2f+vote", members=3, partner="FacebookAI/roberta-base", order=2, epochs=8, **_LARGE
    ),
    "C2F, large": _FROZEN.replace(order=2, epochs=10, **_LARGE),
    "C2F, second order": _FROZEN.replace(order=2, epochs=10),
    "C2F": _FROZEN.replace(seed=1),
    "s2e, large": Run(model="s2e", average=0.995, epochs=14, **_LARGE),
    "s2e": Run(model="s2e", average=0.997, epochs=22),
    "Incremental": Run(
        model="incremental", pretraining=4, epochs=4, average=0.995, learning_rate=0.0007
    ),
    "CorefQA": Run(
        model="corefqa", pretraining=4, epochs=1, encoder_learning_rate=5e-05, link_bias=1.5
    ),
}

_NARROW = {"hidden": 64, "ffnn": 64, "ratio": 0.2, "antecedents": 12}
_RECURRENT = {**_NARROW, "lstm": 64, "learning_rate": 0.003}
EMBEDDINGS = {"contextual": _NARROW, "static": _RECURRENT, "one-hot": _RECURRENT}


def as_system(value: System | Mapping[str, Any]) -> System:
    """The system that a notebook parameter stands for.

    A mapping of settings, a name in `NAMED_RUNS` or a published resolver's label gives a Run. Text
    gives a Path if it is written like one or names a file. Other text is "gold", "string-match"
    or a stored run's id.
    """
    if isinstance(value, Mapping):
        return Run.of(value)
    if isinstance(value, Run) or callable(value):
        return value
    if not (value and isinstance(value, str | os.PathLike)):
        raise InputError(f"a system is a Run, a name, an id, a path or a function, not {value!r}")
    if isinstance(value, str):
        if value in NAMED_RUNS | RESOLVERS:
            return (NAMED_RUNS | RESOLVERS)[value]
        like_path = {".", "/", os.sep} & set(value) or Path(value).exists()
        if value in BASELINES or not like_path:
            return value
    return Path(value).expanduser()


def labelled_runs(resolvers: Mapping[str, Any] | str = "published") -> dict[str, Run]:
    """The "published" resolvers, or a mapping's, each of which is given as for `as_system`."""
    if resolvers == "published":
        return dict(RESOLVERS)
    if not isinstance(resolvers, Mapping):
        raise InputError(f"resolvers must be 'published' or a mapping, not {resolvers!r}")
    runs = {}
    for label, given in resolvers.items():
        run = as_system(given)
        if not isinstance(run, Run):
            names = ", ".join(map(repr, NAMED_RUNS | RESOLVERS))
            raise InputError(f"resolver {label!r} must be training settings or one of {names}")
        runs[label] = run
    return runs


def grid(
    embeddings: Mapping[str, Mapping[str, Any]] | str = "published",
    fractions: Sequence[float] = (0.02, 0.05, 0.1, 0.3, 1.0),
    seeds: Sequence[int] = (0,),
    epochs: int = 20,
) -> dict[str, Run]:
    """A labelled run for each embedding, fraction and seed. An embedding maps to its settings."""
    if embeddings == "published":
        embeddings = EMBEDDINGS
    if not isinstance(embeddings, Mapping):
        raise InputError(f"embeddings must be 'published' or a mapping, not {embeddings!r}")
    runs = {}
    for seed, embedding, fraction in product(seeds, embeddings, fractions):
        own = {"embedding": embedding, "fraction": fraction, "seed": seed, "epochs": epochs}
        twice = sorted(own.keys() & embeddings[embedding].keys())
        if twice:
            raise InputError(f"the grid sets {twice[0]} itself, so {embedding} must leave it out")
        label = f"{embedding}, fraction {fraction}, seed {seed}"
        runs[label] = Run.of({**embeddings[embedding], **own})
    return runs
