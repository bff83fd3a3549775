"""One story as other tools write it. Each file must read as the clean one does, or say why not."""

import json

import pytest

from ctlib import Document, InputError, Mention
from ctlib.corpora import read, read_predictions
from ctlib.document import as_entities
from ctlib.evaluation import evaluate

SENTENCES = [["A", "tall", "nurse", "met", "Tom", "."], ["She", "took", "his", "coat", "."]]
WORDS = [word for sentence in SENTENCES for word in sentence]
TEXT = "A tall nurse met Tom. She took his coat."
CLUSTERS = [[[0, 2], [6, 6]], [[4, 4], [8, 8]], [[8, 9]]]
KEY = Document("coat", tuple(WORDS), (0, 6), as_entities(CLUSTERS))
CELLS = ["(1", "-", "1)", "-", "(2)", "-", "(1)", "-", "(3|(2)", "3)", "-"]
EXCLUDED = [[[start, end + 1] for start, end in cluster] for cluster in CLUSTERS]
CHARACTERS = [[[0, 11], [22, 24]], [[17, 19], [31, 33]], [[31, 38]]]


def table(row, cells=CELLS):
    """The story with a line a word. In `row`, a space is a tab and `~` an empty cell."""
    cells, lines = iter(cells), []
    for s, sentence in enumerate(SENTENCES):
        for i, word in enumerate(sentence, 1):
            values = {"s": s, "i": i, "w": word, "c": next(cells), "head": int(i > 1)}
            lines.append(row.replace(" ", "\t").format(tag="DET" if i % 2 else "X", **values))
        lines.append("")
    return "\n".join(lines).replace("~", "") + "\n"


def conll(row, cells=CELLS):
    return f"#begin document (coat);\n{table(row, cells)}#end document\n"


def conllu(cells):
    return table("{i} {w} _ {tag} _ _ {head} dep _ {c}", cells.split())


def story(document):
    return document.words, document.sentence_starts, as_entities(document.entities)


@pytest.mark.parametrize(
    "row",
    [
        "{w} {c}",
        "{w} {tag} {c}",
        "t{i} {w} {c}",
        "coat {w} {c}",
        "coat {i} {w} {c}",
        "{w} {s} {i} _ {c}",
        "coat 0 {s} {i} {w} {tag} {c}",
        "coat - {i} {w} {tag} {c}",
        "{s}_{i} {w} {tag} O {c}",
        "{i} {w} _ {w} _ {tag} _ _ _ {head} _ dep _ _ _ _ {c}",
        "{i} {w} {w} {tag} _ _ {head} dep _ _ _ 0 * * {c}",
        "coat 0 {i} {w} {tag} - - - - - O O {head} {c} ~ ~",
    ],
)
def test_the_words_are_found_in_any_column(save, row):
    assert story(read(save("a.conll", conll(row)))[0]) == story(KEY)


def test_an_unclear_column_is_asked_for_but_a_response_needs_none(save):
    path = save("a.conll", conll("{i} _ {tag} {w} {c}"))
    with pytest.raises(InputError, match=r"a\.conll:2: cannot tell which column.*--word-column"):
        read(path)
    assert story(read(path, word_column=4)[0]) == story(KEY)
    assert read_predictions(path, [KEY])["coat"] == KEY.entities
    with pytest.raises(InputError, match="must be from 1 to 4, not 5"):
        read(path, word_column=5)


@pytest.mark.parametrize("row", ["{c}", "{i} {c}", "coat 0 {i} _ {tag} * - - - - * {c}"])
@pytest.mark.filterwarnings("ignore:.*no words")
def test_a_response_may_lack_its_words(save, row):
    assert read_predictions(save("a.conll", conll(row)), [KEY])["coat"] == KEY.entities


@pytest.mark.parametrize(
    "changes",
    [{1: "1"}, {8: "(3_(2_2)"}, {8: "(3 (2)"}, {8: "(2),(3"}, {4: "-|(2)"}, {3: "~", 5: "~"}],
)
def test_cells_that_the_reference_scorer_reads(save, changes):
    cells = [changes.get(i, cell) for i, cell in enumerate(CELLS)]
    assert story(read(save("a.conll", conll("{i} {w} {c}", cells)))[0]) == story(KEY)


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("#begin", "Loading the model\n#begin", ":1: left out text that lies outside"),
        ("#end document\n", "#end document\nDone\n", ":16: left out text that lies outside"),
        ("met\t-", "met\t(1+2)", ":5: left out a split antecedent"),
        ("Tom\t", "Tom\tPER\t", "read only words and coreference"),
    ],
)
def test_what_the_reference_scorer_passes_over_is_a_warning(save, old, new, warning):
    with pytest.warns(UserWarning, match=warning):
        (document,) = read(save("a.conll", conll("{i} {w} {c}").replace(old, new)))
    assert story(document) == story(KEY)


def test_conllus_columns_give_syntax_and_a_multiword_token_is_no_word(save):
    text = conll("{i} {w} _ {tag} _ _ {head} dep _ _ * {c}")
    token = "3-4\tnursemet" + "\t_" * 10 + "\n3\tnurse"
    (document,) = read(save("a.conll", text.replace("3\tnurse", token)))
    assert story(document) == story(KEY)
    assert document.syntax.heads[:3] == (-1, 0, 0)


def test_a_multiword_token_is_no_word_in_few_columns_either(save):
    text = conll("{i} {w} {c}").replace("3\tnurse", "3-4\tnursemet\t-\n3\tnurse")
    assert story(read(save("a.conll", text))[0]) == story(KEY)
    with pytest.raises(InputError, match=":4: coreference belongs on the words"):
        read(save("a.conll", text.replace("nursemet\t-", "nursemet\t(1)")))


def test_nameless_documents_are_numbered_and_masked_ones_match_in_order(save):
    text = conll("{i} _ {c}").replace(" (coat);", "")
    assert [document.id for document in read(save("a.conll", text * 2))] == ["a", "a-2"]
    with pytest.warns(UserWarning, match="matched by their order"):
        assert read_predictions(save("b.conll", text), [KEY])["coat"] == KEY.entities


@pytest.mark.parametrize(
    "cells",
    [
        "E=(person-1 _ E=person-1) _ E=(person-2) _ E=(person-1) _ "
        "E=(object-3-new(person-2) E=3) _",
        "E=(e1-person-3 _ E=e1) _ E=(e2-person-1) _ E=(e1-person-1) _ E=(e3(e2) E=e3) _",
        "(1 _ 1) _ Lang=en|(2) _ (1) _ (3|(2) 3) _",
        "C=start-repr-id0 C=middle-repr-id0 C=end-repr-id0 _ C=unit-id1 _ C=unit-id0 _ "
        "C=unit-id1,start-id2 C=end-id2 _",
        "_ _ I=c1|S=1-3 _ I=c2|S=5 _ I=c1 _ I[1]=c2|S[1]=3 I=c3|S=3-4 _",
    ],
    ids=["typed", "undeclared", "bare", "Stanza", "CorefUD 0"],
)
def test_dialects_of_conllu(save, cells):
    for short, name in (("E=", "Entity="), ("C=", "coref_chains="), ("I", "ClusterId")):
        cells = cells.replace(short, name)
    assert story(read(save("a.conllu", conllu(cells.replace("|S", "|MentionSpan"))))[0]) == story(
        KEY
    )


def test_a_listed_mention_keeps_its_gap_and_head(save):
    (document,) = read(save("a.conllu", conllu("_ _ ClusterId=c|MentionSpan=1,3" + " _" * 8)))
    assert document.entities == ((Mention(0, 2, (1,)),),)
    assert document.entities[0][0].head == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conllu("Coref=7" + " _" * 10), "cannot read the annotation 'Coref=7'"),
        (conllu("Ref=(7)" + " _" * 10), r"cannot read the annotation 'Ref=\(7\)'"),
        (conllu("coref_chains=new-7" + " _" * 10), "cannot read the annotation 'coref_chains"),
        (conllu("Entity=(person)" + " _" * 10), "'person' is a type of mention"),
        (conllu("Entity=(person-1) Entity=(place-1)" + " _" * 9), "one entity.*global.Entity"),
        (conllu("ClusterId=c|MentionSpan=1-9" + " _" * 10), "not in its sentence"),
        (conll("{i} {w} {c}", ["(PER)"] * 11), "'PER' is a type of mention"),
        (conll("{i} {w} {c} -"), "belongs in the last column, but is in column 3"),
        (conll("{i} {w} {c}") + "1\tHe\t(2)\n", "this mention lies outside"),
    ],
    ids=range(9),
)
def test_annotation_that_is_not_understood_is_refused(save, text, message):
    with pytest.raises(InputError, match=message):
        read(save("a.conll", text))


def test_other_attributes_are_no_annotation(save):
    cells = "NamedEntity=Yes Gloss=(3SG) SpaceAfter=No ner=S-PER" + " _" * 7
    assert read(save("a.conllu", conllu(cells)))[0].entities == ()


WL = {"document_id": "coat", "cased_words": WORDS, "sent_id": [0] * 6 + [1] * 5, "part_id": 0}
PRECO = [[[0, 0, 3], [1, 0, 1]], [[0, 4, 5], [1, 2, 3]], [[1, 2, 4]]]
SPACED = [[[0, 2], [7, 7]], [[4, 4], [9, 9]], [[9, 10]]]


@pytest.mark.parametrize(
    "record",
    [
        WL | {"clusters": EXCLUDED},
        WL | {"word_clusters": [[2, 6]], "span_clusters": EXCLUDED},
        WL | {"sentences": SENTENCES, "clusters": CLUSTERS},
        {"sentences": [*SENTENCES, [" "]], "mention_clusters": PRECO},
        {"tokens": SENTENCES, "clusters": CLUSTERS},
        {"text": TEXT, "clusters_token_offsets": CLUSTERS, "clusters_char_offsets": CHARACTERS},
        {"tokens": [*WORDS[:6], "\n\n", *WORDS[6:]], "clusters_token_offsets": SPACED},
    ],
    ids=["wl", "wl out", "both", "PreCo", "nested", "Maverick", "line break"],
)
@pytest.mark.filterwarnings("ignore:.*matched by")
def test_resolvers_json_as_a_corpus_and_as_a_response(save, record):
    path = save("a.jsonl", json.dumps(record))
    assert story(read(path)[0]) == story(KEY)
    assert read_predictions(path, [KEY])["coat"] == KEY.entities


def test_bare_clusters_count_the_line_breaks_of_their_corpus(save):
    record = {"doc_key": "coat", "document": [*WORDS[:6], "\n", *WORDS[6:]], "clusters": []}
    path = save("p.jsonl", json.dumps({"doc_key": "coat", "clusters": SPACED}))
    assert read_predictions(path, read(save("a.jsonl", json.dumps(record))))["coat"] == KEY.entities


@pytest.mark.parametrize(
    "record", [WL | {"sentences": SENTENCES}, {"doc_key": "coat"}], ids=["fields", "spans"]
)
def test_unclear_ends_are_asked_for(save, record):
    path = save("a.jsonl", json.dumps(record | {"clusters": EXCLUDED}))
    with pytest.raises(InputError, match="give --ends excluded"):
        read_predictions(path, [KEY])
    assert read_predictions(path, [KEY], ends="excluded")["coat"] == KEY.entities
    assert read_predictions(path, [KEY], ends="included")["coat"] == as_entities(EXCLUDED)


def test_a_corpus_without_a_mention_of_one_word_is_doubted(save):
    record = {"sentences": SENTENCES, "clusters": [*EXCLUDED, [[1, 2]]]}
    with pytest.warns(UserWarning, match="no mention is one word long"):
        read(save("a.jsonl", json.dumps(record)))


def test_word_offsets_are_not_taken_for_characters(save):
    with pytest.raises(InputError, match='add the "tokens"'):
        read(save("a.jsonl", json.dumps({"text": TEXT, "clusters_token_offsets": CLUSTERS})))


def test_offsets_that_cut_words_are_doubted(save):
    path = save("a.jsonl", json.dumps({"text": TEXT, "clusters": CHARACTERS}))
    with pytest.warns(UserWarning, match=r"5 offsets fall inside words, as in 'A tall nurs\|e"):
        read(path)
    assert story(read(path, ends="included")[0]) == story(KEY)


def test_texts_under_one_genre_key_are_told_apart(save):
    lines = [json.dumps({"doc_key": "nw", "tokens": words, "clusters": []}) for words in SENTENCES]
    assert [document.id for document in read(save("a.jsonl", "\n".join(lines)))] == ["nw-1", "nw-2"]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Sen. Ida J. Roe left Acme Corp. on Feb. 3 at 5 p.m. sharp. ", "She paid $3.50."],
        ["He moved to the U.K. ", "She joined the U.S. Navy, e.g. Ship No. 4."],
        ['"Is it late?" she asked. ', '"It is." ', "Nobody moved... ", "(It rained.) ", "Why?"],
        ["The Storm\n", "It began on a day when nobody in the town had yet heard of\nTom Hale."],
        ["Notes\r\n\r\n", "See www.example.org for more. ", "It helps."],
        ["it rained. ", "we left."],
    ],
    ids=range(6),
)
def test_sentences_survive_abbreviations_and_line_breaks(save, sentences):
    (document,) = read(save("a.jsonl", json.dumps({"text": "".join(sentences), "clusters": []})))
    found = ["".join(document.words[s.start : s.stop]) for s in document.sentences]
    assert found == ["".join(sentence.split()) for sentence in sentences]


def test_a_mention_may_cut_an_abbreviation_and_holds_no_sentence_break(save):
    record = {"text": "Yahoo! Japan met Acme Inc. Ann Lee came.", "clusters": [[[0, 12], [17, 25]]]}
    (document,) = read(save("a.jsonl", json.dumps(record)))
    assert list(map(document.text, document.entities[0])) == ["Yahoo ! Japan", "Acme Inc"]
    assert 2 not in document.sentence_starts


def respond(save, words):
    record = {"doc_key": "coat", "tokens": words, "clusters": CLUSTERS}
    return read_predictions(save("p.jsonl", json.dumps(record)), [KEY])["coat"]


@pytest.mark.parametrize("word", ["sold", "tok", "42", ","])
def test_a_response_with_even_one_other_word_is_refused(save, word):
    with pytest.raises(InputError, match=rf"p\.jsonl:1: .*another text.*word 8.*took.*She {word}"):
        respond(save, [*WORDS[:7], word, *WORDS[8:]])


@pytest.mark.parametrize(
    "words",
    [
        ["_"] * 11,
        ["[UNK]", *WORDS[1:]],
        ["Ａ", *WORDS[1:]],
        [word.upper().replace("O", "Ö") for word in WORDS],
        [*WORDS[:5], "/.", *WORDS[6:10], "-RRB-"],
    ],
)
@pytest.mark.filterwarnings("error")
def test_masked_and_respelt_words_still_match(save, words):
    assert respond(save, words) == KEY.entities


@pytest.mark.parametrize("gold", [{"clusters": []}, {}])
def test_a_key_is_never_read_from_predictions(save, gold):
    record = {"doc_key": "coat", "sentences": SENTENCES, "predicted_clusters": CLUSTERS}
    path = save("a.jsonl", json.dumps(record | gold))
    with pytest.warns(UserWarning, match="give it as --predictions"):
        (key,) = read(path)
    assert (key.entities, key.annotated) == ((), False)
    predictions = read_predictions(path, [key])
    assert predictions == {"coat": KEY.entities}
    with pytest.raises(InputError, match="coat cannot be a key"):
        evaluate([key], predictions)


def test_a_file_without_a_layer_of_coreference_is_not_annotated(save):
    record = {"doc_key": "coat", "sentences": SENTENCES}
    bare = conllu("_ " * 11)
    assert not read(save("a.jsonl", json.dumps(record)))[0].annotated
    assert not read(save("a.conllu", bare))[0].annotated
    assert read(save("a.jsonl", json.dumps(record | {"clusters": []})))[0].annotated
    assert read(save("a.conllu", f"# global.Entity = eid\n{bare}"))[0].annotated


@pytest.mark.parametrize("text", [conll("{i} {w} {c}"), conll("{i} {w} {tag}"), conll("{w}")])
def test_words_to_be_resolved_need_no_last_column(save, text):
    (document,) = read(save("a.conll", text), words_only=True)
    assert (document.words, document.entities, document.annotated) == (KEY.words, (), False)


def test_a_letter_joins_the_parts_of_one_mention(save):
    cells = ["(1a)", "-", "(1a)", "(1b)", "-", "(1b)", "(1)", "-", "-", "-", "-"]
    (document,) = read(save("a.conll", conll("{i} {w} {c}", cells)))
    assert document.entities == ((Mention(0, 2, (1,)), Mention(3, 5, (4,)), Mention(6, 6)),)
    with pytest.raises(InputError, match=r":2: .*lacks its part '1a'"):
        read(save("a.conll", conll("{i} {w} {c}", ["(1a)"] + ["-"] * 10)))


def test_a_token_of_two_hashes_is_a_zero_of_the_word_before(save):
    rows = [
        "# newdoc id = d",
        "1 Ana _ _ _ _ 2 nsubj _ Entity=(e1)",
        "2 vino _ _ _ _ 0 root _ _",
        "0.1 _ _ _ _ _ _ _ 1:nsubj Entity=(e1)",
        "1 Habló _ _ _ _ 0 root _ _",
    ]
    key = read(save("a.conllu", "\n".join(rows)))
    tokens, clusters = ["Ana", "vino", "Habló", "##"], [[[0, 0], [3, 3]]]
    record = {"doc_id": "d", "tokens": tokens, "clusters_token_offsets": clusters}
    predictions = read_predictions(save("p.json", json.dumps([record])), key)
    assert predictions["d"] == key[0].entities
    assert evaluate(key, predictions).conll == 1
    assert evaluate(key, predictions, zeros="position").to_dict()["muc"]["f1"] == 0


def test_entities_marked_in_running_text_are_no_prose(save):
    path = save("a.txt", "A|[e1 nurse|e1] came . She|[e1] left .")
    for reader in (read, lambda path: read_predictions(path, [KEY])):
        with pytest.raises(InputError, match=r"a\.txt:1: .*'\|\[e1'"):
            reader(path)
