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
