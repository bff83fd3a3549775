"""Results on disk: the reader's own folder, laid over the published one.

runs/ID/run.json              settings, provenance and each epoch's F1; written last
runs/ID/predictions.parquet   each epoch's predicted test mentions
runs/ID/copies.parquet        the same on the shuffled copies, if the run read any
runs/ID/model/                the weights of the epoch best on dev
scores/ID/KEY.parquet         scores of each epoch and document
tables/NAME-KEY-CODE.parquet  tables derived from those; one with a version has no CODE
unfinished/ID/                what a killed run resumes from
"""

import json
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ctlib.document import Entities
from ctlib.errors import DamagedFileError, InputError
from ctlib.files import atomic, check_format, read_json
from ctlib.folders import study_folder
from ctlib.runs.predictions import NUMBERS, to_entities

FORMAT = 1


class Store:
    """Reads from the reader's folder, then from the published results; writes only the first."""

    def __init__(self, folder: str | Path) -> None:
        self.own = Path(folder).expanduser().absolute()
        if self.own.exists() and not self.own.is_dir():
            raise InputError("the store must be a folder", folder)
        self.published = published_folder()

    def find(self, name: str) -> Path | None:
        paths = (self.own / name, self.published / name)
        return next((path for path in paths if path.exists()), None)

    def has(self, run: str) -> bool:
        return self.find(f"runs/{run}/run.json") is not None

    def home(self, run: str) -> Path:
        """Where the reader's own copy of a run belongs."""
        return self.own / "runs" / run

    def owns(self, run: str) -> bool:
        """Whether the reader trained this run to its end."""
        return (self.home(run) / "run.json").exists()

    def record(self, run: str) -> dict[str, Any]:
        return self._read(run, "run.json", partial(read_json, version=FORMAT))

    def records(self, ids: str = "*") -> list[dict[str, Any]]:
        """Every run's record, but for the damaged ones."""
        paths = (
            p for root in (self.published, self.own) for p in root.glob(f"runs/{ids}/run.json")
        )
        records = []
        for run in sorted({path.parent.name for path in paths}):
            try:
                records.append(self.record(run))
            except DamagedFileError as error:
                warnings.warn(str(error), stacklevel=2)
        return records

    def predictions(self, run: str, kind: str = "predictions") -> pd.DataFrame:
        return self._read(run, f"{kind}.parquet", read_table)[0]

    def entities(self, run: str, epoch: int | None) -> dict[str, Entities]:
        """Each test document's predicted entities, by default at the epoch best on dev."""
        record = self.record(run)
        epoch = record["best_epoch"] if epoch is None else epoch
        if not 1 <= epoch <= len(record["test"]):
            raise InputError(f"{run} has epochs 1 to {len(record['test'])}, and no epoch {epoch}")
        return to_entities(self.predictions(run), epoch, record["documents"])

    def scores(self, system: str, key: str) -> Path | None:
        """Stored scores. Published ones do not describe a run that the reader trained again."""
        name = f"scores/{system}/{key}.parquet"
        return None if self.owns(system) and not (self.own / name).exists() else self.find(name)

    def table(self, name: str, code: str | None) -> str:
        """The name of a table's file. `code` is the key to the code that computes it."""
        file = f"tables/{name}-{code}.parquet" if code else f"tables/{name}.parquet"
        if not self.find(file) and code and (old := self.find(f"tables/{name}.parquet")):
            # ctlib 0.1 kept no key to the code. The first code that asks is taken to be its own.
            roots = (self.own, self.published)
            if not any(any(root.glob(f"tables/{name}-*.parquet")) for root in roots):
                with atomic(self.own / file) as draft:
                    draft.write_bytes(old.read_bytes())
        return file

    def _read(self, run: str, file: str, read: Callable[[Path], Any]) -> Any:
        path = self.find(f"runs/{run}/run.json")
        if path is None:
            raise InputError(f"no run is called {run!r}; `ctlib runs` lists them")
        try:
            return read(path.with_name(file))
        except DamagedFileError as error:
            raise DamagedFileError(f"{error}. Delete {path.parent} to train it again") from error


def published_folder() -> Path:
    """The results of the study that is open: a fork's own, or those that came with ctlib."""
    here = Path.cwd()
    return (here if (here / "results" / "runs").is_dir() else study_folder()) / "results"


def write_table(path: Path, frame: pd.DataFrame, about: Mapping[str, Any] | None = None) -> None:
    """Write Parquet, with the format's version and `about` in its metadata."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    metadata = {"ctlib": json.dumps({"format": FORMAT, **(about or {})})}
    spans = [name for name in NUMBERS if "start" in frame and frame.dtypes.get(name) == "int32"]
    floats = [field.name for field in table.schema if pa.types.is_floating(field.type)]
    with atomic(path) as draft:
        pq.write_table(
            table.replace_schema_metadata(metadata),
            draft,
            compression="zstd",
            compression_level=9,
            write_statistics=False,
            use_dictionary=[name for name in table.column_names if name not in spans + floats],
            use_byte_stream_split=spans,
        )


def write_predictions(path: Path, frame: pd.DataFrame) -> None:
    """Epochs mostly agree, so with each span's rows together the file is a quarter of the size."""
    write_table(path, frame.sort_values(["document", "start", "end", "epoch"], kind="stable"))


def read_table(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    try:
        with pq.ParquetFile(path) as file:
            about = json.loads((file.metadata.metadata or {}).get(b"ctlib", "{}"))
            check_format(about, FORMAT, path)
            return file.read().to_pandas(), about
    except pa.ArrowException as error:
        raise DamagedFileError(f"damaged Parquet file: {error}", path) from error
