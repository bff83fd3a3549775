"""Guess agents (ARG0) and patients (ARG1) from dependencies, where no roles are annotated.

The rules are for English.
"""

from collections import defaultdict

from ctlib.document import Syntax

# Verbs whose subject is described, or undergoes something, rather than acts, unless they have an
# object: "she seems tired", "the ice melted".
_LINKING = "appear be become get look remain seem smell sound stay taste"
_UNDERGOING = """
    arise arrive begin belong break burn change close collapse come consist decline decrease
    develop die differ disappear drop emerge end exist expand fail fall fit freeze grow happen
    improve increase last lie matter melt move occur open result rise roll shrink sink sit spread
    stand start turn vary
"""
_NO_AGENT = frozenset((_LINKING + _UNDERGOING).split())
_RELATIVE = ("WP", "WDT")


def approximate_roles(syntax: Syntax) -> tuple[set[int], set[int]]:
    """The words that head an agent, and those that head a patient."""
    dependents: dict[int, dict[str, int]] = defaultdict(dict)
    for word, (head, relation) in enumerate(zip(syntax.heads, syntax.relations, strict=True)):
        dependents[head][relation] = word

    agents: set[int] = set()
    patients: set[int] = set()
    for word, (head, relation) in enumerate(zip(syntax.heads, syntax.relations, strict=True)):
        if head < 0:
            continue
        siblings = dependents[head]
        agentless = syntax.lemmas[head].lower() in _NO_AGENT and "obj" not in siblings
        # In "the man who left", PropBank's argument is "the man".
        relative = syntax.xpos[word] in _RELATIVE and syntax.relations[head] == "acl:relcl"
        bearer = syntax.heads[head] if relative else word

        if relation in ("obj", "ccomp", "nsubj:pass", "csubj:pass"):
            patients.add(bearer)
        elif relation.partition(":")[0] in ("nsubj", "csubj"):
            (patients if "cop" in siblings or agentless else agents).add(bearer)
        elif relation == "xcomp" and "obj" not in siblings and not agentless:
            patients.add(word)  # "wants to leave"
        elif relation == "obl:agent":
            agents.add(bearer)
        elif relation == "obl" and syntax.xpos[head] == "VBN":
            case = dependents[word].get("case")  # Not every source marks obl:agent.
            if case is not None and syntax.lemmas[case].lower() == "by":
                agents.add(bearer)
    return agents, patients
