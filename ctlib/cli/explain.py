"""`ctlib explain`."""

import argparse
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from ctlib.cli.output import print_json, print_text, shown
from ctlib.cli.scoring import (
    add_center_arguments,
    add_input_arguments,
    read_input,
    read_settings,
    resolver_of,
)
from ctlib.errors import InputError
from ctlib.files import atomic, check_writable


def register(commands: argparse._SubParsersAction) -> None:
    summary = "show a discourse's entities, and each sentence's Cf, Cp, Cb and transition"
    example = 'For example: ctlib explain "[Ana/subj] met [Ben/obj]. [She:Ana/subj] waved."'
    explain = commands.add_parser("explain", help=summary, description=summary, epilog=example)
    add_input_arguments(explain)
    add_center_arguments(explain)
    explain.add_argument("--document", metavar="ID", help="show only this document")
    explain.add_argument("--html", type=Path, metavar="FILE", help="write a page instead")
    explain.set_defaults(run=_explain)


def _explain(arguments: argparse.Namespace) -> None:
    from ctlib.viewer import explain

    # `--html *.conllu`, with the page's name forgotten, must not overwrite a corpus.
    if arguments.html and arguments.html.suffix.lower() not in (".html", ".htm"):
        raise InputError("the page's name must end in .html", arguments.html)
    if arguments.html:
        check_writable(arguments.html)
    settings = read_settings(arguments)
    found, predictions = read_input(arguments)
    documents = found.documents
    names = [name for name in documents if arguments.document in (None, name)]
    if not names:
        first = next(iter(documents))
        raise InputError(f"no document is called {arguments.document!r}; the first is {first!r}")
    if prose := [documents[name] for name in names if name in found.prose]:
        for document, entities in zip(prose, resolver_of(arguments)(prose), strict=True):
            documents[document.id] = replace(document, entities=entities)
    explanation = explain([documents[name] for name in names], predictions, settings)

    if arguments.html:
        with atomic(arguments.html) as draft:
            draft.write_text(explanation.to_html(), encoding="utf-8")
    if arguments.json:
        print_json(explanation.to_dict())
    elif arguments.html:
        print_text(f"Wrote {shown(str(arguments.html))}")
    else:
        wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        width = min(shutil.get_terminal_size((100, 24)).columns, 160)
        colour = wanted and sys.stdout.isatty()
        print_text(explanation.to_text(width, colour), coloured=colour)
    found.check()
