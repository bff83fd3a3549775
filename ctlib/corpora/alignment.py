"""Line up the words of a response with those of its key, or refuse it as another text."""

import html
import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate, zip_longest

from ctlib.corpora.source import quote
from ctlib.document import Document
from ctlib.errors import InputError

_BRACKETS = dict(zip(("LRB", "RRB", "LSB", "RSB", "LCB", "RCB"), "()[]{}", strict=True))
# How the Penn Treebank and OntoNotes write marks that their own formats need
ESCAPES = {f"-{case}-": mark for name, mark in _BRACKETS.items() for case in (name, name.lower())}
ESCAPES |= {"/.": ".", "/?": "?", "/-": "-"}
_QUOTES = str.maketrans("“”‘’`", "\"\"'''")
_MASK = re.compile(r".*[\[<](?:word|unk|mask)[\]>].*|x{2,}|[-_*]+", re.IGNORECASE)


def overt(document: Document) -> list[int]:
    """The offsets of the words that are no empty nodes."""
    empty = set(document.empty_nodes)
    return [i for i in range(len(document.words)) if i not in empty]


def letters(document: Document) -> list[str]:
    """What each word of the text adds to it, without spaces and in one spelling."""
    return [_spelt(document.words[i]) for i in overt(document)]


def _spelt(word: str) -> str:
    word = unicodedata.normalize("NFKD", "".join(word.split()))
    return ESCAPES.get(word, word).translate(_QUOTES).replace("''", '"')


def cover(response: Document, key: Document) -> dict[int, list[int]]:
    """The key's words that each of the response's overlaps. Empty nodes are left out."""
    offsets = overt(key)
    if (response.words, response.empty_nodes) == (key.words, key.empty_nodes):
        return {i: [i] for i in offsets}
    theirs, ours = letters(response), letters(key)
    if theirs == ours or "".join(theirs) != "".join(ours):
        _check_same_words(response, key)
        return {i: [word] for i, word in zip(overt(response), offsets, strict=True)}
    stops = list(accumulate(map(len, ours)))
    covered, start = {}, 0
    for i, word in zip(overt(response), theirs, strict=True):
        first = min(bisect_right(stops, start), len(ours) - 1)
        start += len(word)
        covered[i] = offsets[first : bisect_right(stops, start - 1) + 1]
    return covered


def _check_same_words(response: Document, key: Document) -> None:
    """Words may be spelt another way or be masked, but none may be another word."""
    theirs, ours = ([d.words[i] for i in overt(d)] for d in (response, key))
    masked = any(len(words) > 3 and len(set(words)) == 1 for words in (theirs, ours))
    for at, (a, b) in enumerate(zip_longest(theirs, ours)):
        if a is not None and b is not None and (masked or _alike(a, b)):
            continue
        shown = [quote(" ".join(words[max(at - 2, 0) : at + 3])) for words in (ours, theirs)]
        raise InputError(
            f"the prediction for {key.id} is of another text, with {len(theirs)} words for "
            f"{len(ours)}. At word {at + 1}, the key has {shown[0]} and the prediction {shown[1]}"
        )


def _alike(*words: str) -> bool:
    """Whether they have the same letters and digits, in any case and with any accents."""
    plain = {"".join(filter(str.isalnum, _spelt(html.unescape(w)).casefold())) for w in words}
    return len(plain) == 1 or any(map(_MASK.fullmatch, words))
