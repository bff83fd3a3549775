"""The selections and measures of clusters that Chai and Strube's analyses use."""

from bisect import bisect_right
from math import nan
from statistics import fmean

from ctlib.centering.roles import is_pronoun
from ctlib.document import Document, Entities


def without_singletons(entities: Entities) -> Entities:
    return tuple(entity for entity in entities if len(entity) > 1)


def with_pronoun(document: Document, entities: Entities) -> Entities:
    """The entities that a personal or possessive pronoun mentions."""
    return tuple(entity for entity in entities if any(is_pronoun(document, m) for m in entity))


def spread(document: Document) -> float:
    """The mean, over gold clusters, of the sentences from the first mention to the last."""
    starts = document.sentence_starts
    distances = [
        bisect_right(starts, entity[-1].start) - bisect_right(starts, entity[0].start)
        for entity in without_singletons(document.entities)
    ]
    return fmean(distances) if distances else nan
