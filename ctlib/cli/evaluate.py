"""`ctlib evaluate`."""

import argparse
import math
import warnings
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ctlib.cli.layout import add_layout, layout
from ctlib.cli.output import note, print_json, print_table, print_text
from ctlib.cli.scoring import CORPUS_HELP, add_split, split_of

if TYPE_CHECKING:
    from ctlib.evaluation import Evaluation

_NAMES = {"muc": "MUC", "bcub": "B3", "ceafe": "CEAFe", "lea": "LEA", "conll": "CoNLL"}
_TITLES = {
    "mentions": "mentions by kind",
    "kind": "links by kind",
    "distance": "links by sentences apart",
    "genre": "links by genre",
    "worst": "worst documents",
}


def register(commands: argparse._SubParsersAction) -> None:
    summary = "compare predicted entities with a key: MUC, B3, CEAFe, LEA and CoNLL F1"
    evaluate = commands.add_parser("evaluate", help=summary, description=summary)
    evaluate.add_argument("key", metavar="KEY", help=CORPUS_HELP)
    evaluate.add_argument("response", metavar="RESPONSE", help="a file or folder of predictions")
    text = "another response: also give its scores less those of the first, with intervals"
    evaluate.add_argument("second", nargs="?", metavar="SECOND", help=text)
    add_split(evaluate)
    text = "whether mentions must have the same words, or the same head (default: exact)"
    evaluate.add_argument("--match", choices=("exact", "head"), default="exact", help=text)
    text = "whether entities with one mention count (default: yes)"
    either = argparse.BooleanOptionalAction
    evaluate.add_argument("--singletons", action=either, default=True, help=text)
    text, choices = "how empty nodes pair up (default: dependency)", ("dependency", "position")
    evaluate.add_argument("--zeros", choices=choices, default=choices[0], help=text)
    text = "add recall and precision by kind of mention, distance and genre, and worst documents"
    evaluate.add_argument("--errors", action="store_true", help=text)
    add_layout(evaluate)
    evaluate.set_defaults(run=_evaluate)


def _evaluate(arguments: argparse.Namespace) -> None:
    from ctlib.corpora import load, read, read_predictions, with_syntax
    from ctlib.evaluation import error_analysis, evaluate

    split, hints = split_of(arguments.key, arguments.split), layout(arguments)
    key = load(arguments.key, split, **hints) if split else read(arguments.key, **hints)
    if not any(document.entities for document in key):
        note(f"warning: {arguments.key} has no entities, so every score is 0")
    paths = [path for path in (arguments.response, arguments.second) if path is not None]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*centering has left out")
        responses = [read_predictions(path, key, **hints) for path in paths]
    options = {name: getattr(arguments, name) for name in ("match", "singletons", "zeros")}
    evaluations = [evaluate(key, response, **options) for response in responses]
    results = [evaluation.to_dict() for evaluation in evaluations]
    if arguments.errors:
        if not all(document.syntax for document in key):
            note("the key has no syntax; parsing it with spaCy to tell the kinds of mention")
        parsed = with_syntax(key)
        for result, response in zip(results, responses, strict=True):
            result["errors"] = error_analysis(parsed, response, **options)
    compared = {"second": results[1], "difference": _difference(*evaluations)} if paths[1:] else {}
    if arguments.json:
        print_json(results[0] | compared)
        return
    for path, result in zip(paths, results, strict=True):
        if compared:
            print_text(path)
        _print_scores(result)
        if compared:
            print_text("")
    if compared:
        print_text(f"F1 of {paths[1]} less that of {paths[0]}, with 95% intervals over documents")
        rows = compared["difference"].items()
        print_table([{"metric": _NAMES[name], **_percent(row)} for name, row in rows])


def _difference(first: "Evaluation", second: "Evaluation") -> dict[str, dict[str, float | None]]:
    """Each F1 of the second response less the first's. Both are resampled on the same documents."""
    from ctlib.evaluation import f1_scores
    from ctlib.stats.intervals import FEWEST_DOCUMENTS, estimates

    def gains(*counts: Any) -> dict[str, float]:
        a, b = map(f1_scores, counts)
        return {m: b[m] - a[m] if m == "conll" else b[m]["f1"] - a[m]["f1"] for m in _NAMES}

    if len(first.ids) < FEWEST_DOCUMENTS:
        note(f"an interval needs {FEWEST_DOCUMENTS} documents, and the key has {len(first.ids)}")
    return {
        metric: {k: None if math.isnan(v) else v for k, v in asdict(found).items()}
        for metric, found in estimates(gains, first.counts, second.counts, average=True).items()
    }


def _print_scores(scores: dict[str, Any]) -> None:
    rows = scores | {"conll": {"recall": None, "precision": None, "f1": scores["conll"]}}
    print_table([{"metric": name, **_percent(rows[metric])} for metric, name in _NAMES.items()])
    print_text(scores["signature"])
    for table, found in scores.get("errors", {}).items():
        print_text("")
        names = {"group": _TITLES[table], "document": _TITLES[table]}
        print_table([{names.get(k, k): v for k, v in _percent(row).items()} for row in found])


def _percent(row: dict[str, Any]) -> dict[str, Any]:
    return {name: 100 * value if isinstance(value, float) else value for name, value in row.items()}
