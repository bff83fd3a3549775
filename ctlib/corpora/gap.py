"""GAP (Webster et al., 2018): short texts, each with a pronoun and two names it may refer to."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctlib.corpora.download import combined_sha256, fetch, pinned
from ctlib.corpora.files import Location
from ctlib.corpora.named import check_split
from ctlib.corpora.source import quote, read_lines
from ctlib.document import Document, Mention
from ctlib.errors import InputError

if TYPE_CHECKING:
    from spacy.tokens import Doc

_COLUMNS = (
    *("ID", "Text", "Pronoun", "Pronoun-offset"),
    *("A", "A-offset", "A-coref", "B", "B-offset", "B-coref"),
)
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


def load_gap(split: str) -> tuple[GapExample, ...]:
    """GAP's "train" (which it calls development), "dev" (validation) or "test" examples."""
    check_split(split)
    (path,) = fetch("gap", split)
    return read_gap(path)


def gap_checksum() -> str:
    """A SHA-256 of GAP's content and splits, which needs no download."""
    return combined_sha256(pinned("gap"))


def read_gap(path: Location) -> tuple[GapExample, ...]:
    """The examples of a file in GAP's format, in its order.

    spaCy's rules for English find words and sentences, with no model. The pronoun is always a
    word of its own, and a name grows to whole words.
    """
    path, split_text = Path(path).expanduser(), _splitter()
    if not path.is_file():
        raise InputError("no such file", path)
    examples: dict[str, GapExample] = {}
    for line, row in _rows(path):
        try:
            example = _example(row, split_text(row["Text"]))
        except InputError as error:
            raise InputError(str(error), path, line) from None
        if examples.setdefault(example.document.id, example) is not example:
            raise InputError(f"the ID {quote(example.document.id)} is used twice", path, line)
    if not examples:
        raise InputError("the file holds no example", path)
    return tuple(examples.values())


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells by column."""
    reader = csv.reader(read_lines(path), delimiter="\t", strict=True)
    rows = (cells for cells in reader if any(map(str.strip, cells)))
    try:
        header = [name.strip().lower() for name in next(rows, ())]
        if wrong := [name for name in _COLUMNS if header.count(name.lower()) != 1]:
            cause = "expected a tab-separated header in the first row, with one each of "
            raise InputError(cause + ", ".join(wrong), path, reader.line_num or None)
        columns = {name: header.index(name.lower()) for name in _COLUMNS}
        for cells in rows:
            if len(cells) <= max(columns.values()):
                cause = f"expected {len(header)} tab-separated cells, not {len(cells)}"
                raise InputError(cause, path, reader.line_num)
            # Offsets count from the very start of the text, so it alone keeps its padding.
            row = {name: cells[i].strip() for name, i in columns.items()}
            yield reader.line_num, row | {"Text": cells[columns["Text"]]}
    except csv.Error as error:
        cause = f"a cell is too long, or its quotation marks do not pair up ({error})"
        raise InputError(cause, path, reader.line_num) from None


def _example(row: dict[str, str], doc: "Doc") -> GapExample:
    if not row["ID"]:
        raise InputError("the ID is empty")
    if (gender := _GENDERS.get(row["Pronoun"].lower())) is None:
        raise InputError(f"the pronoun {quote(row['Pronoun'])} is not one of {', '.join(_GENDERS)}")
    pronoun, a, b = (_characters(row, column) for column in ("Pronoun", "A", "B"))
    spans, sentence_starts = _words(doc, cuts=pronoun)

    def mention(start: int, stop: int) -> Mention:
        touched = [i for i, (left, right) in enumerate(spans) if left < stop and start < right]
        return Mention(touched[0], touched[-1])

    words = tuple(row["Text"][start:stop] for start, stop in spans)
    return GapExample(
        Document(row["ID"], words, sentence_starts, singletons=False),
        mention(*pronoun),
        (mention(*a), mention(*b)),
        (_label(row, "A-coref"), _label(row, "B-coref")),
        gender,
    )


def _characters(row: dict[str, str], column: str) -> tuple[int, int]:
    """Where in the text a column's pronoun or name starts and stops."""
    words, offset = row[column], row[f"{column}-offset"].removesuffix(".0")
    if not offset.isdecimal():
        raise InputError(f"{column}-offset must be a whole number, not {quote(offset)}")
    start, stop = int(offset), int(offset) + len(words)
    if not words or row["Text"][start:stop] != words:
        raise InputError(
            f"{column} is {quote(words)}, but at {column}-offset {start} "
            f"the text has {quote(row['Text'][start : stop + 10])}"
        )
    return start, stop


def _label(row: dict[str, str], column: str) -> bool:
    if row[column].lower() not in ("true", "false"):
        raise InputError(f"{column} must be TRUE or FALSE, not {quote(row[column])}")
    return row[column].lower() == "true"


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
