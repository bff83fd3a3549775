"""A document cut into stretches that a resolver reads at once."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ctlib.document import Document, as_entities
from ctlib.files import digest

PASSAGE_WORDS = 4096


@dataclass(frozen=True)
class Passage:
    """The part of `source` that starts at the word `offset`, as a document of its own."""

    document: Document
    offset: int
    device: torch.device
    source: Document
    cropped: bool = False  # Drawn for one step of training, and so not worth caching.

    def __len__(self) -> int:
        return len(self.document.words)

    @property
    def sentences(self) -> slice:
        """Which of the source's sentences it holds."""
        return _sentences(self.source, self.offset, self.offset + len(self))

    @cached_property
    def key(self) -> str:
        """A digest of all that an encoder reads."""
        return digest(self.document.words, self.document.sentence_starts, self.document.speakers)

    @cached_property
    def sentence_of(self) -> Tensor:
        """The sentence number of each word."""
        lengths = torch.tensor([len(sentence) for sentence in self.document.sentences])
        return torch.repeat_interleave(lengths).to(self.device)

    @cached_property
    def speaker_of(self) -> Tensor:
        """A number for the speaker of each word."""
        names = speakers_of(self.document)
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        return torch.tensor([numbers[name] for name in names], device=self.device)[self.sentence_of]

    @cached_property
    def spelling_of(self) -> Tensor:
        """A number for each word, equal where the lower-case words are."""
        codes = [zlib.crc32(word.lower().encode()) for word in self.document.words]
        return torch.tensor(codes, device=self.device)

    @cached_property
    def _gold(self) -> dict[tuple[int, int], int]:
        entities = enumerate(self.document.entities, 1)
        return {(m.start, m.end): number for number, entity in entities for m in entity}

    @cached_property
    def gold_spans(self) -> Tensor:
        """The annotated mentions, in the order of the text: [mentions, 2]."""
        return torch.tensor(sorted(self._gold), dtype=torch.long, device=self.device).view(-1, 2)

    def entity_of(self, spans: Tensor) -> Tensor:
        """The gold entity of each span, numbered from 1, or 0 if it is no mention."""
        numbers = [self._gold.get((start, end), 0) for start, end in spans.tolist()]
        return torch.tensor(numbers, dtype=torch.long, device=self.device)


def passages(
    document: Document, device: torch.device, size: int = PASSAGE_WORDS, overlap: int = 0
) -> Iterator[Passage]:
    """Cover a document with passages, cut between sentences where one ends near the limit."""
    starts, total = document.sentence_starts, len(document.words)

    def boundary(limit: int) -> int:
        start = starts[bisect_right(starts, limit) - 1]
        return start if limit - start < size // 4 else limit

    low = 0
    while total - low > size:
        high = boundary(low + size)
        yield Passage(excerpt(document, low, high), low, device, document)
        low = boundary(high - overlap) if overlap else high
    if low < total:
        yield Passage(excerpt(document, low, total), low, device, document)


def crop(passage: Passage, random: np.random.Generator) -> Passage:
    """Two to ten of a passage's sentences, most often few, without a genre as a user's are."""
    sentences = passage.document.sentences
    count = min(int(2 * 5.5 ** random.random()), len(sentences))
    first = int(random.integers(len(sentences) - count + 1))
    low, high = sentences[first].start, sentences[first + count - 1].stop
    text = replace(excerpt(passage.document, low, high), genre="")
    return Passage(text, passage.offset + low, passage.device, passage.source, cropped=True)


def speakers_of(document: Document) -> tuple[str, ...]:
    """The name of each sentence's speaker, or "" where there is none."""
    return document.speakers or ("",) * len(document.sentence_starts)


def _sentences(document: Document, low: int, high: int) -> slice:
    starts = document.sentence_starts
    return slice(bisect_right(starts, low) - 1, bisect_left(starts, high))


def excerpt(document: Document, low: int, high: int) -> Document:
    """The words from `low` up to `high`, with the mentions that lie among them."""
    starts, sentences = document.sentence_starts, _sentences(document, low, high)
    return Document(
        id=document.id,
        words=document.words[low:high],
        sentence_starts=tuple(max(start - low, 0) for start in starts[sentences]),
        entities=as_entities(
            [(m.start - low, m.end - low) for m in entity if low <= m.start and m.end < high]
            for entity in document.entities
        ),
        speakers=document.speakers[sentences],
        genre=document.genre,
    )
