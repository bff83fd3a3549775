"""Turn Penn Treebank phrases into the heads and relations of Universal Dependencies.

The rules are for English. They use no function tags and no traces, because CoNLL-2012 has
none, and they aim at what centering needs: heads, subjects, objects and compounds.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ctlib.corpora.source import MAX_NESTING, Line, quote
from ctlib.document import Syntax

_BIT = re.compile(r"((?:\([^()*]++)*+)\*(\)*+)")
_TAGS = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP",
    "SYM": "$ # SYM",
    "VERB": "VB VBD VBG VBN VBP VBZ",
}
_UPOS_OF = {tag: upos for upos, tags in _TAGS.items() for tag in tags.split()}
UPOS = {*_TAGS, "SCONJ", "X"}
_VERBS = frozenset(_TAGS["VERB"].split())
_NOUNS = frozenset({"NN", "NNS", "NNP", "NNPS", "NML", "NX"})
_CLAUSES = frozenset({"S", "SINV", "SQ", "SBAR", "SBARQ"})
_PREDICATES = frozenset({"NP", "ADJP", "PP", "UCP"})
_BE = frozenset({"be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m"})
_TIME = "today yesterday tomorrow tonight morning afternoon evening night day week month year"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_TIMES = frozenset(f"{_TIME} {_DAYS}".split())
# The relation of a dependent whose label alone decides it.
_RELATIONS = {
    "CC": "cc",
    "CD": "nummod",
    "DT": "det",
    "IN": "case",
    "JJ": "amod",
    "MD": "aux",
    "POS": "case",
    "PRP$": "nmod:poss",
    "PRT": "compound:prt",
    "RB": "advmod",
    "TO": "mark",
    "ADJP": "amod",
    "ADVP": "advmod",
    "INTJ": "discourse",
    "WHADVP": "advmod",
}


class Leaf(NamedTuple):
    word: str
    tag: str
    lemma: str = ""


class _Phrase(NamedTuple):
    label: str
    start: int
    end: int
    head: int


def labelled_spans(bits: list[tuple[Line, str]], kind: str) -> list[tuple[int, int, str]]:
    """The (start, end, label) in a column of cells such as `(S(NP*)`, inner ones first."""
    spans = []
    stack: list[tuple[int, str]] = []
    for word, (row, bit) in enumerate(bits):
        if bit in ("*", "-", "_"):
            continue
        match = _BIT.fullmatch(bit)
        if not match:
            raise row.error(f"malformed {kind} brackets: {quote(bit)}")
        stack += [(word, label) for label in match[1].split("(")[1:]]
        if len(stack) > MAX_NESTING:
            raise row.error(f"{kind} brackets nest more than {MAX_NESTING} deep")
        if len(match[2]) > len(stack):
            raise row.error(f"{kind} brackets close more than they opened")
        for _ in match[2]:
            start, label = stack.pop()
            spans.append((start, word, label))
    if stack:
        start, label = stack[-1]
        raise bits[start][0].error(f"the {kind} bracket {quote('(' + label)} is never closed")
    return spans


def tree_syntax(trees: Iterable[tuple[Sequence[Leaf], list[tuple[int, int, str]]]]) -> Syntax:
    """Convert each sentence's leaves and its (start, end, label) phrases, inner ones first."""
    lemmas: list[str] = []
    tags: list[str] = []
    heads: list[int] = []
    relations: list[str] = []
    for leaves, phrases in trees:
        sentence = _Sentence(leaves, phrases)
        heads += [head + len(tags) if head >= 0 else -1 for head in sentence.heads]
        lemmas += sentence.lemmas
        tags += sentence.tags
        relations += sentence.relations
    upos = [
        "AUX" if relation in ("aux", "aux:pass", "cop") else _UPOS_OF.get(tag, "X")
        for tag, relation in zip(tags, relations, strict=True)
    ]
    features = ["PronType=Prs" if tag in ("PRP", "PRP$") else "_" for tag in tags]
    return Syntax(
        tuple(lemmas),
        tuple(upos),
        tuple(tags),
        tuple(features),
        tuple(heads),
        tuple(relations),
        source="constituents",
    )


def _first(children: list[_Phrase], *choices: Iterable[str]) -> _Phrase | None:
    """The first child with a label of the first choice, or else of the second, and so on."""
    return next((c for labels in choices for c in children if c.label in labels), None)


class _Sentence:
    """Works upwards: a phrase picks its head child, and attaches its other children to it."""

    def __init__(self, leaves: Sequence[Leaf], phrases: list[tuple[int, int, str]]) -> None:
        self.tags = [leaf.tag for leaf in leaves]
        words = [leaf.word.lower().replace("’", "'") for leaf in leaves]
        self.lemmas = [
            leaf.lemma or ("be" if word in _BE and leaf.tag in _VERBS else word)
            for leaf, word in zip(leaves, words, strict=True)
        ]
        self.heads = [-1] * len(leaves)
        self.relations = ["root"] * len(leaves)
        self.subjects: dict[int, int] = {}  # By the word that they depend on
        self.transitive: set[int] = set()
        self.passive: set[int] = set()
        self.finite = {i for i, tag in enumerate(self.tags) if tag in ("VBD", "VBP", "VBZ", "MD")}

        # The largest finished phrase that starts at each word.
        largest = [_Phrase(tag, i, i, i) for i, tag in enumerate(self.tags)]
        for start, end, label in [*phrases, (0, len(leaves) - 1, "TOP")]:
            children = [largest[start]]
            while children[-1].end < end:
                children.append(largest[children[-1].end + 1])
            label = label.partition("-")[0]
            largest[start] = _Phrase(label, start, end, self._join(label, children))

    def _join(self, label: str, children: list[_Phrase]) -> int:
        head = self._head(label, children)
        wh = _first(children, ["WHNP"])
        coordinated = any(child.label in ("CC", "CONJP") for child in children[1:])
        for child in children:
            if child is not head:
                self._attach(child.head, head.head, self._relation(label, child, head, coordinated))
        if label in ("VP", "SQ", "SINV"):
            self._mark_auxiliaries(children, head)
        if label == "VP":
            self._mark_objects(children, head)
        elif label in ("S", "SQ", "SINV"):
            self._mark_subject(label, children, head)
        elif label in ("SBAR", "SBARQ") and wh and wh is not head:
            # "Who" and "which" fill the first place that their clause leaves open.
            if head.head not in self.subjects and head.head in self.finite:
                self._attach_subject(wh, head.head)
            elif head.head not in self.transitive and self.tags[head.head] in _VERBS:
                self._attach(wh.head, head.head, "obj")
        return head.head

    def _attach(self, word: int, head: int, relation: str) -> None:
        self.heads[word], self.relations[word] = head, relation

    def _head(self, label: str, children: list[_Phrase]) -> _Phrase:
        """As in UD, content words head their phrases: not prepositions, auxiliaries or "be"."""
        content = [c for c in children if _UPOS_OF.get(c.label) != "PUNCT"] or children
        if label in ("NP", "NML", "NX", "WHNP"):
            return self._noun_head(content)
        if label in ("VP", "SQ"):
            verb = _first(content, _VERBS)
            if verb and self.lemmas[verb.head] == "be" and not self._existential(verb):
                after = [child for child in content if child.start > verb.start]
                # In a question, the subject comes between "be" and the predicate.
                predicate = _first(after[label == "SQ" :], ["VP"], ["NP", "ADJP"], _PREDICATES)
                return predicate or _first(content, ["VP"]) or verb
            return _first(content, ["VP"], _VERBS, ["MD"]) or content[0]
        if label in ("PP", "WHPP"):
            return _first(content, ["NP", "WHNP"], _CLAUSES, ["PP"]) or content[-1]
        if label in ("SBAR", "SBARQ"):
            return _first(content, _CLAUSES) or content[-1]
        if label in ("S", "SINV"):
            return (
                _first(content, ["VP"], _CLAUSES) or _first(content[1:], _PREDICATES) or content[0]
            )
        if label in ("ADJP", "ADVP", "QP"):
            return _first(content[::-1], ["JJ", "JJR", "JJS"], ["CD"], ["RB"]) or content[0]
        return content[0]

    def _noun_head(self, content: list[_Phrase]) -> _Phrase:
        """The last noun of the first conjunct, or else the first phrase that is no possessor."""
        for i, child in enumerate(content):
            if child.label == "CC" and i and content[i - 1].label in _NOUNS | {"NP", "PRP"}:
                content = content[:i]
                break
        words = [child for child in content if self.tags[child.end] != "POS"] or content
        noun = _first(words[::-1], _NOUNS)
        if noun and words[0].label not in ("NP", "WHNP"):
            return noun
        return _first(words, ["NP", "WHNP"], ["PRP"]) or words[-1]

    def _existential(self, verb: _Phrase) -> bool:
        return "EX" in self.tags[max(verb.start - 3, 0) : verb.start + 2]

    def _relation(self, label: str, child: _Phrase, head: _Phrase, coordinated: bool) -> str:
        nominal = label in ("NP", "NML", "NX", "WHNP")
        if _UPOS_OF.get(child.label) == "PUNCT":
            return "punct"
        if child.label == head.label and child.start > head.start and coordinated:
            return "conj"
        if child.label == "IN" and label == "SBAR":
            return "mark"
        if child.label == "TO" and label == "PP":
            return "case"
        if child.label in _RELATIONS:
            return _RELATIONS[child.label]
        if nominal and child.label in _NOUNS:
            return "conj" if coordinated and child.start > head.start else "compound"
        if nominal and child.label == "NP":
            return "nmod:poss" if self.tags[child.end] == "POS" else "appos"
        if child.label in ("PP", "NP"):
            return "nmod" if nominal else "obl"
        if child.label in _CLAUSES or child.label == "VP":
            return "acl" if nominal else "advcl"
        return "dep"

    def _mark_auxiliaries(self, children: list[_Phrase], head: _Phrase) -> None:
        for child in children:
            if child.start < head.start and (child.label in _VERBS or child.label == "MD"):
                be = self.lemmas[child.head] in ("be", "get", "got")
                if be and head.label != "VP":
                    self.relations[child.head] = "cop"
                elif be and self.tags[head.head] == "VBN" and head.head not in self.transitive:
                    self.relations[child.head] = "aux:pass"
                    self.passive.add(head.head)
                else:
                    self.relations[child.head] = "aux"
                if child.head in self.finite:
                    self.finite.add(head.head)

    def _mark_objects(self, children: list[_Phrase], verb: _Phrase) -> None:
        if verb.label not in _VERBS:
            return
        after = [child for child in children if child.start > verb.start]
        objects = [c.head for c in after if c.label == "NP" and self.lemmas[c.head] not in _TIMES]
        if self.lemmas[verb.head] in ("be", "become", "became", "becomes", "becoming"):
            for word in objects[:1]:
                self.relations[word] = "nsubj" if self._existential(verb) else "xcomp"
            return
        for child in after:
            if child.label == "PP" and self.lemmas[child.start] == "by" and verb.label == "VBN":
                self.relations[child.head] = "obl:agent"
            elif child.label == "S" and child.head not in self.finite:
                self.relations[child.head] = "xcomp"
                if child.head in self.subjects:  # In "made him leave", UD sees an object.
                    objects.append(self.subjects.pop(child.head))
            elif child.label == "S" or (
                child.label == "SBAR"
                and (self.tags[child.start] != "IN" or self.lemmas[child.start] == "that")
                and self.tags[child.start] != "WRB"
            ):
                self.relations[child.head] = "ccomp"
        for word, relation in zip(objects[:2][::-1], ("obj", "iobj"), strict=False):
            self._attach(word, verb.head, relation)
            self.transitive.add(verb.head)

    def _mark_subject(self, label: str, children: list[_Phrase], head: _Phrase) -> None:
        others = [child for child in children if child is not head]
        if label == "S":  # The nearest noun phrase before the predicate, or else a clause
            before = [child for child in reversed(others) if child.start < head.start]
            clause = ["S", "SBAR"] if head.label == "VP" and head.head in self.finite else []
            subject = _first(before, ["NP"], clause)
        else:  # Inverted: the subject follows the verb.
            subject = _first(others, ["NP"])
        if subject and self.tags[subject.head] == "EX":
            self.relations[subject.head] = "expl"
        elif subject:
            self._attach_subject(subject, head.head)

    def _attach_subject(self, subject: _Phrase, head: int) -> None:
        relation = "csubj" if subject.label in _CLAUSES else "nsubj"
        self._attach(subject.head, head, relation + (":pass" if head in self.passive else ""))
        self.subjects[head] = subject.head
