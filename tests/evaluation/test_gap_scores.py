import numpy as np
import pytest

from ctlib.corpora import GapExample
from ctlib.document import Document, Mention, as_entities
from ctlib.evaluation import GAP_COUNTS, gap_answers, gap_count, gap_scores

PRONOUN, AL, JO = Mention(0, 0), Mention(1, 1), Mention(2, 3)


def example(labels=(False, True), gender="feminine"):
    document = Document("a", ("She", "Al", "Jo", "Doe", "Al"), (0,))
    return GapExample(document, PRONOUN, (AL, JO), labels, gender)


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("Jo", True),
        ("Jo 's", True),
        ("the singer and poet Jo `` Red '' Doe - Li", True),
        ("his sister - in - law , Jo ,", True),
        ("Max 's wife Jo", True),
        ("Jo , who sang", True),
        ("Jo of Leeds", True),
        ("Jo herself", True),
        ("Jo 's son", False),
        ("Jo 's Max", False),
        ("the Jo era", False),
        ("the wife of Jo", False),
        ("Max , who met Jo", False),
        ("Max and Jo", False),
        ("Jo and Max", False),
    ],
)
def test_a_phrase_counts_if_the_name_heads_it(phrase, expected):
    words = ("She", "Al", *phrase.split())
    name = Mention(words.index("Jo"), words.index("Jo"))
    asked = GapExample(Document("a", words, (0,)), PRONOUN, (AL, name), (False, True), "feminine")
    assert gap_answers(asked, as_entities([[PRONOUN, (2, len(words) - 1)]])) == (False, expected)


@pytest.mark.parametrize(
    ("clusters", "answers"),
    [
        ([], (False, False)),
        ([[AL, JO]], (False, False)),
        ([[PRONOUN, (3, 3)]], (False, True)),
        ([[PRONOUN, AL, JO]], (True, True)),
        ([[PRONOUN, (4, 4)], [AL, JO]], (False, False)),
    ],
)
def test_only_the_pronouns_entity_and_the_names_own_place_count(clusters, answers):
    assert gap_answers(example(), as_entities(clusters)) == answers


def test_scores_from_added_counts():
    both, jo = as_entities([[PRONOUN, AL, JO]]), as_entities([[PRONOUN, JO]])
    counts = (
        gap_count(example(gender="masculine"), both)
        + gap_count(example(), jo)
        + gap_count(example(), ())
        + gap_count(example(labels=(False, False)), both)
    )
    assert counts.tolist() == [1, 1, 0, 1, 2, 1]
    assert GAP_COUNTS[4] == "feminine_false_positives"
    expected = {"masculine": 2 / 3, "feminine": 2 / 5, "bias": 3 / 5, "overall": 1 / 2}
    assert gap_scores(counts) == pytest.approx(expected)


def test_scores_keep_the_leading_axes_and_have_no_bias_without_both_f1s():
    scores = gap_scores([[[1, 0, 0, 1, 2, 0], [0, 0, 0, 1, 0, 0], [1, 0, 0, 0, 0, 1]]])
    np.testing.assert_allclose(scores["masculine"], [[1, 0, 1]])
    np.testing.assert_allclose(scores["bias"], [[0.5, np.nan, np.nan]])
