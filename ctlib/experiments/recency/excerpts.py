"""Short passages of OntoGUM with their credit, in a table that may be published."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from ctlib.corpora.discourse import adjacent_relations
from ctlib.corpora.formats import read
from ctlib.corpora.named import SPLITS, corpus_files
from ctlib.corpora.source import read_lines
from ctlib.document import Document, Mention, Syntax, as_entities
from ctlib.errors import InputError

# Much of GUM is under licences that forbid commercial use or bind whoever reuses it.
WIKINEWS = "https://en.wikinews.org/"


def excerpts(passages: Mapping[str, tuple[str, int, int]]) -> pd.DataFrame:
    """A row for each named (document, first sentence, last sentence), with sentences from 1.

    A row has the credit, the `relation` between the last two sentences, and the `passage`, which
    `as_document` reads. Only Wikinews, which is CC BY 2.5, can be quoted.
    """
    coreference, discourse = _files("ontogum"), _files("gum")
    rows = []
    for name, (source, first, last) in passages.items():
        if source not in coreference:
            raise InputError(f"OntoGUM has no document {source!r}")
        about = _metadata(discourse[source])
        if not about["sourceURL"].startswith(WIKINEWS):
            raise InputError(f"{source} is not from Wikinews, so its licence may forbid quoting")
        (document,) = read(coreference[source], singletons=False)
        rows.append(
            {
                "name": name,
                "title": about["title"],
                "author": about["author"],
                "url": about["sourceURL"],
                "passage": json.dumps(asdict(cut(document, first, last))),
                "relation": adjacent_relations(discourse[source])[last - 1],
            }
        )
    return pd.DataFrame(rows)


def cut(document: Document, first: int, last: int) -> Document:
    """The sentences `first` to `last`, counted from 1, with their entities and syntax.

    An entity that recurs in the document may have one mention here. Read the passage with
    `candidates="include-singleton"` to get the document's own cluster-only centers.
    """
    sentences = document.sentences
    if not 1 <= first <= last <= len(sentences):
        raise InputError(
            f"{document.id} has sentences 1 to {len(sentences)}, not {first} to {last}"
        )
    start, stop = sentences[first - 1].start, sentences[last - 1].stop

    def moved(m: Mention) -> Mention:
        head = None if m.head is None else m.head - start
        return Mention(m.start - start, m.end - start, tuple(i - start for i in m.gaps), head)

    entities = as_entities(
        [moved(m) for m in entity if start <= m.start and m.end < stop]
        for entity in document.entities
        if len(entity) > 1
    )
    syntax = document.syntax
    if syntax:
        tags = (syntax.lemmas, syntax.upos, syntax.xpos, syntax.features)
        lemmas, upos, xpos, features = (column[start:stop] for column in tags)
        heads = tuple(max(head - start, -1) for head in syntax.heads[start:stop])
        relations = syntax.relations[start:stop]
        syntax = Syntax(lemmas, upos, xpos, features, heads, relations, syntax.source)
    return Document(
        id=f"{document.id}, sentences {first} to {last}",
        words=document.words[start:stop],
        sentence_starts=tuple(s.start - start for s in sentences[first - 1 : last]),
        entities=entities,
        syntax=syntax,
    )


def as_document(passage: str) -> Document:
    """The Document in a row of `excerpts`."""
    fields = json.loads(passage)
    syntax: dict[str, Any] = {
        name: value if name == "source" else tuple(value)
        for name, value in fields["syntax"].items()
    }
    entities = as_entities(
        [Mention(m["start"], m["end"], tuple(m["gaps"]), m["head"]) for m in entity]
        for entity in fields["entities"]
    )
    words, starts = tuple(fields["words"]), tuple(fields["sentence_starts"])
    return Document(fields["id"], words, starts, entities, syntax=Syntax(**syntax))


def _files(corpus: str) -> dict[str, Path]:
    return {path.stem: path for split in SPLITS for path in corpus_files(corpus, split)}


def _metadata(path: Path) -> dict[str, str]:
    lines = (line for line in read_lines(path) if line.startswith("# meta::"))
    pairs = (line.removeprefix("# meta::").partition("=") for line in lines)
    return {name.strip(): value.strip() for name, _, value in pairs}
