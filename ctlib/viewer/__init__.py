"""The discourse viewer. `reading` decides what is shown; `terminal` and `page` draw it.

It stands apart from `report`, which needs the book's libraries, so that any install can run it.
"""

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ctlib.centering.settings import DEFAULTS, Settings
from ctlib.corpora.source import printable
from ctlib.document import Document, Entities
from ctlib.errors import InputError
from ctlib.viewer import page, terminal
from ctlib.viewer.reading import Reading, View, read

__all__ = ["explain"]


def explain(
    documents: Document | Iterable[Document],
    predictions: Mapping[str, Entities] | None = None,
    settings: Settings = DEFAULTS,
) -> "Explanation":
    """Each sentence with its entities, Cf, Cp, Cb and transition. A notebook displays the result.

    The arguments are those of `centering.score`. With `predictions`, gold and the system stand
    side by side.
    """
    views = []
    for document in [documents] if isinstance(documents, Document) else documents:
        if predictions is not None and document.id not in predictions:
            raise InputError(f"no predictions for the document {document.id!r}")
        own = read(document, None, settings)
        system = read(document, predictions[document.id], settings, own) if predictions else None
        views.append(View(document, own, system))
    if not views:
        raise InputError("there are no documents to explain")
    return Explanation(tuple(views), settings)


@dataclass(frozen=True, repr=False)
class Explanation:
    """Discourses and their centers, for a terminal, a browser, a notebook or JSON."""

    _views: tuple[View, ...]
    _settings: Settings

    def to_text(self, width: int = 100, colour: bool = False) -> str:
        """Lines of `width` columns, with a terminal's colour codes if asked."""
        documents = [terminal.text(view, width, colour) for view in self._views]
        return "\n\n".join([*documents, textwrap.fill(self._note(), max(width, 20))])

    def to_html(self) -> str:
        """A whole page, which needs no other file."""
        return page.PAGE.format(self._repr_html_())

    def to_dict(self) -> dict[str, Any]:
        """Everything, in types that JSON has. Centers are given by their entities' numbers."""
        documents = [
            {
                "id": document.id,
                "syntax": _syntax(document),
                "words": list(document.words),
                **_plain(document, own),
                "predicted": _plain(document, predicted) if predicted else None,
            }
            for document, own, predicted in self._views
        ]
        return {"signature": self._settings.signature, "documents": documents}

    def _repr_html_(self) -> str:
        return page.fragment(self._views, self._note())

    def __repr__(self) -> str:
        return self.to_text()

    def _note(self) -> str:
        """The key to whatever notation is in use, and the settings."""
        readings = [reading for view in self._views for _, reading, _ in view.columns()]
        pieces = {p for r in readings for s in r.sentences for word in s.words for p in word}
        notes = [
            "A number after a bracket is an entity. Cf is ranked, with weights in parentheses."
        ]
        if any(piece.text == "]" and piece.entity is None for piece in pieces):
            notes.append("Without a number, it is mentioned once and is no candidate.")
        if any(piece.tag and piece.text.endswith("+") for piece in pieces):
            notes.append("A mention with + goes on after a break.")
        if self._views[0].predicted:
            notes.append("A system's entity has the number of the gold one that it matches best.")

        settings, documents = self._settings, [view.document for view in self._views]
        weight = settings.weight if isinstance(settings.weight, str) else "your own"
        if weight == "semantic" and any(document.arguments is None for document in documents):
            weight += ", approximated"
        syntax = " and ".join(sorted(set(map(_syntax, documents))))
        notes.append(f"Weight: {weight}. Candidates: {settings.candidates}. Syntax: {syntax}.")
        return printable(" ".join(notes))


def _syntax(document: Document) -> str:
    return document.syntax.source if document.syntax else "none"


def _plain(document: Document, reading: Reading) -> dict[str, Any]:
    numbers = reading.numbers
    entities = [
        {"number": number, "name": center.name, "mentions": [m.words for m in center.mentions]}
        for center, number in numbers.items()
    ]
    sentences = [
        {
            "start": start,
            "cf": [numbers[center] for center in u.cf],
            "weights": list(u.weights),
            "cp": u.cp and numbers[u.cp],
            "cb": u.cb and numbers[u.cb],
            "transition": u.transition,
        }
        for start, (_, u, _, _) in zip(document.sentence_starts, reading.sentences, strict=True)
    ]
    totals = {"counts": reading.counts, "breaks": reading.breaks}
    return {"entities": entities, "sentences": sentences, **totals}
