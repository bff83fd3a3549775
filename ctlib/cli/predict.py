"""`ctlib predict`."""

import argparse
from dataclasses import replace
from pathlib import Path

from ctlib.cli.layout import add_word_column
from ctlib.cli.output import print_json, print_text, shown
from ctlib.errors import InputError
from ctlib.models.run import PRECISIONS


def register(commands: argparse._SubParsersAction) -> None:
    summary = "find the entities of texts"
    predict = commands.add_parser("predict", help=summary, description=summary)
    predict.add_argument("files", nargs="+", metavar="FILE", help="plain text or a corpus file")
    predict.add_argument("--model", metavar="DIR", help="a saved model (default: the shipped one)")
    predict.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    text = "of the resolver's encoder (default: the model's own choice)"
    predict.add_argument("--precision", choices=PRECISIONS, help=text)
    predict.add_argument("--out", type=Path, metavar="F", help="write .conll, .conllu or .jsonl")
    add_word_column(predict)
    predict.set_defaults(run=_predict)


def _check_output(out: Path, inputs: list[str]) -> None:
    """Refuse, before any work, to replace an input by any of its names or a file in its folder."""
    from ctlib.corpora.writing import written_format
    from ctlib.files import check_writable

    for source in (Path(name).expanduser() for name in inputs) if out.exists() else ():
        for path in source.rglob("*") if source.is_dir() else [source]:
            if path.exists() and path.samefile(out):
                raise InputError(f"--out would replace the input {path}; choose another name", out)
    written_format(out)
    check_writable(out)


def _predict(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from ctlib import corpora
    from ctlib.corpora.formats import read_hinted
    from ctlib.corpora.source import Hints
    from ctlib.models import load_resolver

    if arguments.out:
        inputs = [*arguments.files, arguments.model] if arguments.model else arguments.files
        _check_output(arguments.out.expanduser(), inputs)
    documents = read_hinted(arguments.files, Hints(None, arguments.word_column, "text"))
    resolver = load_resolver(arguments.model, arguments.device, arguments.precision)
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
        print_text(f"{shown(document.id)}: {len(document.entities)} entities")
        for number, entity in enumerate(() if arguments.out else document.entities, 1):
            print_text(f"{number:4}  " + shown(" | ".join(map(document.text, entity))))
