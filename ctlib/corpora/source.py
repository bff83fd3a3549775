"""What every reader shares: a file's text, and the limits on input."""

from pathlib import Path

from ctlib.errors import InputError

MAX_BYTES = 500_000_000  # All of GUM is 24 MB.
MAX_NESTING = 500  # Of mentions, and of phrases in a tree.


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, without a byte order mark and with plain line ends."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"the file is over {MAX_BYTES // 10**6} MB; split it into several", path)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("the text is not UTF-8; save the file as UTF-8", path, line) from None


def numbered_lines(text: str) -> "enumerate[str]":
    # Not splitlines(), which also breaks at characters that a word may hold.
    return enumerate(text.split("\n"), start=1)


def quote(text: object) -> str:
    """A piece of the input, short enough for a message."""
    shown = repr(text)
    return shown if len(shown) <= 80 else shown[:77] + "..."
