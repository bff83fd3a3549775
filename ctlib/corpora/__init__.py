"""Read corpora, predictions and text into Documents, and write them out again."""

from ctlib.corpora.brackets import from_brackets
from ctlib.corpora.discourse import discourse_relations
from ctlib.corpora.formats import read
from ctlib.corpora.gap import GapExample, gap_checksum, load_gap, read_gap
from ctlib.corpora.named import checksum, load
from ctlib.corpora.parsing import from_spacy, with_syntax
from ctlib.corpora.predictions import read_predictions
from ctlib.corpora.tree_check import role_agreement
from ctlib.corpora.writing import write

__all__ = [
    "GapExample",
    "checksum",
    "discourse_relations",
    "from_brackets",
    "from_spacy",
    "gap_checksum",
    "load",
    "load_gap",
    "read",
    "read_gap",
    "read_predictions",
    "role_agreement",
    "with_syntax",
    "write",
]
