"""Start-to-end scoring (Kirstain, Ram and Levy, 2021): no span vectors and no features."""

import torch
from torch import Tensor, nn

from ctlib.models.base import Inventory, Resolver
from ctlib.models.layers import Dropout, mean_by, rows
from ctlib.models.passages import Passage
from ctlib.models.proposal import Proposer
from ctlib.models.run import Run
from ctlib.models.spans import Ranking, earlier_only


class S2E(Resolver):
    def __init__(self, run: Run, inventory: Inventory, encoder: nn.Module) -> None:
        super().__init__(run, inventory, encoder)
        self.mention_start, self.mention_end, self.link_start, self.link_end = (
            nn.Sequential(
                nn.Linear(self.word_size, run.hidden),
                nn.GELU(),
                nn.LayerNorm(run.hidden),
                Dropout(run.dropout),
            )
            for _ in range(4)
        )
        self.proposer = Proposer(run, nested=False)
        # Its four blocks are the start-start, start-end, end-start and end-end bilinears.
        self.link_bilinear = nn.Parameter(torch.eye(2 * run.hidden))

    def forward(self, passage: Passage) -> Ranking:
        words = self.read(passage)
        start, end = self.mention_start(words), self.mention_end(words)  # [words, hidden]
        spans, mention, _, loss = self.proposer(start, end, passage)
        first, last = spans.T
        ends = torch.cat([self.link_start(rows(words, first)), self.link_end(rows(words, last))], 1)
        pairs = ends @ self.link_bilinear @ ends.T * ends.shape[1] ** -0.5  # [query, candidate]
        scores = mention[:, None] + mention + pairs + self.sentence_scores(words, spans, passage)
        everyone = torch.arange(len(spans), device=self.device).expand_as(scores)
        return Ranking(spans, everyone, earlier_only(scores), loss)

    def sentence_scores(self, words: Tensor, spans: Tensor, passage: Passage) -> Tensor:
        """The term that Chai and Strube add, [query, candidate]. Plain s2e has none."""
        return words.new_zeros(())


class S2ESentences(S2E):
    """s2e+se: s2e with a score between the mentions' sentences (Chai and Strube, 2022)."""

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
