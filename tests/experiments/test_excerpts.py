import pytest

from ctlib.centering import Settings, centers
from ctlib.corpora import load
from ctlib.errors import InputError
from ctlib.experiments.recency.excerpts import as_document, cut, excerpts


def test_a_passage_has_the_weights_that_it_had_in_its_document():
    for document in load("sample", "test"):
        passage = cut(document, 2, 4)
        assert passage.words == tuple(document.words[i] for s in document.sentences[1:4] for i in s)
        found = centers(passage, settings=Settings(candidates="include-singleton"))
        assert [u.weights for u in found] == [u.weights for u in centers(document)[1:4]]


@pytest.mark.parametrize(("first", "last"), [(0, 1), (3, 2), (1, 999)])
def test_a_passage_lies_within_its_document(first, last):
    with pytest.raises(InputError, match=f"not {first} to {last}"):
        cut(load("sample", "test")[0], first, last)


def test_an_excerpt_is_credited_and_reads_back(data):
    (row,) = excerpts({"opening": ("GUM_news_nasa", 3, 4)}).itertuples()
    (document,) = [d for d in load("ontogum", "test") if d.id == "GUM_news_nasa"]
    assert as_document(row.passage) == cut(document, 3, 4)
    assert (row.author, row.title[:15]) == ("Wikinews", "NASA celebrates")


@pytest.mark.parametrize(
    ("source", "message"), [("GUM_whow_mice", "licence"), ("GUM_news_none", "no document")]
)
def test_only_wikinews_is_quoted(data, source, message):
    with pytest.raises(InputError, match=message):
        excerpts({"passage": (source, 1, 2)})
