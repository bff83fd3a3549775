"""`ctlib runs`, `ctlib export` and `ctlib verify`."""

from operator import itemgetter
from typing import Annotated, Any

from cyclopts import Parameter
from pydantic import PositiveInt
from tqdm import tqdm

from ctlib.cli.flags import Json, StoreFolder
from ctlib.cli.output import show, table
from ctlib.corpora import FOLDS
from ctlib.errors import InputError
from ctlib.folders import published_folder
from ctlib.models import Run
from ctlib.study import verifying
from ctlib.study.store import Store


def runs(*, store: StoreFolder = "store", json: Json = False) -> None:
    """Print a row for each run."""
    found = [summarise(record) for record in Store(store).records()]
    found.sort(key=itemgetter("corpus", "model", "embedding", "fraction", "seed"))
    show(json, found, runs_table(found))


def export(
    run: Annotated[str, Parameter(help="An id that `ctlib runs` lists.")],
    /,
    *,
    epoch: Annotated[int | None, Parameter(help="From 1; by default the best on dev.")] = None,
    store: StoreFolder = "store",
    json: Annotated[bool, Parameter(show=False)] = True,
) -> None:
    """Print a line of JSON for each test document."""
    for key, entities in Store(store).entities(run, epoch).items():
        show(True, {"doc_key": key, "clusters": [[(m.start, m.end) for m in e] for e in entities]})


def verify(
    *,
    corpus: Annotated[str | None, Parameter(help="By default ontogum and its folds.")] = None,
    store: Annotated[str | None, Parameter(help="Check this, not the published results.")] = None,
    sample: Annotated[PositiveInt | None, Parameter(help="Check only this many files.")] = None,
    seed: Annotated[int, Parameter(help="Chooses the sample.")] = 0,
    json: Json = False,
) -> None:
    """Print each score file that differs from what its predictions give."""
    locations = [corpus] if corpus else ["ontogum", *FOLDS]
    checks = verifying.verify(Store(store or published_folder()), locations, sample, seed)
    found = dict(tqdm(checks, "verifying", unit="file", leave=False))
    own = [name for name, fault in found.items() if fault == verifying.UNCHECKED]
    faults = {name: fault for name, fault in found.items() if fault and name not in own}
    checked = len(found) - len(own)
    result: dict[str, Any] = {"checked": checked, "differences": faults}
    text = f"{checked - len(faults)} of {checked} score files match their predictions"
    if own:
        result["unchecked"] = own
        text += f"\nNot checked, as your own scorers, files or functions gave them: {len(own)}"
    show(json, result, table([{"file": name, "difference": faults[name]} for name in faults]), text)
    if faults:
        raise InputError("some stored scores differ from the recomputed ones")


def summarise(record: dict[str, Any]) -> dict[str, Any]:
    """A run's record, as `ctlib runs` gives it."""
    run = Run.stored(record["settings"])
    return {
        "id": record["id"],
        "corpus": record["corpus"],
        **run.model_dump(include={"model", "embedding", "fraction", "seed"}),
        "checkpoints": len(record["test"]),
        "best_epoch": record["best_epoch"],
        "conll": record["test"][record["best_epoch"] - 1],
        "control": run.control,
        "encoder": run.encoder or None,
    }


def runs_table(summaries: list[dict[str, Any]]) -> str:
    hidden = ("model", "embedding", "encoder")  # The id starts with the first two.
    rows = [{k: v for k, v in run.items() if k not in hidden} for run in summaries]
    return table([row | {"conll": 100 * row["conll"]} for row in rows])
