"""s2e with a score between the two mentions' sentences (Chai and Strube, 2022, section 3.2)."""

import torch
from torch import Tensor, nn

from ctlib.models.base import Inventory
from ctlib.models.layers import mean_by, rows
from ctlib.models.passages import Passage
from ctlib.models.resolvers.s2e import S2E
from ctlib.models.run import Run


class S2ESentences(S2E):
    def __init__(self, run: Run, inventory: Inventory, encoder: nn.Module) -> None:
        super().__init__(run, inventory, encoder)
        self.embed = nn.Sequential(nn.Linear(self.word_size, run.hidden), nn.LayerNorm(run.hidden))
        # B starts at zero, so that for one seed the three variants start as the same function.
        self.sentence_bilinear = nn.Parameter(torch.zeros(run.hidden, run.hidden))

    def sentence_scores(self, words: Tensor, spans: Tensor, passage: Passage) -> Tensor:
        pairs = self.between(self.sentences(words, passage), words, spans, passage)
        home = passage.sentence_of[spans[:, 0]]
        return rows(rows(pairs.T, home).T, home)

    def sentences(self, words: Tensor, passage: Passage) -> Tensor:
        """The embeddings e: [sentences, hidden]."""
        count = len(passage.document.sentence_starts)
        return self.embed(mean_by(words, passage.sentence_of, count))

    def between(self, sentences: Tensor, words: Tensor, spans: Tensor, passage: Passage) -> Tensor:
        """f_s(c, q) = (A e)_c · B · e_q for each two sentences. Here A is the identity."""
        return self.bilinear(sentences, sentences)

    def bilinear(self, queries: Tensor, candidates: Tensor) -> Tensor:
        return queries @ self.sentence_bilinear @ candidates.T * self.run.hidden**-0.5
