"""How alike two spans' words are. A frozen encoder cannot learn to pass this on by itself."""

import torch
from torch import Tensor, nn

from ctlib.models.passages import Passage
from ctlib.models.run import Run


class WordMatch(nn.Module):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.parts = len(run.layers) if run.embedding == "contextual" else 1
        self.coarse = nn.Linear(6 + self.parts, 1, bias=False)
        self.fine = nn.Linear(6 + self.parts, run.ffnn, bias=False)
        nn.init.constant_(self.coarse.weight, 0.5)

    def compare(self, passage: Passage, spans: Tensor, heads: Tensor, words: Tensor) -> Tensor:
        """Shared head and words, overlap, nearness, and a cosine a layer: [spans, spans, n]."""
        first, last = spans.T
        _, spelling, counts = passage.spelling_of.unique(return_inverse=True, return_counts=True)
        position = torch.arange(len(passage), device=spans.device)
        inside = ((position >= first[:, None]) & (position <= last[:, None])).float()
        blank = heads.new_zeros(len(spans), len(counts))
        head, bag = blank.index_add(1, spelling, heads), blank.index_add(1, spelling, inside)
        bag = bag.clamp(max=1)
        weighted = bag * counts**-0.5  # A rare word says more than "the".
        covered = weighted @ bag.T / weighted.sum(dim=1, keepdim=True)
        nested = ((first[:, None] <= last) & (last[:, None] >= first)).float()
        sentence = passage.sentence_of[first]
        near = [(sentence[:, None] - sentence == step).float() for step in (0, 1)]
        pooled = heads.detach() @ (words - words.mean(dim=0)).detach()
        units = [nn.functional.normalize(part, dim=1) for part in pooled.chunk(self.parts, dim=1)]
        cosines = [unit @ unit.T for unit in units]
        return 2 * torch.stack([head @ head.T, covered, covered.T, -nested, *near, *cosines], -1)
