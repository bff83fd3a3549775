"""Incremental resolution in constant memory (Xia, Sedoc and Van Durme, 2020).

Its span and pair scorers are C2F's, and the run's `pretraining` epochs train them as C2F.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from ctlib.document import Document, Entities, as_entities
from ctlib.models.base import Inventory
from ctlib.models.layers import bucket
from ctlib.models.passages import Passage, passages, speakers_of
from ctlib.models.resolvers.c2f import C2F
from ctlib.models.run import Run
from ctlib.models.spans import Span, marginal_loss

SEGMENT_WORDS = 512
EVICT_SINGLETON_AFTER, EVICT_AFTER = 600, 1200  # Words since the entity's last mention.
UNLIKELY = -3.0  # A span that scores less as a mention would only crowd the memory.


@dataclass
class Remembered:
    """An entity in memory, with what the pair features need of its last mention."""

    spans: list[Span] = field(default_factory=list)
    gold: set[int] = field(default_factory=set)
    seen: int = 0
    speaker: str = ""

    def stale(self, now: int) -> bool:
        patience = EVICT_AFTER if len(self.spans) > 1 else EVICT_SINGLETON_AFTER
        return now - self.spans[-1][1] > patience


@dataclass
class Memory:
    vectors: Tensor  # [entities, span_size + 1]: the last column is the mention score.
    entities: list[Remembered] = field(default_factory=list)
    evicted: list[list[Span]] = field(default_factory=list)
    seen: int = 0

    def evict(self, now: int) -> None:
        """Forget stale entities' vectors, but keep their mentions for the output."""
        kept = [i for i, entity in enumerate(self.entities) if not entity.stale(now)]
        self.evicted += [e.spans for e in self.entities if e.stale(now) and len(e.spans) > 1]
        self.entities = [self.entities[i] for i in kept]
        self.vectors = self.vectors[kept].detach()  # Gradients stop between segments.


class Incremental(C2F):
    def __init__(self, run: Run, inventory: Inventory, encoder: nn.Module) -> None:
        super().__init__(run, inventory, encoder)
        self.update = nn.Linear(2 * (self.span_size + 1), 1)
        nn.init.zeros_(self.update.weight)

    def pretraining_loss(self, passage: Passage) -> Tensor:
        return super().loss(passage)

    def loss(self, passage: Passage) -> Tensor:
        return torch.stack(list(self.absorb(passage, self.empty_memory()))).sum()

    def resolve(self, document: Document) -> Entities:
        memory = self.empty_memory()
        for passage in passages(document, self.device):
            for _ in self.absorb(passage, memory):
                pass
        clusters = memory.evicted + [entity.spans for entity in memory.entities]
        return as_entities(spans for spans in clusters if len(spans) > 1)

    def empty_memory(self) -> Memory:
        return Memory(torch.zeros(0, self.span_size + 1, device=self.device))

    def absorb(self, passage: Passage, memory: Memory) -> Iterator[Tensor]:
        """Add a passage's mentions to the memory one by one, and yield the terms of the loss."""
        spans, vectors, scores, _, detection_loss = self.mentions(self.read(passage), passage)
        yield detection_loss
        likely = (scores > UNLIKELY) | self.run.gold_mentions
        spans, vectors = spans[likely], torch.cat([vectors, scores[:, None]], dim=1)[likely]
        # The pair MLP's and the bilinear's terms for the span's side, for all spans at once.
        sides, queries = self.sides(vectors[:, :-1]), self.query(vectors[:, :-1])
        labels = passage.entity_of(spans).tolist()
        sentences, speakers = passage.sentence_of.tolist(), speakers_of(passage.document)
        segment = -1
        for (first, last), label, vector, side, query in zip(
            spans.tolist(), labels, vectors, sides, queries, strict=True
        ):
            if first // SEGMENT_WORDS > segment:
                segment = first // SEGMENT_WORDS
                memory.evict(passage.offset + first)
            speaker = speakers[sentences[first]]
            links = self.score_entities(passage, memory, vector, side, query, speaker)
            if self.training:
                # No teacher forcing: any predicted entity that holds an antecedent is correct.
                correct = [label > 0 and label in entity.gold for entity in memory.entities]
                yield marginal_loss(links, links.new_tensor(correct, dtype=torch.bool))
            entity = self.join(memory, vector, links + self.run.link_bias)
            entity.spans.append((first + passage.offset, last + passage.offset))
            entity.gold.add(label)
            entity.seen, entity.speaker = memory.seen, speaker
            memory.seen += 1

    def score_entities(
        self,
        passage: Passage,
        memory: Memory,
        vector: Tensor,
        side: Tensor,
        query: Tensor,
        speaker: str,
    ) -> Tensor:
        """C2F's pair score, with each remembered entity as the antecedent: [entities]."""
        facts = [(memory.seen - e.seen, e.speaker == speaker) for e in memory.entities]
        ago, same_speaker = vector.new_tensor(facts, dtype=torch.long).view(-1, 2).T
        distance = bucket(ago)
        entities, mention = memory.vectors[:, :-1], memory.vectors[:, -1]
        coarse = entities @ query + mention + vector[-1] + self.coarse_distance[distance]
        theirs = self.sides(entities)[:, self.run.ffnn :]
        features = self.features(passage, distance, same_speaker)
        return coarse + self.score_pairs(side, theirs, features)

    def join(self, memory: Memory, vector: Tensor, links: Tensor) -> Remembered:
        """Blend a span into its best entity or, if none scores above zero, start one."""
        if not len(links) or links.max() <= 0:
            memory.vectors = torch.cat([memory.vectors, vector[None]])
            memory.entities.append(Remembered())
            return memory.entities[-1]
        best = links.argmax()
        keep = self.update(torch.cat([memory.vectors[best], vector])).sigmoid()
        blended = vector.lerp(memory.vectors[best], keep)
        memory.vectors = memory.vectors.index_copy(0, best[None], blended[None])
        return memory.entities[int(best)]
