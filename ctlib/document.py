"""The one immutable Document. Every offset counts words from the document's start, from 0."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True, order=True, slots=True)
class Mention:
    """The words `start` to `end`, both included, less the words in `gaps`.

    Mentions are ordered by start, then end, then gaps. `head` is set only where the source
    declares one, and takes no part in comparisons.
    """

    start: int
    end: int
    gaps: tuple[int, ...] = ()
    head: int | None = field(default=None, compare=False)

    @property
    def words(self) -> list[int]:
        """The offsets of its words."""
        gaps = set(self.gaps)
        return [i for i in range(self.start, self.end + 1) if i not in gaps]


Entity = tuple[Mention, ...]
Entities = tuple[Entity, ...]


def as_entities(clusters: Iterable[Iterable[Mention | tuple[int, int]]]) -> Entities:
    """Put clusters of mentions, or of (start, end) pairs, in the order of the text."""
    entities = (
        tuple(sorted(m if isinstance(m, Mention) else Mention(*m) for m in cluster))
        for cluster in clusters
    )
    return tuple(sorted(entity for entity in entities if entity))


@dataclass(frozen=True, slots=True)
class Syntax:
    """Tags and a dependency tree in Universal Dependencies' terms, one item a word.

    A root's head is -1, and a missing tag is "_". `source` says where the tree came from:
    "dependencies", "constituents" or the name of a parser.
    """

    lemmas: tuple[str, ...]
    upos: tuple[str, ...]
    xpos: tuple[str, ...]
    features: tuple[str, ...]
    heads: tuple[int, ...]
    relations: tuple[str, ...]
    source: str = "dependencies"

    def head_of(self, mention: Mention) -> int:
        """The declared head, or else the word nearest the root, the leftmost on a tie."""
        return min(mention.words, key=self._depth) if mention.head is None else mention.head

    def _depth(self, word: int) -> int:
        depth = 0
        while (word := self.heads[word]) != -1:
            depth += 1
        return depth


class Argument(NamedTuple):
    """A PropBank argument, such as ARG0, over the words `start` to `end`."""

    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True)
class Document:
    """A text with its entities, and whatever else its source annotates.

    `singletons` declares whether entities with one mention are annotated. `speakers` has one
    name a sentence, "" where it is unknown, or is empty if the source names none. `empty_nodes`
    has the offsets of words that are not in the text, such as dropped subjects.
    """

    id: str
    words: tuple[str, ...]
    sentence_starts: tuple[int, ...]
    entities: Entities = ()
    singletons: bool = True
    syntax: Syntax | None = None
    arguments: tuple[Argument, ...] | None = None
    speakers: tuple[str, ...] = ()
    genre: str = ""
    empty_nodes: tuple[int, ...] = ()

    @property
    def sentences(self) -> tuple[range, ...]:
        """The offsets of each sentence's words."""
        bounds = (*self.sentence_starts, len(self.words))
        return tuple(map(range, bounds, bounds[1:]))

    def text(self, mention: Mention) -> str:
        """A mention's words, joined by spaces."""
        return " ".join(self.words[i] for i in mention.words)

    def __repr__(self) -> str:
        return (
            f"<Document {self.id}: {len(self.sentence_starts)} sentences, "
            f"{len(self.words)} words, {len(self.entities)} entities>"
        )
