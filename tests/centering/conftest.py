"""Small documents: typed by hand in the tests, or drawn at random."""

import random

import pytest

from ctlib.document import Document, Mention, Syntax, as_entities

PRONOUNS = {"he", "she", "it", "him", "her", "his", "they"}


def _write(*sentences: str, singletons: bool = True) -> Document:
    """Each word is `form[/relation[/entity]]`, and hangs from its sentence's `root`, if any."""
    words, starts, heads, relations, clusters = [], [], [], [], {}
    for sentence in sentences:
        starts.append(len(words))
        tokens = [[*token.split("/"), "", ""][:3] for token in sentence.split()]
        root = starts[-1] + next((i for i, t in enumerate(tokens) if t[1] == "root"), 0)
        for form, relation, entity in tokens:
            if entity:
                clusters.setdefault(entity, []).append((len(words), len(words)))
            heads.append(-1 if len(words) == root else root)
            relations.append(relation or "dep")
            words.append(form)
    xpos = tuple("PRP" if word.lower() in PRONOUNS else "X" for word in words)
    upos = tuple("X" if relation in ("dep", "root") else "NOUN" for relation in relations)
    syntax = Syntax(tuple(words), upos, xpos, ("_",) * len(words), tuple(heads), tuple(relations))
    entities = as_entities(clusters.values())
    return Document("typed", tuple(words), tuple(starts), entities, singletons, syntax)


def _draw(seed: int, sentences: int, entities: int = 6) -> Document:
    """Sentences drawn independently, with nested, shared and repeated spans, and null ones."""
    rng = random.Random(seed)
    length = 6
    heads, clusters = [], [[] for _ in range(entities)]
    for start in range(0, sentences * length, length):
        order = rng.sample(range(start, start + length), length)
        tree = {word: rng.choice(order[:i]) if i else -1 for i, word in enumerate(order)}
        heads += [tree[word] for word in sorted(tree)]
        for _ in range(rng.choice([0, 1, 2, 3, 5])):
            first = start + rng.randrange(length - 2)
            rng.choice(clusters).append(Mention(first, first + rng.choice([0, 0, 1, 2])))

    def column(*values: str) -> tuple[str, ...]:
        return tuple(rng.choice(values) for _ in heads)

    relations = column("nsubj", "nsubj:pass", "obj", "obl", "compound", "cop")
    syntax = Syntax(
        column("w"),
        column("NOUN", "X", "X"),
        column("PRP", "X"),
        column("_"),
        tuple(heads),
        relations,
    )
    starts = tuple(range(0, len(heads), length))
    return Document(f"random-{seed}", column("w"), starts, as_entities(clusters), False, syntax)


@pytest.fixture
def write():
    return _write


@pytest.fixture
def draw():
    return _draw


@pytest.fixture
def table_1():
    """The discourse in Table 1 of Jiang et al., shortened."""
    return _write(
        "John/nsubj/john has/root trouble/obj/trouble with his/nmod/john vacation/obj/vacation",
        "He/nsubj/john cannot/root hand over his/nmod/john responsibilities/obj/duties",
        "He/nsubj/john called/root Mike/obj/mike about a plan/obl/plan",
        "Mike/nsubj/mike annoyed/root John/obj/john",
        "He/nsubj/mike called/root John/obj/john",
    )
