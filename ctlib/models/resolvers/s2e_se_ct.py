"""s2e+se over a graph of centering transitions (Chai and Strube, 2022, section 3.2).

Choosing centers and comparing them are discrete. Each choice is exact in the forward pass and
passes back the gradient of its soft version (a straight-through estimator).
"""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from ctlib.centering import Settings, Utterance, centers
from ctlib.document import Document
from ctlib.models.base import Inventory
from ctlib.models.layers import BUCKETS, bucket, mean_by, rows
from ctlib.models.passages import Passage
from ctlib.models.resolvers.s2e import S2ESentences
from ctlib.models.run import GIVEN_GRAPHS, Run
from ctlib.models.spans import NEVER

TEMPERATURE = 0.1  # Of the soft versions of choices between cosines.
EDGE_SCALE = 10  # Adam moves a weight by its rate a step, and an edge may be worth several units.
KINDS = 4


class Transitions(NamedTuple):
    kinds: Tensor  # [sentences, sentences, kinds of edge]
    cp: Tensor  # [sentences], each a row of the spans, or -1 where there is no such center
    cb: Tensor


class S2ECentering(S2ESentences):
    def __init__(self, run: Run, inventory: Inventory, encoder: nn.Module) -> None:
        super().__init__(run, inventory, encoder)
        self.position = nn.Embedding(BUCKETS, run.hidden)
        self.query, self.key = (nn.Linear(run.hidden, run.hidden) for _ in range(2))
        self.center = None
        if run.own_centers and run.graph not in GIVEN_GRAPHS:
            self.center = nn.Linear(self.word_size, run.hidden, bias=False)
        self.edge_scores = nn.Parameter(torch.zeros(KINDS)) if run.mechanism == "edges" else None

    def between(self, sentences: Tensor, words: Tensor, spans: Tensor, passage: Passage) -> Tensor:
        kinds = self.graph(sentences, words, spans, passage)
        if self.edge_scores is not None:
            return self.bilinear(sentences, sentences) + EDGE_SCALE * kinds @ self.edge_scores
        # The paper leaves the scale open. A weighted mean does not grow with the document.
        graph = adjacency(kinds)
        mixed = graph @ sentences / graph.sum(dim=1, keepdim=True)
        sides = {"candidate": (sentences, mixed), "query": (mixed, sentences)}
        return self.bilinear(*sides.get(self.run.side, (mixed, mixed)))

    def graph(self, sentences: Tensor, words: Tensor, spans: Tensor, passage: Passage) -> Tensor:
        """The kinds of the learned transitions, or of the control that takes their place."""
        if self.run.graph in GIVEN_GRAPHS:
            return given_graph(self.run.graph, passage)
        graph = self.transitions(sentences, words, spans, passage).kinds
        if self.run.graph == "shuffled":
            # The same edges, between other sentences. The words and the seed decide which.
            random = torch.Generator().manual_seed(int(passage.spelling_of.sum()) + self.run.seed)
            order = torch.randperm(len(graph), generator=random).to(self.device)
            return graph[order][:, order]
        return graph

    def transitions(
        self, sentences: Tensor, words: Tensor, spans: Tensor, passage: Passage
    ) -> Transitions:
        """Choose each sentence's centers among the surviving spans, and compare them."""
        if not len(spans):
            nobody = torch.full((len(sentences),), -1, device=self.device)
            never = sentences.new_zeros(len(sentences))
            return Transitions(kinds_of_transition(never.diag(), never, never > 0), nobody, nobody)
        home = passage.sentence_of[spans[:, 0]]
        counts = torch.bincount(home, minlength=len(sentences))
        slot = torch.arange(int(counts.max()), device=self.device)
        present = slot < counts[:, None]  # [sentences, slots]
        index = ((counts.cumsum(0) - counts)[:, None] + slot).clamp(max=len(spans) - 1)
        vectors, sentences = self.comparable(sentences, words, spans, passage)
        starts = torch.tensor(passage.document.sentence_starts, device=self.device)
        placed = vectors + self.position(bucket(spans[:, 0] - starts[home]))
        salience = self.salience(rows(placed, index), present)
        mentions = nn.functional.normalize(rows(vectors, index), dim=-1)

        # Cf: the most salient mentions. Cp: the first of them.
        best = salience.topk(min(self.run.centers, len(slot))).indices
        cf = torch.zeros_like(present).scatter(1, best, True) & present
        cp = _choose(mentions, salience, salience)
        # Cb: the member of the previous Cf that is most like this sentence.
        following = nn.functional.normalize(sentences, dim=-1).roll(-1, dims=0)
        likeness = (mentions * following[:, None]).sum(dim=-1).masked_fill(~cf, NEVER)
        cb = _choose(mentions, likeness, likeness / TEMPERATURE + salience).roll(1, dims=0)
        has_cb = (counts > 0) & (counts.roll(1) > 0)
        has_cb[0] = False

        kinds = kinds_of_transition(
            self.similar(cb @ cb.T), self.similar((cb * cp).sum(dim=1)), has_cb
        )
        preferred, backward = (index[:, 0] + s.argmax(dim=1) for s in (salience, likeness))
        return Transitions(
            kinds, preferred.where(counts > 0, -1), backward.roll(1).where(has_cb, -1)
        )

    def comparable(
        self, sentences: Tensor, words: Tensor, spans: Tensor, passage: Passage
    ) -> tuple[Tensor, Tensor]:
        """The spans and the sentences, in the space where centers are compared."""
        mentions = rows(words, spans).mean(dim=1)
        if self.center is None:
            return self.embed(mentions), sentences
        both = map(self.center, (mentions, mean_by(words, passage.sentence_of, len(sentences))))
        # A direction that a whole passage shares would carry every cosine past the threshold.
        spanned, whole = (nn.functional.layer_norm(v - v.mean(dim=0), v.shape[1:]) for v in both)
        return spanned, whole

    def salience(self, mentions: Tensor, present: Tensor) -> Tensor:
        """The log of each mention's attention to itself, averaged over heads."""
        query, key = (
            layer(mentions).unflatten(-1, (self.run.heads, -1)).transpose(1, 2)
            for layer in (self.query, self.key)
        )  # [sentences, heads, slots, size]
        logits = query @ key.mT * query.shape[-1] ** -0.5
        attention = logits.masked_fill(~present[:, None, None], NEVER).softmax(dim=-1)
        diagonal = attention.diagonal(dim1=-2, dim2=-1).mean(dim=1)
        return (diagonal + 1e-9).log().masked_fill(~present, NEVER)

    def similar(self, cosine: Tensor) -> Tensor:
        margin = cosine - self.run.threshold
        return _straight_through((margin > 0).float(), (margin / TEMPERATURE).sigmoid())


def _choose(mentions: Tensor, scores: Tensor, logits: Tensor) -> Tensor:
    """Each sentence's mention with the highest score; the soft choice is a softmax of `logits`."""
    hard = nn.functional.one_hot(scores.argmax(dim=1), scores.shape[1]).float()
    return (_straight_through(hard, logits.softmax(dim=1))[..., None] * mentions).sum(dim=1)


def _straight_through(hard: Tensor, soft: Tensor) -> Tensor:
    return hard + (soft - soft.detach())


def kinds_of_transition(same_cb: Tensor, cb_is_cp: Tensor, has_cb: Tensor) -> Tensor:
    """Chai and Strube's Table 1, with any sentence j in the place of the previous one.

    The result is [i, j, kind], one-hot over none, shift, retain and continue, so that gradients
    pass. A sentence without a Cb has no transition, and keeps only an edge to itself.
    """
    same, preferred = same_cb * has_cb, cb_is_cp[:, None]
    kinds = torch.stack([0 * same, 1 - same, same * (1 - preferred), same * preferred], dim=-1)
    alone = torch.eye(len(same), dtype=torch.long, device=same.device)
    return torch.where(has_cb[:, None, None], kinds, one_hot(alone, KINDS))


def adjacency(kinds: Tensor) -> Tensor:
    """The paper's A: 3 for continue, 2 for retain, 1 for shift and 0 for none."""
    return kinds @ torch.arange(KINDS).to(kinds)


@lru_cache(maxsize=512)  # Training asks again at every epoch.
def gold_centers(document: Document) -> tuple[Utterance, ...]:
    """The symbolic centers. As in the learned graph, no sentence is skipped."""
    return centers(document, settings=Settings(nulls="keep"))


def given_graph(name: str, passage: Passage) -> Tensor:
    """The kinds of edge in a control's graph. A model that sees a gold one sees labels."""
    build = {"distance": _distance, "gold-transitions": _transitions, "gold-overlap": _overlap}
    return build[name](passage).to(passage.device)


def _distance(passage: Passage) -> Tensor:
    """From the strongest kind down: the same sentence, the next, up to four away, and the rest."""
    place = torch.arange(len(passage.document.sentence_starts))
    apart = (place[:, None] - place).abs()
    return one_hot(3 - torch.bucketize(apart, torch.tensor([0, 1, 4])), KINDS).float()


def _transitions(passage: Passage) -> Tensor:
    utterances = gold_centers(passage.source)[passage.sentences]
    cb = torch.tensor([u.cb.number if u.cb else -1 for u in utterances])
    cb_is_cp = torch.tensor([u.cb == u.cp for u in utterances])
    return kinds_of_transition((cb[:, None] == cb).float(), cb_is_cp.float(), cb >= 0)


def _overlap(passage: Passage) -> Tensor:
    """On the scale of the transitions, so that only the test for a strong edge differs."""
    spans = passage.gold_spans
    mentioned = torch.zeros(
        len(passage.document.sentence_starts), len(passage.document.entities) + 1
    )
    mentioned[passage.sentence_of[spans[:, 0]].cpu(), passage.entity_of(spans).cpu()] = 1
    shared = mentioned @ mentioned.T > 0
    return kinds_of_transition(shared.float(), torch.ones(len(shared)), shared.sum(dim=1) > 1)
