"""A study's corpus at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from ctlib import corpora
from ctlib.corpora.files import files_in
from ctlib.corpora.named import CORPORA
from ctlib.document import Document
from ctlib.errors import InputError
from ctlib.files import digest


@dataclass(frozen=True)
class Corpus:
    """A corpus's name or path, and what is read from it."""

    location: str

    @property
    def name(self) -> str:
        """A path's last part alone: results must not say where someone keeps their files."""
        return Path(self.location).name

    @property
    def built_in(self) -> bool:
        return self.location in CORPORA

    @cached_property
    def checksum(self) -> str:
        """Of the files as they are when it is first asked for."""
        path = Path(self.location).expanduser()
        state = []
        if path.exists() and not self.built_in:
            for file in files_in(path):
                found = file.stat()
                state.append((file.absolute(), found.st_size, found.st_mtime_ns, found.st_ctime_ns))
        return _checksum(self.location, tuple(state))

    def load(self, split: str) -> tuple[Document, ...]:
        """A split's documents, as the files have them."""
        return _load(self.location, self.checksum, split)

    def parsed(self, split: str) -> tuple[Document, ...]:
        """The documents with syntax, from spaCy where the corpus has none."""
        return _parse(self.location, self.checksum, split)

    def key(self, parts: Mapping[str, Any]) -> str:
        """The end of the name of a result that these parts determine, on this corpus."""
        return digest(self.checksum, parts)


@lru_cache(maxsize=6)
def _checksum(location: str, state: tuple) -> str:
    """Hashing a large corpus is slow, so it is done again only once a file has been touched."""
    return corpora.checksum(location)


# The checksum is an argument so that an edited corpus is read again.
@lru_cache(maxsize=18)
def _load(location: str, checksum: str, split: str) -> tuple[Document, ...]:
    documents = corpora.load(location, split)
    for document in documents:
        if not document.annotated:
            raise InputError(
                f"a study needs gold coreference, and {document.id} has none", location
            )
    return documents


@lru_cache(maxsize=18)
def _parse(location: str, checksum: str, split: str) -> tuple[Document, ...]:
    return corpora.with_syntax(_load(location, checksum, split))
