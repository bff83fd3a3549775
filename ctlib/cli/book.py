"""`ctlib book` and `ctlib new`."""

import argparse

from ctlib.cli.output import print_json, print_text


def register(commands: argparse._SubParsersAction) -> None:
    book = commands.add_parser("book", help="execute the notebooks and build the book")
    book.add_argument("chapter", nargs="?", help="build this chapter alone, beside the book")
    book.add_argument("-f", dest="params", metavar="PARAMS", help="a YAML file of parameters")
    book.set_defaults(run=_book)

    new = commands.add_parser("new", help="write a working copy of the study")
    new.add_argument("folder", metavar="DIR", help="a new or empty folder")
    new.set_defaults(run=_new)


def _book(arguments: argparse.Namespace) -> None:
    from ctlib.book import build

    page = build(arguments.params, arguments.chapter)
    if arguments.json:
        print_json({"book": str(page)})
    else:
        print_text(f"Built {page}")


def _new(arguments: argparse.Namespace) -> None:
    from ctlib.book import fork

    folder = fork(arguments.folder)
    if arguments.json:
        print_json({"folder": str(folder)})
    else:
        print_text(f"Wrote the study to {folder}. Run `make book` or `ctlib book` there.")
