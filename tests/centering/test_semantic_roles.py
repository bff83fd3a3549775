"""Agents and patients from dependencies."""

import pytest

from ctlib.centering.semantic_roles import approximate_roles
from ctlib.document import Syntax


@pytest.mark.parametrize(
    ("sentence", "agents", "patients"),
    [
        ("Ann/NNP/1/nsubj melt/VBD/-1/root ice/NN/1/obj", {"Ann"}, {"ice"}),
        ("ice/NN/1/nsubj melt/VBD/-1/root", set(), {"ice"}),
        ("Ann/NNP/2/nsubj be/VBZ/2/cop tired/JJ/-1/root", set(), {"Ann"}),
        ("Ann/NNP/1/nsubj:pass see/VBN/-1/root by/IN/3/case Bob/NNP/1/obl", {"Bob"}, {"Ann"}),
        ("man/NN/-1/root who/WP/2/nsubj sing/VBD/0/acl:relcl", {"man"}, set()),
    ],
)
def test_constructions(sentence, agents, patients):
    lemmas, xpos, heads, relations = zip(*(w.split("/") for w in sentence.split()), strict=True)
    blank = ("_",) * len(lemmas)
    found = approximate_roles(Syntax(lemmas, blank, xpos, blank, tuple(map(int, heads)), relations))
    assert [{lemmas[i] for i in words} for words in found] == [agents, patients]
