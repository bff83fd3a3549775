"""`ctlib evaluate`."""

import argparse

from ctlib.cli.output import note, print_json, print_table, print_text
from ctlib.cli.scoring import CORPUS_HELP, add_split, split_of


def register(commands: argparse._SubParsersAction) -> None:
    summary = "compare predicted entities with a key: MUC, B3, CEAFe, LEA and CoNLL F1"
    evaluate = commands.add_parser("evaluate", help=summary, description=summary)
    evaluate.add_argument("key", metavar="KEY", help=CORPUS_HELP)
    evaluate.add_argument("response", metavar="RESPONSE", help="a file or folder of predictions")
    add_split(evaluate)
    evaluate.set_defaults(run=_evaluate)


def _evaluate(arguments: argparse.Namespace) -> None:
    from ctlib.corpora import load, read, read_predictions
    from ctlib.evaluation import evaluate

    split = split_of(arguments.key, arguments.split)
    key = load(arguments.key, split) if split else read(arguments.key)
    if not any(document.entities for document in key):
        note(f"warning: {arguments.key} has no entities, so every score is 0")
    scores = evaluate(key, read_predictions(arguments.response, key)).to_dict()
    if arguments.json:
        print_json(scores)
        return
    names = {"muc": "MUC", "bcub": "B3", "ceafe": "CEAFe", "lea": "LEA"}
    rows = {name: {k: 100 * v for k, v in scores[m].items()} for m, name in names.items()}
    rows["CoNLL"] = {"recall": None, "precision": None, "f1": 100 * scores["conll"]}
    print_table([{"metric": name, **row} for name, row in rows.items()])
    print_text(scores["signature"])
