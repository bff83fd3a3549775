"""Your own texts: their entities and centers, and a calibrated score for each."""

from ctlib.essays.analysis import analyse
from ctlib.essays.reading import Collection
from ctlib.essays.results import csv_text
from ctlib.essays.scoring import COPIES, score
from ctlib.essays.tables import score_table

__all__ = ["COPIES", "Collection", "analyse", "csv_text", "score", "score_table"]
