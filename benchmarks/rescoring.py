"""Time the rescoring of stored checkpoints beside Jiang et al.'s own scorer, and `ctlib score`.

    python benchmarks/rescoring.py PATH/TO/ct-coref [RUNS]

RUNS holds a folder for each run, with its `predictions.parquet`. We are timed from those files to
a DataFrame. The authors' scorer is timed on a few of the same checkpoints, and is spared the
reading and the ranking. Both have OntoGUM test in memory already.
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from centering import ORDERS, hardware, import_peer, peer_discourse, peer_score, seconds

from ctlib import Document, corpora
from ctlib.centering import Settings
from ctlib.centering.fast import batches
from ctlib.folders import data_folder
from ctlib.predictions import Predictions
from ctlib.study.measures import by_document
from ctlib.study.scorers import Centering

CHECKPOINTS = 100
PEER_CHECKPOINTS = 3


def stored_checkpoints(runs: Path, documents: list[Document]) -> list[pa.Table]:
    """Up to CHECKPOINTS tables of spans in these documents, spread over the runs."""
    ids, found = pa.array([document.id for document in documents]), []
    paths = sorted(runs.glob("*/predictions.parquet"))
    for path in paths[:: len(paths) // 10 + 1]:
        table = pq.read_table(path, columns=["epoch", "document", "entity", "start", "end"])
        table = table.set_column(1, "document", table["document"].cast(pa.string()))
        table = table.filter(pc.is_in(table["document"], ids))
        found += [table.filter(pc.field("epoch") == e) for e in table["epoch"].unique()]
    if not found:
        sys.exit(f"{runs} holds no predictions for OntoGUM test")
    return found[:: -(-len(found) // CHECKPOINTS)]


def write(stored: list[pa.Table], count: int, path: Path) -> None:
    """One file of `count` checkpoints, repeating the stored ones if need be."""
    tables = (
        table.set_column(0, "epoch", pa.array(np.full(len(table), epoch, np.int32)))
        for epoch, table in enumerate(islice(cycle(stored), count), 1)
    )
    pq.write_table(pa.concat_tables(tables, promote_options="permissive"), path)


def rescore(path: Path, count: int, documents: list[Document], settings: Settings) -> pd.DataFrame:
    """From a Parquet file of spans to a DataFrame of scores."""
    predictions = Predictions.from_table(documents, pd.read_parquet(path), count)
    columns = by_document(Centering(settings), predictions, settings.window)
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()})


def command_seconds() -> float:
    """A fresh `ctlib score` process on one document, with the kernel already compiled."""
    path = next((data_folder() / "gum" / "coref" / "ontogum" / "conllu").glob("*bio_dvorak*"))
    command = [Path(sys.executable).with_name("ctlib"), "score", path]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), times=3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", type=Path, help="a checkout of ct-coref")
    parser.add_argument("runs", type=Path, nargs="?", default=Path("results/runs"))
    arguments = parser.parse_args()
    peer = import_peer(arguments.peer)
    documents = list(corpora.load("ontogum", "test"))
    stored = stored_checkpoints(arguments.runs, documents)
    print(hardware())
    print(f"{len(stored)} distinct checkpoints, {ORDERS:,} orders, ", end="")
    print(f"{batches.default_workers()} threads\n")

    peer_times = []
    for index in np.linspace(0, len(stored), PEER_CHECKPOINTS + 2, dtype=int)[1:-1]:
        table = stored[index].to_pandas()
        found = Predictions.from_table(documents, table.assign(epoch=1), 1).entities()
        ready = [peer_discourse(peer, *pair) for pair in zip(documents, found, strict=True)]
        peer_times.append(seconds(partial(peer_score, peer, ready, ORDERS)))
    theirs = np.mean(peer_times)

    print(f"{'':10}{'checkpoints':>12}{'ms a checkpoint':>17}{'times as fast':>15}")
    print(f"{'ct-coref':10}{PEER_CHECKPOINTS:12,}{theirs * 1e3:17,.1f}{1:15}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "spans.parquet"
        for count in (CHECKPOINTS, 10 * CHECKPOINTS):
            write(stored, count, path)
            work = partial(rescore, path, count, documents, Settings(permutations=ORDERS))
            each = seconds(work, times=2) / count  # The very first call may compile.
            print(f"{'ctlib':10}{count:12,}{each * 1e3:17,.1f}{theirs / each:15,.0f}")

    print(f"\n`ctlib score` on one document, in a fresh process: {command_seconds():.2f} s")


if __name__ == "__main__":
    main()
