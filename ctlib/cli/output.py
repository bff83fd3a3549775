"""What commands print. Users' text stays text: no markup or control character in it acts."""

import json
import os
import sys
from collections.abc import Mapping, Sequence


def shown(text: str) -> str:
    """One line for a terminal, with any control characters spelt out."""
    from ctlib.corpora import printable

    return printable(text)


def note(*lines: str) -> None:
    """Tell the user something, apart from the results."""
    print("ctlib:", "\n  ".join(map(shown, lines)), file=sys.stderr)


def print_text(text: str, *, coloured: bool = False) -> None:
    """Print in any encoding. Whoever has `coloured` a text must have made the rest printable."""
    if not coloured:
        text = "\n".join(map(shown, text.split("\n")))
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except OSError as error:  # Python's last flush must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise OSError(error.errno, error.strerror, "standard output") from error


def show(as_json: bool, data: object, *texts: str) -> None:
    """Print a command's result: the data as JSON, or else the texts."""
    if as_json:
        texts = (json.dumps(data, allow_nan=False),)
    for text in filter(None, texts):
        print_text(text)


def table(rows: Sequence[Mapping[str, object]]) -> str:
    """Rows under their keys: the first column to the left, the others to the right."""
    from rich.console import Console
    from rich.table import Column, Table

    if not rows:
        return ""
    first, *others = rows[0]
    columns = [Column(name, justify="right") for name in others]
    grid = Table(first, *columns, box=None, pad_edge=False)
    for row in rows:
        grid.add_row(*map(_cell, row.values()))
    console = Console(width=10_000, color_system=None, markup=False, emoji=False)  # Cut no id.
    with console.capture() as captured:
        console.print(grid)
    return captured.get().rstrip()


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.2f}"
    return shown(str(value))
