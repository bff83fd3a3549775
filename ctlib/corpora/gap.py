"""GAP (Webster et al., 2018): short texts, each with a pronoun and two names it may refer to."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from ctlib.corpora.files import Location
from ctlib.corpora.named import checksum, corpus_files
from ctlib.corpora.source import Line, quote, read_lines
from ctlib.document import Document, Mention
from ctlib.errors import InputError
from ctlib.options import explain

if TYPE_CHECKING:
    from spacy.tokens import Doc

_GENDERS = {
    **dict.fromkeys(("he", "him", "his"), "masculine"),
    **dict.fromkeys(("she", "her", "hers"), "feminine"),
}
_OPENERS = ("``", "`", "(", "[", "“")


@dataclass(frozen=True, slots=True)
class GapExample:
    """A row of GAP. `labels` says whether the pronoun refers to each of `names`, A and B.

    `gender` is the pronoun's, "masculine" or "feminine". The document has no entities or syntax.
    """

    document: Document
    pronoun: Mention
    names: tuple[Mention, Mention]
    labels: tuple[bool, bool]
    gender: str


class _Row(BaseModel):
    id: str = Field(min_length=1)
    text: str
    pronoun: str
    pronoun_offset: NonNegativeInt
    a: str
    a_offset: NonNegativeInt
    a_coref: bool
    b: str
    b_offset: NonNegativeInt
    b_coref: bool


def load_gap(split: str) -> tuple[GapExample, ...]:
    """GAP's "train" (which it calls development), "dev" (validation) or "test" examples."""
    return read_gap(*corpus_files("gap", split))


def gap_checksum() -> str:
    """A SHA-256 of GAP's content and splits, which needs no download."""
    return checksum("gap")


def read_gap(path: Location) -> tuple[GapExample, ...]:
    """The examples of a file in GAP's format, in its order.

    spaCy's rules for English find words and sentences, with no model. The pronoun is always a
    word of its own, and a name grows to whole words.
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError("no such file", path)
    examples: dict[str, GapExample] = {}
    for line, row in _rows(path):
        if row.id in examples:
            raise line.error(f"the ID {quote(row.id)} is used twice")
        examples[row.id] = _example(line, row)
    if not examples:
        raise InputError("the file holds no example under a header", path)
    return tuple(examples.values())


def _rows(path: Path) -> Iterator[tuple[Line, _Row]]:
    reader = csv.reader((line.text for line in read_lines(path)), delimiter="\t", strict=True)
    rows = (cells for cells in reader if any(map(str.strip, cells)))
    try:
        header = [name.strip().lower().replace("-", "_") for name in next(rows, ())]
        wrong = [name for name in _Row.model_fields if header.count(name) != 1]
        if wrong:
            cause = f"expected GAP's tab-separated header, with one each of {', '.join(wrong)}"
            raise InputError(cause, path, reader.line_num or None)
        for cells in rows:
            row = dict(zip_longest(header, map(str.strip, cells)))
            if row["text"]:  # Offsets count from the very start of the text, padding and all.
                row["text"] = cells[header.index("text")]
            yield Line(path, reader.line_num), _Row.model_validate(row)
    except ValidationError as error:
        raise InputError(explain(error), path, reader.line_num) from None
    except csv.Error as error:
        cause = f"a cell is too long, or its quotation marks do not pair up ({error})"
        raise InputError(cause, path, reader.line_num) from None


def _example(line: Line, row: _Row) -> GapExample:
    gender = _GENDERS.get(row.pronoun.lower())
    if not gender:
        raise line.error(f"the pronoun {quote(row.pronoun)} is not one of {', '.join(_GENDERS)}")
    cuts = (row.pronoun_offset, row.pronoun_offset + len(row.pronoun))
    spans, sentence_starts = _words(_splitter()(row.text), cuts)

    def mention(words: str, start: int) -> Mention:
        stop = start + len(words)
        if not words or row.text[start:stop] != words:
            found = quote(row.text[start : stop + 10])
            raise line.error(f"at offset {start} the text has {found}, and not {quote(words)}")
        return Mention.of([i for i, (a, b) in enumerate(spans) if a < stop and start < b])

    words = tuple(row.text[start:stop] for start, stop in spans)
    return GapExample(
        Document(row.id, words, sentence_starts, singletons=False),
        mention(row.pronoun, row.pronoun_offset),
        (mention(row.a, row.a_offset), mention(row.b, row.b_offset)),
        (row.a_coref, row.b_coref),
        gender,
    )


def _words(doc: "Doc", cuts: tuple[int, ...]) -> tuple[list[tuple[int, int]], tuple[int, ...]]:
    """Each word's characters, with no word lying across a cut, and each sentence's first word."""
    spans: list[tuple[int, int]] = []
    starts = {0}
    for token in doc:
        if token.is_sent_start:
            # spaCy leaves all punctuation after a full stop, even an opening quote, behind.
            first = token.i
            while first and doc[first - 1].text in _OPENERS and not doc[first - 1].whitespace_:
                first -= 1
            starts.add(len(spans) - (token.i - first))
        if not token.is_space:
            start, stop = token.idx, token.idx + len(token)
            edges = [start, *(cut for cut in cuts if start < cut < stop), stop]
            spans += pairwise(edges)
    return spans, tuple(sorted(starts - {len(spans)}))


@cache
def _splitter() -> Any:
    try:
        import spacy
    except ImportError as error:
        raise InputError("splitting GAP's text needs spaCy: pip install spacy") from error
    nlp = spacy.blank("en")
    nlp.tokenizer.add_special_case("``", [{"ORTH": "``"}])  # GAP's opening quotation mark.
    nlp.add_pipe("sentencizer")
    return nlp
