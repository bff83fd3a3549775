"""The one door from a notebook to results."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, is_dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from tqdm import tqdm

from ctlib.centering import Settings
from ctlib.document import Document, Entities
from ctlib.errors import InputError
from ctlib.folders import feature_folder
from ctlib.models import Run, string_match
from ctlib.models.cost import measure
from ctlib.study.corpus import Corpus
from ctlib.study.predictions import to_entities, to_table
from ctlib.study.scoring import Centering, Coreference
from ctlib.study.store import Store, read_table, write_table
from ctlib.study.sweep import train_all

if TYPE_CHECKING:
    from ctlib.models.base import Resolver

System = Run | str
BASELINES = ("gold", "string-match")
_SHOWN = ("model", "embedding", "fraction", "seed")


class Study:
    """Results on one corpus. New ones go to the folder `store`; published ones never change."""

    def __init__(
        self,
        corpus: str | PathLike[str] = "ontogum",
        store: str | PathLike[str] = "store",
        device: str = "auto",
    ) -> None:
        self._corpus, self._store = Corpus(fspath(corpus)), Store(fspath(store))
        self._device = device

    def scores(
        self,
        systems: Mapping[str, System],
        settings: Settings,
        epochs: str = "best",
        by_block: bool = False,
    ) -> pd.DataFrame:
        """Centering scores and coreference counts on test: a row a system, epoch and document.

        `systems` maps a label to a Run, "gold" or "string-match". `epochs` is "all", or "best"
        for each run's best on dev. `by_block` gives a row for each block, and no counts.
        """
        if epochs not in ("best", "all"):
            raise InputError(f"epochs must be 'best' or 'all', not {epochs!r}")
        self._train(systems.values())
        frames = []
        for label, system in tqdm(systems.items(), "scoring", unit="run", delay=2, leave=False):
            frame = self._scored(system, Centering(settings, by_block))
            if not by_block:
                frame = self._scored(system, Coreference()).merge(frame, on=["epoch", "document"])
            best = frame.epoch == self._best_epoch(system)
            about = {name: getattr(system, name, None) for name in _SHOWN}
            front = {"system": label, "run": self._corpus.id_of(system), **about, "best": best}
            frame = pd.concat([pd.DataFrame(front), frame], axis=1)
            frames.append(frame if epochs == "all" else frame[best])
        table = pd.concat(frames, ignore_index=True)
        wide = dict.fromkeys(table.select_dtypes("float32"), float)
        return table.astype({**wide, "fraction": float, "seed": "Int64"})

    def predictions(self, system: System, epoch: int | None = None) -> dict[str, Entities]:
        """Each test document's entities, by default at the epoch best on dev."""
        self._train([system])
        if isinstance(system, Run):
            return self._store.entities(self._corpus.id_of(system), epoch)
        ids = [document.id for document in self._corpus.load("test")]
        return to_entities(predicted(system, self._corpus, self._store), 1, ids)

    def table(
        self, name: str, key: Mapping[str, Any], compute: Callable[[], pd.DataFrame]
    ) -> pd.DataFrame:
        """A derived table, computed only if none is stored under this name, corpus and key.

        `key` holds all that determines the table: JSON values, Runs and centering Settings.
        The table's index is not kept.
        """
        if not name.replace("-", "_").isidentifier():
            raise InputError(f"a table's name takes letters, digits, - and _, not {name!r}")
        file = f"tables/{name}-{self._corpus.key(self._plain(key))}.parquet"
        if self._store.find(file) is None:
            write_table(self._store.own / file, compute())
        return read_table(self._store.find(file) or self._store.own / file)[0]

    def documents(self, split: str) -> tuple[Document, ...]:
        """A split's documents, with syntax. Unlike stored results, this needs the corpus."""
        return self._corpus.parsed(split)

    def sizes(self) -> pd.DataFrame:
        """How many documents, sentences, words, mentions and entities each split has."""

        def size(split: str) -> dict[str, str | int]:
            documents = self._corpus.load(split)
            return {
                "split": split,
                "documents": len(documents),
                "sentences": sum(len(d.sentence_starts) for d in documents),
                "words": sum(len(d.words) for d in documents),
                "mentions": sum(len(entity) for d in documents for entity in d.entities),
                "entities": sum(len(d.entities) for d in documents),
            }

        splits = ("train", "dev", "test")
        return self.table("sizes", {}, lambda: pd.DataFrame(map(size, splits))).set_index("split")

    def provenance(self, runs: Iterable[Run]) -> pd.DataFrame:
        """For each run: what it is, its scores at the best epoch, and where it came from."""
        runs = list(runs)
        self._train(runs)
        rows = []
        for run in runs:
            record = self._store.record(self._corpus.id_of(run))
            best = record["best_epoch"]
            rows.append(
                {
                    "run": record["id"],
                    "resolver": run.describe(),
                    "seed": run.seed,
                    "best epoch": best,
                    "dev F1": record["dev"][best - 1] and 100 * record["dev"][best - 1],
                    "test F1": 100 * record["test"][best - 1],
                    "minutes": record["seconds"] / 60,
                    "hardware": record["hardware"],
                    "corpus": f"{record['corpus']} ({record['checksum'][:12]})",
                    "commit": record["commit"],
                    "versions": ", ".join(map(" ".join, record["versions"].items())),
                }
            )
        return pd.DataFrame(rows)

    def cost(self, run: Run) -> pd.Series:
        """Prediction speed and peak memory on one CPU thread, on the first dev document."""

        def compute() -> pd.DataFrame:
            return pd.DataFrame([measure(self._weights(run), self._corpus.load("dev")[:1])])

        return self.table("cost", {"run": run}, compute).iloc[0]

    def _weights(self, run: Run) -> Path:
        """The run's saved model. None is published, so a published run is trained again."""
        train_all([run], self._corpus, self._store.own, self._device)
        return self._store.home(self._corpus.id_of(run)) / "model"

    def _resolver(self, run: Run) -> "Resolver":
        from ctlib.models.saving import load

        return load(self._weights(run), self._device, feature_folder())

    def _missing(self, systems: Iterable[System]) -> list[Run]:
        runs = []
        for system in dict.fromkeys(systems):
            if not isinstance(system, Run) and system not in BASELINES:
                raise InputError(f"a system is a Run, 'gold' or 'string-match', not {system!r}")
            if isinstance(system, Run) and not self._store.has(self._corpus.id_of(system)):
                runs.append(system)
        return runs

    def _train(self, systems: Iterable[System]) -> None:
        if runs := self._missing(systems):
            print(f"Missing runs to train: {len(runs)}.", file=sys.stderr)
            train_all(runs, self._corpus, self._store.own, self._device)

    def _best_epoch(self, system: System) -> int:
        if isinstance(system, str):
            return 1
        return self._store.record(self._corpus.id_of(system))["best_epoch"]

    def _scored(self, system: System, scorer: Centering | Coreference) -> pd.DataFrame:
        name = self._corpus.id_of(system)
        if scorer.cacheable and (path := self._store.scores(name, scorer.key)):
            return read_table(path)[0]
        predictions = predicted(system, self._corpus, self._store)
        frame = scorer.score(self.documents("test"), predictions, getattr(system, "epochs", 1))
        if scorer.cacheable:
            path = self._store.own / "scores" / name / f"{scorer.key}.parquet"
            write_table(path, frame, {"corpus": self._corpus.name, **scorer.about()})
        return frame

    def _plain(self, value: Any) -> Any:
        """A key as JSON. Runs and settings bring their versions, so old tables are not reused."""
        if isinstance(value, Run):
            return self._corpus.id_of(value)
        if isinstance(value, Settings):
            if not value.cacheable:
                raise InputError("a table cannot be stored under a weight function of your own")
            return value.signature
        if is_dataclass(value) and not isinstance(value, type):
            return asdict(value)
        if isinstance(value, Mapping):
            return {str(name): self._plain(item) for name, item in value.items()}
        if isinstance(value, Sequence) and not isinstance(value, str):
            return [self._plain(item) for item in value]
        return value


def predicted(system: System, corpus: Corpus, store: Store) -> pd.DataFrame:
    """The table of a system's predictions. Gold's and string match's are made, never stored."""
    if isinstance(system, Run):
        return store.predictions(corpus.id_of(system))
    documents = corpus.parsed("test")
    gold = [document.entities for document in documents]
    return to_table(documents, gold if system == "gold" else string_match(documents), 1)
