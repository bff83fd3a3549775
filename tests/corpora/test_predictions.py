"""The jsonlines that other resolvers write, and lining predictions up with a corpus."""

import json
from dataclasses import replace

import pytest

from ctlib import Document, InputError
from ctlib.corpora import predicted_ids, read, read_predictions, write
from ctlib.document import as_entities, reorder

WORDS = ["Marjorie", "slept", ".", "Her", "cat", "purred", "."]
KEY = Document("nw/cat_0", tuple(WORDS), (0, 3))
CLUSTERS = [[[0, 0], [3, 3]], [[3, 4]]]
PIECES = ["[CLS]", "Mar", "##jorie", "slept", ".", "Her", "cat", "purr", "##ed", ".", "[SEP]"]
MAP = [0, 0, 0, 1, 2, 3, 4, 5, 5, 6, 6]
IN_PIECES = [[[1, 2], [5, 5]], [[5, 6]]]
E2E = {"doc_key": KEY.id, "sentences": [WORDS[:3], WORDS[3:]], "clusters": CLUSTERS}
BERT = {
    "doc_key": KEY.id,
    "sentences": [PIECES],
    "subtoken_map": MAP,
    "sentence_map": [0] * 5 + [1] * 6,
    "speakers": [["[SPL]", *"AAAABBBBB", "[SPL]"]],
    "clusters": IN_PIECES,
}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    "text",
    [
        lines({"doc_key": KEY.id, "clusters": CLUSTERS}),
        lines({"doc_key": "(nw/cat); part 000", "clusters": CLUSTERS}),
        lines({"doc_key": "nw/cat", "clusters": CLUSTERS}),
        lines(E2E | {"clusters": [[[1, 1]]], "predicted_clusters": CLUSTERS}),
        lines(BERT),
        lines({KEY.id: IN_PIECES}, {KEY.id: MAP}),
        json.dumps([E2E], indent=2),
        lines(E2E).replace("3", "3.0"),
    ],
    ids=["bare", "header", "no part", "e2e", "subwords", "s2e", "one list", "floats"],
)
def test_keyed_predictions(save, text):
    assert read_predictions(save("p.jsonl", text), [KEY]) == {KEY.id: as_entities(CLUSTERS)}


@pytest.mark.parametrize(
    "record",
    [
        {"text": "Marjorie slept. Her cat purred.", "clusters": [[[0, 8], [16, 19]], [[16, 23]]]},
        {"text": WORDS, "clusters": [[[0, 1], [3, 4]], [[3, 5]]]},
        {"tokens": WORDS, "clusters_token_offsets": CLUSTERS, "clusters_char_offsets": None},
        {
            "tokens": ["Mar", "jorie", "slept.", *WORDS[3:]],
            "clusters": [[[0, 1], [3, 3]], [[3, 4]]],
        },
    ],
    ids=["fastcoref", "fastcoref on words", "Maverick", "other tokens"],
)
def test_predictions_without_keys_are_matched_by_their_text(save, record):
    with pytest.warns(UserWarning, match="matched by their text"):
        predictions = read_predictions(save("p.jsonl", lines(record)), [KEY])
    assert predictions == {KEY.id: as_entities(CLUSTERS)}


def test_subwords_are_joined_into_a_corpus(save):
    (document,) = read(save("a.jsonl", lines(BERT | {"predicted_clusters": []})))
    expected = replace(KEY, entities=as_entities(CLUSTERS), speakers=("A", "B"), genre="nw")
    assert document == expected


def test_predictions_for_no_document_are_reported(save):
    path = save("p.jsonl", lines(E2E, {"doc_key": "extra", "clusters": []}))
    with pytest.warns(UserWarning, match="match no document: 'extra'"):
        assert list(read_predictions(path, [KEY])) == [KEY.id]


@pytest.mark.parametrize("suffix", ["jsonl", "conll", "conllu"])
@pytest.mark.filterwarnings("error")
def test_some_documents_are_picked_out_of_a_file_of_many(tmp_path, suffix):
    real = replace(KEY, entities=as_entities(CLUSTERS))
    copy = replace(reorder(real, [1, 0]), id=f"{KEY.id}~w10s0c1")
    write([copy, real], path := tmp_path / f"p.{suffix}")
    assert predicted_ids(path) == (copy.id, real.id)
    for document in (real, copy):
        assert read_predictions(path, [document], subset=True) == {document.id: document.entities}
    with pytest.raises(InputError, match=r"no predictions for 1 of 2 documents: 'absent'$"):
        read_predictions(path, [real, Document("absent", ("Hi",), (0,))], subset=True)


def test_empty_nodes_that_only_one_side_has_shift_nothing(tmp_path, spans):
    key = Document("d", ("_", "Vino", "y", "lo", "vio"), (0,), empty_nodes=(0,))
    entities = as_entities([[(0, 0), (3, 3)], [(4, 4)]])
    response = Document(
        "d", ("_", "Vino", "y", "_", "lo", "vio"), (0,), entities, empty_nodes=(0, 3)
    )
    write([response], tmp_path / "p.conllu")
    with pytest.warns(UserWarning, match="left out 1 mentions of empty nodes"):
        assert spans(read_predictions(tmp_path / "p.conllu", [key])["d"]) == [[(0, 0)], [(3, 3)]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n" + lines(E2E | {"clusters": [[[0, 7]]]}), r":2: a span ends at 7, outside"),
        (lines(E2E | {"clusters": [[[2, 1]]]}), ":1: a mention must be .* in order"),
        (lines(E2E | {"clusters": [[[0, 1.5]]]}), ':1: "clusters" has the wrong shape.* 1.5'),
        (lines(E2E | {"clusters": [[0, 1]]}), ':1: "clusters" has the wrong shape'),
        (lines(E2E | {"sentences": "Hello"}), ':1: "sentences" has the wrong shape'),
        (lines(E2E | {"sentences": [WORDS[:6]]}), ":1: .*with 6 words for 7"),
        (lines(E2E | {"gaps": [[0, 5, 1]]}), ':1: "gaps" names no words'),
        (lines(BERT | {"subtoken_map": MAP[1:]}), ":1: .*has 11 subwords"),
        (lines({"doc_key": KEY.id}), ":1: found none of the fields"),
        (lines({"text": "One."}, {"text": "Two."}), ":1: found none of the fields"),
        (lines(E2E, E2E), ":2: the document .* is already in"),
        (lines(E2E)[:-2] + "\n" + lines(E2E), ":1: not valid JSON"),
        ("[" * 100_000, ":1: the JSON nests too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_with_its_line(save, text, message):
    with pytest.raises(InputError, match=f"p.jsonl{message}"):
        read_predictions(save("p.jsonl", text), [KEY])


def test_clusters_alone_are_no_corpus(save):
    with pytest.raises(InputError, match=r"has no words.* as predictions"):
        read(save("p.jsonl", lines({"doc_key": "a", "clusters": CLUSTERS})))
