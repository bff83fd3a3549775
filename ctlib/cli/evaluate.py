"""`ctlib evaluate`."""

import math
import warnings
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from ctlib import corpora, evaluation
from ctlib.cli.flags import Json
from ctlib.cli.inputs import AS_FOUND, CORPUS, Layout
from ctlib.cli.output import note, show, shown, table

NAMES = {"muc": "MUC", "bcub": "B3", "ceafe": "CEAFe", "lea": "LEA", "conll": "CoNLL"}
TITLES = {"mentions": "mentions by kind", "worst": "worst documents"}


def evaluate(
    key: Annotated[str, Parameter(help=f"{CORPUS}.")],
    response: str,
    second: str | None = None,
    /,
    *,
    match: Literal["exact", "head"] = "exact",
    singletons: Annotated[bool, Parameter(negative="--no-singletons")] = True,
    zeros: Literal["dependency", "position"] = "dependency",
    errors: bool = False,
    layout: Layout = AS_FOUND,
    json: Json = False,
) -> None:
    """Print the scores of one response, or of two and their difference.

    Args:
        response: A file or folder of predictions.
        second: Another response: also give its scores less those of the first, with intervals.
        match: Whether mentions must have the same words, or the same head.
        singletons: Whether entities with one mention count.
        zeros: How empty nodes pair up.
        errors: Add recall and precision by kind, distance and genre, and the worst documents.
    """
    gold = list(layout.collect([key]).documents.values())
    paths = list(filter(None, [response, second]))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*centering has left out")
        responses = [corpora.read_predictions(path, gold, **layout.hints) for path in paths]
    options: dict[str, Any] = {"match": match, "singletons": singletons, "zeros": zeros}
    evaluations = [evaluation.evaluate(gold, found, **options) for found in responses]
    results = [scores.to_dict() for scores in evaluations]
    if not any(document.entities for document in gold):
        note(f"warning: {key} has no entities, so every score is 0")
    if errors:
        parsed = corpora.with_syntax(gold)
        for result, found in zip(results, responses, strict=True):
            result["errors"] = evaluation.error_analysis(parsed, found, **options)
    result, texts = results[0], _texts(results[0])
    if second:
        gains = _difference(*evaluations)
        result |= {"second": results[1], "difference": gains}
        texts = [shown(response), *texts, f"\n{shown(second)}", *_texts(results[1])]
        texts += ["\nThe second's F1 less the first's, with 95% intervals", _by_metric(gains)]
    show(json, result, *texts)


def _difference(first: evaluation.Evaluation, second: evaluation.Evaluation) -> dict[str, Any]:
    """Each F1 of the second response less the first's. Both are resampled on the same documents."""
    from ctlib.stats.intervals import FEWEST_DOCUMENTS, estimates

    def gains(*counts: Any) -> dict[str, float]:
        before, after = (_rows(evaluation.f1_scores(own)) for own in counts)
        return {metric: after[metric]["f1"] - before[metric]["f1"] for metric in NAMES}

    if len(first.ids) < FEWEST_DOCUMENTS:
        note(f"an interval needs {FEWEST_DOCUMENTS} documents, and the key has {len(first.ids)}")
    return {
        metric: {name: _finite(getattr(found, name)) for name in ("value", "low", "high")}
        for metric, found in estimates(gains, first.counts, second.counts, average=True).items()
    }


def _finite(value: float) -> float | None:
    return None if math.isnan(value) else value


def _rows(scores: dict[str, Any]) -> dict[str, Any]:
    return scores | {"conll": {"recall": None, "precision": None, "f1": scores["conll"]}}


def _texts(scores: dict[str, Any]) -> list[str]:
    texts = [_by_metric(_rows(scores)), scores["signature"]]
    for name, rows in scores.get("errors", {}).items():
        texts += ["\n" + TITLES.get(name, f"links by {name}"), table(list(map(_percent, rows)))]
    return texts


def _by_metric(rows: dict[str, Any]) -> str:
    return table([{"metric": name, **_percent(rows[metric])} for metric, name in NAMES.items()])


def _percent(row: dict[str, Any]) -> dict[str, Any]:
    return row | {name: 100 * value for name, value in row.items() if isinstance(value, float)}
