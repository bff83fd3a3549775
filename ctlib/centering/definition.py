"""The backward-looking center and the transitions, written to be read."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import pairwise

from ctlib.centering.ranking import Center, Utterance, rank
from ctlib.centering.recency import remembered_centers
from ctlib.centering.settings import DEFAULTS, Recency, Settings
from ctlib.document import Document, Entities


def backward_center(previous: Utterance, current: Utterance) -> Center | None:
    """Cb: the best-ranked entity of the previous utterance that occurs in this one."""
    return next((center for center in previous.cf if center in current.cf), None)


def transition(previous_cb: Center | None, cb: Center | None, cp: Center | None) -> str | None:
    """The kind of step into an utterance. Without a Cb there is none."""
    if cb is None:
        return None
    if previous_cb is None or cb == previous_cb:
        return "continue" if cb == cp else "retain"
    return "smooth_shift" if cb == cp else "rough_shift"


def link(utterances: Sequence[Utterance], recency: Recency | None = None) -> list[Utterance]:
    """Read the utterances in this order, and set each one's Cb and transition."""
    if recency is None:
        backward = [backward_center(*pair) for pair in pairwise(utterances)]
    else:
        backward = remembered_centers(utterances, recency)
    linked = [replace(first, cb=None, transition=None) for first in utterances[:1]]
    for utterance, cb in zip(utterances[1:], backward, strict=True):
        step = transition(linked[-1].cb, cb, utterance.cp)
        linked.append(replace(utterance, cb=cb, transition=step))
    return linked


def blocks(sentences: int, window: int | None) -> list[range]:
    """The sentences of each discourse in a document. There is always at least one."""
    if window is None or sentences == 0:
        return [range(sentences)]
    return [range(i, min(i + window, sentences)) for i in range(0, sentences, window)]


def seed_name(document: Document) -> str:
    """What seeds a document's shuffles: its id, or for plain text its words, never its file."""
    if document.annotated and not document.offsets:
        return document.id
    return blake2b(" ".join(document.words).encode(errors="replace")).hexdigest()


def discourses(utterances: Sequence[Utterance], settings: Settings) -> list[list[Utterance]]:
    """Cut a document into blocks of sentences, and only then drop the null utterances."""
    sentences = utterances[-1].sentence + 1 if utterances else 0
    found: list[list[Utterance]] = [[] for _ in blocks(sentences, settings.window)]
    for utterance in utterances:
        if utterance.cf or settings.nulls == "keep":
            found[utterance.sentence // (settings.window or sentences)].append(utterance)
    return found


def is_short(discourse: Sequence[Utterance]) -> bool:
    """Whether it has no order to test: fewer than two of its sentences have a candidate."""
    return len({utterance.sentence for utterance in discourse if utterance.cf}) < 2


def centers(
    document: Document, entities: Entities | None = None, settings: Settings = DEFAULTS
) -> tuple[Utterance, ...]:
    """Cf, Cp, Cb and the transition of every utterance, null ones included.

    `entities` are a resolver's predictions; the default is the document's own annotation.
    With a window, the first utterance of each block has no Cb.
    """
    utterances = rank(document, entities, settings)
    for discourse in discourses(utterances, settings):
        for utterance in link(discourse, settings.recency):
            utterances[utterance.number] = utterance
    return tuple(utterances)
