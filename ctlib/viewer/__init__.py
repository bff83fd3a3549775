"""The discourse viewer. `reading` decides what is shown; `terminal` and `page.html` draw it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from textwrap import fill
from typing import Any

from ctlib.centering.settings import DEFAULTS, Settings
from ctlib.corpora.source import printable
from ctlib.document import Document, Entities
from ctlib.errors import InputError
from ctlib.files import digest
from ctlib.viewer import terminal
from ctlib.viewer.reading import AGAINST_RATERS, DEPARTURES, Reading, readings

__all__ = ["explain"]


def explain(
    documents: Document | Iterable[Document],
    predictions: Mapping[str, Entities] | None = None,
    settings: Settings = DEFAULTS,
) -> "Explanation":
    """Each sentence with its entities, Cf, Cp, Cb and transition. A notebook displays the result.

    The arguments are those of `centering.score`. With `predictions`, gold and the system stand
    side by side, and every sentence whose Cb or transition differs is marked.
    """
    views = []
    for document in [documents] if isinstance(documents, Document) else documents:
        if predictions is not None and document.id not in predictions:
            raise InputError(f"no predictions for the document {document.id!r}")
        predicted = predictions[document.id] if predictions else None
        views.append((document, readings(document, predicted, settings)))
    if not views:
        raise InputError("there are no documents to explain")
    return Explanation(views, settings)


@dataclass(frozen=True, repr=False)
class Explanation:
    """Discourses and their centers, for a terminal, a browser, a notebook or JSON."""

    views: list[tuple[Document, list[Reading]]]
    settings: Settings

    def to_text(self, width: int = 100, colour: bool = False) -> str:
        """Lines of `width` columns, with a terminal's colour codes if asked."""
        width, parts = max(width, 20), []
        for document, both in self.views:
            parts += [printable(document.id), terminal.table(both, width, colour)]
        key = (
            "A number after a bracket is an entity; a mention without one is no candidate, and one "
            "with + goes on after a gap. Cf is ranked, with weights in parentheses."
        )
        if len(self.views[0][1]) > 1:
            key += " A system's entity has the number of the gold one that it matches best."
        parts.append(fill(f"{key} {self._choices()}", width, break_on_hyphens=False))
        return "\n\n".join(parts)

    def to_html(self) -> str:
        """A whole page, which needs no other file."""
        return self._render(whole=True)

    def to_dict(self) -> dict[str, Any]:
        """Everything, in types that JSON has. Centers are given by their entities' numbers."""
        documents = []
        for document, (own, *system) in self.views:
            text = {"id": document.id, "syntax": _syntax(document), "words": list(document.words)}
            predicted = system[0].to_dict() if system else None
            documents.append({**text, **own.to_dict(), "predicted": predicted})
        return {"signature": self.settings.signature, "documents": documents}

    def _repr_html_(self) -> str:
        return self._render(whole=False)

    def __repr__(self) -> str:
        return self.to_text()

    def _render(self, whole: bool) -> str:
        from jinja2 import Environment, PackageLoader  # Commands that draw no page start sooner.

        jinja = Environment(loader=PackageLoader(__name__, "."), autoescape=True, trim_blocks=True)
        jinja.globals.update(DEPARTURES=DEPARTURES, AGAINST_RATERS=AGAINST_RATERS)
        jinja.globals.update(printable=printable, unit=self.settings.unit)
        page = jinja.get_template("page.html")
        prefix = f"c{digest(self.to_dict())}"  # Of every id, as a notebook holds several viewers.
        return page.render(views=self.views, choices=self._choices(), prefix=prefix, whole=whole)

    def _choices(self) -> str:
        documents = [document for document, _ in self.views]
        weight = self.settings.weight if isinstance(self.settings.weight, str) else "your own"
        if weight == "semantic" and any(document.arguments is None for document in documents):
            weight += ", approximated"
        syntax = printable(" and ".join(sorted(set(map(_syntax, documents)))))
        text = f"Weight: {weight}. Candidates: {self.settings.candidates}. Syntax: {syntax}."
        if self.settings.unit == "clause":
            text += " Each row is a clause."
        if self.settings.realisation == "indirect":
            text += " An entity that a mention only implies comes last in Cf."
        return text


def _syntax(document: Document) -> str:
    return document.syntax.source if document.syntax else "none"
