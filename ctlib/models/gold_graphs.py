"""Graphs over sentences that are read from the annotation. A model that sees one sees labels."""

from functools import lru_cache

import torch
from torch import Tensor

from ctlib.centering import Settings, Utterance, centers
from ctlib.document import Document
from ctlib.models.passages import Passage


def table_of_transitions(same_cb: Tensor, cb_is_cp: Tensor, has_cb: Tensor) -> Tensor:
    """Chai and Strube's Table 1, with any sentence j in the place of the previous one.

    A[i, j] is 3 for continue, 2 for retain and 1 for shift. A sentence without a Cb has no
    transition, and keeps only an edge to itself.
    """
    edges = 1 + same_cb * has_cb * (1 + cb_is_cp[:, None])
    return torch.where(has_cb[:, None], edges, torch.eye(len(edges), device=edges.device))


@lru_cache(maxsize=512)  # Training asks again at every epoch.
def gold_centers(document: Document) -> tuple[Utterance, ...]:
    """The symbolic centers. As in the learned graph, no sentence is skipped."""
    return centers(document, settings=Settings(nulls="keep"))


def gold_graph(kind: str, passage: Passage) -> Tensor:
    """The graph "gold-transitions" or "gold-overlap": [sentences, sentences]."""
    graph = _transitions(passage) if kind == "gold-transitions" else _overlap(passage)
    return graph.to(passage.device)


def _transitions(passage: Passage) -> Tensor:
    utterances = gold_centers(passage.source)[passage.sentences]
    cb = torch.tensor([u.cb.number if u.cb else -1 for u in utterances])
    cb_is_cp = torch.tensor([u.cb == u.cp for u in utterances])
    return table_of_transitions((cb[:, None] == cb).float(), cb_is_cp, cb >= 0)


def _overlap(passage: Passage) -> Tensor:
    """On the scale of the transitions, so that only the test for a strong edge differs."""
    spans = passage.gold_spans
    mentioned = torch.zeros(
        len(passage.document.sentence_starts), len(passage.document.entities) + 1
    )
    mentioned[passage.sentence_of[spans[:, 0]].cpu(), passage.entity_of(spans).cpu()] = 1
    shared = mentioned @ mentioned.T > 0
    return table_of_transitions(shared.float(), torch.ones(len(shared)), shared.sum(dim=1) > 1)
