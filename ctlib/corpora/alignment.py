"""Line up the words of a response with those of its key, or refuse it as another text."""

import html
import re
import unicodedata
import warnings
from bisect import bisect_right
from itertools import accumulate, zip_longest

from ctlib.corpora.source import quote
from ctlib.document import Document
from ctlib.errors import InputError

_BRACKETS = dict(zip(("LRB", "RRB", "LSB", "RSB", "LCB", "RCB"), "()[]{}", strict=True))
_RESPELT = {f"-{case}-": mark for name, mark in _BRACKETS.items() for case in (name, name.lower())}
_RESPELT |= {"``": '"', "''": '"', "/.": ".", "/?": "?", "/-": "-"}
_QUOTES = str.maketrans("“”‘’`", "\"\"'''")
_MASK = re.compile(r"[\[<](?:word|unk|mask)[\]>]|x{2,}", re.IGNORECASE)


def letters(document: Document) -> list[str]:
    """What each word of the text adds to it, without spaces and in one spelling."""
    return [_spelt(document.words[i]) for i in overt(document)]


def _spelt(word: str) -> str:
    word = unicodedata.normalize("NFD", "".join(word.split()))
    return _RESPELT.get(word) or word.translate(_QUOTES)


def overt(document: Document) -> list[int]:
    """The offsets of the words that are no empty nodes."""
    empty = set(document.empty_nodes)
    return [i for i in range(len(document.words)) if i not in empty]


def cover(response: Document, key: Document) -> dict[int, range]:
    """The key's words that each of the response's overlaps. Empty nodes are left out."""
    if (response.words, response.empty_nodes) == (key.words, key.empty_nodes):
        return {i: range(i, i + 1) for i in overt(key)}
    theirs, ours, offsets = letters(response), letters(key), overt(key)
    if theirs != ours and "".join(theirs) == "".join(ours):
        stops = list(accumulate(map(len, ours)))
        pairs = [
            (
                min(bisect_right(stops, stop - len(word)), len(ours) - 1),
                bisect_right(stops, stop - 1),
            )
            for word, stop in zip(theirs, accumulate(map(len, theirs)), strict=True)
        ]
    else:
        if theirs != ours:
            _check_same_text(response, key)
        pairs = [(i, i) for i in range(len(ours))]
    covered = (range(offsets[first], offsets[last] + 1) for first, last in pairs)
    return dict(zip(overt(response), covered, strict=True))


def _check_same_text(response: Document, key: Document) -> None:
    """Word for word, a few may differ: tools mangle rare characters, and people mend typos."""
    theirs, ours = ([d.words[i] for i in overt(d)] for d in (response, key))
    pairs = list(zip_longest(_comparable(theirs), _comparable(ours)))
    compared = [(i, a != b) for i, (a, b) in enumerate(pairs) if "" not in (a, b) or None in (a, b)]
    if not (differing := [i for i, differs in compared if differs]):
        return
    at = differing[0]
    shown = [quote(" ".join(words[max(at - 2, 0) : at + 3])) for words in (ours, theirs)]
    first = f"first at word {at + 1}: the key has {shown[0]} and the prediction {shown[1]}"
    if len(theirs) != len(ours):
        cause = f"has {len(ours)} words, but its prediction has {len(theirs)} and other text"
        raise InputError(f"{key.id} {cause}, {first}")
    cause = f"{len(differing)} of {len(ours)} words differ, {first}"
    run = "111" in "".join(str(int(differs)) for _, differs in compared)
    if run or len(differing) > len(compared) / 4:
        raise InputError(f"the prediction for {key.id} is of another text: {cause}")
    warnings.warn(f"{key.id}: {cause}", stacklevel=2)


def _comparable(words: list[str]) -> list[str]:
    """Each word's letters, without case or accents. A mask has none, and so matches any word."""
    plain = (_spelt(html.unescape(word)).casefold() for word in words)
    kept = ["" if _MASK.fullmatch(w) else "".join(filter(str.isalpha, w)) for w in plain]
    return [""] * len(kept) if len(kept) > 3 and len(set(kept)) == 1 else kept
