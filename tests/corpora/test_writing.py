import json
import random
from dataclasses import replace

import pytest

from ctlib import Document, InputError, Mention
from ctlib.corpora import load, read, write
from ctlib.document import as_entities

WORDS = ("#a", "b c", "|", "(1)", "é", "_", "g", "h")


def round_trip(documents, path):
    write(documents, path)
    return read(path)


@pytest.mark.parametrize("suffix", ["conll", "conllu", "jsonl"])
def test_the_sample_survives_every_format(tmp_path, suffix):
    def kept(d):
        return d.id, d.words, d.sentence_starts, d.entities, d.speakers

    documents = load("sample", "train")
    copies = round_trip(documents, tmp_path / f"a.{suffix}")
    assert list(map(kept, copies)) == list(map(kept, documents))


def test_conllu_keeps_everything(tmp_path, save, conllu):
    (document,) = read(save("a.conllu", conllu))
    document = replace(document, empty_nodes=(5,))
    (copy,) = round_trip([document], tmp_path / "b.conllu")
    assert copy == document
    assert [entity[0].head for entity in copy.entities] == [1, 3, 10]


@pytest.mark.parametrize(("suffix", "least"), [("conll", 50), ("conllu", 100), ("jsonl", 300)])
def test_random_mentions_come_back_or_are_refused(tmp_path, suffix, least):
    generator = random.Random(0)

    def mention():
        start, end = sorted(generator.choices(range(len(WORDS)), k=2))
        gaps = tuple(i for i in range(start + 1, end) if generator.random() < 0.1)
        return Mention(start, end, gaps)

    written = 0
    for _ in range(300):
        entities = as_entities([mention() for _ in range(size)] for size in (1, 2, 2))
        try:
            write([Document("d", WORDS, (0,), entities)], tmp_path / f"a.{suffix}")
        except InputError:
            continue
        written += 1
        (copy,) = read(tmp_path / f"a.{suffix}")
        assert (copy.words, as_entities(copy.entities)) == (WORDS, entities)
    assert written >= least


def test_ontonotes_headers_are_written_as_the_scorer_expects_them(tmp_path, save, conll):
    write(read(save("a.conll", conll)), tmp_path / "b.conll")
    lines = (tmp_path / "b.conll").read_text().splitlines()
    assert (lines[0], lines[-1]) == (conll.splitlines()[0], "#end document")
    assert lines[11].split("\t")[-1] == "(2|(0)"


@pytest.mark.parametrize(
    ("name", "mentions", "message"),
    [
        ("a.conll", [Mention(0, 2, (1,))], "is discontinuous"),
        ("a.conll", [(0, 1), (1, 2)], "crosses a mention of its entity"),
        ("a.conllu", [(0, 2), (1, 3)], "crosses a mention of its entity"),
        ("a.conllu", [(3, 4)], "crosses sentences"),
        ("a.txt", [], "must end in"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, name, mentions, message):
    with pytest.raises(InputError, match=message):
        write([Document("d", WORDS, (0, 4), as_entities([mentions]))], tmp_path / name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("suffix", ["conll", "conllu", "jsonl"])
def test_an_id_comes_back_exactly(tmp_path, suffix):
    ids = ["GUM_news_x~w10s0c1", "nw/a_0~w10s0c1", "a_0", "a_007", "(draft)", "a  b = c", "#1", "0"]
    documents = [Document(id, WORDS, (0,)) for id in ids]
    assert [copy.id for copy in round_trip(documents, tmp_path / f"a.{suffix}")] == ids


def test_jsonlines_has_clusters_only_for_a_resolved_text_and_then_its_characters(tmp_path):
    offsets = ((0, 3), (5, 8), (9, 12))  # Of "The  cat ran"
    bare = Document("d", ("The", "cat", "ran"), (0,), annotated=False, offsets=offsets)
    resolved = replace(bare, id="e", entities=as_entities([[(0, 1)]]))
    copies = round_trip([bare, resolved], tmp_path / "a.jsonl")
    first, second = map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())
    assert first == {"doc_key": "d", "sentences": [["The", "cat", "ran"]]}
    assert (second["clusters"], second["char_clusters"]) == ([[[0, 1]]], [[[0, 8]]])
    assert [copy.annotated for copy in copies] == [False, True]
