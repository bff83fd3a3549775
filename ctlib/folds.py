"""Cross-validation: a Study on each fold, whose test documents are pooled."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ctlib.centering.settings import DEFAULTS, Settings, whole_number
from ctlib.corpora.named import FOLDS
from ctlib.errors import InputError
from ctlib.runs.corpus import Corpus
from ctlib.runs.planning import Job, as_stored, missing
from ctlib.runs.predictions import COPIES
from ctlib.runs.store import Store
from ctlib.runs.sweep import train_announced
from ctlib.shuffles import PLACE, leads
from ctlib.stats import Cloud
from ctlib.study import NAMED_RUNS, Run, Scorer, Study, as_system, grid
from ctlib.study.study import naming
from ctlib.study.systems import Output, System

__all__ = ["Folds"]

SEEDS = [0, 1, 2]  # The chapters' default.


class Folds:
    """Results on OntoGUM's five folds, or without `folds`, or on another corpus, on its one split.

    A run is trained once on each fold, with the seed `5 * run.seed + fold`. On the folds, or with
    `calibrate`, it also rereads shuffled copies, unless `reread` is false. The paper's score is
    "reproduced" at its document `lengths`, or on "whole" documents. The rest are `Study`'s.
    """

    def __init__(
        self,
        corpus: str | PathLike[str] = "ontogum",
        store: str | PathLike[str] = "store",
        device: str = "auto",
        train: bool = True,
        precision: str = "auto",
        *,
        folds: bool = True,
        calibrate: bool = False,
        reread: bool = True,
        lengths: str = "paper",
    ) -> None:
        if lengths not in ("paper", "whole"):
            raise InputError(f"lengths must be paper or whole, not {lengths!r}")
        self._lengths = lengths
        self.crossed = folds and corpus == "ontogum"
        self.calibrated = reread and (self.crossed or calibrate)
        self._corpora = FOLDS if self.crossed else (fspath(corpus),)
        self._store, self._training = Store(fspath(store)), (device, precision, train)
        self.studies = [Study(name, store, device, train, precision) for name in self._corpora]
        self.table = self.studies[0].table

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Self:
        """From a chapter's parameters. Without `folds`, or with its own `seeds`, on one split."""
        parameters = {"folds": False, **parameters}
        if list(parameters.get("seeds", SEEDS)) != SEEDS:  # The folds would ignore them.
            parameters["folds"] = False
        names = "corpus", "store", "device", "train", "precision", "folds", "calibrate", "lengths"
        return cls(**{name: parameters[name] for name in names if name in parameters})

    @property
    def measures(self) -> list[str]:
        """Those that decide claims here."""
        return ["reproduced", "calibrated"] if self.calibrated else ["reproduced"]

    def underlying(self, measure: str) -> str:
        return self._lengths if measure == "reproduced" else measure

    def grid(self, parameters: Mapping[str, Any]) -> dict[str, Run]:
        """A chapter's grid: with `repeats` on the folds, and with `seeds` on one split."""
        seeds = parameters["seeds"]
        if self.crossed:
            seeds = range(whole_number("repeats", parameters["repeats"], 1))
        return grid(parameters["embeddings"], parameters["fractions"], seeds, parameters["epochs"])

    def beside_grid(self) -> dict[str, Run]:
        """The named runs that are trained on every fold too."""
        return {name: NAMED_RUNS[name] for name in ("frozen", "weak") if self.crossed}

    def on_fold(self, system: System, fold: int) -> System:
        if not isinstance(run := as_system(system), Run):
            return system
        copies = run.copies or COPIES * self.calibrated
        return replace(run, seed=len(self.studies) * run.seed + fold, copies=copies)

    def jobs(self, systems: Iterable[System]) -> list[Job]:
        corpora = [*enumerate(map(Corpus, self._corpora))]
        pairs = ((self.on_fold(s, fold), corpus) for s in systems for fold, corpus in corpora)
        return [Job(run, corpus) for run, corpus in pairs if isinstance(run, Run)]

    def prepare(self, systems: Iterable[System], also: Sequence[Job] = ()) -> None:
        """Train all the missing runs now, so that one estimate covers them."""
        device, precision, allowed = self._training
        jobs = missing([*self.jobs(systems), *also], self._store)
        train_announced(jobs, self._store, device, precision, allowed=allowed)

    def scores(
        self,
        systems: Mapping[str, System],
        settings: Settings | Sequence[Settings] = DEFAULTS,
        epochs: str = "best",
        measure: str = "windows",
        **options: Any,
    ) -> pd.DataFrame:
        """`Study.scores` of every fold, under one setting or one for each, with a column `fold`.

        `measure` is "reproduced", "calibrated", or the plain score in "windows" or "whole". Each
        fold has its own best epoch, so on the folds the pooled best is called epoch 0.
        """
        for label, system in systems.items():  # A mistake must show before any training.
            with naming(label):
                if not callable(system):
                    self.studies[0].id_of(system)
        self.prepare(systems.values())
        each = [settings] * len(self.studies) if isinstance(settings, Settings) else settings
        measure = self.underlying(measure)
        if measure == "whole":
            each = [replace(own, window=None) for own in each]
        options["measure"] = "plain" if measure in ("windows", "whole") else measure
        parts = []
        for fold, (study, own) in enumerate(zip(self.studies, each, strict=True)):
            here = {label: self.on_fold(system, fold) for label, system in systems.items()}
            parts.append(study.scores(here, own, epochs, **options).assign(fold=fold))
        table = pd.concat(parts, ignore_index=True)
        table["seed"] //= len(self.studies)
        return table.assign(epoch=0) if self.crossed and epochs == "best" else table

    def cloud(
        self,
        runs: Mapping[str, Run],
        settings: Settings,
        metric: str = "kp",
        *,
        epochs: str = "all",
        others: Collection[str] = (),
        scorers: Sequence[Callable[..., Any]] = (),
    ) -> Cloud:
        """The runs' checkpoints beside gold and string match, in every measure."""
        systems: dict[str, System] = {"gold": "gold", "string match": "string-match", **runs}

        names = "windows", "whole", *self.measures
        found = {n: self.scores(systems, settings, epochs, n, scorers=scorers) for n in names}
        return Cloud.of(others=others, metric=metric, **found)

    def shuffle_test(self, system: System, scorer: Scorer | Settings) -> pd.DataFrame:
        """How far each real block leads each of its shuffled copies, in a column for each number.

        A scorer is given one block as a document, with the entities that the system found when it
        read that copy. `Settings` stand for centering's own counts, so that the share of positive
        leads, with ties as half, is the calibrated score. A run is taken at its best epoch.
        """
        if not isinstance(scorer, Scorer | Settings):
            scorer = Scorer(scorer)
        self.prepare([system])

        def compute(fold: int) -> pd.DataFrame:
            corpus, own = Corpus(self._corpora[fold]), self.on_fold(system, fold)
            own = as_stored(own, corpus, self._store) if isinstance(own, Run) else as_system(own)
            output = Output.of(own, corpus, self._store)
            unread = output.record and not output.record["settings"].get("copies")
            if unread or isinstance(own, Path):
                raise InputError("the shuffle test needs a function, or a run with `copies`")
            return leads(corpus.parsed("test"), output, scorer)

        name = scorer.name if isinstance(scorer, Scorer) else scorer.cacheable and "centering"
        parts = []
        for fold, study in enumerate(self.studies):
            if name and not callable(system):  # Nothing names what a function finds in the copies.
                key = {"system": study.id_of(self.on_fold(system, fold)), "scorer": scorer}
                part = study.table(f"leads-{name}", key, partial(compute, fold), version=1)
            else:
                part = compute(fold)
            parts.append(part.assign(fold=fold))
        return pd.concat(parts).set_index(PLACE).sort_index()

    def provenance(self, systems: Collection[System]) -> pd.DataFrame:
        self.prepare(systems)
        parts = (
            study.provenance(self.on_fold(system, fold) for system in systems)
            for fold, study in enumerate(self.studies)
        )
        return pd.concat(parts, ignore_index=True)

    def sizes(self) -> pd.DataFrame:
        """`Study.sizes`: the sum over the folds for test, and their mean for train and dev."""
        total = sum(study.sizes() for study in self.studies)
        return total.floordiv([len(self.studies), len(self.studies), 1], axis="index")
