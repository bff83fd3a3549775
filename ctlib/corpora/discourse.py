"""GUM's discourse relations between neighbouring sentences."""

import re
from pathlib import Path

from ctlib.corpora.conllu import MISC, attribute, sentences
from ctlib.corpora.named import corpus_files
from ctlib.corpora.source import read_lines

_EDGE = re.compile(r"([\w-]+):(\d+)(?:->(\d+))?:(\d+)")  # relation:unit->head:depth


def discourse_relations(split: str) -> dict[str, tuple[str | None, ...]]:
    """For each GUM document, the relation that joins each sentence to the one before it.

    A relation, such as "causal-result" or "joint-list", joins two sentences if it links a unit
    of one to a unit of the other, in either direction. The item is None for the first sentence,
    and where no relation links the two directly. OntoGUM has the same ids and sentences.
    """
    return {path.stem: adjacent_relations(path) for path in corpus_files("gum", split)}


def adjacent_relations(path: Path) -> tuple[str | None, ...]:
    sentence_of: dict[int, int] = {}
    edges = []
    latest: dict[tuple[str, ...], int] = {}
    joined: list[str | None] = []
    for sentence in sentences(read_lines(path)):
        for row in sentence.rows:
            if edge := _EDGE.match(attribute(row.cells[MISC], "Discourse")):
                relation, unit, head, depth = edge.groups()
                sentence_of[int(unit)] = len(joined)
                if head:
                    partner = int(head)
                    # Every item of a list points at the first. Link it to the previous one.
                    if relation.endswith("_m"):
                        partner = latest.get((relation, head, depth), partner)
                        latest[relation, head, depth] = int(unit)
                    edges.append((int(unit), partner, relation.removesuffix("_m")))
        joined.append(None)
    # Where several relations link two sentences, the one between the nearest units wins.
    for unit, partner, relation in sorted(edges, key=lambda edge: -abs(edge[0] - edge[1])):
        first, second = sorted((sentence_of[unit], sentence_of[partner]))
        if second == first + 1:
            joined[second] = relation
    return tuple(joined)
