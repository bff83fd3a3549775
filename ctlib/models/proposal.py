"""From every span of a passage to its likely mentions."""

from typing import NamedTuple

import numba
import numpy as np
import torch
from torch import Tensor, nn

from ctlib.models.passages import Passage
from ctlib.models.run import Run
from ctlib.models.spans import NEVER, in_order, mention_loss

SPARE_SPANS = 8  # Half the words of a short text can be mentions, which no `ratio` allows for.


class Proposal(NamedTuple):
    spans: Tensor  # [spans, 2], the survivors
    scores: Tensor  # [spans]
    table: Tensor  # [first word, width - 1], the score of every span
    loss: Tensor  # A binary loss over every span; zero outside training.


class Proposer(nn.Module):
    """Scores each span inside a sentence by a biaffine function of its two endpoints."""

    def __init__(self, run: Run, *, nested: bool) -> None:
        super().__init__()
        self.run, self.nested = run, nested
        self.bilinear = nn.Linear(run.hidden, run.hidden + 1)  # The last unit scores a start alone.
        self.end = nn.Linear(run.hidden, 1)
        nn.init.constant_(self.end.bias, -4.0)  # Few spans are mentions.

    def forward(self, start: Tensor, end: Tensor, passage: Passage) -> Proposal:
        """The best `ratio` spans a word; if `nested`, none that crosses a better one."""
        run = self.run
        left = self.bilinear(start)
        right = torch.cat([end * run.hidden**-0.5, end.new_ones(len(end), 1)], dim=1)
        table = _band(left, right, run.width) + ahead(self.end(end)[:, 0], run.width)
        sentence = passage.sentence_of + 1
        table = table.masked_fill(ahead(sentence, run.width) != sentence[:, None], NEVER)
        gold, loss = passage.gold_spans, table.new_zeros(())
        if run.gold_mentions:
            return Proposal(gold, table.new_zeros(len(gold)), table, loss)

        count = max(1, round(run.ratio * len(passage))) + SPARE_SPANS * bool(run.crops)
        spans = best_spans(table.detach(), 3 * count if self.nested else count)
        if self.nested:
            spans = spans[torch.from_numpy(_uncrossed(spans.cpu().numpy(), len(passage)))][:count]
        if self.training:  # Gold mentions join the survivors, so that linking learns at once.
            gold = gold[gold[:, 1] - gold[:, 0] < run.width]
            gold = gold[look_up(table, gold) > NEVER]
            target = torch.zeros_like(table)
            target[gold[:, 0], gold[:, 1] - gold[:, 0]] = 1
            spans, loss = torch.cat([spans, gold]), mention_loss(table, target)
        spans = in_order(spans, len(passage))
        return Proposal(spans, look_up(table, spans), table, loss)


def best_spans(table: Tensor, count: int) -> Tensor:
    """The spans with the highest scores in a [first word, width - 1] table, best first."""
    scores, places = table.flatten().topk(min(count, table.numel()))
    places = places[scores > NEVER / 2]
    first = places // table.shape[1]
    return torch.stack([first, first + places % table.shape[1]], dim=1)


def look_up(table: Tensor, spans: Tensor) -> Tensor:
    return table[spans[:, 0], spans[:, 1] - spans[:, 0]]


def ahead(values: Tensor, width: int) -> Tensor:
    """`result[i, w] = values[i + w]`, and zero past the end."""
    return nn.functional.pad(values, (0, width - 1)).unfold(0, width, 1)


def _band(left: Tensor, right: Tensor, width: int) -> Tensor:
    """`result[i, w] = left[i] @ right[i + w]`, in blocks, at a cost linear in the words."""
    blocks = -(-len(left) // width)
    spare = blocks * width - len(left)
    starts = nn.functional.pad(left, (0, 0, 0, spare)).view(blocks, width, -1)
    ends = nn.functional.pad(right, (0, 0, 0, spare + width)).view(blocks + 1, width, -1)
    products = starts @ torch.cat([ends[:-1], ends[1:]], dim=1).mT  # [blocks, width, 2 * width]
    steps = torch.arange(width, device=left.device)
    index = (steps[:, None] + steps).expand(blocks, -1, -1)
    return products.gather(2, index).flatten(0, 1)[: len(left)]


@numba.njit(cache=True)
def _uncrossed(spans: np.ndarray, words: int) -> np.ndarray:
    """Which spans, taken best first, cross none that was kept before them."""
    last_end, first_start = np.full(words, -1), np.full(words, words)
    kept = np.zeros(len(spans), dtype=np.bool_)
    for i, (start, end) in enumerate(spans):
        if (last_end[start + 1 : end + 1] > end).any() or (first_start[start:end] < start).any():
            continue
        kept[i] = True
        last_end[start] = max(last_end[start], end)
        first_start[end] = min(first_start[end], start)
    return kept
