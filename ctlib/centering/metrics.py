"""The six metrics and the pronoun rule, each a plain function of a discourse's centers."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from ctlib.centering.ranking import Utterance

METRICS = ("not_nocb", "coherence", "salience", "cheap", "kp", "transition")
TRANSITIONS = ("continue", "retain", "smooth_shift", "rough_shift")
COUNTS = (*METRICS[:4], *TRANSITIONS)

Discourse = Sequence[Utterance]
# Larger is better. Tuples are compared item by item.
Metric = Callable[[Discourse], float | tuple[float, ...]]


def not_nocb(discourse: Discourse) -> int:
    """How often there is a Cb."""
    return sum(u.cb is not None for u in discourse)


def coherence(discourse: Discourse) -> int:
    """How often Cb stays the same."""
    return sum(u.cb is not None and u.cb == previous.cb for previous, u in pairwise(discourse))


def salience(discourse: Discourse) -> int:
    """How often Cb is the utterance's own Cp."""
    return sum(u.cb is not None and u.cb == u.cp for u in discourse)


def cheap(discourse: Discourse) -> int:
    """How often Cb is the previous utterance's Cp."""
    return sum(u.cb is not None and u.cb == previous.cp for previous, u in pairwise(discourse))


def kp(discourse: Discourse) -> int:
    """Kibble and Power's sum of the four."""
    return not_nocb(discourse) + coherence(discourse) + salience(discourse) + cheap(discourse)


def transition(discourse: Discourse) -> tuple[int, ...]:
    """The count of each transition, the most preferred first."""
    return tuple(sum(u.transition == kind for u in discourse) for kind in TRANSITIONS)


def counts(discourse: Discourse) -> tuple[int, ...]:
    """The `COUNTS`, from which all six metrics follow."""
    predicates = not_nocb, coherence, salience, cheap
    return *(predicate(discourse) for predicate in predicates), *transition(discourse)


def pronoun_rule(discourse: Discourse) -> list[bool]:
    """Wherever an entity of the previous Cf is a pronoun, whether Cb is one too."""
    return [
        u.cb in u.pronouns for previous, u in pairwise(discourse) if u.pronouns & set(previous.cf)
    ]


def breaks(blocks: Sequence[Discourse], utterances: int) -> dict[str, list[int]]:
    """The utterances that depart from the theory, by kind. A "skipped" one has no candidate."""
    steps = [step for block in blocks for step in pairwise(block)]
    return {
        "no_cb": [u.number for _, u in steps if u.cb is None],
        "rough_shift": [u.number for _, u in steps if u.transition == "rough_shift"],
        "pronoun_rule": [step[1].number for step in steps if not all(pronoun_rule(step))],
        "skipped": sorted(set(range(utterances)) - {u.number for b in blocks for u in b}),
    }
