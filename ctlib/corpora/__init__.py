"""Read corpora, predictions and text into Documents, and write them out again."""

from ctlib.corpora.brackets import from_brackets
from ctlib.corpora.download import fetch
from ctlib.corpora.ellipse import load_ellipse
from ctlib.corpora.files import Location, files_in, named_format
from ctlib.corpora.formats import read
from ctlib.corpora.gap import GapExample, gap_checksum, load_gap, read_gap
from ctlib.corpora.named import CORPORA, FOLDS, SPLITS, checksum, load
from ctlib.corpora.parsing import from_spacy, parse_text, with_syntax
from ctlib.corpora.predictions import predicted_ids, read_predictions
from ctlib.corpora.source import printable
from ctlib.corpora.writing import json_record, write, written_format

__all__ = [
    "CORPORA",
    "FOLDS",
    "SPLITS",
    "GapExample",
    "Location",
    "checksum",
    "fetch",
    "files_in",
    "from_brackets",
    "from_spacy",
    "gap_checksum",
    "json_record",
    "load",
    "load_ellipse",
    "load_gap",
    "named_format",
    "parse_text",
    "predicted_ids",
    "printable",
    "read",
    "read_gap",
    "read_predictions",
    "with_syntax",
    "write",
    "written_format",
]
