"""Readings as a table for a terminal."""

from collections.abc import Iterable, Sequence
from io import StringIO
from typing import Any

from rich.box import ASCII
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ctlib.viewer.marks import Piece
from ctlib.viewer.reading import Reading, list_departures

# Mid-tones of the 256 colours, which show on a light ground and on a dark one.
COLOURS = (32, 166, 29, 168, 136, 98, 30)
SIDE_BY_SIDE = 80  # In fewer columns than this, the system goes under gold.


def table(readings: Sequence[Reading], width: int, colour: bool) -> str:
    """Each sentence with its centers, and then the totals, in lines of `width` at most."""
    groups = [readings] if width >= SIDE_BY_SIDE else [[reading] for reading in readings]
    drawn = Table(Column(no_wrap=True), box=ASCII, show_edge=False, pad_edge=False, expand=True)
    drawn.show_header = len(groups[0]) > 1
    for reading in groups[0]:
        drawn.add_column(reading.heading, ratio=1, overflow="fold")
    for i in [*range(len(readings[0].sentences)), None]:
        for group in groups:
            if len(groups) > 1:
                drawn.add_row("", f"{group[0].heading}:")
            cells = [_totals(reading) if i is None else _rows(reading, i) for reading in group]
            for label in cells[0]:
                drawn.add_row(label, *(_painted(cell[label]) for cell in cells))
        drawn.add_section()
    out = StringIO()
    fixed: dict[str, Any] = {"force_jupyter": False, "legacy_windows": False, "no_color": False}
    console = Console(file=out, width=width, color_system="256" if colour else None, **fixed)
    console.print(drawn)
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines())


def _rows(reading: Reading, i: int) -> dict[str, list[Piece]]:
    sentence = reading.sentences[i]
    step = sentence.outcome
    if sentence.differs:
        step += f" (differs in {', '.join(sentence.differs)})"
    return {str(i + 1): reading.marked[i], **reading.facts(sentence), "->": [Piece(step)]}


def _totals(reading: Reading) -> dict[str, list[Piece]]:
    return {"": [Piece(f"{reading.summary()}\n{list_departures(reading.breaks)}")]}


def _painted(pieces: Iterable[Piece]) -> Text:
    text = Text()
    for piece in pieces:
        style = f"color({COLOURS[(piece.entity - 1) % len(COLOURS)]})" if piece.entity else None
        text.append(piece.text + piece.tag, style)
    return text
