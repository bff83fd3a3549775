"""The one door from a notebook to results."""

import copy
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from tqdm import tqdm

from ctlib.centering.settings import DEFAULTS, Settings
from ctlib.corpora.named import FOLDS
from ctlib.document import Document, Entities
from ctlib.errors import InputError
from ctlib.folders import feature_folder
from ctlib.models import Run
from ctlib.models.cost import measure as measure_cost
from ctlib.predictions import COLUMNS
from ctlib.stats import Cloud
from ctlib.study import records
from ctlib.study.keys import check_name
from ctlib.study.measures import BlockScorer, Measure, leads, places
from ctlib.study.named import System, as_system
from ctlib.study.planning import Job, MissingRuns, announce
from ctlib.study.scorers import Accuracy, Centering, Coreference, Scorer
from ctlib.study.split import Split, kept_table
from ctlib.study.store import Store
from ctlib.study.sweep import train_all
from ctlib.study.systems import COPIES, SHUFFLING, Output

if TYPE_CHECKING:
    from ctlib.models.base import Resolver

Function = Callable[[Document, Entities], Any] | BlockScorer


class Study:
    """Results on one corpus. New ones go to the folder `store`; published ones never change.

    A system is a Run or its settings, a stored run's id, "gold", "string-match", a name in
    `NAMED_RUNS`, a path to predictions, or a function from a list of documents to a list of their
    entities. A run that is not stored is trained, or with `train=False` raises `MissingRuns`.
    `device` and `precision` are where and how its encoder runs, and name no new run.

    With `folds`, OntoGUM is tested in five folds, whose documents are pooled; another corpus has
    only its one split. A run is then trained on each fold, with the seed `5 * run.seed + fold`.
    With `calibrate`, which is the default on folds, runs also read shuffled copies. `lengths` is
    "paper", or "whole" for a corpus whose documents already have the paper's lengths.
    """

    def __init__(
        self,
        corpus: str | PathLike[str] = "ontogum",
        store: str | PathLike[str] = "store",
        device: str = "auto",
        train: bool = True,
        precision: str = "auto",
        *,
        folds: bool = False,
        calibrate: bool | None = None,
        lengths: str = "paper",
    ) -> None:
        if lengths not in ("paper", "whole"):
            raise InputError(f"lengths must be paper or whole, not {lengths!r}")
        crossed = folds and corpus == "ontogum"
        locations = FOLDS if crossed else [fspath(corpus)]
        copies = COPIES * (crossed if calibrate is None else calibrate)
        self.corpus = Path(corpus).name
        self.measures = ["paper", "calibrated"] if copies else ["paper"]  # They decide claims.
        self._store, self._lengths = Store(store), lengths
        self._device, self._may_train, self._precision = device, train, precision
        self._splits = tuple(
            Split(location, self._store, fold, len(locations), copies)
            for fold, location in enumerate(locations)
        )

    @classmethod
    def of(cls, parameters: Mapping[str, Any], **changes: Any) -> Self:
        """The study that a chapter's parameters describe, with these changes."""
        names = "corpus", "store", "device", "train", "precision", "folds", "lengths"
        given = {name: parameters[name] for name in names if name in parameters}
        given["calibrate"] = parameters.get("calibrate") or None  # It only adds to one split.
        return cls(**given | changes)

    @property
    def folds(self) -> list[Self]:
        """A study of each fold alone, or of the one split. Give it the same Runs as the whole."""
        studies = [copy.copy(self) for _ in self._splits]
        for study, split in zip(studies, self._splits, strict=True):
            study._splits = (split,)
        return studies

    def scores(
        self,
        systems: Mapping[str, System],
        settings: Settings = DEFAULTS,
        epochs: str = "best",
        by_block: bool = False,
        scorers: Iterable[Function] = (),
        measure: str = "plain",
    ) -> pd.DataFrame:
        """Centering scores and coreference counts on test: a row a system, epoch and document.

        `systems` maps a label to a system. `epochs` is "all", or "best" for each run's best on
        dev, which on folds is called epoch 0. `by_block` gives a row for each block, and no
        counts. Each of the `scorers`, a `Scorer` or a bare function, adds its columns. `measure`
        applies to them too: "plain" takes the window of `settings`, "paper" the paper's document
        lengths, and "calibrated" sets each block against the copies that the system has reread.
        """
        if epochs not in ("best", "all"):
            raise InputError(f"epochs must be 'best' or 'all', not {epochs!r}")
        chosen = self._measure(measure, settings.window, by_block)
        applied: list[tuple[BlockScorer, Measure]] = [(Centering(settings, measure), chosen)]
        applied += [(_as_scorer(scorer), chosen) for scorer in scorers]
        if not by_block:
            applied.insert(0, (Coreference(), Measure()))
        outputs, frames = self._outputs(systems, measure == "calibrated"), []
        for label, split, output in tqdm(outputs, "scoring", unit="run", delay=20, leave=False):
            with _naming(label):
                parts = [split.scored(output, *pair) for pair in applied]
            frames.append(records.labelled(parts, label, split, output))
        table = pd.concat(frames, ignore_index=True)
        if epochs == "best":
            table = table[table.best].reset_index(drop=True)
            table["epoch"] *= len(self._splits) == 1  # Each fold has a best epoch of its own.
        return table.assign(fraction=table.fraction.astype(float), seed=table.seed.astype("Int64"))

    def cloud(
        self,
        runs: Mapping[str, System],
        settings: Settings,
        metric: str = "kp",
        *,
        epochs: str = "all",
        others: Collection[str] = (),
        scorers: Collection[Function] = (),
    ) -> Cloud:
        """The runs' checkpoints beside gold and string match, in every measure.

        Their F1 is taken at the same lengths as the paper's score.
        """
        systems = {"gold": "gold", "string match": "string-match", **runs}

        def scored(own: Settings, measure: str = "plain", *more: Function) -> pd.DataFrame:
            return self.scores(systems, own, epochs, scorers=[*scorers, *more], measure=measure)

        more = {"paper": scored(settings, "paper", Accuracy())}
        more |= {measure: scored(settings, measure) for measure in self.measures[1:]}
        windows = scored(settings).assign(conll_f1=more["paper"].conll_f1)
        return Cloud.of(windows, scored(settings.replace(window=None)), others, metric, **more)

    def shuffle_test(self, system: System, scorer: Function | Settings) -> pd.DataFrame:
        """How far each real block leads each of its shuffled copies, in a column for each number.

        `Settings` stand for centering's own counts. The share of positive leads, with ties as
        half, is the calibrated score. A run is taken at its best epoch. Nothing is stored.
        """
        applied = Centering(scorer) if isinstance(scorer, Settings) else _as_scorer(scorer)
        frames = []
        for _, split, output in self._outputs({records.title(system): system}, rereading=True):
            best = output.at_best()
            rows = places(best.real, SHUFFLING.window).drop(columns="epoch")
            genres = {document.id: document.genre for document in best.real.documents}
            rows = rows.assign(fold=split.fold, genre=rows.document.map(genres))
            found = leads(applied, best)
            for number in range(output.copies):
                columns = {name: lead[number, 0] for name, lead in found.items()}
                frames.append(rows.assign(copy=number + 1).join(pd.DataFrame(columns)))
        index = ["fold", "genre", "document", "block", "copy"]
        return pd.concat(frames).set_index(index).sort_index().astype("float32")

    def predictions(
        self, system: System, epoch: int | None = None, copies: bool = False
    ) -> dict[str, Entities]:
        """Each test document's entities, by default at the epoch best on dev.

        `copies` adds those of the shuffled copies that the system has read, by the copies' ids.
        """
        found: dict[str, Entities] = {}
        for _, _, output in self._outputs({records.title(system): system}):
            found |= output.entities(epoch)
            if copies and output.copies:
                ids = [text.id for text in output.shuffled.documents]
                at = min(epoch or output.best, output.shuffled.epochs)
                found |= zip(ids, output.shuffled.entities(at), strict=True)
        return found

    def spans(self, system: System) -> pd.DataFrame:
        """Every epoch's test mentions, a row each: epoch, document, entity, start and end."""
        outputs = self._outputs({records.title(system): system})
        table = pd.concat(output.spans() for _, _, output in outputs)
        return table.sort_values(COLUMNS, ignore_index=True)

    def documents(self, split: str = "test") -> tuple[Document, ...]:
        """A split's documents, with syntax. Unlike stored results, this needs the corpus."""
        splits = self._splits if split == "test" else [self._one(f"a {split} split")]
        return tuple(document for own in splits for document in own.corpus.parsed(split))

    def table(
        self,
        name: str,
        key: Mapping[str, Any],
        compute: Callable[[], pd.DataFrame],
        version: int | None = None,
    ) -> pd.DataFrame:
        """A derived table, computed only if none is stored for this corpus, name, key and version.

        `key` holds the data that determines the table: JSON values, Runs, centering Settings,
        Paths, arrays and functions. Without a `version`, the source of `compute` stands in for
        one, with that of your own functions and values that it reads. The index is not kept.
        """
        check_name("table", name)
        if version is None:
            return kept_table(self._splits, name, key, compute, by_code=True)
        return kept_table(self._splits, name, {**key, "version": version}, compute)

    def id_of(self, system: System) -> str:
        """The name that a system's scores are stored under. Those of folds are joined by commas."""
        return ",".join(split.id_of(system) for split in self._splits)

    def rereads(self, system: System) -> bool:
        """Whether a system reads the shuffled copies, and so can be calibrated."""
        split, system = self._splits[0], as_system(system)
        reader = split.job(system).run if isinstance(system, Run) else split.output(system)
        return reader.copies > 0

    def describe(self, system: System) -> str:
        """A phrase that says what a system is."""
        return records.describe(as_system(system), self._store)

    def sizes(self) -> pd.DataFrame:
        """How many documents, sentences, words, mentions and entities each split has.

        On folds, test has their sum, and train and dev their mean.
        """
        total = sum(records.sizes(split) for split in self._splits)
        return total.floordiv([len(self._splits), len(self._splits), 1], axis="index")

    def provenance(self, systems: Iterable[System]) -> pd.DataFrame:
        """For each trained run behind these systems: what it is, its best scores and its origin."""
        runs = [system for system in map(as_system, systems) if isinstance(system, Run | str)]
        self.prepare(runs)
        outputs = (split.output(run) for split in self._splits for run in runs)
        return pd.DataFrame(records.origin(output.record) for output in outputs if output.record)

    def jobs(self, systems: Iterable[System]) -> list[Job]:
        """The training that these systems rest on, each run once."""
        runs = [system for system in map(as_system, systems) if isinstance(system, Run)]
        jobs = (split.job(run) for run in runs for split in self._splits)
        return list({job.id: job for job in jobs}.values())

    def missing(self, systems: Iterable[System]) -> list[Job]:
        """Those of the `jobs` that are not stored."""
        return [job for job in self.jobs(systems) if not self._store.has(job.id)]

    def announce(self, jobs: Iterable[Job]) -> str:
        """A list of these runs, and about how long they take to train."""
        return announce(list(jobs), self._store)

    def prepare(self, systems: Iterable[System], also: Iterable[Job] = ()) -> None:
        """Train the missing runs now, and `also` another study's, under one estimate."""
        self._train([*self.missing(systems), *also])

    def resolver(self, run: System) -> "Resolver":
        """A run's model. No weights are published, so a published run is trained again."""
        folder = self._weights(self._job(run))
        from ctlib.models.saving import load

        precision = None if self._precision == "auto" else self._precision  # The model's own.
        return load(folder, self._device, feature_folder(), precision)

    def cost(self, run: System) -> pd.Series:
        """Prediction speed and peak memory on one CPU thread, on the first dev document."""
        job = self._job(run)

        def compute() -> pd.DataFrame:
            return pd.DataFrame([measure_cost(self._weights(job), job.corpus.load("dev")[:1])])

        return kept_table(self._splits, "cost", {"run": job.id}, compute).iloc[0]

    def _one(self, what: str) -> Split:
        if len(self._splits) > 1:
            raise InputError(f"each fold has {what} of its own: ask one of `study.folds`")
        return self._splits[0]

    def _job(self, system: System) -> Job:
        split, system = self._one("a model"), as_system(system)
        if isinstance(system, Run):
            return split.job(system)
        record = split.output(system).record if isinstance(system, str) else None
        if not record:
            raise InputError(f"{records.title(system)} is not a trained run, so it has no weights")
        return Job(Run.stored(record["settings"]), split.corpus, record["id"])

    def _weights(self, job: Job) -> Path:
        if not self._store.has_weights(job.id):
            self._train([job])
        return self._store.model(job.id)

    def _train(self, jobs: list[Job]) -> None:
        if not jobs:
            return
        if not self._may_train:
            error = MissingRuns(f"{self.announce(jobs)}\nNothing was trained, as train is false.")
            error.jobs = jobs
            raise error
        print(self.announce(jobs), file=sys.stderr)
        train_all(jobs, self._store, self._device, self._precision)

    def _measure(self, name: str, window: int | None, by_block: bool) -> Measure:
        if name == "plain":
            return Measure(name, window, by_block)
        if name not in ("paper", "calibrated") or by_block:
            raise InputError(
                f"measure must be plain or, by document, paper or calibrated: {name!r}"
            )
        if name == "calibrated":
            return Measure(name, SHUFFLING.window)
        return Measure("paper" if self._lengths == "paper" else "plain")

    def _outputs(
        self, systems: Mapping[str, System], rereading: bool = False
    ) -> list[tuple[str, Split, Output]]:
        """Each system on each split. Any mistake in a system shows before anything trains."""
        if not systems or not isinstance(systems, Mapping):
            raise InputError(f"systems must map one or more labels to systems, not {systems!r}")
        ready = {}
        for label, given in systems.items():
            with _naming(label):
                system = as_system(given)
                for split in self._splits:
                    if isinstance(system, Run):
                        copies = system.copies or split.copies
                    else:
                        ready[label, split] = split.output(system)
                        copies = ready[label, split].copies
                    if rereading and not copies:
                        raise InputError(records.UNREAD)
        self.prepare(systems.values())
        return [
            (label, split, ready.get((label, split)) or split.output(system))
            for split in self._splits
            for label, system in systems.items()
        ]


def _as_scorer(function: Function) -> BlockScorer:
    return function if isinstance(function, BlockScorer) else Scorer(function)


@contextmanager
def _naming(label: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"system {label!r}: {error}") from error
    except Exception as error:
        error.add_note(f"The system was {label!r}.")
        raise
