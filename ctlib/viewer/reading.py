"""What the viewer shows: a document's sentences and centers under one set of entities."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from ctlib.centering import Center, Settings, Utterance, centers, metrics, roles
from ctlib.centering.definition import discourses
from ctlib.corpora.source import printable
from ctlib.document import Document, Entities, Mention, as_entities

LONGEST_NAME = 30
BREAKS = {
    "no_cb": "no Cb",
    "rough_shift": "rough shift",
    "pronoun_rule": "pronoun rule broken",
    "skipped": "no candidate",
}
_CLINGS = re.compile(r"[.,;:!?)%”]+|['’](s|m|d|ll|re|ve)|n['’]t")


class Piece(NamedTuple):
    """Printable text, and the number of the entity that colours it. A `tag` is that number."""

    text: str
    entity: int | None = None
    tag: bool = False


Word = list[Piece]  # With its brackets and punctuation, from which a line never parts it.


class Sentence(NamedTuple):
    """`step` is the transition in words, or the reason why there is none, with any fault."""

    words: list[Word]
    utterance: Utterance
    step: str
    broken: bool


@dataclass(frozen=True)
class Reading:
    """`counts` holds how many of the `steps` between utterances satisfy each predicate."""

    sentences: list[Sentence]
    numbers: dict[Center, int]
    counts: dict[str, int]
    steps: int
    breaks: dict[str, list[int]]

    def facts(self, sentence: Sentence) -> dict[str, list[Word]]:
        """Cf with its weights, Cp and Cb, in the notation of the text."""
        u = sentence.utterance
        cf: list[Word] = []
        for center, weight in zip(u.cf, u.weights, strict=True):
            *words, last = self._name(center)
            cf += [*words, [*last, Piece(f" ({weight:.3g}){',' * (center != u.cf[-1])}")]]
        return {"Cf": cf or self._name(None), "Cp": self._name(u.cp), "Cb": self._name(u.cb)}

    def summary(self) -> str:
        counted = ", ".join(f"{name} {n}" for name, n in self.counts.items())
        return f"In {self.steps} step{'s' * (self.steps != 1)}: {counted}"

    def _name(self, center: Center | None) -> list[Word]:
        if center is None:
            return [[Piece("none")]]
        number, name = self.numbers[center], printable(center.name)
        if len(name) > LONGEST_NAME:
            name = name[: LONGEST_NAME - 3].rstrip() + "..."
        words = [[Piece(word, number)] for word in f"[{name}]".split()]
        words[-1].append(Piece(str(number), number, tag=True))
        return words


def read(
    document: Document, predicted: Entities | None, settings: Settings, gold: Reading | None = None
) -> Reading:
    """Find the centers and mark the mentions. Entities take their numbers from `gold`'s."""
    utterances = centers(document, predicted, settings)
    found = sorted({center for u in utterances for center in u.cf}, key=lambda c: c.number)
    numbers = _numbers(document, found, gold.numbers if gold else {})
    marks: list[tuple[Mention, int | None]] = [(m, numbers[c]) for c in found for m in c.mentions]
    numbered = {mention for mention, _ in marks}
    entities = document.entities if predicted is None else predicted
    marks += [(m, None) for entity in as_entities(entities) for m in entity if m not in numbered]

    blocks = [block for block in discourses(utterances, settings) if block]
    steps = {u.sentence: (u.transition or "no Cb").replace("_", " ") for b in blocks for u in b}
    steps |= {block[0].sentence: "start" for block in blocks}
    breaks = metrics.breaks(blocks, len(utterances))
    broken = set().union(*breaks.values())
    for i in breaks["pronoun_rule"]:
        steps[i] += f", {BREAKS['pronoun_rule']}"
    spans = _spans(document, marks)
    sentences = [
        Sentence(_marked(document, words, spans[i]), u, steps.get(i, "null, skipped"), i in broken)
        for i, (words, u) in enumerate(zip(document.sentences, utterances, strict=True))
    ]
    predicates = metrics.not_nocb, metrics.coherence, metrics.salience, metrics.cheap, metrics.kp
    counts = {metric.__name__: sum(map(metric, blocks)) for metric in predicates}
    return Reading(sentences, numbers, counts, sum(len(block) - 1 for block in blocks), breaks)


def list_breaks(breaks: dict[str, list[int]]) -> str:
    """Where a text breaks, with its sentences numbered from 1."""
    places = {BREAKS[kind]: ", ".join(str(i + 1) for i in at) for kind, at in breaks.items() if at}
    return "Breaks: " + ("; ".join(f"{kind} at {at}" for kind, at in places.items()) or "none")


def spelt(document: Document, sentence: range) -> str:
    """A sentence's words, with no space before its commas and stops."""
    words = document.words[sentence.start : sentence.stop]
    return "".join(" " * (not _CLINGS.fullmatch(word)) + word for word in words).lstrip()


def differences(gold: Reading, system: Reading) -> list[str]:
    """For each sentence, a remark if the system's Cb or transition is not gold's."""

    def cb(reading: Reading, sentence: Sentence) -> int | None:
        return reading.numbers[sentence.utterance.cb] if sentence.utterance.cb else None

    remarks = []
    for ours, theirs in zip(gold.sentences, system.sentences, strict=True):
        other_cb = cb(gold, ours) != cb(system, theirs)
        other_step = ours.utterance.transition != theirs.utterance.transition
        remarks.append("Cb differs" if other_cb else "transition differs" if other_step else "")
    return remarks


def _numbers(document: Document, found: list[Center], gold: dict[Center, int]) -> dict[Center, int]:
    """Pair entities with gold's, those that share most heads first, and number the rest afresh."""
    depth = roles.depths(document)
    owners = defaultdict(list)
    for center, number in gold.items():
        for mention in center.mentions:
            owners[roles.head(mention, depth)].append(number)
    shared = Counter(
        (c, n) for c in found for m in c.mentions for n in owners[roles.head(m, depth)]
    )
    numbers: dict[Center, int] = {}
    taken = set()
    for (center, number), _ in shared.most_common():
        if center not in numbers and number not in taken:
            numbers[center] = number
            taken.add(number)
    fresh = count(len(gold) + 1)
    return {center: numbers.get(center) or next(fresh) for center in found}


class _Span(NamedTuple):
    """An unbroken part of a mention, within one sentence."""

    start: int
    end: int
    entity: int | None
    tag: str


def _spans(
    document: Document, marks: Iterable[tuple[Mention, int | None]]
) -> dict[int, list[_Span]]:
    """Each sentence's spans. A mention is cut at its gaps and where a sentence ends."""
    breaks = set(document.sentence_starts)
    spans = defaultdict(list)
    for mention, entity in marks:
        inside = set(mention.words)
        starts = [i for i in mention.words if i - 1 not in inside or i in breaks]
        ends = [i for i in mention.words if i + 1 not in inside or i + 1 in breaks]
        for start, end in zip(starts, ends, strict=True):
            tag = f"{entity or ''}{'+' * (end != ends[-1])}"
            sentence = bisect_right(document.sentence_starts, start) - 1
            spans[sentence].append(_Span(start, end, entity, tag))
    return spans


def _marked(document: Document, sentence: range, spans: list[_Span]) -> list[Word]:
    """The sentence, with each span as `[words]entity`."""
    opening = defaultdict(list)
    for span in sorted(spans, key=lambda span: -span.end):
        opening[span.start].append(span)
    words: list[Word] = []
    around: list[_Span] = []  # The open spans, the innermost last.
    for i in sentence:
        if not words or opening[i] or not _CLINGS.fullmatch(document.words[i]):
            words.append([])
        for span in opening[i]:
            # Brackets that cross cannot be paired by eye, so the later one is tagged at both ends.
            if any(other.end < span.end for other in around):
                words[-1] += _tag(span)
            words[-1].append(Piece("[", span.entity))
            around.append(span)
        words[-1].append(Piece(printable(document.words[i]), around[-1].entity if around else None))
        for span in reversed(around):
            if span.end == i:
                words[-1] += [Piece("]", span.entity), *_tag(span)]
        around = [span for span in around if span.end > i]
    return words


def _tag(span: _Span) -> Iterator[Piece]:
    if span.tag:
        yield Piece(span.tag, span.entity, tag=True)


class View(NamedTuple):
    """A document under its own entities, and under predictions if there are any."""

    document: Document
    own: Reading
    predicted: Reading | None

    def columns(self) -> list[tuple[str, Reading, list[str]]]:
        """Each reading with its heading and its remarks."""
        none = [""] * len(self.own.sentences)
        if self.predicted is None:
            return [("", self.own, none)]
        remarks = differences(self.own, self.predicted)
        return [("Gold", self.own, none), ("System", self.predicted, remarks)]
