"""Read corpora, predictions and text into Documents, and write them out again."""

from ctlib.corpora.files import read
from ctlib.corpora.named import checksum, load

__all__ = ["checksum", "load", "read"]
