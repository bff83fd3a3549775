"""Graphs over sentences: the paper's rule, and the controls that no model learns."""

from functools import lru_cache

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from ctlib.centering import Settings, Utterance, centers
from ctlib.document import Document
from ctlib.models.passages import Passage

KINDS = 4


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
