"""A second pass: it scores a resolver's best candidates again, knowing what the first found.

The score is linear in the first pass's own and in the features of `pairs`, with one set of weights
for pronouns and one for other spans. Its loss is the first pass's.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ctlib.centering.roles import is_pronoun
from ctlib.document import Document, Mention
from ctlib.evaluation import COUNTS, conll_f1, count
from ctlib.experiments.centering_in_a_resolver.pairs import CENTERING, DISTANCE, OVERLAP, Discourse
from ctlib.models.base import Resolver
from ctlib.models.passages import Passage, passages
from ctlib.models.spans import NEVER, Ranking, Span, cluster, marginal_loss

SHORTLIST = 8
PENALTY = 1.0  # On the squared weights, against a loss that is summed over all spans.
BONUSES = (0, 0.5, 1, 1.5, 2)  # For every link. F1 gains from some that are likelier wrong.
PLAIN = ("score", *DISTANCE, *OVERLAP)
GOLD = tuple(f"gold {name}" for name in (*CENTERING, *OVERLAP))
FEATURES = (*PLAIN, *CENTERING, *GOLD)
PASSES = {
    "first pass": (),
    "overlap": PLAIN,
    "centering": (*PLAIN, *CENTERING),
    "gold centering": (*PLAIN, *GOLD[: len(CENTERING)]),
    "gold overlap": (*PLAIN, *GOLD[len(CENTERING) :]),
}


class Reading(NamedTuple):
    """A first pass over a document that it was not trained on."""

    document: Document
    ranking: Ranking
    features: Tensor  # [spans, candidates, FEATURES]
    pronoun: Tensor  # [spans]
    correct: Tensor  # [spans, candidates]


def read(resolver: Resolver, document: Document) -> Reading:
    """Resolve a document that has syntax. No link joins two of its passages."""
    ranking = _shortlist(resolver, document)
    spans = [Mention(*span) for span in ranking.spans.tolist()]
    found = {"": cluster(ranking.links(resolver.run.link_bias)), "gold ": document.entities}
    features = np.zeros((*ranking.scores.shape, len(FEATURES)), np.float32)
    column = {name: number for number, name in enumerate(FEATURES)}
    for prefix, entities in found.items():
        discourse = Discourse(document, entities)
        for i, candidates in enumerate(ranking.candidates.tolist()):
            for j, row in enumerate(discourse.features(spans[i], (spans[c] for c in candidates))):
                for name in row.keys() - (DISTANCE if prefix else ()):
                    features[i, j, column[prefix + name]] = row[name]
    possible = ranking.scores > NEVER / 2
    features[..., 0] = ranking.scores * possible
    entity = Passage(document, 0, torch.device("cpu"), document).entity_of(ranking.spans)
    correct = (entity[ranking.candidates] == entity[:, None]) & (entity[:, None] > 0) & possible
    pronoun = torch.tensor([is_pronoun(document, span) for span in spans], dtype=torch.long)
    return Reading(document, ranking, torch.from_numpy(features), pronoun, correct)


def fit(readings: Sequence[Reading], names: Sequence[str]) -> Tensor:
    """What to add to the first pass's scores: [other spans or pronouns, FEATURES]."""
    weights = torch.zeros(2, len(FEATURES))
    used = [FEATURES.index(name) for name in names]
    for kind in range(2 * bool(used)):
        parts = [(r.ranking.scores, r.features[..., used], r.correct, r.pronoun) for r in readings]
        *arrays, pronoun = map(torch.cat, zip(*parts, strict=True))
        weights[kind, used] = _fit(*(array[pronoun == kind] for array in arrays))
    return weights


def tested(training: Sequence[Reading], test: Sequence[Reading]) -> pd.DataFrame:
    """For each of the `PASSES` and test document: coreference counts, and right pronouns."""
    rows = []
    for variant, names in PASSES.items():
        weights = fit(training, names)
        bonus = max(BONUSES, key=partial(_f1, training, weights)) if names else 0
        for reading in test:
            document, links = reading.document, _links(reading, weights, bonus)
            counts = count(document.entities, cluster(links))
            rows.append((variant, document.id, *counts, *_pronouns(document, dict(links))))
    return pd.DataFrame(rows, columns=["variant", "document", *COUNTS, "right", "pronouns"])


def _links(reading: Reading, weights: Tensor, bonus: float) -> list[tuple[Span, Span]]:
    added = (reading.features * weights[reading.pronoun, None]).sum(dim=-1)
    return reading.ranking._replace(scores=reading.ranking.scores + added).links(bonus)


def _f1(readings: Sequence[Reading], weights: Tensor, bonus: float) -> float:
    counts = [count(r.document.entities, cluster(_links(r, weights, bonus))) for r in readings]
    return float(conll_f1(np.sum(counts, axis=0)))


def _shortlist(resolver: Resolver, document: Document) -> Ranking:
    parts, before = [], 0
    for passage in passages(document, resolver.eval().device):
        with torch.no_grad():
            spans, candidates, scores, _ = resolver(passage)
        scores, best = torch.nn.functional.pad(scores, (0, SHORTLIST), value=NEVER).topk(SHORTLIST)
        candidates = torch.nn.functional.pad(candidates, (0, SHORTLIST)).gather(1, best)
        parts.append((spans + passage.offset, candidates + before, scores))
        before += len(spans)
    spans, candidates, scores = (torch.cat(part).cpu() for part in zip(*parts, strict=True))
    return Ranking(spans, candidates, scores, torch.zeros(()))


def _fit(scores: Tensor, features: Tensor, correct: Tensor) -> Tensor:
    weights = torch.zeros(features.shape[-1], requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        total = marginal_loss(scores + features @ weights, correct) + PENALTY * weights @ weights
        total.backward()
        return total

    optimizer.step(loss)
    return weights.detach()


def _pronouns(document: Document, links: Mapping[Span, Span]) -> list[int]:
    """How many pronouns are linked into their entity, or rightly left alone, and of how many."""
    earlier = {
        (m.start, m.end): {(other.start, other.end) for other in entity[:i]}
        for entity in document.entities
        for i, m in enumerate(entity)
    }
    words = [(w, w) for w in range(len(document.words)) if is_pronoun(document, Mention(w, w))]
    right = (links.get(w) in earlier[w] if earlier.get(w) else w not in links for w in words)
    return [sum(right), len(words)]
