"""The error that a user can act on."""

from os import PathLike


class InputError(ValueError):
    """Bad input. The message gives the file and line, where there is one, and the cause."""

    def __init__(
        self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = ":".join(str(part) for part in (path, line) if part is not None)
        super().__init__(f"{place}: {cause}" if place else cause)


class DamagedFileError(InputError):
    """A file that ctlib wrote is no longer whole."""


def describe(error: Exception) -> str:
    """The file and the cause, without an operating system's error number."""
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return str(error)
