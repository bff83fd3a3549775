"""MUC, B³, CEAFe and LEA, as the CoNLL-2012 reference scorer computes them."""

from ctlib.evaluation.counts import COUNTS, count
from ctlib.evaluation.scores import Evaluation, conll_f1, evaluate, f1_scores

__all__ = ["COUNTS", "Evaluation", "conll_f1", "count", "evaluate", "f1_scores"]
