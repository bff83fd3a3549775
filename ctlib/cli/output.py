"""What every command prints."""

import json
from collections.abc import Mapping, Sequence


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    """Print rows under their keys: the first column to the left, the others to the right."""
    if not rows:
        return
    lines = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        print("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]))


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def positive(text: str) -> int:
    """An argument that counts something."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)
