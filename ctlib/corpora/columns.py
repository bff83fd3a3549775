"""Tell which column of a CoNLL document holds the words. Coreference is always in the last."""

import re
from itertools import pairwise

_NUMBER = re.compile(r".*\d")  # Such as 4, 4-5 or s2_t4
BLANK = {"-", "_", "*", ""}

# A column is n (numbers), _ (blank), c (constant: a name, or masked words) or w (anything else).
# The first layout that fits a document's columns wins, and its group is the words.
_LAYOUTS = (
    r"[cn][cn_]n([wc]).*",  # CoNLL-2012 and LitBank: document, part, index, word
    r"[cn][cn_]n(_)(?:[^w]*|.{3,})",  # The same, masked
    r"[cn]*(w).*",  # SemEval-2010, CoNLL-U, GUM and others: any numbers, then the word
    r"n(c)[^w]*",  # From here on nothing looks like words, so there is none to miss.
    r"[^w]{3}([^w])[^w]*",
    r"[^w]{0,2}([^w])",
)


def word_column(sentences: list[list[list[str]]]) -> int | None:
    """The words' column, from 0, or None if the layout is unknown or could be read two ways."""
    width = min(len(cells) for sentence in sentences for cells in sentence)
    kinds = "".join(_kind([[row[i] for row in s] for s in sentences]) for i in range(width - 1))
    matches = (re.fullmatch(layout, kinds) for layout in _LAYOUTS)
    return next((match.start(1) for match in matches if match), None)


def _kind(column: list[list[str]]) -> str:
    values = {cell for sentence in column for cell in sentence}
    if values <= BLANK:
        return "_"
    if all(map(_NUMBER.fullmatch, values)):
        return "n"
    pairs = [pair for sentence in column for pair in pairwise(sentence)]
    changes = sum(a != b for a, b in pairs)
    return "c" if len(values) == 1 or changes < len(pairs) / 4 else "w"
