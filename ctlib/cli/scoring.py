"""`ctlib score`."""

import argparse
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ctlib.cli.output import note, print_json, print_table, print_text
from ctlib.document import Document, Entities
from ctlib.errors import InputError
from ctlib.models import load_resolver

if TYPE_CHECKING:
    from ctlib.centering import Settings

CORPUS_HELP = "a file, a folder, or one of the corpora ontogum, gum, litbank and sample"


def register(commands: argparse._SubParsersAction) -> None:
    summary = "score how coherent texts are by Centering Theory, from 0 to 100; chance is 50"
    score = commands.add_parser("score", help=summary, description=summary)
    add_input_arguments(score)
    add_center_arguments(score)
    for name, metavar, default, meaning in (
        ("permutations", "K", 1000, "shuffled orders to compare with (default: 1000)"),
        ("seed", "S", 0, "decides those orders (default: 0)"),
    ):
        score.add_argument(f"--{name}", type=int, metavar=metavar, default=default, help=meaning)
    score.set_defaults(run=_score, brief=True)


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    """The arguments that `read_input` needs."""
    text = f"{CORPUS_HELP}; or, in quotes, sentences marked like [She:Ana/subj] met [Ben/obj]"
    parser.add_argument("files", nargs="+", metavar="FILE", help=text)
    add_split(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--predictions", metavar="F", help="a resolver's entities for FILE")
    source.add_argument(
        "--model", metavar="DIR", help="the resolver for plain text (default: the shipped one)"
    )
    parser.add_argument(
        "--singletons",
        action=argparse.BooleanOptionalAction,
        help="whether FILE annotates entities with one mention "
        "(default: yes, but not for OntoNotes, OntoGUM, the sample or plain text)",
    )


def add_center_arguments(parser: argparse.ArgumentParser) -> None:
    """The settings that decide a discourse's centers."""
    for name, choices, meaning in (
        ("weight", ("grammatical", "semantic"), "the roles that rank mentions"),
        ("aggregate", ("max", "sum"), "how an entity's mentions in a sentence add up"),
        ("candidates", ("cluster-only", "include-singleton"), "the entities that can be centers"),
        ("nulls", ("skip", "keep"), "what to do with sentences that have no candidate"),
    ):
        text = f"{meaning} (default: {choices[0]})"
        parser.add_argument(f"--{name}", choices=choices, default=choices[0], help=text)
    text = "take blocks of N sentences instead of whole documents"
    parser.add_argument("--window", type=int, metavar="N", help=text)


def read_settings(arguments: argparse.Namespace) -> "Settings":
    from ctlib.centering import Settings

    names = {field.name for field in fields(Settings)}
    return Settings(**{name: value for name, value in vars(arguments).items() if name in names})


def add_split(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--split",
        choices=("train", "dev", "test"),
        help="the part to read (default: test for a named corpus, and all of a folder)",
    )


def read_input(
    arguments: argparse.Namespace,
) -> tuple[tuple[Document, ...], dict[str, Entities] | None]:
    """The documents, with syntax, and the predictions for them if any were given."""
    from ctlib import corpora

    resolved = False

    def resolve(documents: Sequence[Document]) -> Sequence[Entities]:
        nonlocal resolved
        resolved = True
        note(f"resolving plain text with {arguments.model or 'the shipped model'}")
        return load_resolver(arguments.model).predict(documents)

    documents: dict[str, Document] = {}
    if typed := [source for source in arguments.files if _is_typed(source)]:
        document = corpora.from_brackets("\n".join(typed))
        documents[document.id] = replace(document, singletons=arguments.singletons is not False)
    for source in (source for source in arguments.files if source not in typed):
        if split := split_of(source, arguments.split):
            found = corpora.load(source, split, singletons=arguments.singletons)
        else:
            resolver = None if arguments.predictions else resolve
            found = corpora.read(source, singletons=arguments.singletons, resolve=resolver)
        for document in found:
            if documents.setdefault(document.id, document) is not document:
                raise InputError(f"an earlier file also has a document {document.id!r}", source)
    if arguments.model and not resolved:
        raise InputError("--model resolves plain text, but no FILE is plain text")

    predictions = None
    if arguments.predictions:
        predictions = corpora.read_predictions(arguments.predictions, documents.values())
    if bare := sum(document.syntax is None for document in documents.values()):
        note(f"{bare} of {len(documents)} documents have no syntax; parsing them with spaCy")
    return corpora.with_syntax(documents.values()), predictions


def _is_typed(source: str) -> bool:
    """Whether an argument is sentences in brackets, and not a path, even a mistaken one."""
    from ctlib.corpora.files import named_format

    # Path.exists would raise on a sentence that is too long for a file's name.
    return "[" in source and not named_format(Path(source)) and not os.access(source, os.F_OK)


def split_of(source: str, split: str | None) -> str | None:
    from ctlib.corpora.named import CORPORA

    return split or ("test" if source in CORPORA else None)


@contextmanager
def _noting_compilation() -> Iterator[None]:
    """Explain the wait if numba compiles. Loading from its cache sends no event."""
    from numba.core import event

    class Notice(event.RecordingListener):
        def on_start(self, started: event.Event) -> None:
            if not self.buffer:
                note("compiling the permutation test, once; this takes about 15 seconds")
            super().on_start(started)

    with event.install_listener("numba:compile", Notice()):
        yield


def _score(arguments: argparse.Namespace) -> None:
    from ctlib.centering import score
    from ctlib.corpora.source import printable

    settings = read_settings(arguments)
    documents, predictions = read_input(arguments)
    with _noting_compilation():
        scores = score(documents, predictions, settings)
    if arguments.json:
        print_json(scores.to_dict())
        return
    if len(scores.documents) > 1:
        print_table(
            [
                {"document": printable(d.id), "utterances": d.utterances, **d.scores}
                for d in scores.documents
            ]
        )
        print_text("")
    print_text(str(scores))
