from collections import Counter

import pytest

from ctlib import InputError
from ctlib.corpora import load_gap, read_gap


def test_words_sentences_spans_and_labels(save, gap):
    example, _ = read_gap(save("gap.tsv", gap))
    document = example.document
    sentences = [" ".join(document.words[i] for i in s) for s in document.sentences]
    assert sentences == ["Mr. Bo Li met Al .", "`` He won . ''"]
    assert [document.text(m) for m in (example.pronoun, *example.names)] == ["He", "Bo Li", "Al"]
    assert (document.id, example.labels, example.gender) == ("own-1", (True, False), "masculine")


def test_the_pronoun_is_cut_out_of_a_word_and_a_name_grows_to_one(save, gap):
    _, example = read_gap(save("gap.tsv", gap))
    assert example.document.words == ("Ann", "saw", "Eva*", "her", "*cat", ".")
    assert [(m.start, m.end) for m in (example.pronoun, *example.names)] == [(3, 3), (0, 0), (2, 2)]
    assert example.gender == "feminine"


def each_row(change):
    return lambda text: "".join("\t".join(change(r.split("\t"))) + "\n" for r in text.splitlines())


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\N{BYTE ORDER MARK}" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n\t\t\n"),
        lambda text: text.replace("TRUE", " True ").replace("ID", "id"),
        lambda text: text.replace("\t21\t", "\t21.0\t"),
        each_row(reversed),
        each_row(lambda cells: cells[:-1]),
        each_row(lambda cells: [f'"{cell}"' for cell in cells]),
    ],
)
def test_a_file_saved_another_way_reads_the_same(save, gap, resave):
    assert read_gap(save("other.tsv", resave(gap))) == read_gap(save("gap.tsv", gap))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t", ",", ":1: expected GAP's tab-separated header"),
        ("URL", "A", ":1: .* one each of a$"),
        ("\t21\t", "\t20\t", ":2: at offset 20 the text has .`He.* not 'He'"),
        ("\t21\t", "\t-1\t", ":2: pronoun_offset must be greater"),
        ("\tHe\t", "\tIt\t", ":2: the pronoun 'It' is not one of"),
        ("TRUE", "WAHR", ":2: a_coref must be a valid boolean.* not 'WAHR'"),
        ("own-2", "own-1", ":3: the ID 'own-1' is used twice"),
        ("own-2", "", ":3: id .*at least 1 character"),
        ("\t8\tFALSE\tnone", "", ":3: b_offset must be a valid integer"),
        ("Ann saw", '"Ann" saw', ":3: .* quotation marks"),
    ],
)
def test_a_fault_is_named_with_its_line(save, gap, old, new, message):
    with pytest.raises(InputError, match=message):
        read_gap(save("gap.tsv", gap.replace(old, new)))


def test_gaps_own_name_for_a_split_is_refused():
    with pytest.raises(InputError, match="train, dev or test"):
        load_gap("validation")


def test_the_real_validation_split(data):
    if not (data / "gap").is_dir():
        pytest.skip("GAP is not in the data folder")
    examples = load_gap("dev")
    assert Counter(example.gender for example in examples) == {"masculine": 227, "feminine": 227}
    pronouns = {example.document.text(example.pronoun).lower() for example in examples}
    assert pronouns == {"he", "him", "his", "she", "her"}
