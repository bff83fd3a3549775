"""Word vectors in the text formats that people download."""

import zipfile

import pytest

from ctlib import InputError
from ctlib.models import load_resolver, saving
from ctlib.models.pretrained import fetch
from ctlib.models.vectors import read_glove

CLEAN = "cat 1 0 0\n. . . 0 0.5 1\n\x85 0 -1 0\n"


@pytest.mark.parametrize(
    "text",
    [CLEAN, f"3 3\n{CLEAN}", CLEAN.replace("\n", " \r\n"), CLEAN.replace(" 0", "\t0")],
    ids=["GloVe", "word2vec's header", "padded lines", "tabs"],
)
def test_every_layout_gives_the_same_table(tmp_path, text):
    (path := tmp_path / "vectors.txt").write_bytes(text.encode())
    table = {word: vector.tolist() for word, vector in read_glove(path).items()}
    assert table == {"cat": [1, 0, 0], ". . .": [0, 0.5, 1], "\x85": [0, -1, 0]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"cat 1 0\ndog -0.5 1 0\n", ":2: expected a word and 2 numbers"),
        (b"cat 1 0\ndog nan 1\n", ":2: expected a word and 2 numbers"),
        (b"cat 1 0\ndog 0,5 1\n", ":2: expected a word and 2 numbers"),
        (b"cat 1 0\n0 1\n", ":2: expected a word and 2 numbers"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"3 3\n", "no vectors"),
    ],
)
def test_a_fault_is_named(tmp_path, content, message):
    (path := tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_glove(path)


def test_glove_is_fetched_by_name_and_joins_a_bundle(small, fit, short, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as archive:
        archive.writestr("glove.6B.50d.txt", CLEAN)
    asked = []

    def download(*names):
        asked.append(names)
        return tmp_path / "archive.zip"

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    run = small(embedding="static", encoder="glove.6B.50d.txt")
    fetch(run)
    assert asked == [("stanfordnlp/glove", "glove.6B.zip")]

    resolver = fit(run.replace(link_bias=50), [short])
    expected = resolver.predict([short])
    saving.save(resolver, tmp_path / "head")
    saving.bundle(tmp_path / "head", tmp_path / "model")
    (tmp_path / "archive.zip").unlink()
    assert load_resolver(tmp_path / "model").predict([short]) == expected != [()]
    with pytest.raises(InputError, match="cannot download glove"):
        fetch(run)


def test_fetching_names_vectors_that_are_not_there(small):
    with pytest.raises(InputError, match="neither a GloVe file nor an installed spaCy pipeline"):
        fetch(small(embedding="static", encoder="glove.txt"))
