"""The three s2e variants and their controls, and tables with rows for each run and document."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Self, cast

import pandas as pd

from ctlib import corpora
from ctlib.document import Document
from ctlib.errors import InputError
from ctlib.evaluation import COUNTS, GAP_COUNTS, count, gap_count
from ctlib.experiments.centering_in_a_resolver.clusters import (
    spread,
    with_pronoun,
    without_singletons,
)
from ctlib.folds import Folds
from ctlib.models import Run
from ctlib.study.study import Study

if TYPE_CHECKING:
    from ctlib.models.resolvers.s2e_se_ct import S2ECentering

MODELS = ("s2e", "s2e+se", "s2e+se_ct")
CENTERING = MODELS[-1]
CONTROLS = {
    "shuffled": {"graph": "shuffled"},
    "distance": {"graph": "distance"},
    "query": {"mechanism": "aggregation", "side": "query"},
    "both": {"mechanism": "aggregation", "side": "both"},
    "gold-transitions": {"graph": "gold-transitions"},
    "gold-overlap": {"graph": "gold-overlap"},
    "aggregated-overlap": {"mechanism": "aggregation", "graph": "gold-overlap"},
}
OWN_PARAMETERS = ("encoder", "heads", "centers", "threshold", "own_centers", "mechanism")
# These tables need weights, so an edit does not discard them. Raise VERSION if it can move one.
MEASURED = ("gap", "transfer", "tallies", "graphs", "second-pass")
VERSION = 1


class Variants:
    """Runs that share their `settings`, and differ in model or control, and in seed.

    A control is a change to s2e+se_ct, and takes the first `control_seeds` seeds. On `Folds`, each
    of the `runs` is trained on every fold, and the folds' test documents are pooled. Tables are
    stored run by run, so a change that leaves a run alone does not train it again.
    """

    def __init__(
        self,
        study: Study | Folds,
        settings: Mapping[str, Any],
        models: Sequence[str],
        seeds: Sequence[int],
        controls: Sequence[str] = (),
        control_seeds: int = 3,
    ) -> None:
        self.models = _chosen("variants", models, MODELS)
        self.controls = _chosen("controls", controls, CONTROLS) if CENTERING in models else []
        if len(self.models) < 2:
            raise InputError(f"variants needs at least two of {', '.join(MODELS)} to compare")
        if not seeds or len(set(seeds)) < len(seeds):
            raise InputError(f"seeds must be one or more different numbers, not {seeds!r}")
        if control_seeds < 1:
            raise InputError(f"control_seeds must be at least 1, not {control_seeds}")
        if varied := sorted({"model", "seed", "graph", "side", "gold_mentions"} & set(settings)):
            raise InputError(f"the variants cannot share a setting for {' or '.join(varied)}")
        changes: dict[str, dict[str, str]] = {model: {"model": model} for model in self.models}
        changes |= {name: {"model": CENTERING, **CONTROLS[name]} for name in self.controls}
        self.runs = {
            (label, seed): Run.of({**settings, **change, "seed": seed})
            for label, change in changes.items()
            for seed in (seeds if label in MODELS else seeds[:control_seeds])
        }
        self._study = study
        self._studies = study.studies if isinstance(study, Folds) else [study]

    @classmethod
    def of(cls, study: Study | Folds, parameters: Mapping[str, Any]) -> Self:
        """The design that the parameters of the chapter `centering_in_a_resolver` describe."""
        own = {name: parameters[name] for name in OWN_PARAMETERS if name in parameters}
        if twice := sorted(own.keys() & parameters["training"].keys()):
            raise InputError(f"{twice[0]} is a parameter of its own, and no part of training")
        rest = (parameters[name] for name in ("variants", "seeds", "controls", "control_seeds"))
        return cls(study, parameters["training"] | own, *rest)

    def documents(self) -> pd.DataFrame:
        """Each test document's genre, number of sentences and `spread`."""
        return pd.concat(map(_documents, self._studies)).sort_index()

    def lengths(self, corpus: str) -> pd.Series:
        """The number of sentences in each test document of another corpus, or of "gap"."""

        def compute() -> pd.DataFrame:
            if corpus == "gap":
                return _sizes([example.document for example in corpora.load_gap("test")])
            return _sizes(corpora.load(corpus, "test"))

        checksum = corpora.gap_checksum() if corpus == "gap" else corpora.checksum(corpus)
        return stored(self._studies[0], "lengths", {"of": checksum}, compute).sentences

    def dev_scores(self) -> pd.DataFrame:
        """The best CoNLL F1 on dev: a row for each seed and fold, and a column for each variant."""
        self._study.prepare(self.runs.values())
        scores = {
            (label, seed, fold): study.provenance([own])["dev F1"].item()
            for (label, seed), run in self.runs.items()
            for fold, (study, own) in enumerate(self._on_folds(run))
        }
        return pd.Series(scores, dtype=float).unstack(0)

    def counts(self, pronouns: bool = False) -> pd.DataFrame:
        """Coreference counts on test, of all clusters or of those that contain a pronoun."""

        def compute(study: Study, run: Run) -> pd.DataFrame:
            found, rows = study.predictions(run), {}
            for text in study.documents("test"):
                both = text.entities, found[text.id]
                rows[text.id] = count(*(with_pronoun(text, e) if pronouns else e for e in both))
            return _by_document(rows, COUNTS)

        labels = self.models if pronouns else self.models + self.controls
        return self._of_each("clusters", {"pronouns": pronouns}, labels, compute)

    def gap_counts(self) -> pd.DataFrame:
        """The counts behind GAP's F1, on its test examples. Each fold's run is a seed here."""
        examples = cache(partial(corpora.load_gap, "test"))

        def compute(study: Study, run: Run) -> pd.DataFrame:
            found = study.resolver(run).predict(e.document for e in examples())
            rows = {e.document.id: gap_count(e, f) for e, f in zip(examples(), found, strict=True)}
            return _by_document(rows, GAP_COUNTS)

        key = {"on": corpora.gap_checksum()}
        return self._of_each("gap", key, self.models, compute, pooled=False)

    def transfer_counts(self, corpus: str) -> pd.DataFrame:
        """The same for coreference on another corpus's test split, without the key's singletons."""
        texts = cache(partial(corpora.load, corpus, "test"))

        def compute(study: Study, run: Run) -> pd.DataFrame:
            pairs = zip(texts(), study.resolver(run).predict(texts()), strict=True)
            rows = {text.id: count(without_singletons(text.entities), e) for text, e in pairs}
            return _by_document(rows, COUNTS)

        key = {"to": corpora.checksum(corpus)}
        return self._of_each("transfer", key, self.models, compute, pooled=False)

    def tallies(self) -> pd.DataFrame:
        """What `inspection.tally` counts in s2e+se_ct, on test."""
        return self._of_each("tallies", {}, [CENTERING], partial(tallied, split="test"))

    def graphs(self, document: str) -> pd.DataFrame:
        """A test document's learned and gold edges, from the first seed: a row for each pair."""
        first = next(run for (label, _), run in self.runs.items() if label == CENTERING)
        homes = (pair for pair in self._on_folds(first) if document in _documents(pair[0]).index)
        if not (home := next(homes, None)):
            raise InputError(f"no test document is called {document!r}")
        study, run = home

        def compute() -> pd.DataFrame:
            from ctlib.experiments.centering_in_a_resolver.inspection import graphs

            [text] = [text for text in study.documents("test") if text.id == document]
            both = graphs(cast("S2ECentering", study.resolver(run)), text)
            edges = pd.DataFrame({name: pd.DataFrame(a).stack() for name, a in both.items()})
            return edges.rename_axis(["sentence", "other"]).reset_index()

        return stored(study, "graphs", {"run": run, "document": document}, compute)

    def second_pass(self) -> pd.DataFrame:
        """Counts of each kind of second pass after the first variant, on test.

        It is fitted where the first pass did not train: on the other folds' tests, or else on dev.
        """

        def compute(run: Run) -> pd.DataFrame:
            from ctlib.experiments.centering_in_a_resolver.second_pass import read, tested

            def readings(study: Study, own: Run, split: str = "test") -> list[Any]:
                return [*map(partial(read, study.resolver(own)), study.documents(split))]

            tests = [readings(*pair) for pair in self._on_folds(run)]
            if len(tests) == 1:
                return tested(readings(self._studies[0], run, "dev"), tests[0])
            return pd.concat(
                tested([r for other in tests if other is not test for r in other], test).assign(
                    fold=fold
                )
                for fold, test in enumerate(tests)
            )

        tables = []
        for (label, seed), run in self.runs.items():
            if label == self.models[0]:
                key = {"runs": [study.id_of(own) for study, own in self._on_folds(run)]}
                table = stored(self._studies[0], "second-pass", key, partial(compute, run))
                tables.append(table.assign(seed=seed))
        return pd.concat(tables, ignore_index=True)

    def _on_folds(self, run: Run) -> list[tuple[Study, Run]]:
        if not isinstance(folds := self._study, Folds):
            return [(folds, run)]
        return [(s, cast("Run", folds.on_fold(run, n))) for n, s in enumerate(folds.studies)]

    def _of_each(
        self,
        name: str,
        key: Mapping[str, Any],
        labels: Sequence[str],
        compute: Callable[[Study, Run], pd.DataFrame],
        pooled: bool = True,
    ) -> pd.DataFrame:
        """Unless `pooled`, every fold's run reads the same documents."""
        tables = []
        for (label, seed), run in self.runs.items():
            for fold, (study, own) in enumerate(self._on_folds(run) if label in labels else ()):
                table = stored(study, name, {**key, "run": own}, partial(compute, study, own))
                crossed = pooled and len(self._studies) > 1
                about = {"seed": seed, "fold": fold} if crossed else {"seed": own.seed}
                tables.append(table.assign(variant=label, **about))
        return pd.concat(tables, ignore_index=True)


def stored(
    study: Study, name: str, key: Mapping[str, Any], compute: Callable[[], pd.DataFrame]
) -> pd.DataFrame:
    version = VERSION if name in MEASURED else None
    return study.table(f"variants-{name}", {**key, "version": VERSION}, compute, version)


def tallied(study: Study, run: Run, split: str) -> pd.DataFrame:
    from ctlib.experiments.centering_in_a_resolver.inspection import tally

    resolver = cast("S2ECentering", study.resolver(run))
    rows = {text.id: tally(resolver, text) for text in study.documents(split)}
    return pd.DataFrame(rows).T.rename_axis("document").reset_index()


def _documents(study: Study) -> pd.DataFrame:
    def compute() -> pd.DataFrame:
        texts = study.documents("test")
        return _sizes(texts).assign(spread=[spread(text) for text in texts])

    return stored(study, "documents", {}, compute).set_index("document")


def _chosen(name: str, given: Sequence[str], known: Iterable[str]) -> list[str]:
    """Those of the `known` that are `given`, in the order of the known."""
    if unknown := [item for item in given if item not in known]:
        raise InputError(f"{name} must be among {', '.join(known)}, and {unknown[0]!r} is not")
    return [item for item in known if item in given]


def _sizes(texts: Sequence[Document]) -> pd.DataFrame:
    rows = [(text.id, text.genre, len(text.sentence_starts)) for text in texts]
    return pd.DataFrame(rows, columns=["document", "genre", "sentences"])


def _by_document(rows: Mapping[str, Any], columns: Sequence[str]) -> pd.DataFrame:
    table = pd.DataFrame.from_dict(dict(rows), orient="index", columns=list(columns))
    return table.rename_axis("document").reset_index()
