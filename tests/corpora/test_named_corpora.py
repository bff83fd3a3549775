"""The sample, and the real corpora where they are unpacked."""

from collections import Counter

import pytest

from ctlib.corpora import checksum, load, load_ellipse, named, read
from ctlib.corpora.download import fetch, pinned
from ctlib.document import as_entities


def test_the_sample_is_parsed_and_has_no_singletons():
    splits = [load("sample", split) for split in ("train", "dev", "test")]
    assert [len(documents) for documents in splits] == [6, 2, 3]
    for documents in splits:
        assert any(document.speakers for document in documents)
        for document in documents:
            assert document.genre and not document.singletons
            assert document.syntax.heads.count(-1) == len(document.sentences)
            assert min(map(len, document.entities)) >= 2


@pytest.mark.parametrize(
    ("corpus", "mentions", "entities", "singletons"),
    [("ontogum", 3581, 858, False), ("gum", 7927, 4319, True)],
)
def test_the_size_of_gums_test_split(data, corpus, mentions, entities, singletons):
    documents = load(corpus, "test")
    assert (len(documents), sum(len(d.words) for d in documents)) == (30, 28397)
    assert sum(len(entity) for d in documents for entity in d.entities) == mentions
    assert sum(len(d.entities) for d in documents) == entities
    assert {d.singletons for d in documents} == {singletons}


def test_the_folds_test_each_document_once_and_balance_the_genres(monkeypatch):
    monkeypatch.setattr(
        named, "fetch", lambda _, split, rows: [r[1] for r in rows if r[0] == split]
    )
    files = sorted(row[1] for row in pinned("ontogum"))
    genres = Counter(file.split("_")[1] for file in files)
    tested, tuned = [], []
    for fold in named.FOLDS:
        train, dev, test = (named.corpus_files(fold, split) for split in named.SPLITS)
        assert sorted(train + dev + test) == files
        assert sorted(file.split("_")[1] for file in dev) == sorted(genres)
        share = Counter(file.split("_")[1] for file in test)
        assert all(abs(share[genre] - size / 5) < 1 for genre, size in genres.items())
        tested += test
        tuned += dev
    assert sorted(tested) == files
    assert len(set(tuned)) == len(tuned)
    assert len({checksum(corpus) for corpus in ("ontogum", *named.FOLDS)}) == 6


def test_a_fold_is_read_as_ontogum_is(data):
    documents = load("ontogum-fold3", "dev")
    assert len(documents) == 15
    assert all(d.syntax and d.entities and not d.singletons for d in documents)


def test_the_size_of_ellipse(data):
    if not (data / "ellipse").is_dir():
        pytest.skip("ELLIPSE is not in $CTLIB_DATA")
    essays = load_ellipse()
    assert (len(essays), essays.cohesion.min(), essays.cohesion.max()) == (2571, 1, 5)


def test_the_size_of_litbank(data):
    splits = [load("litbank", split) for split in ("train", "dev", "test")]
    assert [len(documents) for documents in splits] == [80, 10, 10]
    documents = sum(splits, ())
    assert sum(len(d.words) for d in documents) == 210532
    assert sum(len(entity) for d in documents for entity in d.entities) == 29103
    assert sum(len(d.entities) for d in documents) == 7927


@pytest.mark.parametrize(
    ("three", "full"), [("ontogum/conll", "coref/ontogum/conllu"), ("gum/conll", "dep")]
)
def test_gums_two_formats_agree(data, three, full):
    if not (folder := data / "gum/coref" / three).is_dir():
        pytest.skip("GUM's three-column files are not in the data folder")
    (document,) = read(folder / "GUM_news_iodine.conll")
    (expected,) = read(data / "gum" / full / "GUM_news_iodine.conllu")
    assert as_entities(document.entities) == expected.entities


def test_the_propositions_are_pinned_where_the_data_folder_has_them(data):
    assert fetch("up", "dev") == [data / "up" / "UP_English-EWT" / "en_ewt-up-dev.conllu"]
