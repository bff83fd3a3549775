"""Before training: the id of a run, whether it is stored, and what it would cost."""

from collections.abc import Mapping, Sequence
from math import log
from pathlib import Path
from typing import Any, NamedTuple

from ctlib import migrations
from ctlib.errors import InputError
from ctlib.files import digest
from ctlib.models import Run
from ctlib.models.pretrained import local_checksum
from ctlib.study.corpus import Corpus
from ctlib.study.store import Store, read_table

# Stored runs are keyed by this. Raise it with any change that can move a prediction.
TRAINING_VERSION = 1


class Job(NamedTuple):
    """A run on one corpus, and the id that it is stored under."""

    run: Run
    corpus: Corpus
    id: str


class MissingRuns(InputError):
    """A Study with `train=False` needs runs that are not stored. `jobs` lists them."""

    jobs: Sequence[Job] = ()


def local_parts(run: Run) -> dict[str, str]:
    """The settings that name a pretrained part on this machine, each with its checksum."""
    checksums = {setting: local_checksum(name) for setting, name in run.pretrained().items()}
    return {setting: checksum for setting, checksum in checksums.items() if checksum}


def portable(run: Run) -> Run:
    """The run as it is recorded: without the folders in which its encoders are kept."""
    return run.replace(**{name: Path(getattr(run, name)).name for name in local_parts(run)})


def plan(run: Run, corpus: Corpus, store: Store) -> Job:
    """The job of a stored run that differs from this one in nothing that it reads, or a new one."""
    wanted = _job(run.essential(), corpus)
    for job in (_job(run, corpus), wanted):
        if store.has(job.id):
            return job
    paths = {name: getattr(run, name) for name in local_parts(run)}
    for record in store.records(f"{run.model}-{run.embedding}-*"):
        if (record["checksum"], record["training_version"]) != (corpus.checksum, TRAINING_VERSION):
            continue
        try:
            stored = Run.stored(record["settings"])
            here = stored.replace(**paths)
        except InputError:  # A newer ctlib may have written settings that this one lacks.
            continue
        if here.essential() == wanted.run and _same_weights(record, stored, run, store):
            return Job(here, corpus, record["id"])
    return wanted


def announce(jobs: Sequence[Job], store: Store) -> str:
    """The runs to train, each with the time that the stored run most like it suggests."""
    records = [r for r in store.records() if r["settings"].keys() <= Run.model_fields.keys()]
    if not records:
        return f"Missing runs to train: {len(jobs)}. No stored run says how long they take."
    stored = [(Run.stored(record["settings"]), record) for record in records]
    lines, total, hardware = [], 0.0, set()
    for job in jobs:
        run, record = min(stored, key=lambda pair: _distance(job, *pair))
        seconds = record["seconds"] * _work(job.run) / _work(run) * _size(job, record, store)
        total += seconds
        hardware.add(record["hardware"])
        lines.append(
            f"  {_duration(seconds):>8}  {job.id}: {job.run.describe()}, seed {job.run.seed}"
        )
    head = f"Missing runs to train: {len(jobs)}, in about {_duration(total)}, going by stored runs"
    return "\n".join([f"{head} on {'; '.join(sorted(hardware))}.", *lines])


def _job(run: Run, corpus: Corpus) -> Job:
    parts = {"training": TRAINING_VERSION, **portable(run).identity()}
    weights = list(local_parts(run).values())
    if weights:
        parts["weights"] = weights
    return Job(run, corpus, f"{run.model}-{run.embedding}-{corpus.key(parts)}")


def _same_weights(record: Mapping[str, Any], stored: Run, run: Run, store: Store) -> bool:
    """Whether a stored run was trained on the local encoders that this run names."""
    local = local_parts(run)
    if "weights" in record:
        return record["weights"] == local
    file = store.find(f"runs/{record['id']}/run.json") or Path()
    checksums = {getattr(run, name): checksum for name, checksum in local.items()}
    return migrations.was_trained_on(checksums, record, stored.identity(), file)


def _work(run: Run) -> float:
    return run.work() * run.fraction * (run.epochs + run.pretraining)


def _distance(job: Job, run: Run, record: Mapping[str, Any]) -> tuple:
    """How unlike a job a stored run is, with what matters most to the cost first."""
    kinds = ("fine_tuned", "embedding", "model", "copies")
    return (
        *(getattr(run, name) != getattr(job.run, name) for name in kinds),
        abs(log(run.work() / job.run.work())) + abs(log(run.fraction / job.run.fraction)),
        record["checksum"] != job.corpus.checksum,
    )


def _size(job: Job, record: Mapping[str, Any], store: Store) -> float:
    """How many times as many training words the job's corpus has, if the store can tell."""

    def words(checksum: str) -> int:
        sizes = store.find(f"tables/sizes-{digest(checksum, {})}.parquet")
        return read_table(sizes)[0].set_index("split").words["train"] if sizes else 0

    theirs = words(record["checksum"])
    if not theirs:
        return 1
    ours = words(job.corpus.checksum) or sum(len(d.words) for d in job.corpus.load("train"))
    return ours / theirs


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    if seconds < 6000:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"
