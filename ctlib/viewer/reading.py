"""A reading is a document's centers under one set of entities. Every display draws on it."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from typing import Any

from ctlib.centering import Center, Settings, centers, metrics, roles
from ctlib.centering.definition import discourses
from ctlib.centering.ranking import units
from ctlib.corpora.source import printable
from ctlib.document import Document, Entities, as_entities
from ctlib.viewer.marks import Piece, marked

LONGEST_NAME = 30
COUNTED = metrics.not_nocb, metrics.coherence, metrics.salience, metrics.cheap, metrics.kp
DEPARTURES = {
    "no_cb": "no Cb",
    "rough_shift": "rough shift",
    "pronoun_rule": "pronoun rule broken",
    "skipped": "no candidate",
}
# From the chapter "Do readers agree?". A test compares the figures with its own.
AGAINST_RATERS = {
    "score": "On learners' essays, with 3 copies, the score's correlation with raters' marks for "
    "cohesion was 0.11, and that of mere length 0.27.",
    "no_cb": "Raters gave higher marks to essays with more sentences that lack a Cb "
    "(correlation 0.18).",
}


@dataclass
class Sentence:
    """Centers are given by their entities' numbers. `step` is the transition in words, or why
    there is none. A system's sentence lists where it `differs` from gold's.
    """

    start: int
    cf: list[int]
    weights: list[float]
    cp: int | None
    cb: int | None
    transition: str | None
    step: str
    breaks: list[str]
    differs: list[str] = field(default_factory=list)

    @property
    def outcome(self) -> str:
        """The step, and the pronoun rule if it is broken."""
        return self.step + ", pronoun rule broken" * ("pronoun_rule" in self.breaks)


@dataclass(frozen=True)
class Reading:
    """`counts` holds how many of the `steps` between utterances meet each metric's condition."""

    heading: str
    entities: dict[int, Center]
    sentences: list[Sentence]
    marked: list[list[Piece]]
    counts: dict[str, int]
    steps: int
    breaks: dict[str, list[int]]

    def name(self, number: int | None) -> Piece:
        """An entity's first mention, in the notation of the text."""
        if number is None:
            return Piece("none")
        name = printable(self.entities[number].name)
        if len(name) > LONGEST_NAME:
            name = name[: LONGEST_NAME - 3].rstrip() + "..."
        return Piece(f"[{name}]", number, str(number))

    def facts(self, sentence: Sentence) -> dict[str, list[Piece]]:
        """Cf with its weights, Cp and Cb, in the notation of the text."""
        cf = []
        for number, weight in zip(sentence.cf, sentence.weights, strict=True):
            cf += [self.name(number), Piece(f" ({weight:.3g})"), Piece(", ")]
        cp, cb = self.name(sentence.cp), self.name(sentence.cb)
        return {"Cf": cf[:-1] or [Piece("none")], "Cp": [cp], "Cb": [cb]}

    def summary(self) -> str:
        counted = ", ".join(f"{name} {n}" for name, n in self.counts.items())
        return f"In {self.steps} step{'s' * (self.steps != 1)}: {counted}"

    def to_dict(self) -> dict[str, Any]:
        entities = [
            {"number": number, "name": center.name, "mentions": [m.words for m in center.mentions]}
            for number, center in self.entities.items()
        ]
        sentences = list(map(asdict, self.sentences))
        totals = {"counts": self.counts, "breaks": self.breaks}
        return {"entities": entities, "sentences": sentences, **totals}


def readings(document: Document, predicted: Entities | None, settings: Settings) -> list[Reading]:
    """The document under its own entities, and then under the `predicted` ones if there are any."""
    if predicted is None:
        return [_read("", document, None, settings, {})]
    gold = _read("Gold", document, None, settings, {})
    system = _read("System", document, predicted, settings, gold.entities)
    for right, found in zip(gold.sentences, system.sentences, strict=True):
        same_cb = right.cb == found.cb
        differences = {
            "Cb": not same_cb,
            "Cb's name": same_cb and gold.name(right.cb) != system.name(found.cb),
            "transition": right.step != found.step,
            "pronoun rule": ("pronoun_rule" in right.breaks) != ("pronoun_rule" in found.breaks),
        }
        found.differs = [what for what, differs in differences.items() if differs]
    return [gold, system]


def list_departures(breaks: dict[str, list[int]]) -> str:
    """Where a text departs from the theory, with its sentences numbered from 1."""
    places = {kind: ", ".join(str(i + 1) for i in at) for kind, at in breaks.items() if at}
    listed = "; ".join(f"{DEPARTURES[kind]} at {at}" for kind, at in places.items())
    return f"Departures from the theory: {listed or 'none'}"


def _read(
    heading: str,
    document: Document,
    predicted: Entities | None,
    settings: Settings,
    gold: dict[int, Center],
) -> Reading:
    utterances = centers(document, predicted, settings)
    found = sorted({center for u in utterances for center in u.cf}, key=lambda c: c.number)
    numbers: dict[Any, int] = _numbers(document, found, gold)
    given = as_entities(document.entities if predicted is None else predicted)
    others = set().union(*given).difference(*(center.mentions for center in found))
    starts, _ = units(document, settings)
    rows = replace(document, sentence_starts=tuple(starts))
    text = marked(rows, {numbers[center]: center.mentions for center in found}, others)

    blocks = [block for block in discourses(utterances, settings) if block]
    steps = {u.number: (u.transition or "no Cb").replace("_", " ") for b in blocks for u in b}
    steps |= {block[0].number: "start" for block in blocks}
    breaks = metrics.breaks(blocks, len(utterances))
    sentences = []
    for start, u in zip(starts, utterances, strict=True):
        cf = [numbers[center] for center in u.cf]
        cp, cb = numbers.get(u.cp), numbers.get(u.cb)
        step = steps.get(u.number, "null, skipped")
        kinds = [kind for kind, places in breaks.items() if u.number in places]
        sentences.append(Sentence(start, cf, list(u.weights), cp, cb, u.transition, step, kinds))
    counts = {metric.__name__: sum(map(metric, blocks)) for metric in COUNTED}
    entities = {number: center for center, number in numbers.items()}
    return Reading(heading, entities, sentences, text, counts, len(steps) - len(blocks), breaks)


def _numbers(document: Document, found: list[Center], gold: dict[int, Center]) -> dict[Center, int]:
    """Pair entities with gold's, those that share most heads first, and number the rest afresh."""
    depth = roles.depths(document)
    owners = defaultdict(list)
    for number, center in gold.items():
        for mention in center.mentions:
            owners[roles.head(mention, depth)].append(number)
    pairs = [(c, n) for c in found for m in c.mentions for n in owners[roles.head(m, depth)]]
    numbers: dict[Center, int] = {}
    for (center, number), _ in Counter(pairs).most_common():
        if center not in numbers and number not in numbers.values():
            numbers[center] = number
    fresh = count(len(gold) + 1)
    return {center: numbers.get(center) or next(fresh) for center in found}
