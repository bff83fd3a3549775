"""Score a column of a CSV file, a few rows at a time, so that an interrupted run can resume."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from pydantic import TypeAdapter, ValidationError

from ctlib import corpora
from ctlib.centering.settings import DEFAULTS, Settings
from ctlib.corpora.files import Location
from ctlib.errors import InputError
from ctlib.essays.analysis import resolve_with
from ctlib.essays.results import Essay, EssayScores
from ctlib.essays.scoring import COPIES, Progress, Scorer
from ctlib.files import digest
from ctlib.folders import data_folder
from ctlib.predictions import resolved

_ENTRY = TypeAdapter(tuple[str, Essay])  # A line of the journal: a row's key and its scores
# Python's engine refuses a row with too many cells wherever it stands in a chunk.
_AS_TEXT = {"engine": "python", "header": None, "dtype": str, "na_filter": False}
_AS_TEXT |= {"skip_blank_lines": False, "skipinitialspace": True}


def score_table(
    path: Location,
    text_column: str,
    resolve: Any = None,
    settings: Settings = DEFAULTS,
    copies: int = COPIES,
    progress: Progress = None,
    *,
    id_column: str | None = None,
    resolver_name: str = "",
) -> EssayScores:
    """`score` for each row of a CSV file. The result's table starts with the file's other columns.

    A text is named by its cell in `id_column`, or else by its row. After an interruption, the same
    call goes on where it stopped. A resolver counts as the same if it has the same
    `resolver_name`, and finds the same entities in the sample corpus.
    """
    import pandas as pd

    path = Path(path).expanduser()
    scorer = Scorer(resolve, settings, copies, progress)
    columns = [text_column, id_column or text_column]
    others, keys, words = [], [], []
    for rows in _rows(path, columns):  # The whole file is checked before the long work.
        others.append(rows.drop(columns=text_column))
        keys += [digest(*cells) for cells in rows[columns].itertuples()]
        words += [len(text.split()) for text in rows[text_column]]

    probe = resolved(corpora.load("sample", "test"), resolve_with(resolve))
    scoring = settings.signature if settings.cacheable else uuid4().hex
    run = digest(str(path.resolve()), scoring, scorer.copies, resolver_name, repr(probe))
    journal = data_folder() / "unfinished" / f"{run}.jsonl"
    done = dict(_entries(journal))
    if done and progress:
        progress(f"going on after the {len(done):,} rows that an earlier run scored")
    scorer.words = sum(n for key, n in zip(keys, words, strict=True) if key not in done)
    essays = []
    for rows in _rows(path, columns):
        for row, text, name in rows[columns].itertuples():
            key = digest(row, text, name)
            label = name if id_column and name.strip() else f"row {row}"
            essays.append(done.get(key) or scorer.of_text(text, label))
            if essays[-1] and key not in done:
                with journal.open("ab") as file:
                    file.write(b"\n" + _ENTRY.dump_json((key, essays[-1])))
    journal.unlink(missing_ok=True)
    return EssayScores(essays, scorer.copies, scorer.failed, pd.concat(others))


def _entries(journal: Path) -> Iterator[tuple[str, Essay]]:
    journal.parent.mkdir(parents=True, exist_ok=True)
    journal.touch(0o600)
    with journal.open("rb") as file:
        for line in file:
            with suppress(ValidationError):  # A run may have been killed as it wrote.
                yield _ENTRY.validate_json(line)


def _rows(path: Path, columns: list[str]) -> Iterator[Any]:
    """Frames of the rows that are not empty, as text, and numbered as in a spreadsheet."""
    import pandas as pd

    try:
        separator, above, names = _header(path, columns)
        with pd.read_csv(path, sep=separator, skiprows=above, chunksize=200, **_AS_TEXT) as chunks:
            for chunk in chunks:
                rows = chunk.loc[1:].fillna("").set_axis(names, axis="columns")
                rows.index += above + 1
                yield rows[rows.map(str.strip).ne("").any(axis="columns")]
    except UnicodeDecodeError:
        raise InputError("the text is not UTF-8; save it as CSV in UTF-8", path) from None
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"{error}; are the texts in quotation marks?", path) from None


def _header(path: Path, columns: list[str]) -> tuple[str, int, list[str]]:
    """The separator, how many rows (such as a title) stand above the header, and its names."""
    found = []
    for separator in "\x1f,;\t|":  # The first is in no text, for a file of one column.
        with path.open(encoding="utf-8-sig", newline="") as file:
            top = islice(csv.reader(file, delimiter=separator, skipinitialspace=True), 10)
            found += [(separator, n, [cell.strip() for cell in row]) for n, row in enumerate(top)]
    headers = [header for header in found if columns[0] in header[2]]
    # Without the column, the header is probably the first row with several names.
    headers = headers or [h for h in found if sum(map(bool, h[2])) > 1] or found or [(",", 0, [])]
    separator, above, names = min(headers, key=lambda header: (header[1], -len(header[2])))
    for column in columns:
        if names.count(column) != 1:
            listed = ", ".join(f"{name!r:.40}" for name in names) or "none"
            raise InputError(f"expected one column {column!r}; the columns are {listed}", path)
    return separator, above, names
