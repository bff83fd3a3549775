"""What every reader shares: a file's lines, and the limits on input."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ctlib.errors import InputError

MAX_BYTES = 500_000_000  # All of GUM is 24 MB.
MAX_NESTING = 500  # Of mentions, and of phrases in a tree.


@dataclass(frozen=True)
class Hints:
    """What a reader is told because a file may not say."""

    ends: str | None = None  # Of spans in jsonlines: "included" or "excluded"
    word_column: int | None = None  # In CoNLL, from 1
    role: str = "corpus"  # Or "response", which needs no words, or "text", which needs no entities

    def __post_init__(self) -> None:
        if self.ends not in (None, "included", "excluded"):
            raise InputError(f"ends must be included or excluded, not {self.ends!r}")


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, one at a time, so that a large file is never held whole."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"the file is over {MAX_BYTES // 10**6} MB; split it into several", path)
    done = 0
    with path.open(encoding="utf-8-sig") as file:
        try:
            for line in file:
                yield line
                done += 1
        except UnicodeDecodeError as error:
            number = done + error.object.count(b"\n", 0, error.start) + 1
            raise InputError("the text is not UTF-8; save it as UTF-8", path, number) from None


def quote(text: object) -> str:
    """A piece of the input, short enough for a message."""
    shown = repr(text)
    return shown if len(shown) <= 80 else shown[:77] + "..."


def printable(text: str) -> str:
    """Spell out control characters, so that input cannot command a terminal or reorder a line."""
    if text.isprintable():
        return text
    kept = "\N{NO-BREAK SPACE}\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"  # Spelling uses them.
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)
