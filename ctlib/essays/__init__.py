"""Your own texts: from a folder of essays to a calibrated score for each, and where it breaks."""

from ctlib.essays.scoring import score

__all__ = ["score"]
