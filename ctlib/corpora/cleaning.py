"""Repair prose as people paste it, and remember where each character came from."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise

import ftfy
import numpy as np
from markdown_it import MarkdownIt
from mdit_py_plugins import colon_fence, dollarmath, footnote, front_matter, myst_blocks, myst_role

Step = tuple[str, str | Callable[[str], str]]  # A pattern, and what becomes of each match.

_EMOJI = r"[\u2600-\u266c\u2670-\u27bf\u2b50\U0001f000-\U0001faff\ufe0f]"
_CHARACTERS: list[Step] = [
    (r"&(?:amp;)*#?\w+;", partial(ftfy.fix_text, uncurl_quotes=False)),
    (r"[^\0-\x7f]{2,}", ftfy.fix_encoding),
    (r"[\0\xad\u200b-\u200f\u2060\ufeff\ud800-\udfff]|\x1b\[[\d;]*m", ""),  # Invisible
    (r"[\xa0\ufb00-\ufb06]|.[\u0300-\u036f]+", partial(unicodedata.normalize, "NFKC")),
    (r"\r\n?|[\v\f\x85\u2028\u2029]", "\n"),
    (r"´|(?<=\w)`(?=\w)", "'"),
    (r"(?s)<!--(?:(?!<!--).)*?-->", ""),
]
_MARKS: list[Step] = [
    (r"(?i)<br ?/?>", "\n"),
    (r"(?i)</?(?:p|div|li|h\d|blockquote)(?:\s[^<>]*)?>", "\n\n"),
    (r"(?i)</?[a-z]+(?:\s+[\w-]+=[^<>]*)? ?/?>", ""),
    (r"(?m)^[-=_*~#• \t]{3,}$", ""),  # A rule, such as `* * *`
    (r"(?<![\w*])[_*]++(?=\S)|(?<=[^\s_*])[_*]++(?!\w)", ""),  # Italics
    (r"(?:(?<=\S)|(?<=[.!?] ))\[(?:\d[\d, –-]*|[a-z]|citation needed)\](?![a-z])", ""),
    (r"(?:(?<=[.,;:!?\"”)])|(?<=[a-z]{3}))[¹²³⁰⁴-⁹]+", ""),  # A footnote, but not km²
    (rf"(?<!\bI ){_EMOJI}(?= *[A-Z])", "\n\n"),  # It stands for a full stop.
    (_EMOJI, " "),
    (r"(?:(?<=[.!?])|(?<=[.!?][”)]))(?=[A-Z][a-z])|(?<=[a-z ][a-z ][.!?])(?=[AI][ '’])", " "),
    # The tokeniser keeps `lamp;--she` and `lamp;she` whole, and so loses the pronoun.
    (r"-{2,}+|[—―]++|(?<!\d)–|–(?!\d)|(?<=[a-z][;!?])(?=[A-Za-z])", " {} ".format),
    (r"[^\S\n]{2,}|[^\S\n ]", " "),
    (r"(?m)^ | $", ""),
]
_LINK_END = re.compile(r"\](?:\([^)\s]*\))?")
_ENDS = {"link_close": _LINK_END, "image": _LINK_END, "footnote_ref": re.compile(r"\]")}


@dataclass(frozen=True)
class Prose:
    """A text, and for each character where it starts and stops in the text as it was given."""

    text: str
    places: np.ndarray  # [character, 2]

    def __getitem__(self, part: slice) -> "Prose":
        return Prose(self.text[part], self.places[part])

    def place(self, start: int, stop: int) -> tuple[int, int]:
        """Where `text[start:stop]` starts and stops in the text as it was given."""
        return int(self.places[start, 0]), int(self.places[stop - 1, 1])

    def edited(self, *steps: Step) -> "Prose":
        """The text after each step in turn. New characters take the place of all they replace."""
        prose = self
        for pattern, change in steps:
            texts, places, done = [], [], 0
            for match in re.finditer(pattern, prose.text):
                new = change if isinstance(change, str) else change(match[0])
                if new != match[0]:
                    start, stop = match.span()
                    texts += [prose.text[done:start], new]
                    places.append(prose.places[done:start])
                    places.append(np.tile(prose.place(start, stop), (len(new), 1)))
                    done = stop
            text = "".join(texts) + prose.text[done:]
            prose = Prose(text, np.concatenate([*places, prose.places[done:]]))
        return prose


def cleaned(text: str, markdown: bool) -> list[Prose]:
    """The words and punctuation of a text: in one piece, or for Markdown in one piece a block."""
    starts = np.arange(len(text), dtype=np.int32)
    prose = Prose(text, np.column_stack([starts, starts + 1])).edited(*_CHARACTERS)
    blocks = _without_markup(prose) if markdown else [prose]
    return [block.edited(*_MARKS) for block in blocks]


def _without_markup(prose: Prose) -> Iterator[Prose]:
    """The text of each heading, paragraph and list item. Code, tables and images are no prose."""
    source = prose.text
    line_starts = [match.start() for match in re.finditer("(?m)^", source)]
    for opening, block in pairwise(_markdown().parse(source)):
        if opening.type not in ("paragraph_open", "heading_open") or not block.children:
            continue
        # The parser knows only a block's lines, so each word is looked up in them.
        first_line = block.content.partition("\n")[0]
        start = at = source.index(first_line, line_starts[block.map[0]] if block.map else 0)
        kept: set[int] = set()
        for part in block.children:
            if part.type in _ENDS:
                skipped = _ENDS[part.type].search(source, at)
                at = skipped.end() if skipped else at
                continue
            for word in part.content.split():
                at = source.index(word, at) + len(word)
                kept.update(range(at - len(word), at))
        chosen = [i for i in range(start, at) if i in kept or source[i].isspace()]
        yield Prose("".join(source[i] for i in chosen), prose.places[chosen])


@cache
def _markdown() -> MarkdownIt:
    reader = MarkdownIt(options_update={"html": False}).enable(["table", "strikethrough"])
    # Writers indent paragraphs, which are no code. The other rules would respell the source.
    reader.disable(["code", "autolink", "entity", "text_join"])
    reader.use(front_matter.front_matter_plugin).use(footnote.footnote_plugin)
    reader.use(myst_blocks.myst_block_plugin).use(myst_role.myst_role_plugin)
    reader.use(dollarmath.dollarmath_plugin, allow_space=False, allow_digits=False)
    return reader.use(colon_fence.colon_fence_plugin)
