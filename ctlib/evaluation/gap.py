"""GAP's scores, as its own scorer computes them, from a resolver's entities."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ctlib.corpora import GapExample
from ctlib.document import Entities, Mention
from ctlib.evaluation.scores import count_columns, ratio

_GENDERS = ("masculine", "feminine")
_OUTCOMES = ("true_positives", "false_positives", "false_negatives")
GAP_COUNTS = tuple(f"{gender}_{outcome}" for gender in _GENDERS for outcome in _OUTCOMES)

_POSSESSIVES = {"'s", "’s", "'", "’"}
_CONJUNCTIONS = {"and", "or", "&"}
# Prepositions and relative pronouns. A noun phrase's head comes before the first of them.
_LINKS = {
    *("about", "after", "against", "as", "at", "before", "behind", "between", "by", "for"),
    *("from", "in", "like", "near", "of", "on", "than", "to", "under", "with"),
    *("that", "which", "who", "whom", "whose"),
}
_ASIDES = {",", "(", ")", "[", ":", ";", ".", "--", "–", "—", "himself", "herself"}
_QUOTES = {"``", "`", "''", '"', "“", "”"}


def gap_answers(example: GapExample, predicted: Entities) -> tuple[bool, bool]:
    """Whether a resolver takes the pronoun to refer to name A, and to name B.

    It does if an entity holds both the pronoun and a mention of the name, at the name's place in
    the text. A mention is of a name if it lies within the name, or if it overlaps the name and
    the name heads it. With no parse, the name is taken to head the mention unless:

    - a preposition or relative pronoun comes anywhere before it ("the wife of Jo"), or a
      conjunction just before it ("Al and Jo"); or
    - after it, and any more capitalised words, the phrase goes on to another noun ("Jo 's son",
      "the Jo era", "Jo and Al") and not to an aside, a preposition or a relative clause.

    So "Jo 's", "the singer Jo Doe", "his wife , Jo" and "Jo , who sang" are mentions of Jo.
    """
    mentions = [m for entity in predicted if example.pronoun in entity for m in entity]
    words = example.document.words
    a, b = (any(_is_of(m, name, words) for m in mentions) for name in example.names)
    return a, b


def _is_of(mention: Mention, name: Mention, words: tuple[str, ...]) -> bool:
    if not set(mention.words) & set(name.words):
        return False
    before = words[mention.start : name.start]
    free = {word for left, word in pairwise(("", *before)) if left != "-"}  # Not "son - in - law".
    if free & _LINKS or _CONJUNCTIONS.intersection(before[-1:]):
        return False
    last = mention.end - (words[mention.end] in _POSSESSIVES)
    after = words[name.end + 1 : last + 1]
    # GAP often marks part of a name, such as "Jo" in "Jo `` Red '' Doe - Smith".
    rest = [word for word in after if not (word[0].isupper() or word in _QUOTES or word == "-")]
    return not rest or rest[0] in _LINKS or rest[0] in _ASIDES


def gap_count(example: GapExample, predicted: Entities) -> np.ndarray:
    """The six `GAP_COUNTS` of one example. Add them over examples, then call `gap_scores`."""
    gold, answers = np.array(example.labels), np.array(gap_answers(example, predicted))
    counts = np.zeros((len(_GENDERS), len(_OUTCOMES)))
    outcomes = [gold & answers, ~gold & answers, gold & ~answers]
    counts[_GENDERS.index(example.gender)] = np.sum(outcomes, axis=1)
    return counts.ravel()


def gap_scores(counts: ArrayLike) -> dict[str, Any]:
    """The "masculine", "feminine" and "overall" F1 as fractions, and the "bias".

    The bias is feminine F1 over masculine F1, and NaN where either is 0, as GAP's scorer gives
    none there. The last axis of `counts` is `GAP_COUNTS`, and each value has the shape of the
    other axes.
    """
    masculine, feminine = np.split(count_columns(counts, GAP_COUNTS), len(_GENDERS))
    m, f = _f1(*masculine), _f1(*feminine)
    bias = ratio(f, np.where(m * f > 0, m, np.nan))
    return {"masculine": m, "feminine": f, "bias": bias, "overall": _f1(*(masculine + feminine))}


def _f1(found: np.ndarray, invented: np.ndarray, missed: np.ndarray) -> Any:
    return ratio(2 * found, 2 * found + invented + missed)
