"""`ctlib train` and `ctlib sweep`."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter, validators
from pydantic import PositiveInt

from ctlib.book.parameters import read_parameters
from ctlib.cli import pools
from ctlib.cli.flags import NO_FLAGS, Device, Force, Json, Params, Precision, StoreFolder, flags_of
from ctlib.cli.output import note, show, shown, table
from ctlib.cli.stored import runs_table, summarise
from ctlib.cli.target import Target, files_at
from ctlib.errors import InputError
from ctlib.study import NAMED_RUNS, Job, Run, Study, grid, labelled_runs
from ctlib.study.planning import announce
from ctlib.study.store import Store
from ctlib.study.sweep import prefetch, train_all

RunFlags: Any = flags_of(Run)
WHERE = Parameter(group=Group("Where to train", validator=validators.mutually_exclusive))


def train(
    *,
    corpus: Annotated[str, Parameter(help="A corpus's name or path.")] = "ontogum",
    out: Annotated[str | None, Parameter(help="A folder for the model with its encoder.")] = None,
    store: StoreFolder = "store",
    device: Device = "auto",
    precision: Precision = "auto",
    settings: RunFlags = NO_FLAGS,
    force: Force = False,
    json: Json = False,
) -> None:
    """Train a run unless the store has its weights, and say where its model is."""
    run, results = Run(**settings), Store(store)
    target = out and Target(out, [corpus, *run.pretrained().values()], force, folder=True)
    if target and files_at(target.path) and not (target.path / "model.json").is_file():
        raise InputError("this holds no model, so not even --force replaces it", out)
    (job,) = Study(corpus, store).jobs([run])
    train_all([job], results, str(device), str(precision))
    folder = results.model(job.id)
    if target:
        from ctlib.models.saving import bundle  # It needs torch.

        target.write(lambda draft: bundle(folder, draft))
    summary = summarise(results.record(job.id))
    place = str(out or folder)
    show(
        json, summary | {"folder": place}, runs_table([summary]), f"The model is in {shown(place)}"
    )


def sweep(
    chapter: str | None = None,
    /,
    *,
    params: Params = None,
    store: str | None = None,
    device: Device = None,
    precision: Precision = None,
    dry_run: bool = False,
    workers: Annotated[PositiveInt, WHERE] = 2,
    scheduler: Annotated[str | None, WHERE] = None,
    slurm: Annotated[PositiveInt | None, WHERE] = None,
    json: Json = False,
) -> None:
    """Train the runs that are not stored, and list them with those that are.

    Args:
        chapter: Train what this chapter lacks, instead of the grid that most chapters share.
        store: In place of the store in the parameters.
        dry_run: List the missing runs, and download all that they need.
        workers: Local processes, which share the cores or the GPU.
        scheduler: The address of a running Dask scheduler.
        slurm: Start Dask workers in this many SLURM jobs.
    """
    given = read_parameters(Path(params).expanduser() if params else None, chapter)
    results = Store(store or given.get("store", "store"))
    if chapter:
        from ctlib.book import missing_runs

        jobs = missing_runs(chapter, params, store)
    else:
        jobs = _grid_jobs(given | {"store": results.own})
    missing = [job for job in jobs if not results.has(job.id)]
    note(f"{len(missing)} of {len(jobs)} runs are missing")
    if missing:
        note(*announce(missing, results).split("\n  "))
    if dry_run:
        prefetch(missing)
        rows = [{"id": j.id, "seed": j.run.seed, "resolver": j.run.describe()} for j in missing]
        show(json, rows, table(rows))
        return
    pool: AbstractContextManager = nullcontext()
    if missing and (scheduler or slurm):
        from ctlib.cli import clusters

        pool = clusters.slurm_pool(slurm, results.own) if slurm else clusters.dask_pool(scheduler)
    elif len(missing) > 1 and workers > 1:
        pool = pools.local_pool(min(workers, len(missing)))
    with pool as executor:
        device = device or given.get("device", "auto")
        train_all(missing, results, device, precision or given.get("precision", "auto"), executor)
    summaries = [summarise(results.record(job.id)) for job in jobs]
    show(json, summaries, runs_table(summaries))


def _grid_jobs(given: dict[str, Any]) -> list[Job]:
    """The grid, with the named runs if it is on folds, and the resolvers on the one split."""
    study = Study.of({"folds": True} | given)
    shape = given.keys() & {"embeddings", "fractions", "seeds", "epochs"}
    runs = list(grid(**{name: given[name] for name in shape}).values())
    if len(study.folds) > 1:
        runs += NAMED_RUNS.values()
    resolvers = labelled_runs(given.get("resolvers", "published")).values()
    one_split = Study.of(given, folds=False, calibrate=False)
    return list({job.id: job for job in study.jobs(runs) + one_split.jobs(resolvers)}.values())
