"""A study's corpus at one moment, and the names that it gives to results."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from ctlib import corpora
from ctlib.corpora.files import files_in
from ctlib.corpora.named import CORPORA
from ctlib.document import Document
from ctlib.files import digest
from ctlib.models import Run
from ctlib.models.pretrained import local_checksum

# Stored runs are keyed by this. Raise it with any change that can move a prediction.
TRAINING_VERSION = 1


class EarlyRun(Run):
    """A run of ctlib 0.1, whose name covers a local encoder's path and not its weights."""


@dataclass(frozen=True)
class Corpus:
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
        files = files_in(path) if path.exists() and not self.built_in else []
        stats = [(file.absolute(), file.stat()) for file in files]
        state = tuple((file, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for file, s in stats)
        return _checksum(self.location, state)

    def load(self, split: str) -> tuple[Document, ...]:
        return _load(self.location, self.checksum, split)

    def parsed(self, split: str) -> tuple[Document, ...]:
        """The documents with syntax, from spaCy where the corpus has none."""
        return _parse(self.location, self.checksum, split)

    def key(self, parts: Mapping[str, Any]) -> str:
        return digest(self.checksum, parts)

    def id_of(self, system: Run | str) -> str:
        """The name under which a run, "gold" or "string-match" is stored."""
        if isinstance(system, str):
            return f"{system}-{self.key({})}"
        parts = {"training": TRAINING_VERSION, **system.changes()}
        weights = [*filter(None, map(local_checksum, system.pretrained().values()))]
        if weights and not isinstance(system, EarlyRun):
            parts["weights"] = weights
        return f"{system.model}-{system.embedding}-{self.key(parts)}"


@lru_cache(maxsize=6)
def _checksum(location: str, state: tuple) -> str:
    """Hashing a large corpus is slow, so it is done again only once a file has been touched."""
    return corpora.checksum(location)


# The checksum is an argument so that an edited corpus is read again.
@lru_cache(maxsize=6)
def _load(location: str, checksum: str, split: str) -> tuple[Document, ...]:
    return corpora.load(location, split)


@lru_cache(maxsize=6)
def _parse(location: str, checksum: str, split: str) -> tuple[Document, ...]:
    return corpora.with_syntax(_load(location, checksum, split))
