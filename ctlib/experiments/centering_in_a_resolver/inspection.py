"""What a trained s2e+se_ct makes of a document, beside what the annotation says."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import torch

from ctlib.document import Document, Mention
from ctlib.experiments.centering_in_a_resolver.graphs import EDGES
from ctlib.models.graphs import adjacency, given_graph, gold_centers
from ctlib.models.passages import Passage, passages
from ctlib.models.resolvers.s2e_se_ct import S2ECentering, Transitions
from ctlib.models.run import GOLD_GRAPHS


def gold_graphs(document: Document) -> dict[str, np.ndarray]:
    """The two graphs that the annotation gives a document's first passage."""
    passage = next(passages(document, torch.device("cpu")))
    return {kind: adjacency(given_graph(kind, passage)).numpy() for kind in GOLD_GRAPHS}


def graphs(resolver: S2ECentering, document: Document) -> dict[str, np.ndarray]:
    """The learned and the gold graph of a document's first passage."""
    passage, _, learned = next(_read(resolver, document))
    return _graphs(passage, learned)


def tally(resolver: S2ECentering, document: Document) -> Counter[str]:
    """Counts of each kind of edge, and of how often the learned centers are the symbolic ones."""
    counts: Counter[str] = Counter()
    utterances = gold_centers(document)
    for passage, spans, learned in _read(resolver, document):
        for source, graph in _graphs(passage, learned).items():
            others = graph[~np.eye(len(graph), dtype=bool)]
            for pairs, edges in (("all", others), ("adjacent", graph.diagonal(-1))):
                counts.update(f"{source} {pairs} {EDGES[weight]}" for weight in edges)
        mentions = [Mention(*span) for span in (spans + passage.offset).tolist()]
        home = passage.sentence_of[spans[:, 0]].cpu().numpy()
        for name in ("cp", "cb"):
            chosen = getattr(learned, name).tolist()
            for utterance, row in zip(utterances[passage.sentences], chosen, strict=True):
                if (center := getattr(utterance, name)) and row >= 0:
                    right = np.array([mention in center.mentions for mention in mentions])
                    # Chance picks any surviving span of the sentence that the choice was made in.
                    chance = right[home == home[row]].mean()
                    shares = {"cases": 1, "agrees": int(right[row]), "chance": chance}
                    counts.update({f"{name} {part}": share for part, share in shares.items()})
    return counts


def _read(
    resolver: S2ECentering, document: Document
) -> Iterator[tuple[Passage, torch.Tensor, Transitions]]:
    for passage in passages(document, resolver.eval().device):
        with torch.inference_mode():
            words, spans = resolver.read(passage), resolver(passage).spans
            found = resolver.transitions(resolver.sentences(words, passage), words, spans, passage)
        yield passage, spans, found


def _graphs(passage: Passage, learned: Transitions) -> dict[str, np.ndarray]:
    both = {"learned": learned.kinds, "gold": given_graph("gold-transitions", passage)}
    return {source: kinds.argmax(dim=-1).cpu().numpy() for source, kinds in both.items()}
