"""`ctlib score`."""

import argparse
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from ctlib.cli.layout import add_layout, layout
from ctlib.cli.output import note, print_json, print_table, print_text
from ctlib.document import Entities
from ctlib.errors import InputError
from ctlib.files import check_writable
from ctlib.models import load_resolver
from ctlib.models.run import PRECISIONS

if TYPE_CHECKING:
    from ctlib.centering import Scores, Settings
    from ctlib.centering.calibration import Resolve
    from ctlib.essays.reading import Collection
    from ctlib.essays.results import EssayScores

CORPUS_HELP = "a file, a folder, or one of the corpora ontogum, gum, litbank and sample"


def register(commands: argparse._SubParsersAction) -> None:
    summary = "score how coherent texts are by Centering Theory, from 0 to 100; chance is 50"
    score = commands.add_parser("score", help=summary, description=summary)
    add_input_arguments(score).required = False  # In `--csv FILE`, the flag takes it at first.
    add_center_arguments(score)
    text = "shuffled copies of each plain text, which the resolver reads too (default: 20)"
    score.add_argument("--copies", type=int, metavar="K", help=text)
    for name, metavar, default, meaning in (
        ("permutations", "K", 1000, "shuffled orders for the plain score (default: 1000)"),
        ("seed", "S", 0, "decides the copies and those orders (default: 0)"),
    ):
        score.add_argument(f"--{name}", type=int, metavar=metavar, default=default, help=meaning)
    text = "print a row a document as CSV, or write it to a file whose name ends in .csv"
    score.add_argument("--csv", nargs="?", const="-", metavar="OUT.csv", help=text)
    score.set_defaults(run=_score, brief=True, usage_error=score.error)


def add_input_arguments(parser: argparse.ArgumentParser) -> argparse.Action:
    """The arguments that `read_input` and `resolver_of` need. Returns that of the files."""
    text = f"{CORPUS_HELP}; or, in quotes, sentences marked like [She:Ana/subj] met [Ben/obj]"
    files = parser.add_argument("files", nargs="+", metavar="FILE", help=text)
    add_split(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--predictions", metavar="F", help="a resolver's entities for FILE")
    source.add_argument(
        "--model", metavar="DIR", help="the resolver for plain text (default: the shipped one)"
    )
    parser.add_argument(
        "--precision",
        choices=PRECISIONS,
        help="of that resolver's encoder (default: the model's own choice)",
    )
    parser.add_argument(
        "--singletons",
        action=argparse.BooleanOptionalAction,
        help="whether FILE annotates entities with one mention "
        "(default: yes, but not for OntoNotes, OntoGUM, the sample or plain text)",
    )
    add_layout(parser)
    return files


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


def read_input(arguments: argparse.Namespace) -> tuple["Collection", dict[str, Entities] | None]:
    """The documents, with syntax, and the predictions for them if any were given.

    What it lists as `prose` has yet to be resolved.
    """
    from ctlib import corpora
    from ctlib.essays.reading import Collection

    found, hints = Collection(), layout(arguments)
    options = {"singletons": arguments.singletons, **hints}
    if typed := [source for source in arguments.files if _is_typed(source)]:
        document = corpora.from_brackets("\n".join(typed))
        found.add([replace(document, singletons=arguments.singletons is not False)], "")
    sources = (source for source in arguments.files if source not in typed)
    for split, group in groupby(sources, lambda source: split_of(source, arguments.split)):
        if split:
            for source in group:
                found.add(corpora.load(source, split, **options), source)
        else:
            found.read(group, partial(corpora.read, **options))
    if not found.documents:
        raise InputError("none of the files could be read")

    predictions = None
    if arguments.predictions:
        documents = found.documents.values()
        predictions = corpora.read_predictions(arguments.predictions, documents, **hints)
        found.prose.clear()
    for flag in ("model", "precision", "copies"):
        if getattr(arguments, flag, None) is not None and not found.prose:
            cause = "--predictions has the entities" if predictions else "no FILE is plain text"
            raise InputError(f"--{flag} is for resolving plain text, but {cause}")
    if bare := sum(document.syntax is None for document in found.documents.values()):
        note(f"{bare} of {len(found.documents)} documents have no syntax; parsing them with spaCy")
    found.documents = {d.id: d for d in corpora.with_syntax(found.documents.values())}
    return found, predictions


def resolver_of(arguments: argparse.Namespace) -> "Resolve":
    """The function that finds the entities of prose."""
    note(f"resolving plain text with {arguments.model or 'the shipped model'}")
    options = {"precision": arguments.precision} if arguments.precision else {}
    return load_resolver(arguments.model, **options).predict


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
    from ctlib.centering import Scores, score
    from ctlib.centering.settings import whole_number
    from ctlib.essays.results import csv_text, write_csv
    from ctlib.essays.scoring import COPIES, score_collection

    sheet = _csv_file(arguments)
    settings = read_settings(arguments)
    copies = whole_number("copies", COPIES if arguments.copies is None else arguments.copies, 1)
    found, predictions = read_input(arguments)
    scores: Scores | EssayScores
    with _noting_compilation():
        if found.prose:
            gc.enable()  # This is no brief command.
            scores = score_collection(found, resolver_of(arguments), settings, copies, note)
        else:
            scores = score(found.documents.values(), predictions, settings)

    if arguments.json:
        print_json(scores.to_dict())
    elif arguments.csv == "-":
        print_text(csv_text(scores.to_frame()).rstrip("\n"))
    elif isinstance(scores, Scores):
        _print_plain(scores)
    else:
        print_text(str(scores))
    if sheet:  # Last, so that a full disk does not lose the results.
        write_csv(scores.to_frame(), sheet)
        note(f"wrote {sheet}")
    found.check()


def _csv_file(arguments: argparse.Namespace) -> Path | None:
    """The file to write. Any other word after `--csv` is an input, and is never written over."""
    if arguments.csv not in (None, "-") and not arguments.csv.lower().endswith(".csv"):
        arguments.files, arguments.csv = [arguments.csv, *(arguments.files or ())], "-"
    if not arguments.files:
        arguments.usage_error("the following arguments are required: FILE")
    if arguments.csv == "-" and arguments.json:
        raise InputError("--csv and --json cannot both print; name a file, as in --csv scores.csv")
    if arguments.csv in (None, "-"):
        return None
    sheet = Path(arguments.csv).expanduser()
    inputs = [Path(name) for name in (*arguments.files, arguments.predictions) if name]
    if sheet.exists() and any(os.access(p, os.F_OK) and sheet.samefile(p) for p in inputs):
        raise InputError("this is an input, and would be written over", sheet)
    check_writable(sheet)
    return sheet


def _print_plain(scores: "Scores") -> None:
    from ctlib.viewer.reading import list_breaks

    if len(scores.documents) > 1:
        print_table(
            [{"document": d.id, "utterances": d.utterances, **d.scores} for d in scores.documents]
        )
    else:
        print_text(list_breaks(scores.documents[0].breaks))
    print_text(f"\n{scores}")
