"""One test for each kind of fault that users of other coreference tools report."""

import json
from dataclasses import replace

import pytest

from ctlib import Document, InputError
from ctlib.centering import Settings, score
from ctlib.corpora import load, read, read_predictions, write
from ctlib.document import as_entities
from ctlib.evaluation import evaluate

KEY = Document("d", tuple("abcdef"), (0, 3), as_entities([[(0, 0), (3, 3)], [(4, 5)]]))


@pytest.fixture
def predicted(save):
    def predicted(**record):
        return read_predictions(save("p.jsonl", json.dumps({"doc_key": "d"} | record)), [KEY])

    return predicted


def test_duplicate_spans_do_not_stop_scoring(predicted):
    predictions = predicted(clusters=[[[0, 0]] * 20 + [[3, 3]], [[4, 5]], [[3, 3]]])
    assert evaluate([KEY], predictions).conll == 1


def test_singletons_count_and_a_linkless_document_does_not_lower_muc(predicted):
    without = evaluate([KEY], predicted(clusters=[[[0, 0], [3, 3]]])).to_dict()
    assert without["bcub"]["recall"] == pytest.approx(2 / 3)
    linkless = replace(KEY, id="e", entities=KEY.entities[1:])
    assert evaluate([KEY, linkless], {"d": KEY.entities, "e": linkless.entities}).conll == 1


def test_subword_offsets_are_mapped_or_refused(predicted):
    clusters = [[[0, 1], [4, 4]], [[5, 7]]]
    assert predicted(clusters=clusters, subtoken_map=[0, 0, 1, 2, 3, 4, 5, 5])["d"] == KEY.entities
    with pytest.raises(InputError, match=r"outside the document's 6 words.*subtoken_map"):
        predicted(clusters=clusters)


def test_differing_keys_are_reported_and_no_conll_key_is_needed(predicted, tmp_path):
    with pytest.raises(InputError, match=r"no predictions for 1 of 1 documents: 'd'.*'D'"):
        predicted(doc_key="D", clusters=[])
    write([KEY], path := tmp_path / "key.jsonl")
    assert evaluate(read(path), read_predictions(path, [KEY])).conll == 1


@pytest.mark.parametrize("cell", ["(1", "1)", "1", "()", "((1))", "(1)?"])
def test_unbalanced_brackets_and_odd_cells_give_the_line(save, cell):
    with pytest.raises(InputError, match=r"a\.conll:2: "):
        read(save("a.conll", f"0 a -\n1 b {cell}\n"))


def test_nested_role_brackets_are_read_and_bad_parse_bits_are_named(save, conll):
    nested = conll.replace("(ARG0*\t(1", "(ARG0(C-ARG1*)\t(1")
    assert read(save("a.conll", nested))[0].arguments[:2] == ((0, 0, "C-ARG1"), (0, 1, "ARG0"))
    with pytest.raises(InputError, match=r":5: malformed parse brackets: '\(NP\)\)'"):
        read(save("b.conll", conll.replace("(NP*))", "(NP))")))


def test_a_mention_may_cross_sentences(save, conllu, tmp_path):
    text = conllu.replace("(e2-person-1)|", "(e2|").replace("Entity=(e2-person-1)", "Entity=e2)")
    (document,) = read(save("a.conllu", text))
    assert document.text(document.entities[1][0]) == "Anna . She"
    assert score([document]).documents[0].utterances == 2
    for name in ("b.conll", "b.jsonl"):
        write([document], tmp_path / name)
        assert read(tmp_path / name)[0].entities == document.entities


def test_a_dropped_subject_is_a_mention_like_any_other(save, conllu):
    dropped = "0.1\tshe\tshe\tPRON\tPRP\t_\t_\t_\t1:nsubj\tEntity=(e2-person-1)\n"
    (document,) = read(save("a.conllu", f"{conllu}{dropped}1\tSlept\t_\t_\t_\t_\t0\troot\t_\t_\n"))
    assert [document.text(mention) for mention in document.entities[1]] == ["Anna", "She", "she"]
    assert score([document]).documents[0].counts["smooth_shift"] == 1


def test_null_spans_speakers_and_no_clusters_raise_nothing(predicted):
    with pytest.warns(UserWarning, match="left out 2 null spans"):
        assert predicted(clusters=[[None, [0, 0]], [[None, None]]])["d"] == as_entities([[(0, 0)]])
    for clusters in ([], None, [[]]):
        for speakers in (None, [[None] * 6], ["Ann"] * 6, [[1] * 6]):
            found = predicted(clusters=clusters, tokens=KEY.words, speakers=speakers)
            assert evaluate([KEY], found).conll == 0


def test_a_long_document_is_read_and_scored_whole(tmp_path):
    size = 20_000
    entities = as_entities([(i, i), (i + 1, i + 1)] for i in range(0, size, 2))
    write([Document("d", ("w",) * size, tuple(range(size)), entities)], tmp_path / "a.conll")
    frame = evaluate(read(tmp_path / "a.conll"), {"d": entities}).to_frame()
    assert frame.loc[0, ["bcub_recall_denominator", "conll"]].tolist() == [size, 1]


def test_every_score_says_how_it_was_made():
    documents = load("sample", "dev")
    evaluation = evaluate(documents, {document.id: () for document in documents})
    assert "reference-scorer-8.01" in evaluation.to_dict()["signature"]
    assert evaluation.to_frame().attrs["signature"] == evaluation.signature
    assert score(documents).signature != score(documents, None, Settings(window=5)).signature
