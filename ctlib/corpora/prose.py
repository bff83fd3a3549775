"""From prose as people save it to paragraphs, which no sentence crosses."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise

WIDEST_WRAP = 200  # Characters. No editor wraps at more, so a longer line is a whole paragraph.
FULL = 0.85  # Of the longest line. Lines wrapped in a proportional font differ by about that.

# Invisible characters go. No-break spaces, and the ligatures of text from a PDF, become plain.
_PLAIN = dict.fromkeys(map(ord, "\xad\u200b\u200e\u200f\u2060\ufeff"), "") | {
    code: unicodedata.normalize("NFKC", chr(code)) for code in (0xA0, *range(0xFB00, 0xFB07))
}
# The tokeniser keeps `lamp;--she` and `lamp;she` whole, and so loses the pronoun.
_GLUE = re.compile(r"-{2,}+|[—―]++|(?<!\d)–|–(?!\d)|(?<=[a-z][;!?])(?=[A-Za-z])")
_BULLET = re.compile(r"(?:[-*•◦▪·]|\d{1,2}[.)]) ")
_UNFINISHED = re.compile(
    r"(?:[,;&-]|\b(?:an?|the|and|or|but|of|to|in|on|at|by|for|from|with|Mrs?\.?|[DS][rt]\.|Ms\.))$"
)
_FINISHED = re.compile(r"[.!?…:][\"'’”)\]]*+$")
_OPENER = re.compile(r"[\"'‘“]?(?:The|An?|It|He|She|We|They|Th(?:is|ere)|In|On|When|My|Many) [a-z]")


def paragraphs(text: str, markdown: bool) -> list[str]:
    """Each paragraph or heading on one line, with its words set apart."""
    text = unicodedata.normalize("NFC", text).translate(_PLAIN)
    if markdown:
        text = "\n\n".join(_without_markup(text))
    lines = (" ".join(line.split()) for line in text.splitlines())
    # A blank line ends a paragraph, and so does a rule such as `* * *`.
    groups = groupby(lines, key=lambda line: not re.fullmatch(r"|[-=_*~#• ]{3,}+", line))
    found = (part for wordy, group in groups if wordy for part in _unwrapped(list(group)))
    return [" ".join(_GLUE.sub(r" \g<0> ", paragraph).split()) for paragraph in found]


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Join the lines that an editor wrapped, and part those where the writer pressed Enter."""
    width = max((len(line) for line in lines if " " in line), default=0)
    parts, fresh = [lines[0]], True  # A fresh line begins a sentence, as a heading does.
    for line, following in pairwise(lines):
        finished = bool(_FINISHED.search(line[-20:]))
        letter = next((c for c in following if c.isalnum()), "")
        opens = letter.isupper() or letter.isdigit() or _BULLET.match(following)
        room = len(line) + 1 + len(following.partition(" ")[0]) <= FULL * width
        titled = _OPENER.match(following) or (_in_title_case(line) and letter.isupper())
        early = (room or _BULLET.match(following)) if finished else (room and fresh)
        early = early or (titled and len(parts) == 1 and not finished)
        if opens and (early or len(line) > WIDEST_WRAP) and not _UNFINISHED.search(line[-20:]):
            if fresh and not finished and len(parts) > 1:  # A heading, after a full line.
                yield "".join(parts[:-1])
                del parts[:-1]
            yield "".join(parts)
            parts, fresh = [following], True
        else:
            hyphen = line.endswith("-") and line[-2:-1].isalpha()
            parts.append(following if hyphen else f" {following}")
            fresh = finished
    yield "".join(parts)


def _in_title_case(line: str) -> bool:
    long = [word for word in line.split() if len(word) > 4]
    return len(long) > 2 and not any(map(str.islower, long)) and not re.search(r"[,.(\d]", line)


def _without_markup(text: str) -> Iterator[str]:
    """The text of each heading, paragraph and list item. Code, tables and images are no prose."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    # Writers indent paragraphs and wrap them in tags, and must not lose them for it.
    reader = MarkdownIt().enable(["table", "strikethrough"]).disable(["code", "html_block"])
    for opening, token in pairwise(
        reader.use(front_matter_plugin).use(footnote_plugin).parse(text)
    ):
        if token.children and opening.type in ("paragraph_open", "heading_open"):
            yield "".join(
                part.content
                if part.type in ("text", "code_inline")
                else "\n" * (part.type.endswith("break") or part.content.startswith("<br"))
                for part in token.children
            )
