"""Words and sentences for a resolver's text, which came uncut or with its white space.

Rules do this, not the parser: it cannot be told where a mention lies or where a line broke.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from ctlib.corpora.words import PRONOUNS
from ctlib.document import Document, Entities, Mention, Origin, as_entities

# These come before what they qualify, so a sentence never ends in one.
_TITLES = (
    "Adm|Capt|Cmdr|Col|Cpl|Det|Dr|Fr|Ft|Gen|Gov|Hon|Insp|Lt|Maj|Messrs|Mr|Mrs|Ms|Mt|Pres|Prof|Pvt"
    "|Rep|Rev|Sen|Sgt|Supt|cf|e\\.g|i\\.e|v|vs"
)
_SHORT = (
    "Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|Mon|Tues?|Wed|Thur?s?|Fri|Ave|Blvd|Rd|St"
    "|Assn|Bros|Co|Corp|Dept|Inc|Jr|Ltd|Sr|Univ|Ph\\.D|Calif|Fla|al|approx|dept|est|etc"
)
_WORD = re.compile(
    rf"""(?:{_TITLES}|{_SHORT})\.(?!\w)
    | (?:[^\W\d]\.){{2,}} | [A-HJ-Z]\.(?=\s)     # U.S., a.m., J. Doe
    | (?i:no|fig|vol|pp?|ch|sec|eq)\.(?=\s?\d)
    | (?:https?://|www\.)[^\s<>"]*[\w/] | \w+(?:[.@][a-z]{{2,}}\b)+
    | \w+(?=n['’]t\b) | n['’]t\b | ['’](?:s|m|d|ll|re|ve)\b
    | \w[\w\u0300-\u036f]*(?:[.,:]\d+)* | \.{{2,}} | -{{2,}} | \S""",
    re.VERBOSE,
)
_STOP = re.compile(r"[.!?…。！？]+")
_CLOSERS = {*"\"')]”’»", "''"}
# After an abbreviation, a capital may be a name's. These are no names.
_OPENERS = {*PRONOUNS, "the", "a", "an", "this", "that", "these", "there", "then", "but", "and"}
_OPENERS |= {"in", "on", "at", "after", "when", "if", "so", "yet", "however", "later"}

Span = tuple[int, int]


def word_spans(text: str, cuts: Sequence[int]) -> list[Span]:
    """Where each word starts and stops. No word lies across one of the `cuts`."""
    edges = {edge for match in _WORD.finditer(text) for edge in match.span()}.union(cuts)
    return [(a, b) for a, b in pairwise(sorted(edges)) if not text[a:b].isspace()]


def sentence_starts(text: str, spans: Sequence[Span], mentions: Iterable[Span]) -> list[int]:
    """The words that start a sentence. None does inside a mention, which is given in words."""
    inside = {i for first, last in mentions for i in range(first + 1, last + 1)}
    room, cased = 0.75 * max(map(len, text.split("\n"))), not text.islower()
    starts, last = [0], ""
    for i, ((start, stop), (after, end)) in enumerate(pairwise(spans), start=1):
        if text[start:stop] not in _CLOSERS or starts[-1] == i - 1:
            # The last word, or all of "Inc." if a mention's end has cut its stop off
            whole = _WORD.match(text, spans[i - 2][0]) if i > 1 else None
            last = whole[0] if whole and whole.end() == stop else text[start:stop]
        gap, word = text[stop:after], text[after:end]
        lower = cased and word[0].islower()
        closes = word in _CLOSERS and (not gap or text[end : end + 1].isspace())
        if i in inside or (closes and "\n" not in gap) or _STOP.fullmatch(word) or word in ",;:":
            continue
        if gap.count("\n") > 1 or (_STOP.fullmatch(last) and not lower):
            starts.append(i)
        elif last.endswith("."):
            if not lower and word.lower() in _OPENERS and not re.fullmatch(_TITLES, last[:-1]):
                starts.append(i)
        # A line that had room for the next word was ended on purpose, as a title is.
        elif (
            "\n" in gap
            and not lower
            and last not in ",;"
            and end - text.rfind("\n", 0, stop) < room
        ):
            starts.append(i)
    return starts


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
