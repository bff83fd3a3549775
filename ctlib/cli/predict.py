"""`ctlib predict`."""

import argparse
from dataclasses import replace
from pathlib import Path

from ctlib.cli.output import print_json, print_text


def register(commands: argparse._SubParsersAction) -> None:
    summary = "find the entities of texts"
    predict = commands.add_parser("predict", help=summary, description=summary)
    predict.add_argument("files", nargs="+", metavar="FILE", help="plain text or a corpus file")
    predict.add_argument("--model", metavar="DIR", help="a saved model (default: the shipped one)")
    predict.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    predict.add_argument("--out", type=Path, metavar="F", help="write .conll, .conllu or .jsonl")
    predict.set_defaults(run=_predict)


def _predict(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from ctlib import corpora
    from ctlib.corpora.source import printable
    from ctlib.models import load_resolver

    documents = corpora.read(arguments.files)
    resolver = load_resolver(arguments.model, arguments.device)
    found = resolver.predict(tqdm(documents, unit="document", delay=2, leave=False))
    resolved = [
        replace(document, entities=entities, singletons=False)
        for document, entities in zip(documents, found, strict=True)
    ]
    if arguments.out:
        corpora.write(resolved, arguments.out)
    for document in resolved:
        if arguments.json:
            sentences = [document.words[s.start : s.stop] for s in document.sentences]
            clusters = [[(m.start, m.end) for m in entity] for entity in document.entities]
            print_json({"doc_key": document.id, "sentences": sentences, "clusters": clusters})
            continue
        print_text(f"{printable(document.id)}: {len(document.entities)} entities")
        for number, entity in enumerate(() if arguments.out else document.entities, 1):
            print_text(f"{number:4}  " + printable(" | ".join(map(document.text, entity))))
