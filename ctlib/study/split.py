"""One split of a study: which runs it stands for, and the results that are stored for it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ctlib import migrations
from ctlib.files import unless_damaged
from ctlib.models import Run
from ctlib.study.corpus import Corpus
from ctlib.study.keys import Inputs, NoSourceError, code_key
from ctlib.study.measures import BlockScorer, Measure
from ctlib.study.named import NAMED_RUNS, System, as_system
from ctlib.study.planning import Job, plan
from ctlib.study.store import Store, read_table, write_table
from ctlib.study.systems import Output, output_of

_ID = re.compile(r"[\w+-]+-[0-9a-f]{12}")


@dataclass(frozen=True)
class Split:
    """The corpus at `location`, which is `fold` of so many `folds`. Its runs read `copies`."""

    location: str
    store: Store
    fold: int = 0
    folds: int = 1
    copies: int = 0

    @property
    def corpus(self) -> Corpus:
        """Made anew each time, since the files may be edited while a Study is open."""
        return Corpus(self.location)

    def job(self, run: Run) -> Job:
        """The run as it is trained here. No two folds share a seed."""
        here = run.replace(seed=self.folds * run.seed + self.fold, copies=run.copies or self.copies)
        return plan(here, self.corpus, self.store)

    def id_of(self, system: System) -> str:
        """The name that a system's results are stored under, whether or not there are any."""
        system = as_system(system)
        return self.job(system).id if isinstance(system, Run) else self.output(system).id

    def output(self, system: System) -> Output:
        """What a system predicts. A run must have been trained."""
        system = as_system(system)
        if isinstance(system, Run):
            system = self.job(system).id
        return output_of(system, self.corpus, self.store)

    def scored(self, output: Output, scorer: BlockScorer, measure: Measure) -> pd.DataFrame:
        """`measure.apply`, from the store if it has the result."""
        name, about = scorer.stored(measure)
        # Two functions may agree on the real text, which names them, and differ on its copies.
        if not name or (output.id.startswith("own-") and measure.name == "calibrated"):
            return measure.apply(scorer, output)
        stored = unless_damaged(read_table, self.store.scores(output.id, name))
        if stored:
            return stored[0]
        table = measure.apply(scorer, output)
        if table.columns.is_unique:
            path = self.store.own / "scores" / output.id / f"{name}.parquet"
            write_table(path, table, {"corpus": output.corpus.name, **about})
        return table


def kept_table(
    splits: tuple[Split, ...],
    name: str,
    key: Mapping[str, Any],
    compute: Callable[[], pd.DataFrame],
    by_code: bool = False,
) -> pd.DataFrame:
    """A table that was derived from the splits' results, computed only if it is not stored."""
    store = splits[0].store

    def stamped(value: Run | str) -> str:
        """A run counts by its id and by the training that made its predictions."""
        if isinstance(value, Run) or value in NAMED_RUNS:
            value = ",".join(split.id_of(value) for split in splits)
        return _ID.sub(lambda found: found[0] + store.stamp(found[0]), value)

    def stem() -> str:
        return f"tables/{name}-{splits[0].corpus.key(Inputs(stamped).of(key))}"

    try:
        file = stem()
    except NoSourceError:
        return compute().reset_index(drop=True)
    code = code_key(compute) if by_code else ""
    if code is None:
        return compute().reset_index(drop=True)
    ending = f"-{code}.parquet" if code else ".parquet"
    if code:
        migrations.adopt_table(store.own, file, ending)
    stored = unless_damaged(read_table, store.find(file + ending))
    if stored:
        return stored[0]
    table = compute()
    path = store.own / (stem() + ending)  # Computing it may have trained a run of its key.
    write_table(path, table)
    return read_table(path)[0]
