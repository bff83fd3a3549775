import pytest

from ctlib import InputError, Mention
from ctlib.corpora import read


def rows(*cells):
    """Words that all depend on the first, each given as "id misc"."""
    lines = ["# global.Entity = eid-etype-head-other"]
    for number, misc in map(str.split, cells):
        head = "_" if "." in number else str(int(number != "1"))
        lines.append("\t".join([number, "w", *"____", head, "dep", "1:nsubj", misc]))
    return "\n".join(lines)


def test_words_syntax_and_entities(save, conllu, spans):
    (document,) = read(save("a.conllu", conllu))
    assert (document.id, document.genre, document.speakers) == ("visit", "story", ("Eva", ""))
    assert document.words[5:9] == ("She", "did", "n't", "hear")
    assert document.sentence_starts == (0, 5)
    assert document.syntax.heads == (1, 2, -1, 2, 2, 8, 8, 8, -1, 10, 8)
    assert spans(document.entities) == [[(0, 1), (9, 9)], [(3, 3), (5, 5)], [(9, 10)]]
    assert [entity[0].head for entity in document.entities] == [1, 3, 10]


def test_fields_are_found_by_their_declared_names(save, spans):
    text = rows("1 Entity=(person-7", "2 Entity=7)", "3 Entity=(place-7)")
    (document,) = read(save("a.conllu", text.replace("eid-etype-head-other", "etype-GRP")))
    assert spans(document.entities) == [[(0, 1), (2, 2)]]
    assert document.entities[0][0].head is None


def test_a_discontinuous_mention_is_one_mention_with_gaps(save):
    text = rows("1 Entity=(e1[1/2]--3)", "2 _", "3 Entity=(e1[2/2]--3", "4 Entity=e1[2/2])")
    (document,) = read(save("a.conllu", text))
    assert document.entities == ((Mention(0, 3, (1,)),),)
    assert document.entities[0][0].head == 3


def test_a_mention_may_nest_in_its_own_entity(save, spans):
    text = rows("1 Entity=(e1", "2 Entity=(e1", "3 Entity=e1)", "4 Entity=e1)")
    assert spans(read(save("a.conllu", text))[0].entities) == [[(0, 3), (1, 2)]]


def test_unnamed_documents_take_the_name_of_the_file(save):
    text = f"# newdoc\n{rows('1 _')}\n\n" * 2
    assert [document.id for document in read(save("a.conllu", text))] == ["a", "a-2"]


def test_a_file_without_heads_has_no_syntax(save):
    assert read(save("a.conllu", "1\tHello" + "\t_" * 8))[0].syntax is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Entity=e1)", "_", ":5: .*'e1' is opened but never closed"),
        ("Entity=(e1-person-2", "_", ":6: .*'e1' is closed but was never opened"),
        ("Entity=e1)", "Entity=e1", ":6: expected coreference brackets"),
        ("\t3\tpunct\t_\t_", "", ":9: expected 10 columns but found 6"),
        ("3\tnsubj", "1\tnsubj", ":6: the heads form a cycle"),
        ("3\tobj", "9\tobj", ":8: the head '9' is not a word"),
        ("4\tAnna", "7\tAnna", ":8: expected word 4"),
        ("e1-person-2", "e1-person-3", ":5: the head '3' is outside its mention"),
        ("(e2-person-1)|", "(e2[1/2]-person-1)|", ":8: .*lacks its part"),
        ("(e2-person-1)|", "(e2[2/2]-person-1)|", ":8: .*lacks part 1"),
        ("eid-etype", "etype", ":5: .*neither eid nor GRP"),
        ("_\t_\n2\tdid", "_\tEntity=(e1)\n2\tdid", ":12: .*multiword"),
    ],
)
def test_a_fault_is_named_with_its_line(save, conllu, old, new, message):
    with pytest.raises(InputError, match=f"a.conllu{message}"):
        read(save("a.conllu", conllu.replace(old, new)))


def test_empty_nodes_keep_annotations_and_shift_nothing(save, spans):
    text = rows("1 Entity=(e1--3", "1.1 _", "2 Entity=e1)", "2.1 Entity=(e1--1)", "3 _")
    (document,) = read(save("a.conllu", text))
    assert (len(document.words), document.empty_nodes) == (4, (2,))
    assert spans(document.entities) == [[(0, 1), (2, 2)]]
    assert [mention.head for mention in document.entities[0]] == [1, 2]
    assert document.syntax.heads == (-1, 0, 0, 0)
    assert document.syntax.relations[2] == "nsubj"
