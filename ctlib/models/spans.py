"""From scored spans to a loss, links and entities.

Spans are [count, 2] tensors of first and last words, in the order of the text.
"""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from scipy.cluster.hierarchy import DisjointSet
from torch import Tensor, nn

from ctlib.document import Entities, as_entities
from ctlib.models.passages import Passage

Span = tuple[int, int]
NEVER = -1e4  # Finite, so that a row with no candidate has a defined gradient.


def in_order(spans: Tensor, words: int) -> Tensor:
    """The distinct spans, in the order of the text."""
    keys = (spans[:, 0] * words + spans[:, 1]).unique()
    return torch.stack([keys // words, keys % words], dim=1)


def earlier_only(scores: Tensor) -> Tensor:
    """Rule out, in a [spans, spans] table, each span itself and those after it."""
    return scores.masked_fill(torch.ones_like(scores, dtype=torch.bool).triu(), NEVER)


def with_dummy(scores: Tensor) -> Tensor:
    """Put "no antecedent", which scores zero, before the candidates."""
    return nn.functional.pad(scores, (1, 0))


def marginal_loss(scores: Tensor, correct: Tensor) -> Tensor:
    """Minus the log probability of any correct candidate, or of the dummy if there is none."""
    correct = torch.cat([~correct.any(dim=-1, keepdim=True), correct], dim=-1)
    scores = with_dummy(scores)
    return (scores.logsumexp(-1) - scores.masked_fill(~correct, NEVER).logsumexp(-1)).sum()


def mention_loss(scores: Tensor, entity: Tensor) -> Tensor:
    target = (entity > 0).float()
    return nn.functional.binary_cross_entropy_with_logits(scores, target, reduction="sum")


class Ranking(NamedTuple):
    """Each span's candidate antecedents, scored."""

    spans: Tensor  # [spans, 2]
    candidates: Tensor  # [spans, candidates], rows of `spans`
    scores: Tensor  # [spans, candidates]
    detection_loss: Tensor

    def loss(self, passage: Passage) -> Tensor:
        entity = passage.entity_of(self.spans)
        same = (entity[self.candidates] == entity[:, None]) & (entity[:, None] > 0)
        correct = same & (self.scores > NEVER / 2)
        return marginal_loss(self.scores, correct) + self.detection_loss

    def links(self, bias: float = 0) -> list[tuple[Span, Span]]:
        """Each span that prefers a candidate to the dummy, with that candidate."""
        choice = with_dummy(self.scores + bias).argmax(dim=1) - 1
        linked = (choice >= 0).nonzero()[:, 0]
        antecedents = self.spans[self.candidates[linked, choice[linked]]]
        pairs = torch.cat([self.spans[linked], antecedents], dim=1).tolist()
        return [((a, b), (c, d)) for a, b, c, d in pairs]


def cluster(links: Iterable[tuple[Span, Span]]) -> Entities:
    """The entities that links connect. None is a singleton."""
    sets = DisjointSet()
    for span, antecedent in links:
        sets.add(span)
        sets.add(antecedent)
        sets.merge(span, antecedent)
    return as_entities(sets.subsets())
