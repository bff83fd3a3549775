"""`ctlib train` and `ctlib sweep`."""

import argparse
import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctlib.cli.output import positive, print_json, print_table, print_text
from ctlib.cli.results import add_store, print_runs, summarise
from ctlib.errors import InputError
from ctlib.models import Run
from ctlib.models.run import PRECISIONS

if TYPE_CHECKING:
    from ctlib.runs.planning import Job

_DEVICE = "auto, cpu, cuda or cuda:N"
_PRECISION = "of the encoder (default: auto, the fastest here)"


def register(commands: argparse._SubParsersAction) -> None:
    summary = "train one resolver, or resume it, and store each epoch's predictions"
    train = commands.add_parser("train", help=summary, description=summary)
    train.add_argument("--corpus", default="ontogum", help="a name or path (default: ontogum)")
    train.add_argument("--device", default="auto", help=_DEVICE)
    train.add_argument("--precision", choices=PRECISIONS, default="auto", help=_PRECISION)
    train.add_argument("--out", type=Path, metavar="DIR", help="save the model with its encoder")
    add_store(train)
    settings = train.add_argument_group("settings", "The manual's page on resolvers explains them.")
    for field in fields(Run):
        flag, default = f"--{field.name.replace('_', '-')}", field.default
        options: dict[str, Any] = {"type": type(default), "help": f"default: {default!r}"}
        if isinstance(default, tuple):
            options = {"type": int, "nargs": "+", "help": f"default: {' '.join(map(str, default))}"}
        elif isinstance(default, bool):
            options = {"action": "store_true"}
        settings.add_argument(flag, default=default, **options)
    train.set_defaults(run=_train)

    summary = "train a chapter's missing runs in parallel"
    sweep = commands.add_parser("sweep", help=summary, description=summary)
    text = "whose runs (default: scaling, which shares its runs with most other chapters)"
    chapters = ("scaling", "centering_in_a_resolver")
    sweep.add_argument("chapter", nargs="?", choices=chapters, default="scaling", help=text)
    text = "a params file, as for `ctlib book` (default: the published study)"
    sweep.add_argument("-f", dest="params", type=Path, metavar="PARAMS", help=text)
    sweep.add_argument("--store", metavar="DIR", help="in place of the store in PARAMS")
    sweep.add_argument("--device", help=f"in place of the device in PARAMS: {_DEVICE}")
    sweep.add_argument("--precision", choices=PRECISIONS, help=_PRECISION)
    text = "list the missing runs, and download the corpus and encoders that they need"
    sweep.add_argument("--dry-run", action="store_true", help=text)
    where = sweep.add_mutually_exclusive_group()
    text = "local processes, which share the cores or the GPU (default: 2)"
    where.add_argument("--workers", type=positive, default=2, metavar="N", help=text)
    where.add_argument("--scheduler", metavar="ADDRESS", help="a running Dask scheduler")
    where.add_argument("--slurm", type=positive, metavar="JOBS", help="start Dask workers on SLURM")
    sweep.set_defaults(run=_sweep)


def _train(arguments: argparse.Namespace) -> None:
    run = Run.of({field.name: getattr(arguments, field.name) for field in fields(Run)})
    if arguments.out and arguments.out.exists() and any(arguments.out.iterdir()):
        raise InputError("this folder is not empty", arguments.out)

    from ctlib.models.saving import bundle
    from ctlib.runs.corpus import Corpus
    from ctlib.runs.planning import as_stored
    from ctlib.runs.running import train_run
    from ctlib.runs.store import Store

    corpus, store = Corpus(arguments.corpus), Store(arguments.store)
    run = as_stored(run, corpus, store)
    train_run(
        run, corpus, store.own, arguments.device, arguments.precision, wait=True, progress=True
    )
    model = store.home(corpus.id_of(run)) / "model"
    if arguments.out:
        bundle(model, arguments.out)
    summary = summarise(store.record(corpus.id_of(run)))
    if arguments.json:
        print_json(summary | {"folder": str(arguments.out or model)})
    else:
        print_runs([summary])
        print_text(f"The model is in {arguments.out or model}")


def _jobs(chapter: str, given: dict[str, Any]) -> list["Job"]:
    from ctlib.experiments.resolvers import labelled_runs
    from ctlib.folds import Folds

    one_split = Folds(given["corpus"], folds=False)
    if chapter == "scaling":
        study = Folds.of(given)
        grid = [*study.grid(given).values(), *study.beside_grid().values()]
        return study.jobs(grid) + one_split.jobs(labelled_runs(given["resolvers"]).values())

    from ctlib.experiments.centering_in_a_resolver.thresholds import trials
    from ctlib.experiments.centering_in_a_resolver.variants import Variants

    study = Folds(given["corpus"], folds=given.get("folds", False), reread=False)
    design = Variants.of(study, given)
    tried = trials(design, given.get("tried", ()))
    return study.jobs(design.runs.values()) + one_split.jobs(tried.values())


def _sweep(arguments: argparse.Namespace) -> None:
    from ctlib.book.parameters import chapter_parameters
    from ctlib.cli import pools
    from ctlib.runs import sweep
    from ctlib.runs.planning import Job, announce, as_stored
    from ctlib.runs.store import Store

    given = chapter_parameters(arguments.chapter, arguments.params)
    store, wanted = Store(arguments.store or given["store"]), _jobs(arguments.chapter, given)
    jobs = (Job(as_stored(run, corpus, store), corpus) for run, corpus in wanted)
    named = {job.id: job for job in jobs}
    missing = [job for name, job in named.items() if not store.has(name)]
    print(f"{len(missing)} of {len(named)} runs are missing.", file=sys.stderr)
    if missing:
        print(announce(missing, store), file=sys.stderr)
    if arguments.dry_run:
        rows = [{"id": j.id, "seed": j.run.seed, "resolver": j.run.describe()} for j in missing]
        (print_json if arguments.json else print_table)(rows)
        if missing:
            sweep.prefetch(missing)
        return
    pool: AbstractContextManager = nullcontext()
    if missing and arguments.scheduler:
        pool = pools.dask_pool(arguments.scheduler)
    elif missing and arguments.slurm:
        pool = pools.slurm_pool(arguments.slurm)
    elif len(missing) > 1 and arguments.workers > 1:
        pool = pools.local_pool(min(arguments.workers, len(missing)))
    with pool as workers:
        device = arguments.device or given["device"]
        precision = arguments.precision or given.get("precision", "auto")
        sweep.train_all(missing, store.own, device, workers, precision)
    (print_json if arguments.json else print_runs)([summarise(store.record(n)) for n in named])
