"""The viewer's notation: each mention in brackets, with its entity's number after it."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ctlib.corpora.source import printable
from ctlib.document import Document, Entity, Mention

_CLINGS = re.compile(r"[.,;:!?)%”]+|['’](s|m|d|ll|re|ve)|n['’]t")


class Piece(NamedTuple):
    """Printable text in an entity's colour, and a `tag` to follow it.

    The piece that ends a mention has that `mention`'s place among its entity's, from 0.
    """

    text: str
    entity: int | None = None
    tag: str = ""
    mention: int | None = None


class _Span(NamedTuple):
    """An unbroken part of a mention, within one sentence, and the piece that closes it."""

    start: int
    end: int
    closing: Piece


def spelt(document: Document, sentence: range) -> str:
    """A sentence's words, with no space before its commas and stops."""
    words = document.words[sentence.start : sentence.stop]
    return "".join(" " * (not _CLINGS.fullmatch(word)) + word for word in words).lstrip()


def marked(
    document: Document, entities: Mapping[int, Entity], others: Iterable[Mention]
) -> list[list[Piece]]:
    """Each sentence, with the mentions of these numbered entities, and `others` with no number."""
    mentions = [(mention, Piece("]")) for mention in others]
    for number, entity in entities.items():
        mentions += [(m, Piece("]", number, str(number), i)) for i, m in enumerate(entity)]
    opening = defaultdict(list)
    for mention, closing in mentions:
        for span in _spans(document, mention, closing):
            opening[span.start].append(span)
    return [_pieces(document, sentence, opening) for sentence in document.sentences]


def _spans(document: Document, mention: Mention, closing: Piece) -> list[_Span]:
    """A mention, cut at its gaps and where a sentence ends."""
    parts = defaultdict(list)
    for place, word in enumerate(mention.words):
        sentence = bisect_right(document.sentence_starts, word)
        parts[sentence, word - place].append(word)  # The difference grows at each gap.
    *earlier, last = parts.values()
    going_on = Piece("]", closing.entity, closing.tag + "+")
    spans = [_Span(part[0], part[-1], going_on) for part in earlier]
    return [*spans, _Span(last[0], last[-1], closing)]


def _pieces(document: Document, sentence: range, opening: Mapping[int, list[_Span]]) -> list[Piece]:
    pieces, text = [], ""
    around: list[_Span] = []  # The open spans, the innermost last.
    for i in sentence:
        if i > sentence.start and (opening[i] or not _CLINGS.fullmatch(document.words[i])):
            text += " "
        for span in sorted(opening[i], key=lambda span: -span.end):
            pieces.append(Piece(text, around[-1].closing.entity if around else None))
            # Brackets that cross cannot be paired by eye, so the later one is tagged at both ends.
            if any(other.end < span.end for other in around):
                pieces.append(Piece("", span.closing.entity, span.closing.tag))
            around.append(span)
            text = "["
        text += printable(document.words[i])
        for span in reversed(around):
            if span.end == i:
                pieces.append(span.closing._replace(text=text + "]"))
                text = ""
        around = [span for span in around if span.end > i]
    return [piece for piece in [*pieces, Piece(text)] if piece.text or piece.tag]
