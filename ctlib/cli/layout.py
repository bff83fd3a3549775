"""The flags that settle what another tool's file leaves open."""

import argparse
from typing import Any

from ctlib.cli.output import positive


def add_layout(parser: argparse.ArgumentParser) -> None:
    text = "whether a span's end in jsonlines is its last word, or one past it (default: by fields)"
    parser.add_argument("--ends", choices=("included", "excluded"), help=text)
    add_word_column(parser)


def add_word_column(parser: argparse.ArgumentParser) -> None:
    text = "the column of a CoNLL file that holds the words, from 1 (default: by its layout)"
    parser.add_argument("--word-column", type=positive, metavar="N", help=text)


def layout(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags as the keyword arguments of `read`, `load` and `read_predictions`."""
    return {"ends": arguments.ends, "word_column": arguments.word_column}
