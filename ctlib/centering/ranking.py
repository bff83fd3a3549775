"""From mentions to each utterance's ranked forward-looking centers, Cf."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from ctlib.centering import roles
from ctlib.centering.settings import Settings
from ctlib.centering.weights import layer, weigher
from ctlib.document import Document, Entities, Entity, Mention, as_entities
from ctlib.errors import InputError
from ctlib.predictions import checked_entities


@dataclass(frozen=True, slots=True)
class Center:
    """A candidate entity, numbered in the order of the text and named by its first mention."""

    number: int
    name: str = field(compare=False)
    mentions: Entity = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Utterance:
    """The centers of a sentence, or of a clause in it. `number` is its place in the document.

    `cf` is ranked, best first, with `weights` beside it, and is empty in a null utterance.
    `pronouns` holds the centers that a pronoun mentions here. `transition` is "continue",
    "retain", "smooth_shift" or "rough_shift", or None when there is no `cb`.
    """

    sentence: int
    cf: tuple[Center, ...]
    weights: tuple[float, ...]
    pronouns: frozenset[Center]
    cb: Center | None = None
    transition: str | None = None
    number: int = 0

    @property
    def cp(self) -> Center | None:
        """The preferred center: the best of Cf."""
        return self.cf[0] if self.cf else None


Mentioned = dict[Center, list[tuple[float, Mention]]]  # An utterance's mentions, with weights


def rank(document: Document, predicted: Entities | None, settings: Settings) -> list[Utterance]:
    """Each utterance's Cf, under predicted entities or the document's own. Cb is left unset."""
    check_sentences(document)
    depth, weight_of = roles.depths(document), weigher(document, settings)
    starts, sentences = units(document, settings)

    def unit_of(mention: Mention) -> int:
        return bisect_right(starts, roles.head(mention, depth)) - 1

    found: list[Mentioned] = [{} for _ in starts]
    owners: dict[Mention, Center] = {}
    for number, entity in enumerate(_candidates(document, predicted, settings, depth)):
        center = Center(number, document.text(entity[0]), entity)
        for mention in entity:
            weight = weight_of(mention, roles.head(mention, depth))
            found[unit_of(mention)].setdefault(center, []).append((weight, mention))
            owners[mention] = center

    implied: list[list[Center]] = [[] for _ in starts]
    if settings.realisation == "indirect":
        for anaphor, entity in layer(document, "bridges", "realisation indirect"):
            implied[unit_of(anaphor)] += [owners[m] for m in entity if m in owners][:1]

    utterances = []
    for number, (mentioned, sentence) in enumerate(zip(found, sentences, strict=True)):
        weights = _ranked(mentioned, settings)
        lowest = min(weights.values(), default=1)
        weights |= {center: lowest / 2 for center in implied[number] if center not in weights}
        pronouns = frozenset(
            center
            for center, mentions in mentioned.items()
            if any(roles.is_pronoun(document, mention) for _, mention in mentions)
        )
        cf = tuple(weights), tuple(weights.values())
        utterances.append(Utterance(sentence, *cf, pronouns, number=number))
    return utterances


def units(document: Document, settings: Settings) -> tuple[Sequence[int], Sequence[int]]:
    """The first word of each utterance, and the number of the sentence that it lies in."""
    starts = document.sentence_starts
    if settings.unit == "sentence":
        return starts, range(len(starts))
    clauses = sorted({*starts, *layer(document, "clauses", "unit clause")})
    return clauses, [bisect_right(starts, word) - 1 for word in clauses]


def _candidates(
    document: Document, predicted: Entities | None, settings: Settings, depth: list[int]
) -> Entities:
    """The entities that may be centers, in the order of the text."""
    if predicted is None and not (document.annotated or document.entities):
        raise InputError(
            f"nobody has found the entities of {document.id}. Resolve it, as in "
            "centering.calibrated(documents, ctlib.models.load_resolver().predict)"
        )
    given = checked_entities(document, document.entities if predicted is None else predicted)
    entities = as_entities(map(set, given))  # A span listed twice is still one mention.

    if settings.candidates == "cluster-only":
        return tuple(entity for entity in entities if len(entity) > 1)
    if predicted is None and document.singletons:
        return entities
    heads = {roles.head(mention, depth) for entity in entities for mention in entity}
    added = ([(word, word)] for word in roles.nominals(document) if word not in heads)
    return as_entities([*entities, *added])


def _ranked(mentioned: Mentioned, settings: Settings) -> dict[Center, float]:
    """Each center's weight, the best first."""
    aggregate = max if settings.aggregate == "max" else sum
    weights = {center: aggregate(w for w, _ in own) for center, own in mentioned.items()}

    def place(center: Center) -> tuple[float, ...]:
        # Ties go to the entity whose best mention starts earlier, then is longer.
        _, start, minus_length = min(
            (-weight, m.start, m.start - m.end + len(m.gaps)) for weight, m in mentioned[center]
        )
        return -weights[center], start, minus_length, center.number

    return {center: weights[center] for center in sorted(mentioned, key=place)}


def check_sentences(document: Document) -> None:
    """Every word must lie in a sentence, which a Document built by hand may not ensure."""
    if document.words and 0 not in document.sentence_starts[:1]:
        raise InputError(f"document {document.id} has no sentence that starts at word 0")
