"""From one string to its entities and centers."""

from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ctlib import centering, models, viewer
from ctlib.centering.settings import DEFAULTS, Settings
from ctlib.corpora.parsing import parse_text
from ctlib.document import Document, as_entities
from ctlib.errors import InputError
from ctlib.predictions import Resolve, resolved

if TYPE_CHECKING:
    import pandas as pd


class TextMention(NamedTuple):
    """The characters of a text from `start_char` up to `end_char`, which is left out."""

    text: str
    start_char: int
    end_char: int


@dataclass(frozen=True, repr=False)
class Analysis:
    """A `text` and the resolved `document` that was made of it. A notebook shows the viewer."""

    text: str
    document: Document
    settings: Settings

    @property
    def entities(self) -> list[list[TextMention]]:
        """The mentions of each entity, in the order of the text."""
        return [[self._part(m.start, m.end) for m in entity] for entity in self.document.entities]

    def to_frame(self) -> "pd.DataFrame":
        """One row a sentence: its text and place, and its Cb, Cp and transition if it has any."""
        import pandas as pd

        utterances = centering.centers(self.document, None, self.settings)
        rows = [
            (*self._part(words[0], words[-1]), u.cb and u.cb.name, u.cp and u.cp.name, u.transition)
            for words, u in zip(self.document.sentences, utterances, strict=True)
        ]
        columns = ["text", "start_char", "end_char", "cb", "cp", "transition"]
        return pd.DataFrame(rows, columns=columns).rename_axis("sentence")

    def _part(self, first: int, last: int) -> TextMention:
        start, stop = self.document.offsets[first][0], self.document.offsets[last][1]
        return TextMention(self.text[start:stop], start, stop)

    def _repr_html_(self) -> str:
        return viewer.explain(self.document, None, self.settings)._repr_html_()

    def __repr__(self) -> str:
        return repr(viewer.explain(self.document, None, self.settings))


def analyse(
    text: str, resolver: Any = None, settings: Settings = DEFAULTS, *, markdown: bool = False
) -> Analysis:
    """The entities of an English text, and the centers of its sentences.

    `resolver` is a loaded model, the folder of a saved one, or a function such as
    `models.string_match`; the default is the shipped model. With `markdown`, markup is skipped.
    """
    if not isinstance(text, str):
        raise InputError(f"analyse takes one string, not a {type(text).__name__}")
    document = parse_text(text, markdown=markdown)
    (entities,) = resolved([document], resolve_with(resolver))
    document = replace(document, entities=as_entities(entities), annotated=True)
    return Analysis(text, document, settings)


def resolve_with(resolver: Any) -> Resolve:
    """Any resolver that `analyse` takes, as a function. A saved model is loaded once."""
    if isinstance(resolver, str | PathLike):
        resolver = _load(Path(resolver).expanduser().resolve())
    elif resolver is None:
        resolver = _load(None)
    return getattr(resolver, "predict", resolver)


@cache
def _load(folder: Path | None) -> Any:
    return models.load_resolver(folder)
