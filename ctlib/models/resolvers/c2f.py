"""Coarse-to-fine span ranking (Lee, He and Zettlemoyer, 2018).

A layer that is linear in the parts of a span or a pair is applied to the parts, and the results
are added: the same function as on their concatenation, at a fraction of the cost.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ctlib.models.base import Inventory, Resolver
from ctlib.models.layers import BUCKETS, bucket, rows
from ctlib.models.passages import Passage
from ctlib.models.proposal import Proposer
from ctlib.models.run import Run
from ctlib.models.spans import NEVER, Ranking, earlier_only, mention_loss, with_dummy

FEATURE_SIZE = 20


class Mentions(NamedTuple):
    spans: Tensor  # [spans, 2]
    vectors: Tensor  # [spans, span_size]
    scores: Tensor  # [spans]
    heads: Tensor  # [spans, words], the attention that pooled each head
    loss: Tensor


class C2F(Resolver):
    def __init__(self, run: Run, inventory: Inventory, encoder: nn.Module) -> None:
        super().__init__(run, inventory, encoder)
        self.span_size = size = 3 * run.hidden + FEATURE_SIZE
        self.project = nn.Linear(self.word_size, 3 * run.hidden)
        self.head_attention = nn.Linear(run.hidden, 1)
        self.width = nn.Embedding(BUCKETS, FEATURE_SIZE)
        self.proposer = Proposer(run, nested=True)
        self.mention = nn.Sequential(nn.Linear(size, run.ffnn), nn.ReLU(), nn.Linear(run.ffnn, 1))
        self.bilinear = nn.Parameter(torch.eye(size))  # At first, like spans corefer.
        self.coarse_distance = nn.Parameter(torch.zeros(BUCKETS))
        self.sides = nn.Linear(size, 2 * run.ffnn + run.hidden)
        self.product = nn.Linear(run.hidden, run.ffnn, bias=False)
        self.distance_and_speaker = nn.Parameter(torch.zeros(2 * BUCKETS, run.ffnn))
        self.genre = nn.Parameter(torch.zeros(len(inventory.genres) + 1, run.ffnn))
        self.pair = nn.Linear(run.ffnn, 1)
        self.match = WordMatch(run) if run.word_match else None
        self.gate = nn.Linear(2 * size, size) if run.order == 2 else None

    def forward(self, passage: Passage) -> Ranking:
        return self.rank(self.read(passage), passage)

    def rank(self, words: Tensor, passage: Passage) -> Ranking:
        spans, vectors, mention, heads, loss = self.mentions(words, passage)
        order = torch.arange(len(spans), device=self.device)
        distance = bucket(order[:, None] - order)  # [spans, spans]

        # Coarse: a bilinear score shortlists antecedents. It stays in the sum, so that it trains.
        coarse = self.query(vectors) @ vectors.T
        coarse = coarse + mention[:, None] + mention + rows(self.coarse_distance, distance)
        if self.match:
            matches = self.match.compare(passage, spans, heads, words)
            coarse = coarse + self.match.coarse(matches)[..., 0]
        coarse, candidates = earlier_only(coarse).topk(min(self.run.antecedents, len(spans)))

        # Fine: an MLP rescores the shortlist. [spans, candidates]
        speaker = passage.speaker_of[spans[:, 0]]
        features = self.features(
            passage, distance.gather(1, candidates), speaker[candidates] == speaker[:, None]
        )
        if self.match:
            features = features + self.match.fine(matches[order[:, None], candidates])
        scores = coarse + self.fine(vectors, candidates, features)

        if self.gate:  # Second order: blend each span with its expected antecedent, and rescore.
            belief = with_dummy(scores).softmax(dim=1)
            spread = torch.diag(belief[:, 0]).scatter_add(1, candidates, belief[:, 1:])
            expected = spread @ vectors
            keep = self.gate(torch.cat([vectors, expected], dim=1)).sigmoid()
            scores = coarse + self.fine(expected.lerp(vectors, keep), candidates, features)
        return Ranking(spans, candidates, scores, loss)

    def mentions(self, words: Tensor, passage: Passage) -> Mentions:
        """The surviving spans: endpoints choose them, and their whole vectors rescore them."""
        roles = nn.functional.gelu(self.project(words)).view(len(words), 3, -1)
        start, end, head = (nn.functional.layer_norm(p, p.shape[1:]) for p in roles.unbind(dim=1))

        spans, scores, _, loss = self.proposer(start, end, passage)
        first, last = spans.T
        position = torch.arange(len(passage), device=self.device)
        outside = (position < first[:, None]) | (position > last[:, None])
        heads = torch.where(outside, NEVER, self.head_attention(head).T).softmax(dim=1)
        parts = [
            rows(start, first),
            rows(end, last),
            heads @ head,
            self.width(bucket(last - first)),
        ]
        vectors = torch.cat(parts, dim=1)
        scores = scores + self.mention(vectors)[:, 0]
        if self.training:
            loss = loss + mention_loss(scores, passage.entity_of(spans))
        return Mentions(spans, vectors, scores, heads, loss)

    def query(self, vectors: Tensor) -> Tensor:
        """The span's side of the coarse bilinear score."""
        return vectors @ self.bilinear * self.span_size**-0.5

    def features(self, passage: Passage, distance: Tensor, same_speaker: Tensor) -> Tensor:
        """What distance, speaker and genre add to the pair MLP's hidden layer."""
        genres, genre = self.inventory.genres, passage.document.genre
        # Row 0 stands for any genre, so text from a new one is not out of place.
        known = [0, genres.index(genre) + 1] if genre in genres else [0]
        table = self.distance_and_speaker + self.genre[known].sum(dim=0)
        return rows(table, 2 * distance + same_speaker)

    def fine(self, vectors: Tensor, candidates: Tensor, features: Tensor) -> Tensor:
        sides = self.sides(vectors)
        return self.score_pairs(
            sides[:, None], rows(sides[:, self.run.ffnn :], candidates), features
        )

    def score_pairs(self, span: Tensor, antecedent: Tensor, features: Tensor) -> Tensor:
        """The pair MLP, on both vectors, their product and the features."""
        ffnn, hidden = self.run.ffnn, self.run.hidden
        theirs, factor = antecedent.split([ffnn, hidden], dim=-1)
        total = self.product(span[..., -hidden:] * factor) + span[..., :ffnn] + theirs + features
        return self.pair(total.relu_())[..., 0]


class WordMatch(nn.Module):
    """How alike two spans' words are, which a frozen encoder cannot learn to pass on."""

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
