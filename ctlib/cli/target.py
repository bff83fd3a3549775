"""Write where the user says, and never over a file that is theirs.

Most formats have no room for a mark, so the data folder keeps a checksum of each output.
"""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ctlib.errors import InputError
from ctlib.files import atomic, check_writable, digest
from ctlib.folders import data_folder


class Target:
    """A file or `folder` to write. Making one fails at once if the writing would."""

    def __init__(
        self, path: str, inputs: Iterable[str | None], force: bool, folder: bool = False
    ) -> None:
        self.path, self.force = Path(path).expanduser(), force
        self.inputs = [Path(name).expanduser() for name in inputs if name]
        self.receipt = data_folder() / "written" / digest(str(self.path.resolve()))
        if not folder:
            check_writable(self.path)
        self._check()

    def write(self, save: Callable[[Path], object]) -> None:
        """Put what `save` writes in place, whole or not at all."""
        self._check()  # The work may have taken hours.
        with atomic(self.path.resolve()) as draft:
            save(draft)
        with suppress(OSError), atomic(self.receipt) as draft:  # Without one, the file is kept.
            draft.write_text(self._checksum())

    def _check(self) -> None:
        present = files_at(self.path)
        if self.force or not present:
            return
        read = (file for source in self.inputs for file in files_at(source))
        if any(file.samefile(other) for file in read for other in present):
            raise InputError("this is also an input; choose another name, or --force", self.path)
        if not self.receipt.is_file() or self.receipt.read_text() != self._checksum():
            cause = "ctlib did not write this, or it has changed since"
            raise InputError(f"{cause}; choose another name, or --force", self.path)

    def _checksum(self) -> str:
        parts = {}
        for file in files_at(self.path):
            with file.open("rb") as stream:
                content = hashlib.file_digest(stream, "sha256").hexdigest()
            parts[str(file.relative_to(self.path))] = content
        return digest(parts)


def files_at(path: Path) -> list[Path]:
    """A file itself, or all those in a folder."""
    with suppress(OSError):  # A typed sentence may be too long for a name.
        return [file for file in (path, *path.rglob("*")) if file.is_file()]
    return []
