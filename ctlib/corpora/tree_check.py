"""A check on our tree rules: GUM has both trees and dependencies for the same words."""

import re
from collections import Counter
from typing import TYPE_CHECKING

from ctlib.corpora.download import fetch
from ctlib.corpora.named import load
from ctlib.corpora.source import read_lines
from ctlib.corpora.trees import Leaf, tree_syntax
from ctlib.document import Mention, Syntax

if TYPE_CHECKING:
    import pandas as pd

_BRACKET = re.compile(r"\(([^\s()]+)\s+([^\s()]+)\)|\(([^\s()]+)|\)")
_ROLES = {"nsubj": "subject", "csubj": "subject", "obj": "object", "iobj": "object"}


def role_agreement(split: str = "test") -> "pd.DataFrame":
    """How well grammatical roles from GUM's trees match those from its dependencies.

    A row for each role gives OntoGUM's mentions with that role by the dependencies, and the
    trees' precision and recall. In the row "all", both are the share of mentions that agree.
    """
    import pandas as pd

    documents = load("ontogum", split)
    trees = {path.stem: path for path in fetch("gum-trees", split)}
    pairs: Counter[tuple[str, str]] = Counter()
    for document in documents:
        converted = ptb_syntax("".join(read_lines(trees[document.id])))
        assert document.syntax and len(converted.heads) == len(document.words)
        for entity in document.entities:
            pairs.update((_role(m, document.syntax), _role(m, converted)) for m in entity)
    rows = {}
    for role in ("subject", "object", "other"):
        gold = sum(n for (expected, _), n in pairs.items() if expected == role)
        found = sum(n for (_, given), n in pairs.items() if given == role)
        rows[role] = (gold, pairs[role, role] / found, pairs[role, role] / gold)
    agreed = sum(pairs[role, role] for role in rows) / pairs.total()
    rows["all"] = (pairs.total(), agreed, agreed)
    return pd.DataFrame.from_dict(rows, "index", columns=["mentions", "precision", "recall"])


def ptb_syntax(text: str) -> Syntax:
    """Convert bracketed trees by the same rules as CoNLL-2012's parse column."""
    trees = []
    leaves: list[Leaf] = []
    phrases: list[tuple[int, int, str]] = []
    stack = []
    for tag, word, label in _BRACKET.findall(text):
        if word:
            leaves.append(Leaf(word, tag))
        elif label:
            stack.append((len(leaves), label))
        else:
            start, label = stack.pop()
            phrases.append((start, len(leaves) - 1, label))
            if not stack:
                trees.append((leaves, phrases))
                leaves, phrases = [], []
    return tree_syntax(trees)


def _role(mention: Mention, syntax: Syntax) -> str:
    return _ROLES.get(syntax.relations[syntax.head_of(mention)].partition(":")[0], "other")
