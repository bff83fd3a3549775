"""Read many texts, so that a bad one costs nothing but itself."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from ctlib import corpora
from ctlib.corpora.files import UNREAD, Location, folder_files, named_format, pass_over
from ctlib.corpora.source import printable
from ctlib.document import Document
from ctlib.errors import InputError, describe


@dataclass
class Collection:
    """Documents by id, the file of each that is `prose`, and why each `failed` file did."""

    documents: dict[str, Document] = field(default_factory=dict)
    prose: dict[str, Path] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)

    def add(self, documents: Iterable[Document], source: Location) -> None:
        for document in documents:
            if self.documents.setdefault(document.id, document) is not document:
                raise InputError(f"an earlier file also has a document {document.id!r}", source)
            if _is_prose(document):
                self.prose[document.id] = Path(source)

    def read(
        self,
        locations: Iterable[Location],
        reader: Callable[[Path], Sequence[Document]] = corpora.read,
    ) -> None:
        """Add files and folders. A fault in a corpus stops this, as part of one would mislead."""
        paths = [path for location in locations for path in _paths(Path(location).expanduser())]
        stems = Counter(path.stem for path in paths)
        for path in paths:
            with trying(path, self.failed, forgive=len(paths) > 1 and _may_be_essay(path)):
                first, *others = reader(path)
                if _is_prose(first) and stems[path.stem] > 1:
                    first = replace(first, id=printable(str(path)))
                self.add([first, *others], path)

    def check(self) -> None:
        """Fail if any file did."""
        if self.failed:
            files = "file was" if len(self.failed) == 1 else "files were"
            raise InputError(f"{len(self.failed)} {files} left out")


@contextmanager
def trying(source: Location, failed: dict[str, str], forgive: bool = True) -> Iterator[None]:
    """Name a text that fails, in a warning and in `failed`, and go on."""
    try:
        yield
    except (InputError, OSError) as error:
        if not forgive:
            raise
        name = printable(str(source))
        failed[name] = printable(describe(error).removeprefix(f"{source}:").lstrip())
        warnings.warn(f"left out {name}: {failed[name]}", stacklevel=3)


def _is_prose(document: Document) -> bool:
    return bool(document.offsets) and not document.annotated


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
