"""What every reader shares: lines that know their file, and the limits on input."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, repeat
from pathlib import Path
from typing import Literal, NamedTuple

from ctlib.errors import InputError

MAX_BYTES = 500_000_000  # All of GUM is 24 MB.
MAX_NESTING = 500  # Of mentions, and of phrases in a tree.


class Hints(NamedTuple):
    """What a reader is told because a file may not say."""

    role: Literal[
        "corpus", "response", "words"
    ]  # A response needs no words, and words no entities.
    ends: str | None = None  # Of spans in jsonlines: "included" or "excluded"
    word_column: int | None = None  # In CoNLL, from 1


@dataclass(slots=True)
class Line:
    """A line of a file, with its cells once a reader has cut it. Every fault is told of one."""

    path: Path
    number: int
    text: str = ""
    cells: list[str] = field(init=False)

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.number)

    def warn(self, cause: str) -> None:
        warnings.warn(str(self.error(cause)), stacklevel=2)


def read_lines(path: Path) -> Iterator[Line]:
    """The lines of a UTF-8 file, one at a time, so that a large file is never held whole."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"the file is over {MAX_BYTES // 10**6} MB; split it into several", path)
    numbers = count(1)
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            yield from map(Line, repeat(path), numbers, file)
        except UnicodeDecodeError as error:
            number = next(numbers) - 1 + error.object.count(b"\n", 0, error.start)
            raise InputError("the text is not UTF-8; save it as UTF-8", path, number) from None


def quote(text: object) -> str:
    """A piece of the input, short enough for a message."""
    shown = repr(text)
    if len(shown) > 80:
        return shown[:77] + "..."
    return shown


def printable(text: str) -> str:
    """Spell out control characters, so that input cannot command a terminal or reorder a line."""
    if text.isprintable():
        return text
    kept = "\N{NO-BREAK SPACE}\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"  # Spelling uses them.
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)
