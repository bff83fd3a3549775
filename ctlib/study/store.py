"""Results on disk: the reader's own folder, laid over the published one.

runs/ID/run.json              settings, provenance and each epoch's F1
runs/ID/predictions.parquet   each epoch's predicted test mentions
runs/ID/copies.parquet        the same on the shuffled copies, if the run read any
runs/ID/model/                the weights of the epoch best on dev
scores/ID/KEY.parquet         scores of each epoch and document
tables/NAME-KEY.parquet       tables derived from those
unfinished/ID/                what a killed run resumes from
"""

import json
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any
from zlib import crc32

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ctlib.document import Document, Entities
from ctlib.errors import DamagedFileError, InputError
from ctlib.files import atomic, check_format, digest, read_json
from ctlib.folders import published_folder, study_root
from ctlib.predictions import Predictions

FORMAT = 1


class Store:
    """Reads from the reader's folder, then from the published results; writes only the first."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.own = study_root() / Path(folder).expanduser()
        if self.own.exists() and not self.own.is_dir():
            raise InputError("the store must be a folder", folder)
        self.published = published_folder()

    def find(self, name: str) -> Path | None:
        """The file of this name, if either folder has it."""
        paths = (self.own / name, self.published / name)
        return next((path for path in paths if path.exists()), None)

    def has(self, run: str) -> bool:
        return self.find(f"runs/{run}/run.json") is not None

    def owns(self, run: str) -> bool:
        return (self.own / "runs" / run / "run.json").exists()

    def model(self, run: str) -> Path:
        """Where a run's weights are, once the reader has trained it."""
        return self.own / "runs" / run / "model"

    def has_weights(self, run: str) -> bool:
        return self.owns(run) and self.model(run).exists()

    def record(self, run: str) -> dict[str, Any]:
        """What a run's `run.json` holds."""
        return self._read(run, "run.json", partial(read_json, version=FORMAT))

    def records(self, ids: str = "*") -> list[dict[str, Any]]:
        """The record of every run whose id fits this pattern, but for the damaged ones."""
        pattern = f"runs/{ids}/run.json"
        paths = [*self.published.glob(pattern), *self.own.glob(pattern)]
        records = []
        for run in sorted({path.parent.name for path in paths}):
            try:
                records.append(self.record(run))
            except DamagedFileError as error:
                warnings.warn(str(error), stacklevel=2)
        return records

    def spans(self, run: str, file: str = "predictions.parquet") -> pd.DataFrame:
        """A run's mentions at every epoch."""
        return self._read(run, file, read_table)[0]

    def entities(self, run: str, epoch: int | None = None) -> dict[str, Entities]:
        """Each test document's predicted entities, by default at the epoch best on dev."""
        record = self.record(run)
        epochs = len(record["test"])
        if epoch is None:
            epoch = record["best_epoch"]
        if not 1 <= epoch <= epochs:
            raise InputError(f"{run} has epochs 1 to {epochs}, and no epoch {epoch}")
        wordless = [Document(name, (), ()) for name in record["documents"]]  # No corpus is needed.
        found = Predictions.from_table(wordless, self.spans(run), epochs).entities(epoch)
        return dict(zip(record["documents"], found, strict=True))

    def scores(self, system: str, key: str) -> Path | None:
        """Stored scores. Published ones do not describe a run that the reader trained again."""
        name = f"scores/{system}/{key}.parquet"
        if self.owns(system) and not (self.own / name).exists():
            return None
        return self.find(name)

    def stamp(self, run: str) -> str:
        """What tells this training of a run from another of the same id, in a table's key."""
        if not self.has(run):
            return ""
        record = self.record(run)
        published = self.published / "runs" / run / "run.json"
        retrained = published.exists() and read_json(published, FORMAT) != record
        return digest(record) if retrained or "weights" in record else ""

    def _read(self, run: str, file: str, read: Callable[[Path], Any]) -> Any:
        path = self.find(f"runs/{run}/run.json")
        if path is None:
            raise InputError(f"no run is called {run!r}; `ctlib runs` lists them")
        try:
            return read(path.with_name(file))
        except DamagedFileError as error:
            raise DamagedFileError(f"{error}. Delete {path.parent} to train it again") from error


def write_table(path: Path, frame: pd.DataFrame, about: Mapping[str, Any] | None = None) -> None:
    """Write Parquet with checksums, and with the format's version and `about` in its metadata."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    header = {"format": FORMAT, **(about or {}), "crc": "0" * 8}
    offsets = [field.name for field in table.schema if field.type == pa.int32()]
    floats = [field.name for field in table.schema if pa.types.is_floating(field.type)]
    content = BytesIO()
    pq.write_table(
        table.replace_schema_metadata({"ctlib": json.dumps(header)}),
        content,
        compression="zstd",
        compression_level=9,
        write_statistics=False,
        write_page_checksum=True,
        use_dictionary=[name for name in table.column_names if name not in offsets + floats],
        use_byte_stream_split=offsets,
    )
    with atomic(path) as draft:
        draft.write_bytes(_sealed(content.getvalue()))


def read_table(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A stored table, and its metadata."""
    content = path.read_bytes()  # So that any OSError below is Arrow's own.
    if _sealed(content) != content:
        raise DamagedFileError("damaged Parquet file: its checksum differs", path)
    try:
        file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
        header = json.loads(file.metadata.metadata[b"ctlib"])
        frame = file.read(use_threads=False).to_pandas(use_threads=False)
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise DamagedFileError(f"damaged Parquet file, or not ctlib's: {error}", path) from error
    check_format(header, FORMAT, path)
    return frame, header


def _sealed(content: bytes) -> bytes:
    """The file with its own checksum filled in, since Parquet's leave out headers and footer."""
    before, mark, rest = content.rpartition(b'"crc": "')
    if not mark:  # An earlier release wrote it.
        return content
    return before + mark + b"%08x" % crc32(before + rest[8:]) + rest[8:]
