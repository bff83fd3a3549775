"""Word vectors in the text formats that people download."""

import pytest

from ctlib import InputError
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
