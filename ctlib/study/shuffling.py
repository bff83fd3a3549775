"""A document with its sentences in another order, and its annotation moved with them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from zlib import crc32

import numpy as np

from ctlib.document import Argument, Document, Mention, as_entities


def seed_of(document: Document, *seeds: int) -> list[int]:
    """A seed that no other document, and no order of the files, can affect."""
    return [crc32(document.id.encode()), *seeds]


def shuffle(document: Document, *seeds: int) -> Document:
    """The document with its sentences in a random order."""
    rng = np.random.default_rng(seed_of(document, *seeds))
    return reorder(document, rng.permutation(len(document.sentence_starts)).tolist())


def reorder(document: Document, order: Sequence[int]) -> Document:
    """Put sentence `order[i]` at place i. A span over two sentences keeps its part in the first."""
    before = document.sentences
    sentences = [before[i] for i in order]
    old = [word for sentence in sentences for word in sentence]
    new = {word: place for place, word in enumerate(old)} | {-1: -1}  # -1 heads a root.
    last = {word: sentence[-1] for sentence in sentences for word in sentence}

    def span(start: int, end: int) -> tuple[int, int]:
        return new[start], new[min(end, last[start])]

    def move(mention: Mention) -> Mention:
        stop = last[mention.start]
        gaps = tuple(new[word] for word in mention.gaps if word <= stop)
        head = None if mention.head is None or mention.head > stop else new[mention.head]
        return Mention(*span(mention.start, mention.end), gaps, head)

    def pick(column: Sequence[str]) -> tuple[str, ...]:
        return tuple(column[word] for word in old)

    if syntax := document.syntax:
        syntax = replace(
            syntax,
            lemmas=pick(syntax.lemmas),
            upos=pick(syntax.upos),
            xpos=pick(syntax.xpos),
            features=pick(syntax.features),
            heads=tuple(new[syntax.heads[word]] for word in old),
            relations=pick(syntax.relations),
        )
    if arguments := document.arguments:
        arguments = tuple(sorted(Argument(*span(a.start, a.end), a.label) for a in arguments))
    return replace(
        document,
        words=pick(document.words),
        sentence_starts=tuple(accumulate(map(len, sentences), initial=0))[:-1],
        entities=as_entities(map(move, entity) for entity in document.entities),
        syntax=syntax,
        arguments=arguments,
        speakers=document.speakers and tuple(document.speakers[i] for i in order),
        empty_nodes=tuple(sorted(new[word] for word in document.empty_nodes)),
    )
