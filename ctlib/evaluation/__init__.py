"""MUC, B³, CEAFe and LEA, as the reference scorer and CorefUD's compute them, and GAP's F1."""

from ctlib.evaluation.analysis import error_analysis
from ctlib.evaluation.counts import COUNTS, count
from ctlib.evaluation.gap import GAP_COUNTS, gap_answers, gap_count, gap_scores
from ctlib.evaluation.scores import Evaluation, conll_f1, evaluate, f1_scores

__all__ = [
    "COUNTS",
    "GAP_COUNTS",
    "Evaluation",
    "conll_f1",
    "count",
    "error_analysis",
    "evaluate",
    "f1_scores",
    "gap_answers",
    "gap_count",
    "gap_scores",
]
