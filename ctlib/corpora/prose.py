"""Cut prose into paragraphs, which no sentence crosses, and those into sentences."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

import sentencex

from ctlib.corpora.cleaning import Prose, cleaned

WIDEST_WRAP = 200  # Characters. No editor wraps at more, so a longer line is a whole paragraph.
FULL = 0.85  # Of the longest line. Lines wrapped in a proportional font differ by about that.

_BULLET = re.compile(r"(?:[-*•◦▪·]|\d{1,2}[.)]) ")
_UNFINISHED = re.compile(
    r"(?:[,;&-]|\b(?:an?|the|and|or|but|of|to|in|on|at|by|for|from|with|Mrs?\.?|[DS][rt]\.|Ms\.))$"
)
_FINISHED = re.compile(r"[.!?…:][\"'’”)\]]*+$")
_OPENER = re.compile(r"[\"'‘“]?(?:The|An?|It|He|She|We|They|Th(?:is|ere)|In|On|When|My|Many) [a-z]")
_QUOTES = re.compile(r"[\"“”]|(?<!\w)['‘’]|['’](?!\w)|(?<=[.!?])\)|\((?=[^()]*[.!?]\))")
# Before a capital, these are words and names. sentencex takes `me.` and `Ida.` for states.
_WHOLE_WORD = re.compile(
    r"(?<![\w.])((?!vs|cf)[a-z]{2,}|Al|Art|Bart|DC|Ida|Ken|LA|May|Mo|No|OK|Penn)\.(?= +[A-Z])"
)
_WHO_SPOKE = re.compile(
    r"(?<=[.!?][\"'’”)] )(?:[a-z]|(?:[A-Z][\w.]* ){1,3}"
    r"(?:said|says|asked|asks|cried|called|shouted|yelled|exclaimed|replied|whispered)\b)"
)


def paragraphs(text: str, markdown: bool) -> Iterator[Prose]:
    """Each paragraph or heading on one line, with its words set apart."""
    for block in cleaned(text, markdown):
        for match in re.finditer(r".+(?:\n.+)*", block.text):
            lines = match[0].split("\n")
            edges = list(accumulate((len(line) + 1 for line in lines), initial=match.start()))
            for first, after in pairwise([*_first_lines(lines), len(lines)]):
                wrapped = block[edges[first] : edges[after] - 1]
                yield wrapped.edited((r"(?<=[^\W\d]-)\n", ""), (r"\n", " "))


def sentences(text: str, markdown: bool = False) -> Iterator[Prose]:
    """Each sentence, without the white space around it."""
    for paragraph in paragraphs(text, markdown):
        line = paragraph.text
        starts = {0}
        # sentencex would keep a whole speech in one sentence, if it saw the quotation marks.
        plain = _WHOLE_WORD.sub(r"\1!", _QUOTES.sub(" ", line))
        for found in sentencex.get_sentence_boundaries("en", plain)[1:]:
            letter = found["end_index"] - len(found["text"].lstrip())
            start = line.rfind(" ", 0, letter) + 1
            opens = not any(map(str.isalnum, line[start:letter])) and letter < len(line)
            if (
                opens
                and not _WHO_SPOKE.match(line, start)
                and not _BULLET.fullmatch(line, 0, start)
            ):
                starts.add(start)
        for start, after in pairwise([*sorted(starts), len(line) + 1]):
            yield paragraph[start : after - 1]


def _first_lines(lines: list[str]) -> list[int]:
    """The lines before which the writer pressed Enter. An editor wrapped the others."""
    width = max((len(line) for line in lines if " " in line), default=0)
    firsts, fresh = [0], True  # A fresh line begins a sentence, as a heading does.
    for i, (line, following) in enumerate(pairwise(lines)):
        finished = bool(_FINISHED.search(line[-20:]))
        letter = next((c for c in following if c.isalnum()), "")
        bullet = bool(_BULLET.match(following))
        opens = letter.isupper() or letter.isdigit() or bullet
        room = len(line) + 1 + len(following.partition(" ")[0]) <= FULL * width
        if finished:
            early = room or bullet
        else:
            titled = _OPENER.match(following) or (_in_title_case(line) and letter.isupper())
            early = (room and fresh) or (bool(titled) and firsts[-1] == i)
        if opens and (early or len(line) > WIDEST_WRAP) and not _UNFINISHED.search(line[-20:]):
            if fresh and not finished and firsts[-1] < i:  # A heading, after a full line.
                firsts.append(i)
            firsts.append(i + 1)
        fresh = finished or firsts[-1] == i + 1
    return firsts


def _in_title_case(line: str) -> bool:
    long = [word for word in line.split() if len(word) > 4]
    return len(long) > 2 and not any(map(str.islower, long)) and not re.search(r"[,.(\d]", line)
