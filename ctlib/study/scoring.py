"""Scorers: from a system's output to a row of numbers for each epoch and document."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ctlib.centering import Settings, score_checkpoints
from ctlib.centering.fast.checkpoints import score_readings
from ctlib.centering.settings import VERSION as CENTERING_VERSION
from ctlib.document import Document, Entities
from ctlib.errors import InputError
from ctlib.evaluation import COUNTS, count
from ctlib.files import digest
from ctlib.fingerprint import fingerprint
from ctlib.runs.predictions import fit_table
from ctlib.study.systems import Output

COREFERENCE_VERSION = 1
DECIMALS = 3  # Of stored centering scores: far finer than the permutation test resolves.


def code_key(function: Callable[..., Any]) -> str:
    """A key to a function's code. It stops at the parts of ctlib that keep their own versions."""
    parts = "centering corpora document errors evaluation files folds models runs study"
    code = fingerprint(function, [f"ctlib.{part}" for part in parts.split()])
    return digest(code, CENTERING_VERSION, COREFERENCE_VERSION)


def check_name(kind: str, name: object) -> None:
    if not isinstance(name, str) or not name.replace("-", "_").isidentifier():
        raise InputError(f"a {kind}'s name takes letters, digits, - and _, not {name!r}")


@dataclass(frozen=True)
class Scorer:
    """A function from a document and a system's entities to a number, or to named numbers.

    With a `name`, its results are stored. An edit to its code computes them again. Raise the
    `version` when anything else that it reads has changed, such as a file.
    """

    function: Callable[[Document, Entities], Any]
    name: str | None = None
    version: int | str = 1

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"a scorer is a function, not {self.function!r}")
        if self.name is not None:
            check_name("scorer", self.name)

    def __call__(self, document: Document, entities: Entities) -> dict[str, float]:
        """The function's numbers. A lone one goes by the scorer's name."""
        name = self.name or getattr(self.function, "__name__", "score")
        try:
            found = self.function(document, entities)
        except Exception as error:
            error.add_note(f"The scorer {name} was scoring {document.id}.")
            raise
        numbers = found if isinstance(found, Mapping) else {name: found}
        if not numbers or not all(isinstance(n, Real | np.bool_) for n in numbers.values()):
            cause = f"must give a number or a dict of numbers, not {found!r:.60}"
            raise InputError(f"{document.id}: the scorer {name} {cause}")
        return {str(column): float(number) for column, number in numbers.items()}


@dataclass(frozen=True)
class OneByOne:
    """How a Study runs a scorer. What has a `key` is stored under it, with `about`."""

    scorer: Scorer

    @property
    def key(self) -> str | None:
        name, version = self.scorer.name, self.scorer.version
        return name and f"{name}-{digest(version, code_key(self.scorer.function))}"

    def about(self) -> dict[str, Any]:
        return {"scorer": self.scorer.name, "version": self.scorer.version}

    def score(self, documents: Sequence[Document], output: Output) -> pd.DataFrame:
        rows: list[dict[str, float]] = []
        for found in map(output.entities, output.epochs):
            for document in documents:
                rows.append(self.scorer(document, found[document.id]))
                if rows[-1].keys() != rows[0].keys():
                    cause = f"a scorer gave {', '.join(rows[-1])}, but before {', '.join(rows[0])}"
                    raise InputError(f"{document.id}: {cause}")
        levels = [output.epochs, [document.id for document in documents]]
        return pd.DataFrame(rows, pd.MultiIndex.from_product(levels, names=["epoch", "document"]))


def _counts(document: Document, entities: Entities) -> dict[str, float]:
    return dict(zip(COUNTS, count(document.entities, entities), strict=True))


@dataclass(frozen=True)
class Coreference(OneByOne):
    """The counts behind MUC, B³, CEAFe and LEA, and each document's genre."""

    scorer: Scorer = Scorer(_counts)
    key = f"coreference-{COREFERENCE_VERSION}"

    def about(self) -> dict[str, Any]:
        return {}

    def score(self, documents: Sequence[Document], output: Output) -> pd.DataFrame:
        table = super().score(documents, output).astype("float32")
        table.insert(0, "genre", [document.genre for document in documents] * len(output.epochs))
        return table


@dataclass(frozen=True)
class Centering:
    """The centering scores of documents or of their blocks, for all epochs in one batch."""

    settings: Settings
    by_block: bool = False

    @property
    def key(self) -> str | None:
        key = f"centering-{digest(self.settings.signature, self.by_block)}"
        return key if self.settings.cacheable else None

    def about(self) -> dict[str, Any]:
        return asdict(self)

    def score(self, documents: Sequence[Document], output: Output) -> pd.DataFrame:
        settings, by_block = self.settings, self.by_block
        if spans := spans_of(documents, output):
            size = len(output.epochs)
            columns = score_checkpoints(documents, spans, size, settings, by_block=by_block)
        else:
            found = [*output.entities(1).values()]
            columns = score_readings(documents, [found], settings, by_block=by_block)
        ids = pd.Index([document.id for document in documents])
        rows = {"epoch": columns.pop("checkpoint") + 1, "document": ids[columns.pop("document")]}
        for name, values in columns.items():
            rows[name] = np.float32(values.round(DECIMALS)) if values.dtype.kind == "f" else values
        return pd.DataFrame(rows).set_index(["epoch", "document"])


def spans_of(documents: Sequence[Document], output: Output) -> dict[str, np.ndarray] | None:
    """The predictions as `score_checkpoints` takes them, unless that would lose gaps or heads."""
    if not (output.record or fit_table(documents, output.entities(1))):
        return None
    table = output.table()
    codes, names = pd.factorize(table.document)
    return {name: table[name].to_numpy() for name in ("entity", "start", "end")} | {
        "checkpoint": table.epoch.to_numpy() - 1,
        "document": pd.Index([d.id for d in documents]).get_indexer(names)[codes],
    }
