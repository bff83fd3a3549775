"""From mentions to each sentence's ranked forward-looking centers, Cf."""

from bisect import bisect_right
from dataclasses import dataclass, field
from math import inf
from numbers import Real

from ctlib.centering import roles
from ctlib.centering.settings import Settings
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
    """One sentence's centers.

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

    @property
    def cp(self) -> Center | None:
        """The preferred center: the best of Cf."""
        return self.cf[0] if self.cf else None


def rank(document: Document, predicted: Entities | None, settings: Settings) -> list[Utterance]:
    """Each sentence's Cf, under predicted entities or the document's own. Cb is left unset."""
    check_sentences(document)
    depth = roles.depths(document)
    role = [] if callable(settings.weight) else roles.word_roles(document, settings.weight)

    # For each sentence and center, the weighted mentions.
    found: list[dict[Center, list[tuple[float, Mention]]]] = [{} for _ in document.sentence_starts]
    for number, entity in enumerate(_candidates(document, predicted, settings, depth)):
        center = Center(number, document.text(entity[0]), entity)
        for mention in entity:
            head = roles.head(mention, depth)
            if callable(settings.weight):
                weight = _positive(settings.weight(document, mention), document, mention)
            else:
                weight = roles.role_weight(role[head], roles.is_pronoun(document, mention))
            sentence = bisect_right(document.sentence_starts, head) - 1
            found[sentence].setdefault(center, []).append((weight, mention))

    return [_utterance(document, i, mentions, settings) for i, mentions in enumerate(found)]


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


def _utterance(
    document: Document,
    sentence: int,
    found: dict[Center, list[tuple[float, Mention]]],
    settings: Settings,
) -> Utterance:
    aggregate = max if settings.aggregate == "max" else sum
    weights = {center: aggregate(w for w, _ in mentions) for center, mentions in found.items()}

    def place(center: Center) -> tuple[float, ...]:
        # Ties go to the entity whose best mention starts earlier, then is longer.
        _, start, minus_length = min(
            (-weight, m.start, m.start - m.end + len(m.gaps)) for weight, m in found[center]
        )
        return -weights[center], start, minus_length, center.number

    cf = tuple(sorted(found, key=place))
    pronouns = frozenset(c for c in cf if any(roles.is_pronoun(document, m) for _, m in found[c]))
    return Utterance(sentence, cf, tuple(weights[center] for center in cf), pronouns)


def _positive(weight: object, document: Document, mention: Mention) -> float:
    if not isinstance(weight, Real) or not 0 < float(weight) < inf:
        raise InputError(
            f"weight must return a positive number, but gave {weight!r} "
            f"for {document.text(mention)!r} in document {document.id}"
        )
    return float(weight)


def check_sentences(document: Document) -> None:
    """Every word must lie in a sentence, which a Document built by hand may not ensure."""
    if document.words and 0 not in document.sentence_starts[:1]:
        raise InputError(f"document {document.id} has no sentence that starts at word 0")
