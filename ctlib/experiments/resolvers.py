"""The resolvers that the chapter "Resolvers" compares. Their checkpoints join "Scaling" too."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from tqdm import tqdm

from ctlib.document import Document
from ctlib.errors import InputError
from ctlib.folders import feature_folder
from ctlib.models import Run
from ctlib.models.cost import Cost, measure
from ctlib.study import Study
from ctlib.study.systems import NAMED_RUNS, as_system

_LARGE = {"encoder": "FacebookAI/roberta-large", "layers": [2, 14, 17, 20]}
_C2F = {"word_match": True, "dropout": 0.4, "average": 0.997}
# These do the same work whatever their weights. The others skip the spans that look unlikely.
_FIXED_WORK = ("c2f", "c2f+vote", "s2e", "s2e+se", "s2e+se_ct")
TIMED_DOCUMENTS, STAND_IN_DOCUMENTS = 3, 30

# Each is a named run, or training settings.
PUBLISHED: dict[str, Any] = {
    "C2F, fine-tuned": "strong",
    "C2F, vote": {
        "model": "c2f+vote",
        "members": 3,
        **_LARGE,
        "partner": "FacebookAI/roberta-base",
        **_C2F,
        "order": 2,
        "epochs": 8,
    },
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
    if not isinstance(resolvers, Mapping) and resolvers != "published":
        raise InputError(f"resolvers must be 'published' or a mapping, not {resolvers!r}")
    runs = {}
    for label, given in (PUBLISHED if isinstance(resolvers, str) else resolvers).items():
        given = PUBLISHED.get(given, given) if isinstance(given, str) else given
        run = as_system(given) if isinstance(given, str | Mapping) else given
        if not isinstance(run, Run):
            names = ", ".join(map(repr, [*NAMED_RUNS, *PUBLISHED]))
            raise InputError(f"resolver {label!r} must be training settings or one of {names}")
        runs[label] = run
    return runs


def costs(study: Study, runs: Mapping[str, Run], corpus: str) -> pd.DataFrame:
    """Each run's `Cost` on the first dev documents, all timed in one go, by label."""
    # The published timing serves any choice among its runs, and any other is timed afresh.
    published = [*labelled_runs("published").values()]
    covered = corpus == "ontogum" and {*map(study.id_of, runs.values())} <= {
        *map(study.id_of, published)
    }
    timed = {study.id_of(run): run for run in (published if covered else runs.values())}

    def compute() -> pd.DataFrame:
        train, dev = study.documents("train"), study.documents("dev")[:TIMED_DOCUMENTS]
        rows = [_cost(run, train, dev) for run in tqdm(timed.values(), "timing", unit="run")]
        return pd.DataFrame(rows).assign(run=list(timed))

    table = study.table("costs", {"runs": sorted(timed)}, compute, version=1).set_index("run")
    return table.loc[[*map(study.id_of, runs.values())]].set_axis(list(runs))


def has_fixed_work(run: Run) -> bool:
    return run.model in _FIXED_WORK


def _cost(run: Run, train: Sequence[Document], dev: Sequence[Document]) -> Cost:
    """Published runs have no weights, so time one of the same shape, trained briefly if need be."""
    import torch

    from ctlib.models import saving, training
    from ctlib.models.base import new_resolver
    from ctlib.models.passages import passages
    from ctlib.models.precision import choose_precision

    cpu = torch.device("cpu")
    with TemporaryDirectory() as name:
        folder = Path(name)
        if has_fixed_work(run):
            resolver = new_resolver(run, [next(passages(text, cpu, size=64)) for text in train])
        else:
            brief = replace(run, epochs=1, fraction=min(1, STAND_IN_DOCUMENTS / len(train)))
            precision = choose_precision("auto", run, cpu, training=True)
            places = folder / "state", feature_folder()
            [(_, resolver)] = training.train(brief, train, cpu, *places, precision=precision)
        saving.save(resolver, folder)
        return measure(folder, dev)


def frozen_partners(runs: Mapping[str, Run], dev: pd.Series) -> dict[str, str]:
    """For each fine-tuned run, the frozen one of its model and encoder that is best on dev."""
    partners = {}
    for label, run in runs.items():
        kind = run.model, run.encoder, False
        alike = [other for other, r in runs.items() if (r.model, r.encoder, r.fine_tuned) == kind]
        if run.fine_tuned and alike:
            partners[label] = dev[alike].idxmax()
    return partners
