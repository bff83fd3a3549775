"""What syntax says about a mention: its head, its role, and whether it is a pronoun."""

from collections.abc import Sequence

from ctlib.centering.semantic_roles import approximate_roles
from ctlib.corpora.words import PRONOUNS
from ctlib.document import Document, Mention, Syntax
from ctlib.errors import InputError

# A subject or agent outweighs an object or patient, which outweighs the rest.
FIRST, SECOND, OTHER = 3, 2, 1

_GRAMMATICAL = {"nsubj": FIRST, "csubj": FIRST, "obj": SECOND, "iobj": SECOND}


def syntax_of(document: Document, purpose: str) -> Syntax:
    """The document's syntax, or an error that says what needed it."""
    if document.syntax is None:
        raise InputError(f"document {document.id} has no syntax, which {purpose} needs")
    return document.syntax


def depths(document: Document) -> list[int]:
    """Each word's distance from its root. Without syntax, all words are equally near."""
    if document.syntax is None:
        return [0] * len(document.words)
    heads = document.syntax.heads
    depth = [0 if head < 0 else -1 for head in heads]
    for word in range(len(heads)):
        path = []
        while depth[word] < 0:
            path.append(word)
            word = heads[word]
            if len(path) > len(heads):
                raise InputError(f"document {document.id} has a cycle of heads at word {word}")
        for steps, below in enumerate(reversed(path), 1):
            depth[below] = depth[word] + steps
    return depth


def head(mention: Mention, depth: Sequence[int]) -> int:
    """The declared head, or else the word nearest the root, the leftmost on a tie."""
    if mention.head is not None:
        return mention.head
    return min(mention.words, key=depth.__getitem__)


def is_pronoun(document: Document, mention: Mention) -> bool:
    """Whether the mention is one word, a personal or possessive pronoun."""
    if document.syntax is None or mention.start != mention.end:
        return False
    # Only English treebanks use Penn's tags, and every feature is optional.
    syntax, word = document.syntax, mention.start
    tag, features = syntax.xpos[word], syntax.features[word]
    if tag in ("PRP", "PRP$"):
        return True
    if "PronType=" in features:
        return "Prs" in features.partition("PronType=")[2].partition("|")[0]
    if syntax.upos[word] in ("PRON", "_") and word in document.empty_nodes:
        return True
    english = tag in ("_", "PRON") and document.words[word].lower() in PRONOUNS
    return syntax.upos[word] == "PRON" and ("Person=" in features or english)


def word_roles(document: Document, weight: str) -> list[int]:
    """FIRST, SECOND or OTHER for each word: the role of any mention that it heads."""
    syntax = syntax_of(document, f"the {weight} weight")
    if weight == "grammatical":
        return [_GRAMMATICAL.get(name.partition(":")[0], OTHER) for name in syntax.relations]
    agents, patients = (
        approximate_roles(syntax) if document.arguments is None else annotated_roles(document)
    )
    words = range(len(document.words))
    return [FIRST if i in agents else SECOND if i in patients else OTHER for i in words]


def annotated_roles(document: Document) -> tuple[set[int], set[int]]:
    """The words that head an ARG0, and those that head an ARG1."""
    depth = depths(document)
    agents, patients = (
        {head(Mention(a.start, a.end), depth) for a in document.arguments or () if a.label == label}
        for label in ("ARG0", "ARG1")
    )
    return agents, patients


def nominals(document: Document) -> list[int]:
    """The nouns, names and pronouns that can stand in for unannotated singletons."""
    syntax = syntax_of(document, "include-singleton without annotated singletons")
    return [
        word
        for word, (tag, relation) in enumerate(zip(syntax.upos, syntax.relations, strict=True))
        if tag in ("NOUN", "PROPN", "PRON")
        and relation.partition(":")[0] not in ("compound", "flat", "fixed", "expl")
    ]
