import pytest

from ctlib import InputError
from ctlib.corpora import read


def test_every_column_of_conll_2012(save, conll, spans):
    (document,) = read(save("a.conll", conll))
    assert (document.id, document.genre) == ("bc/show/00/show_0001_2", "bc")
    assert document.speakers == ("Eva", "Max")
    assert spans(document.entities) == [[(0, 1), (9, 9)], [(3, 3), (5, 5)], [(9, 10)]]
    assert document.arguments == ((0, 1, "ARG0"), (3, 3, "ARG1"), (5, 5, "ARG1"), (8, 10, "ARG0"))
    syntax = document.syntax
    assert syntax.source == "constituents"
    assert syntax.heads == (1, 2, -1, 2, 2, 7, 7, -1, 10, 10, 7)
    assert " ".join(syntax.relations) == (
        "det nsubj root obj punct nsubj:pass aux:pass root case nmod:poss obl:agent"
    )


def test_three_columns_with_typed_labels_and_odd_words(save, spans):
    text = (
        "# begin document \n0\t#\t(place-4-New_York(person-3)\n1\t\t_\n"
        "2\tcity\t(person-3)place-4-New_York)\n# end document\n"
    )
    (document,) = read(save("walk.conll", text))
    assert (document.id, document.words, document.syntax) == ("walk", ("#", "", "city"), None)
    assert spans(document.entities) == [[(0, 0), (2, 2)], [(0, 2)]]


@pytest.mark.parametrize("space", ["\t", " "])
def test_in_two_columns_a_word_that_starts_with_a_hash_is_no_comment(save, spans, space):
    rows = "#MeToo (1)\n# -\nit (1)\n".replace(" ", space)
    (document,) = read(save("a.conll", f"# (draft)\n# 2019\n{rows}"))
    assert document.words == ("#MeToo", "#", "it")
    assert spans(document.entities) == [[(0, 0), (2, 2)]]


def test_litbank_leaves_its_last_column_empty(save, spans):
    blanks = "\t_" * 8
    rows = f"b\t0\t0\tSo{blanks}\t\nb\t0\t1\tI{blanks}\t(0)\n"
    text = f"#begin document (b); part 0\n{rows}#end document"
    (document,) = read(save("a.conll", text))
    assert (document.words, spans(document.entities)) == (("So", "I"), [[(1, 1)]])
    assert (document.syntax, document.arguments, document.speakers) == (None, None, ())


def test_openings_come_before_closings_as_in_the_reference_scorer(save, spans):
    (document,) = read(save("a.conll", "0 a (1\n1 b 1)|(1\n2 c 1)\n"))
    assert spans(document.entities) == [[(0, 2), (1, 1)]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("#end document\n", "", ":1: .*no '#end document'"),
        ("\t(ARG1*)\t(2)\nshow\t2\t4", "\nshow\t2\t4", ":5: found 11 columns"),
        ("*)\t3)", "*)\t-", ":12: .*never closed"),
        ("(3|(1)", "(3|(a b)", ":12: 'a b' is not an entity's number"),
        ("*))))))", "*)))))))", ":13: parse brackets close more"),
        ("(ARG0*\t(1", "(ARG0(ARGM*\t(1", r":2: the argument bracket '\(ARG0' is never closed"),
    ],
)
def test_a_fault_is_named_with_its_line(save, conll, old, new, message):
    with pytest.raises(InputError, match=f"a.conll{message}"):
        read(save("a.conll", conll.replace(old, new)))
