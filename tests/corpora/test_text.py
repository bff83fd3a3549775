"""Plain text and spaCy."""

from dataclasses import replace

import pytest

from ctlib import InputError
from ctlib.corpora import from_spacy, load, read, with_syntax
from ctlib.corpora.spacy_labels import to_ud
from ctlib.document import as_entities


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            "it:nsubjpass:2 be:auxpass:2 see:ROOT:-1 by:agent:2 Ann:pobj:3",
            "nsubj:pass:2 aux:pass:2 root:-1 case:4 obl:agent:2",
        ),
        (
            "Ann:nsubj:1 be:ROOT:-1 Queen:attr:1 of:prep:2 Spain:pobj:3",
            "nsubj:2 cop:2 root:-1 case:4 nmod:2",
        ),
        ("there:expl:1 be:ROOT:-1 Tea:attr:1", "expl:1 root:-1 nsubj:1"),
        ("give:ROOT:-1 Ann:dative:0 Tea:dobj:0", "root:-1 iobj:0 obj:0"),
        ("give:ROOT:-1 to:dative:0 Ann:pobj:1", "root:-1 case:2 obl:0"),
        ("Ann:ROOT:-1 and:cc:0 Bob:conj:0", "root:-1 cc:2 conj:0"),
    ],
)
def test_spacys_labels_become_ud(words, expected):
    lemmas, labels, heads = zip(*(word.split(":") for word in words.split()), strict=True)
    upos = ["NOUN" if lemma.istitle() else "X" for lemma in lemmas]
    heads, relations = to_ud([int(head) for head in heads], labels, lemmas, upos)
    assert " ".join(f"{r}:{h}" for r, h in zip(relations, heads, strict=True)) == expected


def test_a_doc_keeps_its_coreference_and_loses_its_white_space(spans):
    spacy = pytest.importorskip("spacy")
    doc = spacy.blank("en")("The  cat left.\nIt ran.")
    doc.spans["coref_clusters_1"] = [doc[0:3], doc[6:7]]
    doc.spans["coref_head_clusters_1"] = [doc[2:3], doc[6:7]]
    document = from_spacy(doc)
    assert document.words == ("The", "cat", "left", ".", "It", "ran", ".")
    assert (spans(document.entities), document.syntax) == ([[(0, 1), (4, 4)]], None)


def test_plain_text_is_parsed_and_resolved(save):
    pytest.importorskip("en_core_web_sm")
    entities = as_entities([[(1, 1), (6, 6)]])
    path = save("essay.txt", "Cats\n\nAnna fed\nthe cat. She left.\n")
    (document,) = read(path, resolve=lambda documents: [entities for _ in documents])
    assert (document.id, document.sentence_starts) == ("essay", (0, 1, 6))
    assert (document.entities, document.singletons) == (entities, False)
    assert document.syntax.relations[1:5] == ("nsubj", "root", "det", "obj")


def test_missing_syntax_is_supplied_and_labelled():
    pytest.importorskip("en_core_web_sm")
    gold = load("sample", "test")[0]
    bare = replace(gold, syntax=None)
    kept, parsed, unbroken = with_syntax([gold, bare, replace(bare, sentence_starts=(0,))])
    assert kept is gold
    assert (parsed.syntax.source, replace(parsed, syntax=None)) == ("en_core_web_sm", bare)
    assert unbroken.sentence_starts == gold.sentence_starts
    with pytest.raises(InputError, match="spacy download absent_pipeline"):
        with_syntax([bare], "absent_pipeline")
