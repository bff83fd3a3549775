"""The notation for typing a discourse by hand."""

import pytest

from ctlib import InputError
from ctlib.corpora import from_brackets


def test_brackets_give_sentences_entities_roles_and_pronouns():
    document = from_brackets(
        '[Mr. Lee/subj] called [Mike/obj]. "[He:mr. lee/subj] missed [[his:Mr. Lee] son:mike/obj]!"'
        "\nIt rained\n[Mike:Mike] didn't answer."
    )
    starts = [document.words[start] for start in document.sentence_starts]
    assert starts == ["Mr.", '"', "It", "Mike"]
    syntax = document.syntax
    described = [
        [(document.text(m), syntax.relations[m.head], syntax.xpos[m.head]) for m in entity]
        for entity in document.entities
    ]
    assert described == [
        [("Mr. Lee", "nsubj", "NN"), ("He", "nsubj", "PRP"), ("his", "obl", "PRP$")],
        [("Mike", "obj", "NN"), ("his son", "obj", "NN"), ("Mike", "obl", "NN")],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[Ann] left.\n[Bob ran.", r"text:2: a \[ is never closed"),
        ("Ann] left.", r"text:1: a \] closes no"),
        ("[Ann/sbj] left.", "text:1: expected .* not '/sbj]'"),
        ("[Ann/subj:ann] left.", "text:1: the entity comes before the role"),
        ("[:ann] left.", "text:1: a mention needs a word"),
        ("Ann left.", "found no mention"),
    ],
)
def test_mistyped_brackets_are_explained(text, message):
    with pytest.raises(InputError, match=message):
        from_brackets(text)


def test_a_misspelt_entity_is_pointed_out():
    with pytest.warns(UserWarning, match="'jhon'"):
        from_brackets("[John] left. [He:Jhon] ran.")
