"""The rules that turn phrase-structure trees into dependencies."""

import re

import pytest

from ctlib.corpora import fetch, load
from ctlib.corpora.source import Line
from ctlib.corpora.trees import Leaf, labelled_spans, tree_syntax

LEAF = re.compile(r"\(([^\s()]+)\s+([^\s()]+)\)")
ROLES = {"nsubj": "subject", "csubj": "subject", "obj": "object", "iobj": "object"}


def ptb_syntax(path):
    """Convert a file of bracketed trees by the same rules as CoNLL-2012's parse column."""
    trees = []
    for tree in path.read_text("utf-8").strip().split("\n\n"):
        leaves = [Leaf(word, tag) for tag, word in LEAF.findall(tree)]
        bits = re.findall(r"[^*]*\*\)*", "".join(LEAF.sub("*", tree).split()))
        trees.append((leaves, labelled_spans([(Line(path, 1), bit) for bit in bits], "parse")))
    return tree_syntax(trees)


def role(mention, syntax):
    return ROLES.get(syntax.relations[syntax.head_of(mention)].partition(":")[0], "other")


@pytest.mark.parametrize(
    ("tree", "relations"),
    [
        ("(S (NP (PRP I)) (VP (VBD gave) (NP (PRP her)) (NP (NN tea))))", "nsubj root iobj obj"),
        ("(S (NP (PRP I)) (VP (VBP am) (NP (NN art) (NN critic))))", "nsubj cop compound root"),
        ("(S (NP (EX There)) (VP (VBZ is) (NP (NN tea))))", "expl root nsubj"),
        ("(SQ (VBD Did) (NP (PRP he)) (VP (VB go) (NP (NN today))))", "aux nsubj root obl"),
        ("(S (VP (VB Let) (S (NP (PRP him)) (VP (VB go)))))", "root obj xcomp"),
        ("(NP (NP (NN man)) (SBAR (WHNP (WP who)) (S (VP (VBD left)))))", "root nsubj acl"),
        ("(NP (NP (NNP Ann) (POS 's)) (NN cat) (CC and) (NN dog))", "nmod:poss case root cc conj"),
        ("(S (S (VP (VBG Running))) (VP (VBZ helps)))", "csubj root"),
    ],
)
def test_tree_rules(save, tree, relations):
    assert " ".join(ptb_syntax(save("a.ptb", tree)).relations) == relations


def test_roles_from_gums_trees_agree_with_its_dependencies_as_the_manual_says(data):
    trees = {path.stem: ptb_syntax(path) for path in fetch("gum-trees", "test")}
    pairs = [
        (role(mention, document.syntax), role(mention, trees[document.id]))
        for document in load("ontogum", "test")
        for entity in document.entities
        for mention in entity
    ]
    assert len(pairs) == 3581
    assert round(100 * sum(right == found for right, found in pairs) / len(pairs), 1) == 98.5
    for kind in ("subject", "object", "other"):
        assert pairs.count((kind, kind)) > 0.95 * sum(kind in pair for pair in pairs)
