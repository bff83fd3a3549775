"""Small files written for these tests."""

import pytest

CONLLU = """\
# newdoc id = visit
# global.Entity = eid-etype-head-other
# meta::genre = story
# speaker = Eva
1 The the DET DT _ 2 det _ Entity=(e1-person-2
2 doctor doctor NOUN NN _ 3 nsubj _ Entity=e1)
3 called call VERB VBD _ 0 root _ _
4 Anna Anna PROPN NNP _ 3 obj _ Entity=(e2-person-1)|SpaceAfter=No
5 . . PUNCT . _ 3 punct _ _

1 She she PRON PRP _ 4 nsubj _ Entity=(e2-person-1)
2-3 didn't _ _ _ _ _ _ _ _
2 did do AUX VBD _ 4 aux _ _
3 n't not PART RB _ 4 advmod _ _
4 hear hear VERB VB _ 0 root _ _
5 his his PRON PRP$ _ 6 nmod:poss _ Entity=(e3-abstract-2(e1-person-1)
6 voice voice NOUN NN _ 4 obj _ Entity=e3)

"""

CONLL = """\
#begin document (bc/show/00/show_0001); part 002
show 2 0 The DT (TOP(S(NP* - - - Eva * (ARG0* (1
show 2 1 doctor NN *) - - - Eva * *) 1)
show 2 2 called VBD (VP* call 01 - Eva * (V*) -
show 2 3 Anna NNP (NP*)) - - - Eva (PERSON) (ARG1*) (2)
show 2 4 . . *)) - - - Eva * * -

show 2 0 She PRP (TOP(S(NP*) - - - Max * (ARG1*) (2)
show 2 1 was VBD (VP* be 03 - Max * * -
show 2 2 woken VBN (VP* wake 01 - Max * (V*) -
show 2 3 by IN (PP* - - - Max * (ARG0* -
show 2 4 his PRP$ (NP* - - - Max * * (3|(1)
show 2 5 voice NN *)))))) - - - Max * *) 3)

#end document
"""

GAP = """\
ID|Text|Pronoun|Pronoun-offset|A|A-offset|A-coref|B|B-offset|B-coref|URL
own-1|Mr. Bo Li met  Al. ``He won.''|He|21|Bo Li|4|TRUE|Al|15|FALSE|none
own-2|Ann saw Eva*her*cat.|her|12|Ann|0|FALSE|Eva|8|FALSE|none
"""


def tabbed(text: str) -> str:
    lines = text.splitlines(keepends=True)
    return "".join(line if line.startswith("#") else line.replace(" ", "\t") for line in lines)


@pytest.fixture
def conllu() -> str:
    return tabbed(CONLLU)


@pytest.fixture
def conll() -> str:
    return tabbed(CONLL)


@pytest.fixture
def gap() -> str:
    return GAP.replace("|", "\t")


@pytest.fixture
def save(tmp_path):
    """Write text, exactly as given, to a file in a temporary folder."""

    def save(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return save


@pytest.fixture
def spans():
    """Entities as plain lists of (start, end)."""
    return lambda entities: [[(m.start, m.end) for m in entity] for entity in entities]
