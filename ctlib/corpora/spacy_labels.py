"""Turn the dependencies of spaCy's English pipelines into those of Universal Dependencies.

Besides other names, they make prepositions and "be" heads, where UD makes the content word
the head. Pipelines that already speak UD pass through unchanged.
"""

from collections import defaultdict
from collections.abc import Sequence

_RENAMED = {
    "ROOT": "root",
    "acomp": "xcomp",
    "agent": "obl:agent",
    "attr": "xcomp",
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "meta": "dep",
    "neg": "advmod",
    "npadvmod": "obl:unmarked",
    "nsubjpass": "nsubj:pass",
    "oprd": "xcomp",
    "pcomp": "advcl",
    "pobj": "obl",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prep": "obl",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "relcl": "acl:relcl",
}
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")


def to_ud(
    heads: Sequence[int], labels: Sequence[str], lemmas: Sequence[str], upos: Sequence[str]
) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """New heads and relations. A root's head is -1."""
    heads, labels = list(heads), list(labels)
    children = defaultdict(list)
    for word, head in enumerate(heads):
        children[head].append(word)

    def child(word: int, *wanted: str) -> int | None:
        return next((c for c in children[word] if labels[c] in wanted), None)

    def attach(word: int, head: int, label: str) -> None:
        children[heads[word]].remove(word)
        children[head].append(word)
        heads[word], labels[word] = head, label

    def promote(content: int, function: int, label: str, demoted: str) -> None:
        """Put a content word in the place of the function word above it."""
        attach(content, heads[function], label)
        for other in list(children[function]):
            attach(other, content, labels[other])
        attach(function, content, demoted)

    for word in range(len(heads)):
        if (content := child(word, "pobj", "pcomp")) is not None:
            nominal = heads[word] >= 0 and upos[heads[word]] in _NOMINAL
            if labels[content] == "pcomp" and upos[content] in ("VERB", "AUX"):
                label, demoted = "acl" if nominal else "advcl", "mark"
            else:
                label, demoted = "nmod" if nominal else "obl", "case"
            kept = labels[word] not in ("prep", "dative")
            promote(content, word, labels[word] if kept else label, demoted)
    for word in range(len(heads)):
        if lemmas[word] == "be" and labels[word] != "cop":
            content = child(word, "attr", "acomp")
            if content is not None and child(word, "expl") is not None:
                labels[content] = "nsubj"  # "There is a cat"
            elif content is not None:
                promote(content, word, labels[word], "cop")
    for word, head in enumerate(heads):
        if labels[word] == "cc" and head < word:  # UD hangs "and" on the conjunct after it.
            later = [c for c in children[head] if c > word and labels[c] == "conj"]
            if later:
                attach(word, min(later), "cc")
    return tuple(heads), tuple(_RENAMED.get(label, label) for label in labels)
