"""Before training: which runs are the same, and what the missing ones will cost."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ctlib.errors import InputError
from ctlib.files import digest
from ctlib.models import Run
from ctlib.runs.corpus import Corpus, EarlyRun
from ctlib.runs.store import Store, read_table

# The settings that each of our models leaves unread, besides those that Run itself resets.
UNREAD = {
    "c2f": (),
    "c2f+vote": (),
    "incremental": (),
    "corefqa": ("ffnn",),
    **dict.fromkeys(("s2e", "s2e+se", "s2e+se_ct"), ("ffnn", "antecedents")),
}


class Job(NamedTuple):
    run: Run
    corpus: Corpus

    @property
    def id(self) -> str:
        return self.corpus.id_of(self.run)


class MissingRuns(InputError):
    """A Study with `train=False` needs runs that are not stored."""


def essential(run: Run) -> Run:
    """The run with each setting that it never reads at its default. A user's model may read any."""
    if run.model not in UNREAD:
        return run
    contextual, reader = run.embedding == "contextual", run.model == "corefqa"
    tuned = run.fine_tuned or (reader and run.reader_layers)
    read = {
        "layers": contextual,
        "window": contextual or reader or run.partner,
        "overlap": contextual or reader or run.partner,
        "partner_layers": run.partner,
        "encoder_learning_rate": tuned,
        "antecedents": run.model != "incremental" or run.pretraining,
        "ratio": not run.gold_mentions,
    }
    unread = [*UNREAD[run.model], *(name for name, is_read in read.items() if not is_read)]
    return replace(run, **{name: getattr(Run, name) for name in unread})


def as_stored(run: Run, corpus: Corpus, store: Store) -> Run:
    """The stored run that differs from this one in nothing that it reads, or else the essential."""
    wanted = essential(run)
    for candidate in (run, wanted):
        if store.has(corpus.id_of(candidate)):
            return candidate
    for record in store.records(f"{run.model}-{run.embedding}-*"):
        with suppress(InputError):  # A newer ctlib may have written settings that this one lacks.
            stored, early = Run.stored(record["settings"]), EarlyRun.of(record["settings"])
            if essential(stored) == wanted and corpus.id_of(stored) == record["id"]:
                return stored
            if essential(stored) == wanted and corpus.id_of(early) == record["id"]:
                trained = store.find(f"runs/{record['id']}/run.json")
                roots = [Path(name) for name in stored.pretrained().values() if Path(name).exists()]
                files = (
                    file for root in roots for file in (root, *root.rglob("*")) if file.is_file()
                )
                if trained and all(f.stat().st_mtime <= trained.stat().st_mtime for f in files):
                    return early
    return wanted


def missing(jobs: Iterable[Job], store: Store) -> list[Job]:
    """The jobs that no stored run does, each once."""
    stored = (Job(as_stored(run, corpus, store), corpus) for run, corpus in jobs)
    return [job for job in dict.fromkeys(stored) if not store.has(job.id)]


def announce(jobs: Sequence[Job], store: Store) -> str:
    """The runs to train, each with the time that the stored runs most like it suggest."""
    records = store.records()
    if not records:
        return f"Missing runs to train: {len(jobs)}. No stored run says how long they take."
    seconds, hardware = zip(*(_estimate(*job, records, store) for job in jobs), strict=True)
    return "\n".join(
        [
            f"Missing runs to train: {len(jobs)}, in about {_duration(sum(seconds))}, "
            f"going by stored runs on {'; '.join(sorted(set(hardware)))}.",
            *(
                f"  {_duration(time):>8}  {job.id}: {job.run.describe()}, seed {job.run.seed}"
                for job, time in zip(jobs, seconds, strict=True)
            ),
        ]
    )


def _estimate(
    run: Run, corpus: Corpus, records: Sequence[Mapping[str, Any]], store: Store
) -> tuple[float, str]:
    """Seconds, scaled from the nearest runs by epochs and training words, and their hardware."""
    own = asdict(run)

    def distance(record: Mapping[str, Any]) -> tuple:
        theirs = record["settings"]
        theirs = {n: tuple(v) if isinstance(v, list) else v for n, v in theirs.items()}
        differs = {n for n, value in own.items() if theirs.get(n, getattr(Run, n)) != value}
        costly = ("trained_layers", "adapters", "model", "embedding", "encoder", "copies")
        rest = len(differs - {"seed", "fraction", "epochs"})
        return *(n in differs for n in costly), record["checksum"] != corpus.checksum, rest

    nearest = min(records, key=distance)
    alike = [
        r
        for r in records
        if all(r[n] == nearest[n] for n in ("checksum", "hardware"))
        and distance(r) == distance(nearest)
    ]
    shares = [r["settings"]["fraction"] for r in alike]
    pace = [r["seconds"] / (r["settings"]["epochs"] + r["settings"]["pretraining"]) for r in alike]
    if len(set(shares)) > 1:  # Predicting dev and test costs the same at every fraction.
        seconds = max(np.polyval(np.polyfit(shares, pace, 1), run.fraction), min(pace))
    else:
        seconds = np.mean(pace) * run.fraction / shares[0]
    sizes = store.find(f"tables/sizes-{digest(nearest['checksum'], {})}.parquet")
    if sizes and nearest["checksum"] != corpus.checksum:
        words = sum(len(document.words) for document in corpus.load("train"))
        seconds *= words / read_table(sizes)[0].set_index("split").words["train"]
    return float(seconds) * (run.epochs + run.pretraining), nearest["hardware"]


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
