"""A view as text for a terminal."""

import unicodedata
from collections.abc import Iterator
from itertools import zip_longest

from ctlib.corpora.source import printable
from ctlib.viewer.reading import Piece, Reading, Sentence, View, Word, list_breaks

# Mid-tones of the 256 colours, which show on a light ground and on a dark one.
COLOURS = (32, 166, 29, 168, 136, 98, 30)
SIDE_BY_SIDE = 80  # In fewer columns than this, the system goes under gold.
RULE = " | "

Line = list[Piece]


def text(view: View, width: int, colour: bool) -> str:
    columns = view.columns()
    margin = len(str(len(view.own.sentences))) + 2
    beside = len(columns) > 1 and width >= SIDE_BY_SIDE
    room = (width - margin - len(RULE)) // 2 if beside else width - margin

    def row(number: object, cells: list[list[Line]]) -> str:
        if beside:
            lines = [
                [*left, Piece(" " * (room - _width(left)) + RULE), *right]
                for left, right in zip_longest(*cells, fillvalue=Line())
            ]
        else:
            lines = [
                line
                for (heading, _, _), cell in zip(columns, cells, strict=True)
                for line in ([[Piece(f"{heading}:")], *cell] if heading else cell)
            ]
        starts = [str(number), *[""] * (len(lines) - 1)]
        return "\n".join(
            f"{start:{margin}}{_paint(line, colour)}".rstrip()
            for start, line in zip(starts, lines, strict=True)
        )

    rows = [printable(view.document.id)]
    if beside:
        rows.append(row("", [[[Piece(heading)]] for heading, _, _ in columns]))
    for i in range(len(view.own.sentences)):
        cells = [list(_cell(r, r.sentences[i], remarks[i], room)) for _, r, remarks in columns]
        rows.append(row(i + 1, cells))
    rows.append(row("", [_wrap("", _words(r.summary()), room) for _, r, _ in columns]))
    rows.append(row("", [_wrap("", _words(list_breaks(r.breaks)), room) for _, r, _ in columns]))
    return "\n\n".join(rows)


def _cell(reading: Reading, sentence: Sentence, remark: str, room: int) -> Iterator[Line]:
    yield from _wrap("", sentence.words, room)
    for name, words in reading.facts(sentence).items():
        yield from _wrap(f"  {name} ", words, room)
    yield from _wrap("  -> ", _words(sentence.step + (f" ({remark})" if remark else "")), room)


def _words(prose: str) -> list[Word]:
    return [[Piece(word)] for word in prose.split()]


def _wrap(label: str, words: list[Word], room: int) -> list[Line]:
    """Lines that hang under the end of `label`. A word that is too long is left whole."""
    lines = [[Piece(label)]]
    for word in words:
        if len(lines[-1]) > 1:
            if _width(lines[-1]) + 1 + _width(word) > room:
                lines.append([Piece(" " * len(label))])
            else:
                lines[-1].append(Piece(" "))
        lines[-1] += word
    return lines


def _width(pieces: list[Piece]) -> int:
    """Columns on screen: a Chinese character takes two, and a combining accent none."""
    return sum(
        1 + (unicodedata.east_asian_width(letter) in "WF")
        for piece in pieces
        for letter in piece.text
        if unicodedata.category(letter) not in ("Mn", "Cf")
    )


def _paint(line: Line, colour: bool) -> str:
    return "".join(
        f"\x1b[38;5;{COLOURS[(piece.entity - 1) % len(COLOURS)]}m{piece.text}\x1b[0m"
        if colour and piece.entity
        else piece.text
        for piece in line
    )
