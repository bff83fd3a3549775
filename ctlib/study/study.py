"""The one door from a notebook to results."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from tqdm import tqdm

from ctlib.centering.settings import DEFAULTS, Settings
from ctlib.document import Document, Entities
from ctlib.errors import InputError
from ctlib.files import digest, unless_damaged
from ctlib.folders import feature_folder
from ctlib.models import Run
from ctlib.models.cost import measure
from ctlib.models.pretrained import local_checksum
from ctlib.runs.corpus import Corpus
from ctlib.runs.origin import origin
from ctlib.runs.planning import Job, as_stored, missing
from ctlib.runs.store import Store, read_table, write_table
from ctlib.runs.sweep import train_announced
from ctlib.study.measures import centering_scorer
from ctlib.study.scoring import Coreference, OneByOne, Scorer, check_name, code_key
from ctlib.study.systems import BASELINES, NAMED_RUNS, Output, System, as_system

if TYPE_CHECKING:
    from ctlib.models.base import Resolver

_SHOWN = ("model", "embedding", "fraction", "seed")
_ORDER = ["epoch", "document", "entity", "start", "end"]


class Study:
    """Results on one corpus. New ones go to the folder `store`; published ones never change.

    A system is a Run or its settings, a stored run's id, "gold", "string-match", a name in
    `NAMED_RUNS`, a path to predictions, or a function from a list of documents to a list of their
    entities. A run that is not stored is trained, or with `train=False` raises `MissingRuns`.
    `device` and `precision` are where and how its encoder runs, and name no new run.
    """

    def __init__(
        self,
        corpus: str | PathLike[str] = "ontogum",
        store: str | PathLike[str] = "store",
        device: str = "auto",
        train: bool = True,
        precision: str = "auto",
    ) -> None:
        self._location, self._store = fspath(corpus), Store(fspath(store))
        self._device, self._may_train, self._precision = device, train, precision

    def scores(
        self,
        systems: Mapping[str, System],
        settings: Settings = DEFAULTS,
        epochs: str = "best",
        by_block: bool = False,
        scorers: Iterable[Callable[[Document, Entities], Any]] = (),
        measure: str = "plain",
    ) -> pd.DataFrame:
        """Centering scores and coreference counts on test: a row a system, epoch and document.

        `systems` maps a label to a system. `epochs` is "all", or "best" for each run's best on
        dev. `by_block` gives a row for each block, and no counts. Each of the `scorers`, a
        `Scorer` or a bare function, adds its columns. `measure` is "plain", "paper" for the
        paper's document lengths, or "calibrated", which needs runs with `copies`.
        """
        own = [OneByOne(s if isinstance(s, Scorer) else Scorer(s)) for s in scorers]
        if epochs not in ("best", "all"):
            raise InputError(f"epochs must be 'best' or 'all', not {epochs!r}")
        if not systems or not isinstance(systems, Mapping):
            raise InputError(f"systems must map one or more labels to systems, not {systems!r}")
        if by_block and own:
            raise InputError("a scorer scores whole documents, so it cannot go with by_block")
        every: list[Any] = [] if by_block else [Coreference()]
        every += [centering_scorer(measure, settings, by_block), *own]
        corpus, frames, keys = self._corpus, [], [scorer.key for scorer in every]
        for label, system in systems.items() if measure == "calibrated" else ():
            with naming(label):
                self._check_rereads(as_system(system))
        outputs = self._outputs(systems, corpus)
        for label, output in tqdm(outputs.items(), "scoring", unit="run", delay=2, leave=False):
            with naming(label):
                parts = [self._scored(output, corpus, *p) for p in zip(every, keys, strict=True)]
            places = parts[0].iloc[:, :2]  # Each part starts with the same epochs and documents.
            about = {name: output.record.get("settings", {}).get(name) for name in _SHOWN}
            front = {
                "system": label,
                "run": output.id,
                **about,
                "best": places.epoch == output.best,
            }
            numbers = (part.iloc[:, 2:] for part in parts)
            frame = pd.concat([pd.DataFrame(front), places, *numbers], axis=1)
            if len(twice := frame.columns[frame.columns.duplicated()]):
                raise InputError(f"a scorer gives a column {twice[0]!r}, but that name is taken")
            frames.append(frame if epochs == "all" else frame[frame.best])
        table = pd.concat(frames, ignore_index=True)
        wide = dict.fromkeys(table.select_dtypes("float32"), float)
        return table.astype({**wide, "fraction": float, "seed": "Int64"})

    def predictions(self, system: System, epoch: int | None = None) -> dict[str, Entities]:
        """Each test document's entities, by default at the epoch best on dev."""
        output = self._output(system)
        return self._store.entities(output.id, epoch) if output.record else output.entities(1)

    def spans(self, system: System) -> pd.DataFrame:
        """Every epoch's test mentions, a row each: epoch, document, entity, start and end."""
        return self._output(system).table().sort_values(_ORDER, ignore_index=True)

    def id_of(self, system: System) -> str:
        """The name that a system's scores are stored under, and so its part in a table's key."""
        system, corpus = as_system(system), self._corpus
        if isinstance(system, Run):
            return corpus.id_of(as_stored(system, corpus, self._store))
        return self._output(system).id

    def describe(self, system: System) -> str:
        """A phrase that says what a system is."""
        system = as_system(system)
        if isinstance(system, str) and system in BASELINES:
            return "the gold annotation" if system == "gold" else "string match"
        if isinstance(system, Run | str):
            return self._run(system).describe()
        return f"the {'predictions in' if isinstance(system, Path) else 'function'} {_name(system)}"

    def prepare(self, systems: Iterable[System]) -> None:
        """Train all the missing runs among these now, so that one estimate covers them."""
        runs = [system for system in map(as_system, systems) if isinstance(system, Run)]
        self._train(missing((Job(run, self._corpus) for run in runs), self._store))

    def table(
        self,
        name: str,
        key: Mapping[str, Any],
        compute: Callable[[], pd.DataFrame],
        version: int | None = None,
    ) -> pd.DataFrame:
        """A derived table, computed only if none is stored for this corpus, key and code.

        `key` holds the data that determines the table: JSON values, Runs, centering Settings and
        Paths. The code is that of `compute` and what it calls. A `version` stands in for the code,
        for a measurement that an edit must not discard. The table's index is not kept.
        """
        check_name("table", name)
        if version is not None:
            return self._kept(name, {**key, "version": version}, compute)
        text = repr(self._plain(key))  # A name in it may come to stand for another run.
        named = [self.id_of(run) for word, run in NAMED_RUNS.items() if repr(word) in text]
        return self._kept(name, key, compute, digest(code_key(compute), named))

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
        return self._kept("sizes", {}, lambda: pd.DataFrame(map(size, splits))).set_index("split")

    def provenance(self, runs: Iterable[System]) -> pd.DataFrame:
        """For each system that is a trained run: what it is, its best scores, and its origin."""
        systems = [system for system in map(as_system, runs) if isinstance(system, Run | str)]
        self.prepare(systems)
        records = filter(None, (self._output(system).record for system in systems))
        return pd.DataFrame(origin(record, self.describe(record["id"])) for record in records)

    def cost(self, run: System) -> pd.Series:
        """Prediction speed and peak memory on one CPU thread, on the first dev document."""

        def compute() -> pd.DataFrame:
            return pd.DataFrame([measure(self._weights(run), self._corpus.load("dev")[:1])])

        return self._kept("cost", {"run": self._run(run)}, compute).iloc[0]

    def resolver(self, run: System) -> "Resolver":
        """A run's model. No weights are published, so a published run is trained again."""
        folder = self._weights(run)
        from ctlib.models.saving import load

        precision = None if self._precision == "auto" else self._precision  # The model's own.
        return load(folder, self._device, feature_folder(), precision)

    @property
    def _corpus(self) -> Corpus:
        """Made anew each time, since the files may be edited while a Study is open."""
        return Corpus(self._location)

    def _run(self, system: System) -> Run:
        system = as_system(system)
        if isinstance(system, str) and (record := self._output(system).record):
            return Run.stored(record["settings"])
        if not isinstance(system, Run):
            raise InputError(f"{_name(system)} is not a trained run, so it has no weights")
        return system

    def _weights(self, system: System) -> Path:
        corpus = self._corpus
        run = as_stored(self._run(system), corpus, self._store)
        self._train([] if self._store.owns(corpus.id_of(run)) else [Job(run, corpus)])
        return self._store.home(corpus.id_of(run)) / "model"

    def _check_rereads(self, system: System) -> None:
        if callable(system) or system in BASELINES:
            return
        if isinstance(system, Path) or not self._run(system).copies:
            raise InputError("only a function, or a run with `copies`, can be calibrated")

    def _train(self, jobs: Sequence[Job]) -> None:
        train_announced(jobs, self._store, self._device, self._precision, allowed=self._may_train)

    def _output(self, system: System) -> Output:
        [output] = self._outputs({_name(system): system}, self._corpus).values()
        return output

    def _outputs(self, systems: Mapping[str, System], corpus: Corpus) -> dict[str, Output]:
        """Runs come last, so that a mistake in another system shows before any training."""
        outputs, runs = {}, {}
        for label, given in systems.items():
            with naming(label):
                if isinstance(system := as_system(given), Run):
                    runs[label] = as_stored(system, corpus, self._store)
                else:
                    outputs[label] = Output.of(system, corpus, self._store)
        self.prepare(runs.values())
        outputs |= {label: Output.of(run, corpus, self._store) for label, run in runs.items()}
        return {label: outputs[label] for label in systems}

    def _scored(self, output: Output, corpus: Corpus, scorer: Any, key: str | None) -> pd.DataFrame:
        if output.id.startswith("own-") and str(key).startswith("calibrated-"):
            key = None  # Two functions may agree on the real text, and differ on its copies.
        if key and (stored := unless_damaged(read_table, self._store.scores(output.id, key))):
            return stored[0]
        frame = scorer.score(corpus.parsed("test"), output).reset_index(allow_duplicates=True)
        if key and frame.columns.is_unique:
            path = self._store.own / "scores" / output.id / f"{key}.parquet"
            write_table(path, frame, {"corpus": corpus.name, **scorer.about()})
        return frame

    def _kept(
        self,
        name: str,
        key: Mapping[str, Any],
        compute: Callable[[], pd.DataFrame],
        code: str | None = None,
    ) -> pd.DataFrame:
        file = self._store.table(f"{name}-{self._corpus.key(self._plain(key))}", code)
        if stored := unless_damaged(read_table, self._store.find(file)):
            return stored[0]
        write_table(self._store.own / file, compute())
        return read_table(self._store.own / file)[0]

    def _plain(self, value: Any) -> Any:
        """A key as JSON. Runs and settings bring their versions, so old tables are not reused."""
        if isinstance(value, Run):
            return self.id_of(value)
        if isinstance(value, Path):
            return local_checksum(str(value))
        if isinstance(value, Settings):
            if not value.cacheable:
                raise InputError("a table cannot be stored under a weight function of your own")
            return value.signature
        if isinstance(value, Scorer):
            return [value.name, value.version, code_key(value.function)]
        if is_dataclass(value) and not isinstance(value, type):
            return asdict(value)
        if callable(value):
            return code_key(value)
        if isinstance(value, Mapping):
            return {str(name): self._plain(item) for name, item in value.items()}
        if isinstance(value, Sequence) and not isinstance(value, str):
            return [self._plain(item) for item in value]
        return value


def _name(system: System) -> str:
    if isinstance(system, str | Path):
        return Path(system).name
    return getattr(system, "__name__", type(system).__name__)


@contextmanager
def naming(label: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"system {label!r}: {error}") from error
    except Exception as error:
        error.add_note(f"The system was {label!r}.")
        raise
