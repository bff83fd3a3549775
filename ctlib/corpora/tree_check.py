"""A check on our tree rules: GUM has both trees and dependencies for the same words."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ctlib.corpora.download import fetch
from ctlib.corpora.named import load
from ctlib.corpora.source import Line
from ctlib.corpora.trees import Leaf, labelled_spans, tree_syntax
from ctlib.document import Mention, Syntax

if TYPE_CHECKING:
    import pandas as pd

_LEAF = re.compile(r"\(([^\s()]+)\s+([^\s()]+)\)")
_ROLES = {"nsubj": "subject", "csubj": "subject", "obj": "object", "iobj": "object"}


def role_agreement(split: str = "test") -> "pd.DataFrame":
    """How well grammatical roles from GUM's trees match those from its dependencies.

    A row for each role gives OntoGUM's mentions with that role by the dependencies, and the
    trees' precision and recall. In the row "all", both are the share of mentions that agree.
    """
    import pandas as pd

    trees = {path.stem: ptb_syntax(path) for path in fetch("gum-trees", split)}
    pairs = []
    for document in load("ontogum", split):
        assert document.syntax
        for entity in document.entities:
            pairs += [(_role(m, document.syntax), _role(m, trees[document.id])) for m in entity]
    gold, found = (pd.Series(roles) for roles in zip(*pairs, strict=True))
    agreed = gold == found
    rows = {}
    for role in ("subject", "object", "other"):
        rows[role] = (sum(gold == role), agreed[found == role].mean(), agreed[gold == role].mean())
    rows["all"] = (len(gold), agreed.mean(), agreed.mean())
    return pd.DataFrame.from_dict(rows, "index", columns=["mentions", "precision", "recall"])


def ptb_syntax(path: Path) -> Syntax:
    """Convert a file of bracketed trees by the same rules as CoNLL-2012's parse column."""
    trees = []
    for tree in path.read_text("utf-8").strip().split("\n\n"):
        leaves = [Leaf(word, tag) for tag, word in _LEAF.findall(tree)]
        bits = re.findall(r"[^*]*\*\)*", "".join(_LEAF.sub("*", tree).split()))
        trees.append((leaves, labelled_spans([(Line(path, 1), bit) for bit in bits], "parse")))
    return tree_syntax(trees)


def _role(mention: Mention, syntax: Syntax) -> str:
    return _ROLES.get(syntax.relations[syntax.head_of(mention)].partition(":")[0], "other")
