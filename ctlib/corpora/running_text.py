"""Words and sentences for a resolver's text, which came uncut or with its white space."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from ctlib.document import Document, Entities, Mention, Origin, as_entities

_WORD = re.compile(
    r"""(?:https?://|www\.)[^\s<>"]*[\w/]
    | \w+(?=n['’]t\b) | n['’]t\b | ['’](?:s|m|d|ll|re|ve)\b
    | \w+(?:\.\w+){0,5}\.(?=[\s,])  # Inside a sentence, a stop marks an abbreviation.
    | \w[\w\u0300-\u036f]*(?:[.,:]\d+|[.@][a-z]{2,}\b)* | \.{2,} | -{2,} | \S""",
    re.VERBOSE,
)

Span = tuple[int, int]


def word_spans(text: str, cuts: Sequence[int]) -> list[Span]:
    """Where each word starts and stops. No word lies across one of the `cuts`."""
    from ctlib.corpora.prose import sentences  # Other formats need none of its libraries.

    stops = [int(s.places[-1, 0]) for s in sentences(text) if re.search(r"\w\.$", s.text)]
    edges = {edge for match in _WORD.finditer(text) for edge in match.span()}.union(cuts, stops)
    return [(a, b) for a, b in pairwise(sorted(edges)) if not text[a:b].isspace()]


def sentence_starts(text: str, spans: Sequence[Span], mentions: Iterable[Span]) -> list[int]:
    """The words that start a sentence. None does inside a mention, which is given in words."""
    from ctlib.corpora.prose import sentences

    inside = {i for first, last in mentions for i in range(first + 1, last + 1)}
    firsts = [start for start, _ in spans]
    starts = [bisect_left(firsts, sentence.places[0, 0]) for sentence in sentences(text)]
    return sorted({0, *starts[1:]} - inside - {len(spans)})


def without_blanks(document: Document) -> Document:
    """Leave out the tokens of white space, which spaCy keeps, once they have ended sentences."""
    tokens = document.words
    blanks = tuple(i for i, token in enumerate(tokens) if token.isspace())
    kept = [i for i, token in enumerate(tokens) if not token.isspace()]
    entities = past_blanks(document.entities, blanks)
    starts = {bisect_left(kept, start): n for n, start in enumerate(document.sentence_starts)}
    starts.pop(len(kept), None)
    if len(document.sentence_starts) == 1 and kept and any("\n" in tokens[i] for i in blanks):
        edges = list(accumulate((len(token or "_") + 1 for token in tokens), initial=0))
        spans = [(edges[i], edges[i + 1] - 1) for i in kept]
        mentions = [(m.start, m.end) for entity in entities for m in entity]
        text = " ".join(token or "_" for token in tokens)
        starts = dict.fromkeys(sentence_starts(text, spans, mentions), 0)
    return replace(
        document,
        words=tuple(tokens[i] for i in kept),
        sentence_starts=tuple(starts),
        entities=entities,
        speakers=document.speakers and tuple(document.speakers[n] for n in starts.values()),
        empty_nodes=tuple(bisect_left(kept, i) for i in document.empty_nodes if i not in blanks),
        origin=Origin(blanks=blanks),
    )


def past_blanks(entities: Entities, blanks: Sequence[int]) -> Entities:
    """Count words in place of tokens. A mention of nothing but white space is none."""

    def word(token: int) -> int:
        return token - bisect_left(blanks, token)

    def moved(m: Mention) -> Mention:
        gaps = tuple(word(i) for i in m.gaps if word(i) < word(i + 1))
        return Mention(word(m.start), word(m.end + 1) - 1, gaps)

    return as_entities([m for m in map(moved, e) if m.start <= m.end] for e in entities)
