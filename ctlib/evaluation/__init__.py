"""MUC, B³, CEAFe and LEA, as the CoNLL-2012 reference scorer computes them, and GAP's F1."""

from ctlib.evaluation.counts import COUNTS, count
from ctlib.evaluation.gap import GAP_COUNTS, gap_answers, gap_count, gap_scores
from ctlib.evaluation.scores import Evaluation, conll_f1, evaluate, f1_scores

__all__ = [
    "COUNTS",
    "GAP_COUNTS",
    "Evaluation",
    "conll_f1",
    "count",
    "evaluate",
    "f1_scores",
    "gap_answers",
    "gap_count",
    "gap_scores",
]
