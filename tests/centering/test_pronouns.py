"""Pronouns in treebanks whose tags are not Penn's."""

from dataclasses import replace

import pytest

from ctlib import Mention
from ctlib.centering.roles import is_pronoun


@pytest.mark.parametrize(
    ("tag", "features", "expected"),
    [
        ("PPER", "Case=Acc|PronType=Prs", True),
        ("PRELS", "Case=Acc|PronType=Rel", False),
        ("PRP", "_", True),
    ],
)
def test_the_tag_or_the_features_mark_a_pronoun(write, tag, features, expected):
    document = write("ihn/obj/a")
    syntax = replace(document.syntax, xpos=(tag,), features=(features,))
    assert is_pronoun(replace(document, syntax=syntax), Mention(0, 0)) == expected


@pytest.mark.parametrize(
    ("word", "tag", "features", "empty", "expected"),
    [
        ("ela", "PRON", "Gender=Fem|Person=3", False, True),
        ("que", "PRON", "Person=3|PronType=Rel", False, False),
        ("ele", "PRON", "PronType=Dem,Prs", False, True),
        ("algo", "PRON", "_", False, False),
        ("fala", "VERB", "Person=3", False, False),
        ("Them", "PRON", "_", False, True),
        ("US", "PROPN", "_", False, False),
        ("_", "PRON", "_", True, True),
        ("_", "_", "_", True, True),
        ("casa", "NOUN", "_", True, False),
    ],
)
def test_pronouns_and_zeros_need_no_optional_features(write, word, tag, features, empty, expected):
    document = write("w/subj/a")
    syntax = replace(document.syntax, upos=(tag,), xpos=("_",), features=(features,))
    document = replace(document, words=(word,), syntax=syntax, empty_nodes=(0,) * empty)
    assert is_pronoun(document, Mention(0, 0)) == expected
