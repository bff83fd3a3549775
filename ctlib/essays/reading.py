"""Read many texts, so that a bad one costs nothing but itself."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from ctlib import corpora
from ctlib.corpora.files import UNREAD, Location, folder_files, named_format, pass_over
from ctlib.corpora.parsing import PIPELINE
from ctlib.document import Document
from ctlib.errors import InputError, describe


@dataclass
class Collection:
    """Documents by id, the file of each that is `prose`, and why each `failed` file did."""

    documents: dict[str, Document] = field(default_factory=dict)
    prose: dict[str, Path] = field(default_factory=dict)
    failed: dict[Path, str] = field(default_factory=dict)

    def add(self, documents: Iterable[Document], source: Location) -> None:
        for document in documents:
            if self.documents.setdefault(document.id, document) is not document:
                raise InputError(f"an earlier file also has a document {document.id!r}", source)

    def read(
        self,
        locations: Iterable[Location],
        reader: Callable[[Path], Sequence[Document]] = corpora.read,
    ) -> None:
        """Add files and folders. A fault in a corpus stops this, as part of one would mislead."""
        paths = [path for location in locations for path in _paths(Path(location).expanduser())]
        stems = Counter(path.stem for path in paths)
        for path in paths:
            with self.trying(path, forgive=len(paths) > 1 and _may_be_essay(path)):
                found = reader(path)
                # Of the readers, only that of prose parses.
                if prose := bool(found[0].syntax and found[0].syntax.source == PIPELINE):
                    found = [replace(found[0], id=str(path))] if stems[path.stem] > 1 else found
                self.add(found, path)
                self.prose |= {found[0].id: path} if prose else {}

    @contextmanager
    def trying(self, path: Path, forgive: bool = True) -> Iterator[None]:
        """Name a file that fails, and go on."""
        try:
            yield
        except (InputError, OSError) as error:
            if not forgive:
                raise
            self.failed[path] = describe(error).removeprefix(f"{path}:").lstrip()
            warnings.warn(f"left out {path}: {self.failed[path]}", stacklevel=3)

    def check(self) -> None:
        """Fail if any file did."""
        if n := len(self.failed):
            raise InputError(f"{n} file{' was' if n == 1 else 's were'} left out")


def _paths(path: Path) -> list[Path]:
    """A folder of essays as its files, even those in a format that will be refused."""
    if not path.is_dir():
        return [path]
    chosen, others = folder_files(path)
    essays = sorted([*chosen, *(other for other in others if other.suffix.lower() in UNREAD)])
    if not essays or not all(map(_may_be_essay, essays)):
        return [path]
    pass_over(path, sorted(set(others) - set(essays)))
    return essays


def _may_be_essay(path: Path) -> bool:
    suffix = path.suffix.lower()
    return path.is_file() and (named_format(path) in ("text", None) or suffix == ".json")
