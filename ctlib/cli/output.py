"""What every command prints."""

import json
import os
import sys
from collections.abc import Mapping, Sequence


def shown(text: str) -> str:
    """One line for a terminal, with any control characters spelt out."""
    from ctlib.corpora.source import printable

    return printable(text)


def note(message: str) -> None:
    """Tell the user something, which may quote their files."""
    print("ctlib:", shown(message), file=sys.stderr)


def print_text(text: str, *, coloured: bool = False) -> None:
    """Print to a terminal of any encoding, or to a pipe whose reader may leave, as `head` does.

    Whoever has `coloured` a text must have made the rest of it printable.
    """
    text = text if coloured else "\n".join(map(shown, text.split("\n")))
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except OSError as error:  # Later writes, and Python's last flush, must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise OSError(error.errno, error.strerror, "standard output") from error


def print_json(value: object) -> None:
    print_text(json.dumps(value, allow_nan=False))


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    """Print rows under their keys: the first column to the left, the others to the right."""
    if not rows:
        return
    lines = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        print_text("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]))


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.2f}" if isinstance(value, float) else shown(str(value))


def positive(text: str) -> int:
    """An argument that counts something."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)
