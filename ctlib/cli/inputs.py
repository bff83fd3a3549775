"""From a command's FILE arguments to documents."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from ctlib import corpora, models
from ctlib.cli.flags import Model, Precision, Split, WordColumn
from ctlib.cli.output import note
from ctlib.document import Document, Entities
from ctlib.errors import InputError
from ctlib.essays import Collection
from ctlib.predictions import Resolve

CORPUS = "A file, a folder, or one of the corpora ontogum, gum, litbank, ellipse and sample"
Files = Annotated[
    str,
    Parameter(required=False, help=f"{CORPUS}. Or sentences like '[She:Ana/subj] met [Ben/obj].'"),
]


@Parameter(name="*", group="Input")
@dataclass(frozen=True, kw_only=True)
class Layout:
    """The flags that settle what a file leaves open."""

    split: Split = None
    ends: Literal["included", "excluded"] | None = None
    """Whether a span in jsonlines ends on its last word, or one past it."""
    word_column: WordColumn = None

    @property
    def hints(self) -> dict[str, Any]:
        return {"ends": self.ends, "word_column": self.word_column}

    def collect(self, files: Sequence[str], singletons: bool | None = None) -> Collection:
        """The documents of these arguments. Those that it lists as `prose` have no entities."""
        if not files:
            raise InputError("name a FILE to read")
        found = Collection()
        options: dict[str, Any] = {"singletons": singletons, **self.hints}
        typed = list(filter(_is_typed, files))
        if typed:
            document = corpora.from_brackets("\n".join(typed))
            found.add([replace(document, singletons=singletons is not False)], "")
        names = (name for name in files if name not in typed)
        for has_splits, group in groupby(names, lambda name: self.split or name in corpora.CORPORA):
            if has_splits:
                for name in group:
                    found.add(corpora.load(name, self.split or "test", **options), name)
            else:
                found.read(group, partial(corpora.read, **options))
        if not found.documents:
            raise InputError("none of the files could be read")
        return found


@Parameter(name="*", group="Input")
@dataclass(frozen=True, kw_only=True)
class Source(Layout):
    """Those flags, and the ones that say where the entities come from."""

    predictions: str | None = None
    """A file of a resolver's entities, such as its answers to `ctlib copies`."""
    model: Model = None
    precision: Precision = None
    singletons: Annotated[bool | None, Parameter(negative="--no-singletons")] = None
    """Whether FILE annotates entities with one mention. OntoNotes and OntoGUM do not."""

    def read(self, files: Sequence[str]) -> Collection:
        """The documents, with syntax."""
        found = self.collect(files, self.singletons)
        if self.predictions:
            found.prose.clear()
        if (self.model or self.precision) and not found.prose:
            raise InputError("--model and --precision are for plain text without --predictions")
        bare = sum(document.syntax is None for document in found.documents.values())
        if bare:
            note(f"{bare} of {len(found.documents)} documents have no syntax; spaCy parses them")
        found.documents = {d.id: d for d in corpora.with_syntax(found.documents.values())}
        return found

    def predicted(
        self, documents: Iterable[Document], subset: bool = True
    ) -> dict[str, Entities] | None:
        """The entities in --predictions, if it was given."""
        if not self.predictions:
            return None
        return corpora.read_predictions(self.predictions, documents, subset=subset, **self.hints)

    def resolver(self) -> Resolve:
        """The function that finds the entities of plain text."""
        note(f"resolving plain text with {self.model or 'the shipped model'}")
        return models.load_resolver(self.model, precision=self.precision).predict


AS_FOUND = Source()  # With no flag given


def _is_typed(name: str) -> bool:
    """Whether an argument is sentences in brackets, and not a path, even a mistaken one."""
    # Path.exists would raise on a sentence that is too long for a file's name.
    return "[" in name and not corpora.named_format(Path(name)) and not os.access(name, os.F_OK)
