"""Several C2F heads that learn apart and then vote. This is in neither paper.

Heads on a frozen encoder overfit a small corpus, each in its own way, and most so when they read
different encoders. Their mean belief is better than any one's.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import cast

from torch import Tensor, nn

from ctlib.models.base import Inventory, Resolver
from ctlib.models.encoders import Frozen
from ctlib.models.passages import Passage
from ctlib.models.pretrained import configuration
from ctlib.models.resolvers.c2f import C2F
from ctlib.models.run import Run
from ctlib.models.spans import Ranking, Span, with_dummy

NEGLIGIBLE = 0.003  # A smaller probability counts towards "no antecedent".
FROZEN = {"embedding": "contextual", "trained_layers": 0, "adapters": 0}


class Vote(Resolver):
    """The run's `members` take turns to read its `encoder` and, if it has one, its `partner`."""

    def __init__(self, run: Run, inventory: Inventory, encoder: nn.Module) -> None:
        super().__init__(run, inventory, encoder)
        self.context = None  # Each member has its own.
        own = run.replace(model="c2f")
        kinds = [(own, inventory, encoder)]
        if run.partner:
            other = own.replace(encoder=run.partner, layers=run.partner_layers, **FROZEN)
            size = len(other.layers) * configuration(other.encoder).hidden_size
            frozen = Frozen(other, getattr(encoder, "cache", None))
            kinds.append((other, replace(inventory, size=size), frozen))
        self.members = nn.ModuleList(C2F(*kinds[i % len(kinds)]) for i in range(run.members))

    def rankings(self, passage: Passage) -> Iterator[Ranking]:
        """Each member's ranking. An encoder reads the passage once for all its members."""
        encoded: dict[nn.Module, Tensor] = {}
        for member in cast(Iterable[C2F], self.members):
            if member.encoder not in encoded:
                encoded[member.encoder] = member.encoder(passage)
            yield member.rank(member.in_context(encoded[member.encoder], passage), passage)

    def loss(self, passage: Passage) -> Tensor:
        first, *rest = (ranking.loss(passage) for ranking in self.rankings(passage))
        return sum(rest, first)

    def links(self, passage: Passage) -> Iterator[tuple[Span, Span]]:
        """Link each span, from left to right, to the entity that the members believe in most."""
        first_of: dict[Span, Span] = {}  # An entity is known by its first mention.
        for span, antecedents in sorted(self.beliefs(passage).items()):
            votes: dict[Span, float] = defaultdict(float)
            for antecedent, belief in antecedents.items():
                votes[first_of.get(antecedent, antecedent)] += belief
            entity = max(votes, key=votes.__getitem__)
            if votes[entity] > 1 - sum(votes.values()):
                first_of[span] = entity
                yield span, entity

    def beliefs(self, passage: Passage) -> dict[Span, dict[Span, float]]:
        """Each span's antecedents, with their mean probability. A pruned span has none."""
        found: dict[Span, dict[Span, float]] = defaultdict(lambda: defaultdict(float))
        for ranking in self.rankings(passage):
            spans = [(first, last) for first, last in ranking.spans.tolist()]
            beliefs = with_dummy(ranking.scores + self.run.link_bias).softmax(dim=1)[:, 1:]
            rows, places = (beliefs > NEGLIGIBLE).nonzero().T
            likely = rows, ranking.candidates[rows, places], beliefs[rows, places]
            for row, candidate, belief in zip(*(part.tolist() for part in likely), strict=True):
                found[spans[row]][spans[candidate]] += belief / len(self.members)
        return found
