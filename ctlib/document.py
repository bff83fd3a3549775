"""The one immutable Document. Every offset counts words from the document's start, from 0."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain
from operator import attrgetter
from typing import NamedTuple
from zlib import crc32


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

    @classmethod
    def of(cls, words: Collection[int], head: int | None = None) -> "Mention":
        """The mention that has just these words, each given once."""
        start, end = min(words), max(words)
        if len(words) > end - start:
            return cls(start, end, (), head)
        return cls(start, end, tuple(sorted(set(range(start, end)).difference(words))), head)

    @property
    def words(self) -> list[int]:
        """The offsets of its words."""
        gaps = set(self.gaps)
        return [i for i in range(self.start, self.end + 1) if i not in gaps]


Entity = tuple[Mention, ...]
Entities = tuple[Entity, ...]
Labels = tuple[tuple[Mention, str], ...]
TEXT_ORDER = attrgetter("start", "end", "gaps")  # Sorts mentions as `<` does, but quickly


def as_entities(clusters: Iterable[Iterable[Mention | tuple[int, int]]]) -> Entities:
    """Put clusters of mentions, or of (start, end) pairs, in the order of the text."""
    entities = []
    for cluster in clusters:
        mentions = [m if isinstance(m, Mention) else Mention(*m) for m in cluster]
        if mentions:
            entities.append(tuple(sorted(mentions, key=TEXT_ORDER)))
    return tuple(sorted(entities, key=lambda entity: (TEXT_ORDER(entity[0]), entity)))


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
        while self.heads[word] != -1:
            word, depth = self.heads[word], depth + 1
        return depth


class Argument(NamedTuple):
    """A PropBank argument, such as ARG0, over the words `start` to `end`."""

    start: int
    end: int
    label: str


class Bridge(NamedTuple):
    """An `anaphor`, such as "the door", that implies another `entity`, such as "the house"."""

    anaphor: Mention
    entity: Entity


class Layers(NamedTuple):
    """What a source says of the discourse beyond its entities. A layer that it lacks is None.

    `clauses` has the first word of each. `statuses` pairs each mention with its information
    status, which starts with "giv" (given), "acc" (accessible) or "new". `types` pairs it with a
    type, such as "person".
    """

    clauses: tuple[int, ...] | None = None
    bridges: tuple[Bridge, ...] | None = None
    statuses: Labels | None = None
    types: Labels | None = None


class EmptyNode(NamedTuple):
    """A word that is not in the text. Its place is a fraction between its neighbours' offsets."""

    place: float
    parents: frozenset[tuple[float, str]]  # The places of its heads, each with its relation
    offset: int | None  # Only an annotated one is among the document's words.


class Origin(NamedTuple):
    """How a file spelt a document, where other files must line up with it."""

    header: str = ""  # CoNLL's, after "#begin document"
    sentence_ids: tuple[str, ...] = ()
    nodes: tuple[EmptyNode, ...] = ()
    empty_heads: tuple[tuple[Mention, float], ...] = ()  # With its head's place, if that is no word
    by_name: Entities = ()  # The entities, sorted by their names in the file
    blanks: tuple[int, ...] = ()  # The file's tokens that were white space, and are no words


@dataclass(frozen=True, slots=True)
class Document:
    """A text with its entities, and whatever else its source annotates.

    `singletons` declares whether entities with one mention are annotated. `speakers` has one
    name a sentence, "" where it is unknown, or is empty if the source names none. `empty_nodes`
    has the offsets of words that are not in the text, such as dropped subjects. `annotated` is
    false if the source says nothing of coreference, as plain text does. `offsets` says where each
    word starts and stops in the text as it was given, if the document was made from one.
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
    origin: Origin = field(default=Origin(), compare=False)
    annotated: bool = field(default=True, compare=False)
    offsets: tuple[tuple[int, int], ...] = field(default=(), compare=False)
    layers: Layers = field(default=Layers(), compare=False)

    @property
    def sentences(self) -> tuple[range, ...]:
        """The offsets of each sentence's words."""
        bounds = (*self.sentence_starts, len(self.words))
        return tuple(map(range, bounds, bounds[1:]))

    def text(self, mention: Mention) -> str:
        """A mention's words, joined by spaces."""
        return " ".join(self.words[i] for i in mention.words)

    def __hash__(self) -> int:
        return hash((self.id, self.sentence_starts))  # Caches ask often, and every word is slow.

    def __repr__(self) -> str:
        return (
            f"<Document {self.id}: {len(self.sentence_starts)} sentences, "
            f"{len(self.words)} words, {len(self.entities)} entities>"
        )


def shuffle(document: Document, *seeds: int) -> Document:
    """The document with its sentences in a random order, which its id and the seeds decide."""
    import numpy as np  # Reading a file should not have to load it.

    rng = np.random.default_rng([crc32(document.id.encode(errors="backslashreplace")), *seeds])
    return reorder(document, rng.permutation(len(document.sentence_starts)).tolist())


def reorder(document: Document, order: Sequence[int]) -> Document:
    """Keep sentence `order[i]` at place i. A span over two keeps its part in the first."""
    bounds = (*document.sentence_starts, len(document.words))
    sentences = [range(bounds[i], bounds[i + 1]) for i in order]
    old = list(chain.from_iterable(sentences))
    new = {word: place for place, word in enumerate(old)} | {-1: -1}  # -1 heads a root.

    def pick(column: Sequence, items: Sequence[int] = old) -> tuple:
        return tuple([column[i] for i in items if column])

    def cut(start: int, end: int) -> int:
        return min(end, bounds[bisect_right(bounds, start)] - 1)

    def moved(m: Mention) -> Mention:
        end = cut(m.start, m.end)
        gaps = tuple(new[word] for word in m.gaps if word <= end)
        head = None if m.head is None or m.head > end else new[m.head]
        return Mention(new[m.start], new[end], gaps, head)

    def left_of(entity: Entity) -> Entity:
        return tuple(sorted((moved(m) for m in entity if m.start in new), key=TEXT_ORDER))

    def labelled(labels: Labels | None) -> Labels | None:
        return labels and tuple(sorted((moved(m), label) for m, label in labels if m.start in new))

    clauses, bridges, statuses, types = document.layers
    if clauses:
        clauses = tuple(sorted(new[word] for word in clauses if word in new))
    if bridges:
        bridges = tuple(sorted(Bridge(moved(m), left_of(e)) for m, e in bridges if m.start in new))
    syntax, arguments = document.syntax, document.arguments
    if syntax:
        lemmas, upos, xpos = pick(syntax.lemmas), pick(syntax.upos), pick(syntax.xpos)
        features, relations = pick(syntax.features), pick(syntax.relations)
        heads = tuple([new[head] for head in pick(syntax.heads)])
        syntax = Syntax(lemmas, upos, xpos, features, heads, relations, syntax.source)
    if arguments:
        kept = [a for a in arguments if a.start in new]
        arguments = tuple(sorted(Argument(new[s], new[cut(s, e)], label) for s, e, label in kept))
    return replace(
        document,
        words=pick(document.words),
        sentence_starts=tuple(accumulate(map(len, sentences), initial=0))[:-1],
        entities=as_entities(map(left_of, document.entities)),
        syntax=syntax,
        arguments=arguments,
        speakers=pick(document.speakers, order),
        empty_nodes=tuple(sorted(new[word] for word in document.empty_nodes if word in new)),
        offsets=pick(document.offsets),
        origin=Origin(),
        layers=Layers(clauses, bridges, labelled(statuses), labelled(types)),
    )
