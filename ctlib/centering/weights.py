"""The weight of a mention: the larger, the higher its entity ranks."""

from collections.abc import Callable
from hashlib import shake_128
from math import inf
from numbers import Real
from typing import Any

import numpy as np

from ctlib.centering import roles
from ctlib.centering.settings import Settings
from ctlib.document import Document, Mention
from ctlib.errors import InputError

PRONOUN_BONUS = 2
BY_HEAD = ("grammatical", "semantic", "linear", "random")  # The weights that `word_weights` gives
_STATUSES = {"giv": 3, "acc": 2}  # Strube and Hahn's order. All else is new, and weighs 1.
_LAYERS = {"clauses": "clauses", "bridges": "bridging", "statuses": "information status"}


def weigher(document: Document, settings: Settings) -> Callable[[Mention, int], float]:
    """A function from a mention and its head to its weight."""
    weight = settings.weight
    if callable(weight):
        return lambda mention, _: _positive(weight(document, mention), document, mention)
    if weight == "information":
        status = dict(layer(document, "statuses", "weight information"))
        return lambda mention, _: _STATUSES.get(status.get(mention, "")[:3], 1)
    phrase, alone = word_weights(document, weight, settings.seed)
    return lambda mention, head: (alone if mention.start == mention.end else phrase)[head]


def word_weights(document: Document, weight: str, seed: int) -> tuple[list[int], list[int]]:
    """For each word, the weight of a phrase that it heads, and that of the word alone.

    By role, a pronoun subject weighs 5, a pronoun object 4, a subject 3, an object 2, the rest 1.
    """
    if weight == "linear":  # All tie, and a tie goes to the earlier.
        return [1] * len(document.words), [1] * len(document.words)
    if weight == "random":
        lots = [lot for words in document.sentences for lot in _lots(document, words, seed)]
        return lots, lots
    phrase = roles.word_roles(document, weight)
    alone = phrase.copy()
    for word, role in enumerate(phrase):
        if role != roles.OTHER and roles.is_pronoun(document, Mention(word, word)):
            alone[word] += PRONOUN_BONUS
    return phrase, alone


def layer(document: Document, name: str, setting: str) -> Any:
    """One of the document's `layers`, or an error that names the setting that needs it."""
    found = getattr(document.layers, name)
    if found is None:
        raise InputError(
            f"{setting} needs {_LAYERS[name]}, which the source of {document.id} does not "
            "annotate. The corpus gum does"
        )
    return found


def _lots(document: Document, sentence: range, seed: int) -> list[int]:
    """A number from 1 to 999 for each word. It comes from the sentence alone, wherever that is."""
    text = " ".join([str(seed), *document.words[sentence.start : sentence.stop]])
    noise = shake_128(text.encode(errors="replace")).digest(4 * len(sentence))
    return (1 + np.frombuffer(noise, "<u4") % 999).tolist()


def _positive(weight: object, document: Document, mention: Mention) -> float:
    if not isinstance(weight, Real) or not 0 < float(weight) < inf:
        raise InputError(
            f"weight must return a positive number, but gave {weight!r} "
            f"for {document.text(mention)!r} in document {document.id}"
        )
    return float(weight)
