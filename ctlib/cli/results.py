"""`ctlib runs`, `ctlib export` and `ctlib verify`."""

import argparse

from ctlib.cli.output import positive, print_json, print_table, print_text
from ctlib.errors import InputError


def register(commands: argparse._SubParsersAction) -> None:
    summary = "list the published runs and your own"
    runs = commands.add_parser("runs", help=summary, description=summary)
    add_store(runs)
    runs.set_defaults(run=_runs)

    summary = "print a run's test predictions as jsonlines, with end-inclusive word offsets"
    export = commands.add_parser("export", help=summary, description=summary)
    export.add_argument("id", metavar="RUN", help="an id that `ctlib runs` lists")
    export.add_argument("--epoch", type=int, metavar="N", help="from 1 (default: the best on dev)")
    add_store(export)
    export.set_defaults(run=_export)

    summary = "recompute stored scores from stored predictions, and fail on any difference"
    verify = commands.add_parser("verify", help=summary, description=summary)
    verify.add_argument("--corpus", help="a name or path (default: ontogum and its folds)")
    verify.add_argument("--store", metavar="DIR", help="check this, not the published results")
    verify.add_argument("--sample", type=positive, metavar="N", help="check only N files")
    verify.add_argument("--seed", type=int, default=0, help="chooses the sample (default: 0)")
    verify.set_defaults(run=_verify)


def add_store(parser: argparse.ArgumentParser) -> None:
    text = "the folder of your own results (default: store)"
    parser.add_argument("--store", default="store", metavar="DIR", help=text)


def summarise(record: dict) -> dict:
    """A run's record, as `ctlib runs` gives it."""
    from ctlib.models import Run

    run = Run.stored(record["settings"])
    return {
        "id": record["id"],
        "model": run.model,
        "embedding": run.embedding,
        "corpus": record["corpus"],
        "fraction": run.fraction,
        "seed": run.seed,
        "checkpoints": len(record["test"]),
        "best_epoch": record["best_epoch"],
        "conll": record["test"][record["best_epoch"] - 1],
        "control": run.control,
        "encoder": run.encoder or None,
    }


def print_runs(runs: list[dict]) -> None:
    hidden = ("model", "embedding", "encoder")  # The id starts with the first two.
    rows = [{k: v for k, v in run.items() if k not in hidden} for run in runs]
    print_table([row | {"conll": 100 * row["conll"]} for row in rows])


def _runs(arguments: argparse.Namespace) -> None:
    from ctlib.runs.store import Store

    runs = [summarise(record) for record in Store(arguments.store).records()]
    runs.sort(
        key=lambda run: [run[k] for k in ("corpus", "model", "embedding", "fraction", "seed")]
    )
    (print_json if arguments.json else print_runs)(runs)


def _export(arguments: argparse.Namespace) -> None:
    from ctlib.runs.store import Store

    for key, entities in Store(arguments.store).entities(arguments.id, arguments.epoch).items():
        print_json({"doc_key": key, "clusters": [[(m.start, m.end) for m in e] for e in entities]})


def _verify(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from ctlib.cli.verifying import UNCHECKED, verify
    from ctlib.corpora.named import FOLDS
    from ctlib.runs.corpus import Corpus
    from ctlib.runs.store import Store, published_folder

    store = Store(arguments.store or published_folder())
    names = [arguments.corpus] if arguments.corpus else ["ontogum", *FOLDS]
    checks = verify(store, [*map(Corpus, names)], arguments.sample, arguments.seed)
    checked = dict(tqdm(checks, "verifying", unit="file", leave=False))
    own = [name for name, fault in checked.items() if fault == UNCHECKED]
    checked = {name: fault for name, fault in checked.items() if fault != UNCHECKED}
    faults = {name: fault for name, fault in checked.items() if fault}
    if arguments.json:
        unchecked = {"unchecked": own} if own else {}
        print_json({"checked": len(checked), "differences": faults, **unchecked})
    else:
        print_table([{"file": name, "difference": fault} for name, fault in faults.items()])
        print_text(
            f"{len(checked) - len(faults)} of {len(checked)} score files match their predictions"
        )
        if own:
            print_text(
                f"Not checked, as your own scorers, files or functions gave them: {len(own)}"
            )
    if faults:
        raise InputError("some stored scores differ from the recomputed ones")
