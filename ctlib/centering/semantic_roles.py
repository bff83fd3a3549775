"""Guess agents (ARG0) and patients (ARG1) from dependencies, where no roles are annotated."""

from ctlib.document import Syntax


def plain_roles(syntax: Syntax) -> tuple[set[int], set[int]]:
    """The baseline: active subjects are agents; objects and passive subjects are patients."""
    arcs = list(enumerate(zip(syntax.heads, syntax.relations, strict=True)))
    copular = {head for _, (head, relation) in arcs if relation == "cop"}
    agents = {
        word
        for word, (head, relation) in arcs
        if relation == "obl:agent" or (relation == "nsubj" and head not in copular)
    }
    return agents, {word for word, (_, relation) in arcs if relation in ("obj", "nsubj:pass")}


approximate_roles = plain_roles
