"""Files as people save them, folders, splits and limits."""

import json
import os
import re

import pytest

from ctlib import InputError
from ctlib.corpora import checksum, load, read, source, write

CHANGES = {
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "spaces for tabs": lambda text: text.replace("\t", "   "),
    "extra blank lines": lambda text: "\n" + text.replace("\n\n", "\n\n \n\n") + "\n\n",
    "no last newline": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", " \n"),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("suffix", ["conllu", "conll", "jsonl"])
def test_harmless_changes_give_the_clean_result(save, conllu, conll, suffix, change):
    record = {"doc_key": "a", "sentences": [["Hi"]], "clusters": [[[0, 0]]]}
    text = {"conllu": conllu, "conll": conll, "jsonl": json.dumps(record) + "\n"}[suffix]
    assert read(save(f"b.{suffix}", CHANGES[change](text))) == read(save(f"a.{suffix}", text))


def test_content_tells_the_format_where_the_suffix_does_not(save, conll, conllu):
    assert read(save("key.txt", conll)) == read(save("a.conll", conll))
    assert read(save("tree.conll", conllu)) == read(save("a.conllu", conllu))
    with pytest.raises(InputError, match="cannot tell the format"):
        read(save("notes.xyz", "Hello"))


def test_a_folder_is_read_without_its_other_files(save, tmp_path, conll, conllu):
    files = [save("a.conllu", conllu), save("deep/b.conll", conll)]
    for name in ("LICENSE.txt", "README.md", "stats.json", "._a.conllu", ".cache/c.conllu"):
        save(name, "Not a corpus")
    with pytest.warns(UserWarning, match=r"passed over LICENSE\.txt, README\.md, stats\.json$"):
        assert read(tmp_path) == read(files)


def test_ontonotes_gives_its_english_gold_files(save, tmp_path, conll):
    for split in ("train", "development", "test"):
        for language in ("english", "chinese"):
            for kind in ("gold_conll", "auto_conll", "gold_skel"):
                folder = f"v4/data/{split}/data/{language}/annotations/bc/show/00"
                text = conll.replace("show_0001", f"{split}-{language}-{kind}")
                save(f"{folder}/show_0001.v4_{kind}", text)
    (document,) = load(tmp_path, "dev")
    assert document.id == "bc/show/00/development-english-gold_conll_2"
    assert not document.singletons
    assert load(tmp_path, "dev", singletons=True)[0].singletons


def test_ontonotes_v12_gives_the_papers_test_set_and_no_unannotated_gold(save, tmp_path, conll):
    def add(folder, name, text=conll):
        path = f"data/{folder}/data/english/annotations/bc/show/00/{name}.gold_conll"
        return save(path, text.replace("show_0001", name))

    def ids(split):
        return [document.id.rpartition("/")[2] for document in load(tmp_path, split)]

    add("test", "larger")
    add("train", "annotated")
    add("train", "bare", re.sub(r"\t[\d(|)]+\n", "\t-\n", conll))
    add("conll-2012-test", "papers")
    assert ids("test") == ["papers_2"]
    with pytest.warns(UserWarning, match="left out 1 OntoNotes documents"):
        assert ids("train") == ["annotated_2"]


@pytest.mark.parametrize("suffix", ["conll", "jsonl"])
def test_the_escapes_of_ontonotes_become_the_marks_that_they_stand_for(save, suffix):
    words = ["-LRB-", "so", "/-", "what", "-RRB-", "/?", "and/or", "/."]
    texts = {"conll": "".join(f"{w} -\n" for w in words), "jsonl": json.dumps({"tokens": words})}
    (document,) = read(save(f"a.{suffix}", texts[suffix]))
    assert " ".join(document.words) == "( so - what ) ? and/or ."


def test_a_file_name_that_is_not_utf8_gives_an_id_that_can_be_written(save, tmp_path):
    path = save(os.fsdecode(b"in/caf\xe9.brackets"), "[Ann] left.")
    write(read(path), tmp_path / "a.jsonl")
    assert read(tmp_path / "a.jsonl")[0].id == r"caf\xe9"
    assert checksum(path.parent) != checksum(save("other/cafe.brackets", "[Ann] left.").parent)


def test_half_of_a_surrogate_pair_becomes_the_replacement_character(save, tmp_path):
    record = {"doc_key": "a\udc80", "tokens": ["cut\ud83d", "😀", r"\ud83d"], "clusters": []}
    write(read(save("a.jsonl", json.dumps(record))), tmp_path / "b.jsonl")
    (document,) = read(tmp_path / "b.jsonl")
    assert (document.id, document.words) == ("a\ufffd", ("cut\ufffd", "😀", r"\ud83d"))


@pytest.mark.parametrize("pattern", ["{}/a.conllu", "en_x-corefud-{}.conllu", "{}.english.conllu"])
def test_splits_come_from_folders_or_file_names(save, tmp_path, conllu, pattern):
    for split in ("train", "test"):
        save(pattern.format(split), conllu.replace("visit", "z") + conllu.replace("visit", split))
    assert [document.id for document in load(tmp_path, "test")] == ["test", "z"]
    with pytest.raises(InputError, match="found no dev split"):
        load(tmp_path, "dev")


def test_a_folders_checksum_follows_its_content_and_splits(save, conllu):
    def of(name, text):
        return checksum(save(name, text).parents[1])

    original = of("a/train/x.conllu", conllu)
    assert original.startswith("9b28e0d4771e1c49")  # Stored results are keyed by it.
    assert of("moved/train/x.conllu", conllu) == original
    assert of("b/test/x.conllu", conllu) != original
    assert of("c/train/x.conllu", conllu.replace("Anna", "Emma")) != original


def test_unusable_paths_are_named(save, tmp_path, conllu):
    with pytest.raises(InputError, match="holds no CoNLL-U"):
        read(tmp_path)
    with pytest.raises(InputError, match=r"absent\.conllu: no such file"):
        read(tmp_path / "absent.conllu")
    with pytest.raises(InputError, match="not one of ontogum"):
        load("ontogun", "test")
    with pytest.raises(InputError, match="holds no document"):
        read(save("empty.conllu", "\n"))
    with pytest.raises(InputError, match=r"b\.conllu:5: .*'visit' is already in .*a\.conllu"):
        read([save("a.conllu", conllu), save("b.conllu", conllu)])


def test_another_encoding_is_refused_at_its_line(tmp_path, conllu):
    path = tmp_path / "a.conllu"
    path.write_bytes(("# padding\n" * 2000 + conllu.replace("Anna", "Zoë")).encode("latin-1"))
    with pytest.raises(InputError, match=":2008: the text is not UTF-8"):
        read(path)


def test_input_past_the_limits_is_refused(save, conll):
    deep = source.MAX_NESTING + 1
    with pytest.raises(InputError, match=f":{deep}: more than .* mentions are open"):
        read(save("a.conll", "0 word (1\n" * 2 * deep))
    with pytest.raises(InputError, match=":2: parse brackets nest more than"):
        read(save("b.conll", conll.replace("(TOP", "(S" * deep)))
    with save("c.conll", "").open("wb") as file:
        file.truncate(source.MAX_BYTES + 1)
    with pytest.raises(InputError, match="over 500 MB"):
        read(file.name)
