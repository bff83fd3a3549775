"""What a system found in some documents: as entities, or as a table of spans."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import index
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ctlib.document import Document, Entities, Mention, as_entities
from ctlib.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Resolve = Callable[[list[Document]], Any]
COLUMNS = ["epoch", "document", "entity", "start", "end"]


@dataclass(frozen=True, eq=False)
class Predictions:
    """The entities of the same `documents` at each of some `epochs`, which count from 1.

    `spans` has a row for each mention, in the order of `COLUMNS`, where a document is its place in
    `documents`. Predictions that were made from entities keep those, with their gaps and heads.
    """

    documents: Sequence[Document]
    epochs: int
    spans: np.ndarray
    given: Sequence[Sequence[Entities]] = ()

    @classmethod
    def of(cls, documents: Sequence[Document], *epochs: Sequence[Entities]) -> Self:
        """From each epoch's entities, in the order of the documents."""
        rows = [
            (epoch, place, number, mention.start, mention.end)
            for epoch, found in enumerate(epochs, 1)
            for place, entities in enumerate(found)
            for number, entity in enumerate(entities)
            for mention in entity
        ]
        spans = np.array(rows, np.int32).reshape(-1, len(COLUMNS))
        return cls(documents, len(epochs), spans, epochs)

    @classmethod
    def from_table(cls, documents: Sequence[Document], table: "pd.DataFrame", epochs: int) -> Self:
        """From a table like that of `to_table`."""
        codes, names = table.document.factorize()
        places = {document.id: place for place, document in enumerate(documents)}
        numbers = np.array([places[name] for name in names], np.int32)[codes]
        return cls(documents, epochs, table.assign(document=numbers)[COLUMNS].to_numpy(np.int32))

    def to_table(self) -> "pd.DataFrame":
        """A row for each mention, with its document's id."""
        import pandas as pd

        ids = pd.array([document.id for document in self.documents], dtype="string")
        table = pd.DataFrame(self.spans, columns=COLUMNS)
        return table.assign(document=ids[table.document.to_numpy()])

    def entities(self, epoch: int = 1) -> Sequence[Entities]:
        """Each document's entities at one epoch."""
        if self.given:
            return self.given[epoch - 1]
        found: list[dict[int, list[Mention]]] = [defaultdict(list) for _ in self.documents]
        for _, place, entity, start, end in self.spans[self.spans[:, 0] == epoch].tolist():
            found[place][entity].append(Mention(start, end))
        return [as_entities(clusters.values()) for clusters in found]

    def at(self, epoch: int) -> Self:
        """One epoch alone."""
        return self.of(self.documents, self.entities(epoch))

    @property
    def spans_suffice(self) -> bool:
        """Whether no mention has a gap, or a head that its document's tree denies."""
        return all(
            _is_plain(document, mention)
            for found in self.given
            for document, entities in zip(self.documents, found, strict=True)
            for entity in entities
            for mention in entity
        )


def resolved(documents: Sequence[Document], resolve: Resolve) -> list[Entities]:
    """What `resolve` finds in each document. It may answer with a list, or a dict by their ids."""
    if not callable(resolve):
        raise InputError(f"resolve must be a function, not a {type(resolve).__name__}")
    found = resolve(list(documents))
    ids = [document.id for document in documents]
    if isinstance(found, Mapping):
        missing = [name for name in ids if name not in found]
        if missing:
            cause = f"no entities for {len(missing)} of {len(ids)} documents, such as {missing[0]}"
            raise InputError(cause)
        found = [found[name] for name in ids]
    if not isinstance(found, Sequence | Iterator):
        raise InputError(f"expected a list of each document's entities, not {found!r:.60}")
    found = list(found)
    if len(found) != len(ids):
        raise InputError(
            f"expected the entities of {len(ids)} documents, {ids[0]} to {ids[-1]}, "
            f"but got those of {len(found)}"
        )
    return list(map(checked_entities, documents, found))


def checked_entities(document: Document, clusters: Any) -> Entities:
    """Clusters of Mentions or (start, end) pairs as entities, if they lie in the document."""
    try:
        entities = as_entities(map(_mention, cluster) for cluster in clusters)
    except (TypeError, ValueError):
        cause = "expected a list of entities, each a list of Mentions or (start, end) pairs"
        raise InputError(f"{document.id}: {cause}, but got {clusters!r:.60}") from None
    for entity in entities:
        for mention in entity:
            if not 0 <= mention.start <= mention.end < len(document.words):
                raise span_error(document, mention.start, mention.end)
    return entities


def span_error(document: Document, start: int, end: int) -> InputError:
    """The error for a span that does not lie in the document."""
    return InputError(
        f"({start}, {end}) is not a span of document {document.id}, "
        f"whose words run from 0 to {len(document.words) - 1}"
    )


def _mention(span: Any) -> Mention:
    if isinstance(span, Mention):
        return span
    start, end = span
    return Mention(index(start), index(end))


def _is_plain(document: Document, mention: Mention) -> bool:
    if mention.gaps:
        return False
    if mention.head is None or mention.start == mention.end:
        return True
    bare = Mention(mention.start, mention.end)
    return document.syntax is not None and document.syntax.head_of(bare) == mention.head
