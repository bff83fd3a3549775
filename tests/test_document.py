from ctlib import centering, corpora
from ctlib.document import Argument, Document, Mention, as_entities, reorder, shuffle


def test_annotation_moves_with_its_sentence():
    document = corpora.load("sample", "test")[0]
    mixed = shuffle(document)

    def entities(d):
        return sorted(sorted(map(d.text, entity)) for entity in d.entities)

    def ranked(d):
        words = [d.words[s.start : s.stop] for s in d.sentences]
        return sorted((words[u.sentence], u.weights) for u in centering.centers(d))

    assert mixed.words != document.words
    assert entities(mixed) == entities(document)
    assert ranked(mixed) == ranked(document)


def test_the_inverse_order_restores_the_document():
    document = corpora.load("sample", "test")[0]
    n = len(document.sentences)
    assert reorder(reorder(document, [*range(1, n), 0]), [n - 1, *range(n - 1)]) == document


def test_the_seed_decides_the_order():
    document = corpora.load("sample", "test")[0]
    assert shuffle(document, 1) == shuffle(document, 1) != shuffle(document, 2)


def test_rarer_annotation_moves_too_and_a_span_stays_in_one_sentence():
    document = Document(
        "d",
        tuple("abcde"),
        (0, 2),
        as_entities([[Mention(1, 3, head=3), Mention(2, 4, (3,), head=4)]]),
        arguments=(Argument(0, 1, "ARG0"),),
        speakers=("first", "second"),
        empty_nodes=(0,),
    )
    mixed = reorder(document, [1, 0])
    assert [(mixed.text(m), m.head) for m in mixed.entities[0]] == [("c e", 2), ("b", None)]
    assert mixed.arguments == (Argument(3, 4, "ARG0"),)
    assert (mixed.speakers, mixed.empty_nodes) == (("second", "first"), (3,))


def test_character_offsets_stay_with_their_words():
    offsets = ((0, 1), (2, 3), (5, 6))
    document = Document("d", tuple("abc"), (0, 2), offsets=offsets)
    assert reorder(document, [1, 0]).offsets == ((5, 6), (0, 1), (2, 3))
    assert reorder(document, [1]).offsets == ((5, 6),)
