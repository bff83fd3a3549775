"""What a second pass is told about linking a span to a candidate, as 0s and 1s with names."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace

from ctlib.centering import Settings, Utterance, centers, roles
from ctlib.centering.definition import backward_center, transition
from ctlib.centering.ranking import Center
from ctlib.document import Document, Entities, Mention

# Unlinked nouns are centers too: a pronoun may be an entity's second mention.
SETTINGS = Settings(candidates="include-singleton", nulls="keep")
DISTANCE = ("same sentence", "last sentence", "two back", "three or four back", "further back")
OVERLAP = ("same entity", "in this sentence", "in the last sentence")
RANKS = ("Cp", "second in Cf", "third in Cf")
STEPS = ("continue", "retain", "smooth_shift", "rough_shift")
CENTERING = ("Cb", *RANKS, *STEPS)
NEW, UNKNOWN = Center(-1, "", ()), Center(-2, "", ())


class Discourse:
    """A document's centers under some entities. A span belongs to the center of its head word."""

    def __init__(self, document: Document, entities: Entities) -> None:
        self._starts, self._depth = document.sentence_starts, roles.depths(document)
        self._utterances = centers(document, entities, SETTINGS)
        found = (center for utterance in self._utterances for center in utterance.cf)
        self._center = {self._head(m): center for center in found for m in center.mentions}
        # With each mention an entity of its own, Cf ranks a sentence's mentions.
        apart = centers(document, tuple((m,) for entity in entities for m in entity), SETTINGS)
        self._ranked = [[self._head(center.mentions[0]) for center in u.cf] for u in apart]

    def features(self, span: Mention, candidates: Iterable[Mention]) -> list[dict[str, int]]:
        """For each candidate, the features that are not 0.

        A transition counts 1 if the link makes it, and -1 if the link undoes it.
        """
        head, rows = self._head(span), []
        here = self._sentence(head)
        last = self._utterances[here - 1] if here else Utterance(-1, (), (), frozenset())
        others = {self._center[word] for word in self._ranked[here] if word != head}
        unlinked = self._step(last, head, NEW)
        for word in map(self._head, candidates):
            center = self._center.get(word, UNKNOWN)
            row = {
                DISTANCE[bisect_right((1, 2, 3, 5), here - self._sentence(word))]: 1,
                "same entity": center == self._center.get(head),
                "in this sentence": center in others,
                "in the last sentence": center in last.cf,
                "Cb": center == last.cb,
                **{name: center == own for name, own in zip(RANKS, last.cf, strict=False)},
            }
            linked = self._step(last, head, center)
            row |= {step: (step == linked) - (step == unlinked) for step in STEPS}
            rows.append({name: int(value) for name, value in row.items() if value})
        return rows

    def _step(self, last: Utterance, head: int, center: Center) -> str | None:
        """The transition into a sentence, were the mention with this head to realise `center`."""
        here = last.sentence + 1
        ranked = (center if w == head else self._center[w] for w in (*self._ranked[here], head))
        current = replace(self._utterances[here], cf=tuple(ranked))
        return transition(last.cb, backward_center(last, current), current.cp)

    def _head(self, mention: Mention) -> int:
        return roles.head(mention, self._depth)

    def _sentence(self, word: int) -> int:
        return bisect_right(self._starts, word) - 1
