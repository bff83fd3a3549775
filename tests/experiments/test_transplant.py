from ctlib import corpora
from ctlib.centering import Settings
from ctlib.centering.calibration import shuffled_copies
from ctlib.experiments.calibration import transplant


def sentence_numbers(document, entities):
    def number(mention):
        return next(n for n, words in enumerate(document.sentences) if mention.start in words)

    return sorted(sorted(map(number, entity)) for entity in entities)


def test_a_transplant_keeps_every_distance_and_not_the_annotation():
    for document in corpora.load("sample", "test"):
        [copy] = shuffled_copies(document, Settings(window=10), 1)
        found = transplant(document, copy)
        assert sentence_numbers(copy, found) == sentence_numbers(document, document.entities)
        assert found != copy.entities
